"""Plan a turn as cheaply as is safe: by rules, then by the bot's examples, and only then by a model."""

import logging
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from ...domain.dialogue.bot.definition import Bot
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import PlannedBy
from ...domain.dialogue.conversation.turn_plan import TurnPlan
from ...domain.dialogue.matching.matcher import Match
from ...domain.dialogue.planning.rules import order as rules
from ...domain.dialogue.planning.rules.catalog import Catalog
from ...domain.dialogue.planning.rules.clause_requests import texts_to_match
from ...domain.dialogue.planning.rules.offers import tapped, with_earlier_values
from ...domain.dialogue.planning.rules.sentences import without_identifiers
from ...domain.dialogue.planning.rules.situation import Guess, Situation, Understood
from ...domain.errors import SetupError
from ...domain.messages import Usage
from ...ports.embedder import Embedder
from ...ports.llm import LLM
from ...prompts import Prompts
from .indexes import ExampleMatcher

if TYPE_CHECKING:
    from .turn_planner import TurnPlanner

PlannerMode: TypeAlias = Literal["cascade", "llm", "examples"]

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Planned:
    plan: TurnPlan
    """Empty if the message was not understood."""
    planned_by: PlannedBy
    options: tuple[Guess, ...] = ()
    """With an empty plan: the likeliest meanings, best first."""
    repairs: tuple[str, ...] = ()
    usage: Usage = field(default=Usage())
    failure: str | None = None
    """Why the model gave no plan."""


class Cascade:
    def __init__(
        self,
        bot: Bot,
        *,
        llm: LLM | None = None,
        embedder: Embedder | None = None,
        planner: PlannerMode = "cascade",
        prompts: Prompts | None = None,
        compact: bool | None = None,
    ) -> None:
        if planner not in get_args(PlannerMode):
            raise SetupError(f"planner is one of {', '.join(get_args(PlannerMode))}, not {planner!r}.")
        if planner == "llm" and llm is None:
            raise SetupError("planner='llm' needs a model. Give one, or use planner='cascade'.")
        self._bot = bot
        self._mode = planner
        self._catalog = Catalog(bot.flows, bot.knowledge, bot.documents)
        self._matcher = ExampleMatcher(self._catalog.examples(), embedder)
        self._model: TurnPlanner | None = None
        if llm is not None and planner != "examples":
            # Imported late: a bot with no model never needs the gate or jsonschema.
            from . import turn_planner

            self._model = turn_planner.TurnPlanner(llm, prompts, compact=compact)

    async def plan(self, state: DialogueState, now: datetime) -> Planned:
        """The plan for `state.pending`. A model's failure is reported, never raised."""
        situation = Situation(state.heard, state, self._bot.flows, now)
        understood = tapped(situation)
        if understood is None and self._starts_with_rules(situation):
            understood = await self._without_model(situation)
        if understood and (understood.sure or self._model is None):
            plan = with_earlier_values(understood.plan, situation)
            return Planned(plan, understood.by, understood.options)
        match = await self._match(situation.text)
        if self._model is None:
            return Planned(TurnPlan(), "examples", self._catalog.options_for(situation, match))
        return await self._by_model(self._model, situation, match)

    async def ranked(self, text: str) -> list[Guess]:
        """What the bot's examples say that a text is about, best first."""
        return self._catalog.ranked(await self._matcher.match(text))

    def _starts_with_rules(self, situation: Situation) -> bool:
        """One label cannot carry a value or a yes, so with the compact prompt the rules read answers."""
        is_compact = self._model is not None and self._model.compact
        return self._mode != "llm" or (is_compact and situation.state.question is not None)

    async def _without_model(self, situation: Situation) -> Understood | None:
        understood = rules.before_matching(situation, self._catalog)
        if understood is None:
            matches = {text: await self._match(text) for text in texts_to_match(situation.text)}
            understood = rules.after_matching(situation, self._catalog, matches)
        return None if self._mode == "llm" and understood and understood.by == "examples" else understood

    async def _match(self, text: str) -> Match:
        """An order number says nothing about what is wanted, and can hide a likeness to an example."""
        match = await self._matcher.match(text)
        bare = text if match.sure else without_identifiers(text)
        return match if bare == text or not bare.strip() else await self._matcher.match(bare)

    async def _by_model(self, model: "TurnPlanner", situation: Situation, match: Match) -> Planned:
        bot, options = self._bot, self._catalog.options_for(situation, match)
        try:
            proposal = await model.propose(
                situation.state, bot.flows, bot.knowledge, self._catalog.ranked(match)
            )
        except SetupError:
            raise
        except Exception as error:  # An adapter written by a user may raise anything.
            _log.warning("The model gave no plan (%s).", type(error).__name__)
            failure = str(error) or type(error).__name__
            return Planned(
                TurnPlan(), "llm", options, usage=getattr(error, "usage", Usage()), failure=failure
            )
        plan = rules.without_doubtful_consent(proposal.plan, situation)
        return Planned(plan, "llm", () if proposal.plan.tracks else options, proposal.repairs, proposal.usage)
