"""What the cascade consults: the bot's examples, and a model."""

import asyncio
import logging
from datetime import datetime
from functools import partial
from typing import get_args

from ...domain.dialogue.bot.definition import Bot, lexicon_of
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn_plan import TurnPlan
from ...domain.dialogue.planning.cascade import (
    CascadeMachine,
    IndexDocuments,
    MatchExamples,
    PlannerMode,
    ProposePlan,
)
from ...domain.dialogue.planning.rules.situation import Guess, Planned
from ...domain.errors import SetupError
from ...domain.machine.effects import Consult
from ...domain.messages import Usage
from ...ports.embedder import Embedder
from ..driver import drive_alone
from .indexes import BuiltOnce, ExampleMatcher
from .turn_planner import TurnPlanner

_log = logging.getLogger(__name__)


class Cascade:
    """Answers what the `CascadeMachine` of one bot asks for."""

    def __init__(
        self,
        bot: Bot,
        *,
        embedder: Embedder | None = None,
        planner: PlannerMode = "cascade",
        turn_planner: TurnPlanner | None = None,
    ) -> None:
        self._bot, self._model = bot, turn_planner
        if planner not in get_args(PlannerMode):
            raise SetupError(f"planner is one of {', '.join(get_args(PlannerMode))}, not {planner!r}.")
        if planner == "llm" and self._model is None:
            raise SetupError("planner='llm' needs a model. Give one, or use planner='cascade'.")
        has_model = turn_planner is not None and planner != "examples"
        self.machine = CascadeMachine(bot, planner, has_model, getattr(turn_planner, "compact", False))
        self._matcher = ExampleMatcher(self.machine.catalog.examples(), embedder, lexicon_of(bot))
        self._coverage = BuiltOnce(partial(asyncio.to_thread, self.machine.catalog.index_documents))

    async def plan(self, state: DialogueState, now: datetime) -> Planned:
        """The plan for `state.pending`, outside a turn. A model's failure is reported, never raised."""
        return await drive_alone(self.machine.plan(state, now), on_consult=self.consult)

    async def ranked(self, text: str) -> list[Guess]:
        """What the bot's examples say that a text is about, best first."""
        return self.machine.catalog.ranked(await self._matcher.match(text))

    async def consult(self, effect: Consult) -> object:
        if isinstance(effect, MatchExamples):
            return await self._matcher.match(effect.text)
        if isinstance(effect, IndexDocuments):
            return await self._coverage.get()
        assert isinstance(effect, ProposePlan)
        try:
            return await self._propose(effect)
        except SetupError:
            raise
        except Exception as error:  # An adapter or a planner written by a user may raise anything.
            _log.warning("The model gave no plan (%s).", type(error).__name__)
            failure, usage = str(error) or type(error).__name__, getattr(error, "usage", Usage())
            return Planned(TurnPlan(), planned_by="llm", usage=usage, failure=failure)

    async def _propose(self, effect: ProposePlan) -> Planned:
        """A user's planner need only have `predict`, and is given a state that it cannot spoil."""
        model, bot = self._model, self._bot
        assert model is not None
        if type(model).predict is TurnPlanner.predict:
            return await model.propose(effect.state, bot.flows, bot.knowledge, effect.likely, bot.languages)
        async with asyncio.timeout(getattr(model, "timeout", None)):
            plan = await model.predict(effect.state.model_copy(deep=True), bot.flows, bot.knowledge)
        return Planned(plan, planned_by="llm")
