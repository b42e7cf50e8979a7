"""Plan a turn as cheaply as is safe: by rules, then by the bot's examples, and only then by a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeAlias

from ...machine.effects import Consult, Machine
from ..bot.definition import Bot
from ..conversation.state import DialogueState
from ..conversation.turn_plan import TurnPlan
from ..matching.matcher import Match
from .rules import order as rules
from .rules.catalog import Catalog
from .rules.clause_requests import texts_to_match
from .rules.offers import tapped, with_earlier_values
from .rules.sentences import without_identifiers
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


class CascadeMachine:
    def __init__(self, bot: Bot, mode: PlannerMode, has_model: bool, compact: bool) -> None:
        self.catalog = Catalog(bot.flows, bot.knowledge, bot.documents)
        self._flows, self._mode, self._has_model, self._compact = bot.flows, mode, has_model, compact

    def plan(self, state: DialogueState, now: datetime) -> Machine[Planned]:
        """The plan for `state.pending`."""
        situation = Situation(state.heard, state, self._flows, now)
        planned = tapped(situation)
        # One label cannot carry a value or a yes, so with the compact prompt the rules read answers.
        if planned is None and (self._mode != "llm" or (self._compact and state.question)):
            planned = yield from self._without_model(situation)
        if planned and (planned.sure or not self._has_model):
            return replace(planned, plan=with_earlier_values(planned.plan, situation))
        match = yield from _match(situation.text)
        options = self.catalog.options_for(situation, match)
        if not self._has_model:
            return Planned(TurnPlan(), planned_by="examples", options=options)
        proposed: Planned = yield ProposePlan(state, self.catalog.ranked(match))
        plan = rules.without_doubtful_consent(proposed.plan, situation)
        return replace(proposed, plan=plan, options=() if proposed.plan.tracks else options)

    def _without_model(self, situation: Situation) -> Machine[Planned | None]:
        planned = rules.before_matching(situation, self.catalog)
        if planned is None:
            matches: dict[str, Match] = {}
            for text in texts_to_match(situation.text):
                matches[text] = yield from _match(text)
            planned = rules.after_matching(situation, self.catalog, matches)
        return None if self._mode == "llm" and planned and planned.planned_by == "examples" else planned


def _match(text: str) -> Machine[Match]:
    """An order number says nothing about what is wanted, and can hide a likeness to an example."""
    match: Match = yield MatchExamples(text)
    bare = text if match.sure else without_identifiers(text)
    return match if bare == text or not bare.strip() else (yield MatchExamples(bare))
