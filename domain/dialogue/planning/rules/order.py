"""The rules, in the order in which they are tried. The first that understands a message has the last word."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import TypeAlias

from ....language.lexicon import Lexicon
from ...conversation.state import DialogueState
from ...conversation.turn_plan import Confirm, Explain, SetSlots, TurnPlan, with_commands
from ...matching.matcher import Match
from . import answers, consenting, continuations, controls, corrections, offers, requests, topics
from .catalog import Catalog
from .clause_requests import RequestReader
from .situation import Planned, Situation

Rule: TypeAlias = Callable[[Situation], Planned | None]

_BEFORE_THE_MATCHER: tuple[Rule, ...] = (
    controls.consent,
    controls.retry,
    offers.typed_title,
    controls.yes_or_no_slot,
    answers.whole_value,
    answers.only_option,
    controls.cancel,
    controls.handoff,
    controls.wait,
    controls.repeat,
    controls.other_language,
    controls.explain,
    controls.resume,
    corrections.removed_items,
    corrections.wrong_value,
    corrections.replaced_text,
    answers.plain_values,
    answers.pointed_choice,
    answers.several_subjects,
    offers.pointed_at,
    controls.skip,
    controls.small_talk,
    controls.stray_yes_or_no,
    corrections.malformed_identifier,
    corrections.unusable_replacement,
    requests.lone_identifier,
)

_AS_AN_ANSWER: tuple[Rule, ...] = (
    controls.has_no_answer,
    controls.handoff_among_words,
    answers.free_text,
    continuations.continued_text,
    answers.stated_text,
    corrections.restated_text,
    answers.values_among_words,
    answers.attempted_answer,
)


def understand(situation: Situation) -> Planned | None:
    """What a message means by its form alone."""
    planned = _first(_BEFORE_THE_MATCHER, situation)
    loses_a_yes = planned and consenting.only_repeats_the_summary(planned.plan, situation)
    return replace(planned, sure=False) if planned and loses_a_yes else planned


def before_matching(situation: Situation, catalog: Catalog) -> Planned | None:
    """What is clear without the matcher: a reply to the bot, or one of the bot's examples word for word."""
    if _is_a_reply(situation):
        return understand(situation)
    return None if situation.state.finished else _as_an_example(situation, catalog)


def without_matching(situation: Situation, catalog: Catalog) -> Planned | None:
    """What a message means where resemblance cannot be trusted. With no pack, free text may be a refusal."""
    if planned := understand(situation) or _as_an_example(situation, catalog):
        return planned
    planned = as_an_answer(situation)
    has_pack = situation.lexicon.pack_for(situation.state.language or "") is not None
    return planned and replace(planned, sure=planned.sure and has_pack)


def _as_an_example(situation: Situation, catalog: Catalog) -> Planned | None:
    guess = catalog.with_example(situation.said.plain)
    return guess and Planned(requests.plan_for_guess(situation, guess), planned_by="examples")


def after_matching(situation: Situation, catalog: Catalog, matches: Mapping[str, Match]) -> Planned | None:
    """What any other message means, given the matcher's verdict on each of `texts_to_match`."""
    if (question := consenting.question_after_a_yes(situation)) is not None:
        return _yes_and_question(replace(situation, text=question), catalog, matches)
    if not _is_a_reply(situation) and (by_rule := understand(situation)):
        return _unless_claimed(situation, by_rule, catalog, matches[situation.text])
    asked_for = RequestReader(situation, catalog, matches).read()
    match = matches[situation.text]
    if found := requests.plan_for_requests(situation, asked_for):
        return topics.unless_only_asking(found, situation, catalog, match)
    found = requests.follow_up(situation) or as_an_answer(situation)
    return found if found and found.plan.tracks else topics.likely_topic(situation, catalog, match) or found


def _yes_and_question(asking: Situation, catalog: Catalog, matches: Mapping[str, Match]) -> Planned:
    """The yes stands whether or not a topic answers the question. A model may answer it better."""
    matched = ((each, matches.get(each.text)) for each in asking.said.clauses)
    guesses = (catalog.sure_of(clause, match) for clause, match in matched if match)
    topic = next((guess for guess in guesses if guess and guess.kind == "knowledge"), None)
    knowledge = topic.plan.knowledge if topic else None
    plan = TurnPlan.of(Confirm(answer=True)).model_copy(update={"knowledge": knowledge})
    return Planned(plan, sure=False, in_order=True)


def _is_a_reply(situation: Situation) -> bool:
    return situation.running is not None or situation.state.clarification is not None


def as_an_answer(situation: Situation) -> Planned | None:
    """What a message means, given that it is no request or question."""
    return _first(_AS_AN_ANSWER, situation)


def _unless_claimed(situation: Situation, by_rule: Planned, catalog: Catalog, match: Match) -> Planned:
    """A bot with its own intent for greetings, or its own flow for reaching a person, gets such messages."""
    guess = next(iter(catalog.ranked(match)), None)
    if guess is None or any(isinstance(each, SetSlots) for each in by_rule.plan.commands):
        return by_rule
    # "Cancel" resembles the examples of cancel_order, but only a bot that lists the bare word claims it.
    alike = _plans_by_form(catalog.entries[guess].examples, situation.lexicon)
    is_claimed = (match.sure and not situation.flows) or _form_of(by_rule, situation) in alike
    return Planned(guess.plan, planned_by="examples") if is_claimed else by_rule


@lru_cache(maxsize=1024)
def _plans_by_form(texts: tuple[str, ...], lexicon: Lexicon) -> list[tuple[TurnPlan, str]]:
    """What the rules make of these texts when nothing is open."""
    situations = (Situation(text, DialogueState(), {}, datetime.min, lexicon) for text in texts)
    return [_form_of(planned, each) for each in situations if (planned := understand(each))]


def _form_of(planned: Planned, situation: Situation) -> tuple[TurnPlan, str]:
    """All small talk has one plan, but a greeting is not a joke."""
    return planned.plan, situation.said.kind_of_small_talk if planned.plan.chitchat else ""


def without_doubtful_consent(plan: TurnPlan, situation: Situation) -> TurnPlan:
    """Take a model's yes out of a hedge, a condition, a bare question, or an ok to something else."""
    kept = tuple(each for each in plan.commands if not (isinstance(each, Confirm) and each.answer))
    if kept == plan.commands or not _is_doubtful(situation):
        return plan
    return with_commands(plan, kept)


def _is_doubtful(situation: Situation) -> bool:
    said = situation.said
    return (
        consenting.hedges(said)
        or consenting.is_conditional(said)
        or consenting.only_asks(said)
        or controls.only_acknowledges(situation)
    )


def with_clear_consent(planned: Planned, situation: Situation) -> Planned:
    """Act on the yes of "yes, and when will it come?", even where a model saw only the question."""
    plan = planned.plan
    wants_no_more = all(each in (Explain(), Confirm(answer=True)) for each in plan.commands)
    if not wants_no_more or consenting.question_after_a_yes(situation) is None:
        return planned
    knowledge = plan.knowledge if plan.intents or plan.answer else None
    plan = TurnPlan.of(Confirm(answer=True)).model_copy(update={"knowledge": knowledge})
    return replace(planned, plan=plan, in_order=True)


def _first(rules: Iterable[Rule], situation: Situation) -> Planned | None:
    for rule in rules:
        if planned := rule(situation):
            return planned
    return None
