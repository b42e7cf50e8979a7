"""Rules for messages about the conversation itself: yes, no, cancel, skip, wait, repeat and the like.

Each takes only a message that says nothing else, so a story with "cancel" in it is left alone.
"""

from ....language.phrases import Phrases, blanked, plain_words
from ....language.words import commands, grammar, social, values
from ...conversation.turn_plan import (
    CancelFlow,
    ChitchatTurnPlan,
    Confirm,
    Explain,
    HandOff,
    Repeat,
    ResumeFlow,
    SetSlots,
    SkipQuestion,
    TurnPlan,
    Wait,
)
from ...slots import YesNoSlot
from ...slots.yes_no import NO, YES, trails_off, yes_or_no
from .catalog import is_only_about, restates, says_something
from .free_text import kind_of_text
from .language import requested_language
from .mentions import find_values, names_of
from .sentences import clauses_of, is_question, is_small_talk
from .situation import Planned, Situation, meaning

_BESIDE_CANCEL = commands.AROUND | commands.LOST_INTEREST | NO
_BESIDE_SKIP = commands.AROUND | commands.DONT_KNOW | commands.NOTHING | values.ARTICLES
_BESIDE_RESUME = commands.AROUND | commands.RESUME_WORDS
_BESIDE_OPTIONS = commands.OPTION_WORDS | grammar.FUNCTION_WORDS | commands.WHICH
_BESIDE_HEDGE = commands.AROUND | YES
_BESIDE_CONTENT = YES | values.ARTICLES
_NOTHING = commands.NOTHING | commands.DONT_KNOW | NO
_ASK_AGAIN = Planned(TurnPlan())


def _says_only(situation: Situation, phrases: Phrases) -> bool:
    return phrases.consists_of(situation.words, also=commands.AROUND)


def consent(situation: Situation) -> Planned | None:
    """A clear answer to a summary. A hedge is settled here too, so that no model can read it as a yes."""
    if not situation.expects_yes_or_no:
        return None
    if only_acknowledges(situation):
        return _ASK_AGAIN
    if (answer := yes_or_no(situation.text)) is not None:
        return meaning(Confirm(answer=answer))
    if _says_only(situation, commands.WAIT):
        return meaning(Wait())
    if _restates_the_task(situation):
        return meaning(Confirm(answer=True))
    is_hedge = commands.HEDGE.consists_of(situation.words, also=_BESIDE_HEDGE)
    return _ASK_AGAIN if is_hedge or YES.consists_of(situation.words) else None


def only_acknowledges(situation: Situation) -> bool:
    """Whether an "ok" is for something else: "take your time" or, with thanks, another answer."""
    state, question = situation.state, situation.state.question
    if not (question and question.takes_yes_or_no and question.message):
        return False
    if not commands.ACKNOWLEDGING.consists_of(situation.words):
        return False
    if not any(question.message.text in each.text for each in state.last_reply):
        return True
    said_more = len(state.last_reply) > 1 and state.clarification is None
    return said_more and social.THANKS.found_in(situation.words)


def retry(situation: Situation) -> Planned | None:
    """After a failure, "try again" is the yes that was asked for."""
    question, plain = situation.state.question, situation.words
    if question is None or question.kind != "retry":
        return None
    is_doubted = commands.DOUBT.found_in(commands.RETRY.removed_from(plain))
    is_yes = not is_doubted and commands.RETRY.consists_of(plain, also=_BESIDE_HEDGE)
    return meaning(Confirm(answer=True)) if is_yes else None


def _restates_the_task(situation: Situation) -> bool:
    """Whether the message is a yes followed by the very thing proposed: "yes, cancel it", "确认退款"."""
    if not YES.opening(situation.words) or trails_off(situation.text) or is_question(situation.text):
        return False
    if YES.consists_of(situation.words):  # Nothing follows the yes, and it has been found unclear.
        return False
    form, flow = situation.form, situation.flows.get(situation.running or "")
    found = find_values(situation.text, form)
    if flow is None or found.withdrawn or any(form.filled.get(k) != v for k, v in found.slots.items()):
        return False
    plain = plain_words(blanked(situation.text, found.spans))
    return not commands.DOUBT.found_in(plain) and restates(YES.removed_from(plain), flow)


def cancel(situation: Situation) -> Planned | None:
    state = situation.state
    if _says_only(situation, commands.CANCEL_ALL):
        return meaning(*([CancelFlow(flow=run.flow) for run in reversed(state.stack)] or [CancelFlow()]))
    if commands.CANCEL.consists_of(situation.words, also=_BESIDE_CANCEL):
        return _cancel_what(situation)
    if situation.running and _says_only(situation, commands.LOST_INTEREST) and not _may_answer(situation):
        return meaning(CancelFlow(), sure=False)
    return None


def _may_answer(situation: Situation) -> bool:
    """Whether the open question takes any text, asks why, or offers an option that the message names."""
    name, slot = situation.form.asked, situation.asked
    if name is None or slot is None:
        return False
    asks_why = kind_of_text(name) is values.REASON
    return slot.is_free_text or asks_why or bool(slot.find(situation.text, situation.form.contexts[name]))


def _cancel_what(situation: Situation) -> Planned | None:
    """The words "cancel it" may mean the order or booking that is being talked about, and not the task."""
    if not commands.CANCEL_VERB.found_in(situation.words) or commands.GIVING_UP.found_in(situation.words):
        return meaning(CancelFlow())
    flow, state = situation.flows.get(situation.running or ""), situation.state
    if flow is None:
        has_written = state.finished and state.finished.write != "none"
        has_subject = (state.subject or state.focus) and not has_written
        return None if has_subject and commands.THE_THING.found_in(situation.words) else meaning(CancelFlow())
    means_yes = situation.expects_yes_or_no and not NO.found_in(situation.words)
    if means_yes and commands.THE_THING.found_in(situation.words) and is_only_about(situation.words, flow):
        return _ASK_AGAIN
    return meaning(CancelFlow())


def _about_the_question(situation: Situation) -> str:
    """The message without the name of the slot that was asked for."""
    name, slot = situation.form.asked, situation.asked
    return names_of(name, slot).removed_from(situation.words) if name and slot else situation.words


def skip(situation: Situation) -> Planned | None:
    if commands.SKIP.consists_of(_about_the_question(situation), also=_BESIDE_SKIP):
        return meaning(SkipQuestion())
    return has_no_answer(situation) if situation.asked and situation.asked.optional else None


def has_no_answer(situation: Situation) -> Planned | None:
    """Whether it is "none" or "I don't know". The engine then says why a required answer is needed."""
    name, slot = situation.form.asked, situation.asked
    if name is None or slot is None or situation.expects_yes_or_no:
        return None
    if not _NOTHING.consists_of(_about_the_question(situation), also=_BESIDE_SKIP):
        return None
    # "None" does answer "any allergies?", and "不想要了" does answer "why?".
    may_answer = not kind_of_text(name) or _says_only(situation, commands.LOST_INTEREST)
    return None if slot.is_free_text and may_answer and not slot.optional else meaning(SkipQuestion())


def yes_or_no_slot(situation: Situation) -> Planned | None:
    name, slot = situation.form.asked, situation.asked
    if name and isinstance(slot, YesNoSlot) and not situation.expects_yes_or_no:
        plain = _about_the_question(situation)
        for text in (situation.text, *([] if is_question(situation.text) else [plain])):
            if (answer := slot.only_mention(text, situation.form.contexts[name])) is not None:
                return meaning(SetSlots(slots={name: answer}))
        if plain != situation.words and _is_content(situation.text, plain):
            return meaning(SetSlots(slots={name: True}))
    return None


def _is_content(text: str, plain: str) -> bool:
    """Whether it is "yes, breakfast would be great". `plain` is what it says beside the slot's name."""
    return not trails_off(text) and values.CONTENT_WITH.consists_of(plain, also=_BESIDE_CONTENT)


def wait(situation: Situation) -> Planned | None:
    return meaning(Wait()) if _says_only(situation, commands.WAIT) else None


def repeat(situation: Situation) -> Planned | None:
    return meaning(Repeat()) if _says_only(situation, commands.REPEAT) else None


def other_language(situation: Situation) -> Planned | None:
    """Asking for a language is no answer. It has been changed already, so the question is put again."""
    if requested_language(situation.words) is None or "lang" in (situation.form.asked or ""):
        return None
    if situation.running is None:
        return Planned(TurnPlan(chitchat=ChitchatTurnPlan()))
    return meaning(ResumeFlow(flow=situation.state.stack[-1].flow)) if situation.state.stack else None


def explain(situation: Situation) -> Planned | None:
    if situation.state.question is None:
        return None
    if _says_only(situation, commands.EXPLAIN):
        return meaning(Explain())
    if sum(says_something(clause.words) for clause in clauses_of(situation.text)) > 1:
        return None
    if commands.WHY_ASKED.found_in(situation.words) or _asks_about_the_slot(situation):
        return meaning(Explain())
    return None


def _asks_about_the_slot(situation: Situation) -> bool:
    """Whether it is "which sizes do you have?" or "where do I find it?", said of the open question."""
    name, slot = situation.form.asked, situation.asked
    if name is None or slot is None:
        return False
    rest = _about_the_question(situation)
    if commands.WHERE_TO_FIND.found_in(situation.words):
        return not grammar.FUNCTION_WORDS.removed_from(commands.WHERE_TO_FIND.removed_from(rest))
    if not commands.WHAT_OPTIONS.found_in(situation.words):
        return False
    has_options = bool(slot.offered(situation.form.contexts[name]))
    return has_options or not _BESIDE_OPTIONS.removed_from(rest)


def resume(situation: Situation) -> Planned | None:
    if not commands.RESUME.found_in(situation.words):
        return None
    if commands.RESUME.consists_of(situation.words, also=_BESIDE_RESUME):
        return meaning(ResumeFlow())
    rest = _BESIDE_RESUME.removed_from(commands.RESUME.removed_from(situation.words))
    flows = situation.flows
    open_flows = {run.flow for run in situation.state.stack} & flows.keys()
    for widely in (False, True):
        if named := [each for each in open_flows if is_only_about(rest, flows[each], by_examples=widely)]:
            return meaning(ResumeFlow(flow=named[0] if len(named) == 1 else None))
    return None


def handoff(situation: Situation) -> Planned | None:
    if _says_only(situation, commands.PERSON):
        return meaning(HandOff())
    for clause in clauses_of(situation.text):
        if commands.HANDOFF.found_in(clause.words) and not commands.NOT_A_HANDOFF.found_in(clause.words):
            return meaning(HandOff())
    return None


def small_talk(situation: Situation) -> Planned | None:
    return Planned(TurnPlan(chitchat=ChitchatTurnPlan())) if is_small_talk(situation.text) else None


def stray_yes_or_no(situation: Situation) -> Planned | None:
    """A yes or no that nothing asked for. The engine says so, and it is never stored as an answer."""
    if situation.expects_free_text and not kind_of_text(situation.form.asked or ""):
        return None
    answer = yes_or_no(situation.text)
    if answer is False and situation.asked:
        return None
    return None if answer is None else meaning(Confirm(answer=answer))


def wordy_no(situation: Situation) -> Planned | None:
    """At a summary, whatever opens with a no and brings no new value is a no."""
    is_no = situation.expects_yes_or_no and commands.REFUSING.opening(situation.words)
    return meaning(Confirm(answer=False), sure=False) if is_no and not is_question(situation.text) else None
