"""A yes that has more words beside it: a question leaves it standing, and a condition does not."""

import re

from ....gate.values.json import is_array
from ....jsonvalue import Json
from ....language.phrases import made_of, plain_words, without
from ....language.spans import between
from ....language.utterance import Utterance
from ...conversation.turn_plan import SetSlots, TurnPlan
from .mentions import spans_of_values
from .situation import Situation

_PAUSE = re.compile(r"…|\.\.|。。")


def question_after_a_yes(situation: Situation) -> str | None:
    """The question in "Yes, and how long will it take?". None if the yes might hang on its answer.

    So the yes is more than an "ok", nothing sets the question against it, and the question asks for a fact
    and proposes nothing.
    """
    said, words, question = situation.said, situation.words, situation.state.question
    if question is None or question.kind != "confirm" or question.is_doubted:
        return None
    asking = next((each for each in said.clauses if each.is_question), None)
    if asking is None or not situation.read(said.text[: asking.start]).clauses:
        return None
    before = [each for each in said.clauses if each.start < asking.start]
    yes, rest = situation.read(said.text[: before[-1].end]), situation.read(said.text[asking.start :])
    if yes.answer is not True or yes.is_only(words.acknowledging) or _PAUSE.search(said.folded):
        return None
    gaps = between(said.folded, (each.span for each in said.clauses))
    is_joined = all(made_of(plain_words(gap), words.listing, words.adding) for gap in gaps)
    only_asks = all(_asks_for_a_fact(each) or each.is_only(words.thanks) for each in rest.clauses)
    return rest.text if is_joined and only_asks and not spans_of_values(rest, situation.form) else None


def _asks_for_a_fact(clause: Utterance) -> bool:
    words = clause.words
    doubts = (words.hedge, words.condition, words.wait, words.cancel, words.instead)
    if clause.denies or clause.corrects or clause.says(*doubts, words.second_thought):
        return False
    return clause.is_question and clause.says(words.for_a_figure, words.for_a_fact)


def only_asks(said: Utterance) -> bool:
    """Whether it is nothing but questions such as "how much is it?", in which no model can find a yes."""
    clauses = [each for each in said.clauses if not each.is_only(said.words.polite)]
    return bool(clauses) and not said.says(said.words.yes) and all(map(_asks_for_a_fact, clauses))


def hedges(said: Utterance) -> bool:
    """After "I confirm", a "maybe" or "later" that is about something else is no hedge."""
    words = said.words
    sure = next((each for each in said.clauses if each.answer and each.says(words.confirming)), None)
    if sure is None or not said.says(words.hedge):
        return said.says(words.hedge)
    return any(
        each.start < sure.start or each.denies or not each.without(*words.hedge.spans(each.folded)).telling
        for each in said.clauses
        if each.says(words.hedge)
    )


def is_conditional(said: Utterance) -> bool:
    """Whether a condition stands right before or after the yes, as in "yes, if it's free"."""
    words = said.words
    for at, clause in enumerate(said.clauses):
        if (yes := words.yes.opening(clause.plain)) and not (at and words.condition.opening(clause.plain)):
            following = [each for each in said.clauses[at + 1 :] if not each.answer][:1]
            near = [*said.clauses[:at], *following]
            texts = [without(clause.plain[yes.end() :], words.courtesy), *(each.plain for each in near)]
            return any(words.condition.found_in(text.strip()) for text in texts)
    return said.says(words.condition)


def only_repeats_the_summary(plan: TurnPlan, situation: Situation) -> bool:
    """Whether a yes is read as values that the task already has, as in "yes, just the lamp"."""
    given = [each.slots for each in plan.commands if isinstance(each, SetSlots)]
    if not (situation.expects_yes_or_no and 0 < len(given) == len(plan.commands)):
        return False
    clauses, filled = situation.said.clauses, situation.form.filled
    return bool(clauses and clauses[0].answer) and all(
        _in_any_order(value) == _in_any_order(filled.get(name))
        for each in given
        for name, value in each.items()
    )


def _in_any_order(value: Json) -> list[str]:
    return sorted(map(str, value if is_array(value) else [value]))
