"""Rules for messages about the conversation itself: yes, no, cancel, skip, wait, repeat and the like.

Each takes only a message that says nothing else, so a story with "cancel" in it is left alone.
"""

from ....language.detection import requested_language
from ....language.phrases import Phrases, made_of, without
from ....language.text import is_unspaced
from ....language.utterance import Utterance
from ...conversation.turn_plan import (
    CancelFlow,
    ChitchatTurnPlan,
    Confirm,
    Explain,
    HandOff,
    Repeat,
    ResumeFlow,
    SkipQuestion,
    TurnPlan,
    Wait,
)
from ...slots import YesNoSlot
from ...slots.defaults import defaults_for
from .catalog import is_only_about
from .mentions import find_values
from .situation import Planned, Situation, filling, meaning, offering

_ASK_AGAIN = Planned(TurnPlan(), is_a_hedge=True)


def is_command(said: Utterance, role: Phrases, *fillers: Phrases) -> bool:
    """Whether it says this and nothing else. A "no" needs its own clause: "no, stop", not "no stop"."""
    if not said.says(role):
        return False
    if said.is_only(role, said.words.around_command, *fillers):
        return True
    commands = [each for each in said.clauses if each.is_only(role, said.words.around_command, *fillers)]
    others = (each for each in said.clauses if each not in commands)
    return bool(commands) and all(_only_accompanies(each, commands[-1]) for each in others)


def _only_accompanies(clause: Utterance, command: Utterance) -> bool:
    is_before = clause.start < command.start
    if clause.answer is False:
        return is_before
    return clause.is_small_talk or clause.is_only(clause.words.lost_interest, clause.words.around_command)


def consent(situation: Situation) -> Planned | None:
    """A clear answer to a summary. A hedge is settled here too, so that no model can read it as a yes."""
    if not situation.expects_yes_or_no:
        return None
    said, words = situation.said, situation.words
    if only_acknowledges(situation):
        return _ASK_AGAIN
    if said.answer is not None:
        return meaning(Confirm(answer=said.answer))
    if is_command(said, words.wait, words.yes):
        return meaning(Wait())
    if _restates_the_task(situation):
        return meaning(Confirm(answer=True))
    return (
        _ASK_AGAIN
        if said.is_only(words.hedge, words.around_command, words.yes) or said.is_only(words.yes)
        else None
    )


def only_acknowledges(situation: Situation) -> bool:
    """Whether an "ok" is for something else: "take your time" or, with thanks, another answer."""
    state, question, said = situation.state, situation.state.question, situation.said
    if not (question and question.takes_yes_or_no and question.message) or question.is_doubted:
        return False
    if not said.is_only(said.words.acknowledging):
        return False
    if not any(question.message.text in each.text for each in state.last_reply):
        return True
    said_more = len(state.last_reply) > 1 and state.clarification is None
    return said_more and said.says(said.words.thanks)


def retry(situation: Situation) -> Planned | None:
    """After a failure, "try again" is the yes that was asked for."""
    question, said, words = situation.state.question, situation.said, situation.words
    is_yes = (
        question and question.kind == "retry" and said.is_only(words.retry, words.around_command, words.yes)
    )
    return meaning(Confirm(answer=True)) if is_yes else None


def _restates_the_task(situation: Situation) -> bool:
    """Whether the message is a yes followed by the very thing proposed: "yes, cancel it", "确认退款"."""
    said, words, form = situation.said, situation.words, situation.form
    if not words.yes.opening(said.plain) or said.trails_off or said.is_question or said.denies:
        return False
    found, own = find_values(said, form), situation.words_of(situation.running or "")
    if found.denied or any(str(form.filled.get(name)) != str(value) for name, value in found.slots.items()):
        return False
    rest = said.without(*found.kept).plain
    fillers = (words.yes, words.courtesy, words.restating, *form.known_words(*found.slots))
    return made_of(rest, own, *fillers) if found.slots else own.consists_of(rest, *fillers)


def cancel(situation: Situation) -> Planned | None:
    state, said, words = situation.state, situation.said, situation.words
    if is_command(said, words.cancel_all):
        return meaning(*([CancelFlow(flow=run.flow) for run in reversed(state.stack)] or [CancelFlow()]))
    if is_command(said, words.giving_up, words.cancel, words.lost_interest, words.objecting):
        return meaning(CancelFlow())
    if is_command(said, words.cancel):
        return _cancel_what(situation)
    if situation.running and is_command(said, words.lost_interest) and not _may_answer(situation):
        return meaning(CancelFlow(), sure=False)
    return None


def _may_answer(situation: Situation) -> bool:
    """Whether the open question takes any text, asks why, or offers an option that the message names."""
    form, slot = situation.form, situation.asked
    if form.asked is None or slot is None:
        return False
    asks_why = form.kind(form.asked) == "reason"
    return slot.is_free_text or asks_why or bool(slot.find(situation.text, form.contexts[form.asked]))


def _cancel_what(situation: Situation) -> Planned | None:
    """The words "cancel it" may mean the order or booking that is being talked about, and not the task."""
    said, words, state = situation.said, situation.words, situation.state
    if not (said.says(words.cancel_verb) and said.says(words.it)):
        return meaning(CancelFlow())
    flow = situation.flows.get(situation.running or "")
    if flow is None:
        has_written = state.finished and state.finished.write != "none"
        return None if (state.subject or state.focus) and not has_written else meaning(CancelFlow())
    may_mean_yes = situation.expects_yes_or_no and not said.says(words.no) and is_only_about(said, flow)
    return _ASK_AGAIN if may_mean_yes else meaning(CancelFlow())


def _about_the_question(situation: Situation) -> Utterance:
    """The message without the name of the slot that was asked for."""
    form, said = situation.form, situation.said
    return said.without(*form.names(form.asked).spans(said.folded)) if form.asked else said


def skip(situation: Situation) -> Planned | None:
    words = situation.words
    if is_command(_about_the_question(situation), words.skip, words.dont_know, words.nothing, words.pointing):
        return meaning(SkipQuestion())
    return has_no_answer(situation) if situation.asked and situation.asked.optional else None


def has_no_answer(situation: Situation) -> Planned | None:
    """Whether it is "none" or "I don't know". The engine then says why a required answer is needed."""
    form, slot, words = situation.form, situation.asked, situation.words
    if slot is None or situation.expects_yes_or_no:
        return None
    rest, roles = _about_the_question(situation), (words.dont_know, words.nothing, words.no)
    if not any(rest.is_only(role, *roles, words.around_command, words.function) for role in roles):
        return None
    # "None" does answer "any allergies?", and "不想要了" does answer "why?".
    may_answer = is_command(rest, words.lost_interest) or not (
        form.kind(form.asked) or rest.says(words.dont_know)
    )
    return None if slot.is_free_text and may_answer and not slot.optional else meaning(SkipQuestion())


def yes_or_no_slot(situation: Situation) -> Planned | None:
    name, slot, words = situation.form.asked, situation.asked, situation.words
    if name is None or not isinstance(slot, YesNoSlot) or situation.expects_yes_or_no:
        return None
    context, rest = situation.form.contexts[name], _about_the_question(situation)
    answer = slot.answer_in(situation.text, context)
    if answer is None and rest is not situation.said and not (rest.trails_off or rest.is_question):
        answer = slot.answer_in(rest.text, context)
        answer = True if answer is None and rest.is_only(words.yes, words.tail, words.restating) else answer
    return None if answer is None else filling({name: answer})


def wait(situation: Situation) -> Planned | None:
    said, words = _about_the_question(situation), situation.words
    return meaning(Wait()) if is_command(said, words.wait, words.restating) else None


def repeat(situation: Situation) -> Planned | None:
    return meaning(Repeat()) if is_command(situation.said, situation.words.repeat) else None


def other_language(situation: Situation) -> Planned | None:
    """Asking for a language is no answer. It has been changed already, so the question is put again."""
    asks_for_one = defaults_for(situation.form.asked or "").holds == "language"
    if asks_for_one or requested_language(situation.said) is None:
        return None
    if situation.running is None:
        return Planned(TurnPlan(chitchat=ChitchatTurnPlan()))
    return meaning(ResumeFlow(flow=situation.state.stack[-1].flow)) if situation.state.stack else None


def explain(situation: Situation) -> Planned | None:
    """A question about the open question: "why do you need that?", "which sizes do you have?"."""
    words = situation.words
    if situation.state.question and is_command(_about_the_question(situation), words.explain, words.function):
        return meaning(Explain())
    return None


def resume(situation: Situation) -> Planned | None:
    said, words, flows = situation.said, situation.words, situation.flows
    if not said.says(words.resume) or said.denies:
        return None
    if is_command(said, words.resume, words.function, words.referring):
        return meaning(ResumeFlow())
    rest = situation.read(without(said.plain, words.resume, words.referring))
    open_flows = {run.flow for run in situation.state.stack} & flows.keys()
    for widely in (False, True):
        if named := [each for each in open_flows if is_only_about(rest, flows[each], by_examples=widely)]:
            return meaning(ResumeFlow(flow=named[0] if len(named) == 1 else None))
    return None


def handoff(situation: Situation) -> Planned | None:
    return meaning(HandOff()) if is_command(situation.said, situation.words.handoff) else None


def handoff_among_words(situation: Situation) -> Planned | None:
    """A clause that asks for a person, in a message that says more."""
    role = situation.words.handoff
    for clause in situation.said.clauses:
        found = role.search(clause.plain)
        is_a_phrase = found and (len(found[0].split()) > 2 or is_unspaced(found[0]))  # Not just "someone".
        if not clause.denies and ((is_a_phrase and clause.is_request) or is_command(clause, role)):
            return offering(HandOff())
    return None


def small_talk(situation: Situation) -> Planned | None:
    return Planned(TurnPlan(chitchat=ChitchatTurnPlan())) if situation.said.is_small_talk else None


def stray_yes_or_no(situation: Situation) -> Planned | None:
    """A yes or no that nothing asked for is never stored as an answer. A model may know what a yes is for."""
    said, form = situation.said, situation.form
    if said.answer is None or (situation.expects_free_text and not form.kind(form.asked)):
        return None
    if not said.answer and situation.asked:
        return None
    return meaning(
        Confirm(answer=said.answer), sure=not said.answer or said.is_only(said.words.acknowledging)
    )
