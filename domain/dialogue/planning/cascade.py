"""Plan a turn as cheaply as is safe: by rules, then by the bot's examples, and only then by a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeAlias

from ...language.detection import Detector
from ...language.utterance import Utterance
from ...machine.effects import Consult, Machine
from ..bot.definition import Bot, lexicon_of, texts_by_language
from ..conversation.state import DialogueState
from ..conversation.turn_plan import TurnPlan
from ..matching.matcher import Match
from ..privacy.masks import Masked
from ..validation.identifiers import ID_LIKE
from .rules import order as rules
from .rules.catalog import Catalog
from .rules.clause_requests import texts_to_match
from .rules.offers import tapped, with_earlier_values
from .rules.situation import Guess, Planned, Situation

PlannerMode: TypeAlias = Literal["cascade", "llm", "examples"]


@dataclass(frozen=True, slots=True)
class MatchExamples(Consult):
    """Answered by a `Match`."""

    text: str


@dataclass(frozen=True, slots=True)
class ProposePlan(Consult):
    """Answered by what the model has `Planned`, or with its failure."""

    state: DialogueState
    likely: Sequence[Guess]


@dataclass(frozen=True, slots=True)
class IndexDocuments(Consult):
    """Answered once the catalog has indexed them, which must not hold up other conversations."""


class CascadeMachine:
    """The three stages for one bot. It asks its driver for matches and for the model's plan."""

    def __init__(self, bot: Bot, mode: PlannerMode, has_model: bool, compact: bool) -> None:
        self.catalog = Catalog(bot.flows, bot.knowledge, lexicon_of(bot), bot.documents)
        offered = (*bot.flows.values(), *bot.knowledge.values())
        texts = [each for entry in offered for each in texts_by_language(entry)]
        self.detector = Detector(bot.languages, lexicon_of(bot), texts)
        self._bot, self._mode, self._has_model, self._compact = bot, mode, has_model, compact

    @property
    def may_plan_again(self) -> bool:
        """Whether a model may pick among loaded options. One that can only give a label may not."""
        return self._has_model and not self._compact

    def plan(
        self,
        state: DialogueState,
        now: datetime,
        masked: Masked | None = None,
        before_asking: Machine[object] | None = None,
    ) -> Machine[Planned]:
        """The plan for `state.pending`. A model that fails leaves the plan that there is without one.

        `before_asking` is run only if a model is to write a whole plan.
        """
        situation = Situation(state.heard, state, self._bot.flows, now, self.catalog.lexicon)
        planned = tapped(situation)
        # One label cannot carry a value or a yes, so with the compact prompt the rules read answers.
        rules_go_first = self._mode != "llm" or bool(self._compact and state.question)
        if planned is None and rules_go_first:
            planned = yield from self._without_model(situation, masked)
        is_for_the_model = self._mode == "llm" and planned and planned.planned_by == "examples"
        if not self._has_model or (planned and planned.sure and not is_for_the_model):
            return (yield from self._settled(planned, situation))
        match = yield from _match(situation.said)
        if before_asking and not self._compact:
            yield from before_asking
        proposed: Planned = yield ProposePlan(state, self.catalog.ranked(match))
        if proposed.failure:
            planned = planned if rules_go_first else (yield from self._without_model(situation, masked))
            own = yield from self._settled(planned, situation)
            by = own.planned_by if own.plan.tracks else "llm"
            return replace(own, planned_by=by, usage=proposed.usage, failure=proposed.failure)
        plan = rules.without_doubtful_consent(proposed.plan, situation)
        options = () if proposed.plan.tracks else self._options(planned, situation, match)
        proposed = replace(proposed, plan=plan, options=options, is_a_hedge=plan != proposed.plan)
        return rules.with_clear_consent(proposed, situation)

    def _settled(self, planned: Planned | None, situation: Situation) -> Machine[Planned]:
        if planned and (planned.plan.tracks or planned.sure):
            return planned.with_plan(with_earlier_values(planned.plan, situation))
        options = self._options(planned, situation, (yield from _match(situation.said)))
        return Planned(TurnPlan(), planned_by=planned.planned_by if planned else "examples", options=options)

    def _options(self, planned: Planned | None, situation: Situation, match: Match) -> tuple[TurnPlan, ...]:
        """The buttons for an unclear message: the rules' best reading, else the best guesses."""
        if planned and planned.options:
            return planned.options
        return tuple(guess.plan for guess in self.catalog.options_for(situation, match))

    def _without_model(self, situation: Situation, masked: Masked | None) -> Machine[Planned | None]:
        """The rules read masked values as they were typed. The matcher, which may be a model, does not."""
        if masked and masked.found:
            situation = replace(situation, text=masked.text)
        if planned := rules.before_matching(situation, self.catalog):
            return planned
        if not self.detector.is_readable(situation.text, situation.state.language or self._bot.languages[0]):
            return rules.without_matching(situation, self.catalog)
        matches: dict[str, Match] = {}
        for text in texts_to_match(situation.said):
            matches[text] = yield from _match(
                situation.read(masked.hide_in(text) if masked and masked.found else text)
            )
        if any(self.catalog.needs_indexing_for(situation.said, match) for match in matches.values()):
            yield IndexDocuments()
        return rules.after_matching(situation, self.catalog, matches)


def _match(said: Utterance) -> Machine[Match]:
    """Match a text, and again without its ids if that is unsure: they can hide a likeness to an example."""
    match: Match = yield MatchExamples(said.text)
    bare = said if match.sure else said.without(*ID_LIKE.spans(said.folded))
    return match if bare is said or not bare.plain else (yield MatchExamples(bare.text))
