"""Ask a model what a message means."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

from ...domain.dialogue.bot.definition import Flows, KnowledgeIntents
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn_plan import TurnPlan
from ...domain.dialogue.planning.by_model import ModelPlanning
from ...domain.dialogue.planning.prompt import Shortlist, prompt_inputs, shortlist
from ...domain.dialogue.planning.rules.situation import Guess, Planned, Situation
from ...domain.dialogue.planning.trials import Trials
from ...domain.errors import LLMError
from ...domain.gate.values.policy import RepairPolicy
from ...domain.language.packs import lexicon_for
from ...ports.llm import LLM, capabilities_of, timeout_of
from ...prompts.loader import PromptsLike, as_prompts
from ..driver import drive_alone

_SECONDS = 30


class TurnPlanner:
    """Plans a turn with a language model.

    With `compact`, the model only picks one label, which the smallest do far better than writing a plan.
    By default it is asked for a plan, and for a label if its replies show that it cannot. `timeout` covers
    a whole plan, repairs included; by default it is 30 seconds, or the model's own if that is longer.
    """

    def __init__(
        self,
        llm: LLM,
        prompts: PromptsLike | None = None,
        *,
        compact: bool | None = None,
        timeout: float | None = None,
        policy: RepairPolicy | None = None,
    ) -> None:
        self._llm = llm
        self.compact = bool(compact)
        self.timeout = timeout or max(_SECONDS, timeout_of(llm) or 0)
        self._trials = Trials() if compact is None else None
        self._prompts = as_prompts(prompts)
        self._policy = policy
        self._whole: Shortlist | None = None

    @staticmethod
    def build_prompt_inputs(
        state: DialogueState, flows: Flows, knowledge_intents: KnowledgeIntents
    ) -> dict[str, str]:
        """The variables of `planning/turn_plan_v1`."""
        return prompt_inputs(state, shortlist(state, Shortlist.of(flows, knowledge_intents)))

    async def predict(
        self, state: DialogueState, flows: Flows, knowledge_intents: KnowledgeIntents
    ) -> TurnPlan:
        """The plan for `state.pending`. Raises `LLMError`, or `ReadingError` if no reply could be read."""
        return (await self.propose(state, flows, knowledge_intents)).plan

    async def propose(
        self,
        state: DialogueState,
        flows: Flows,
        knowledge_intents: KnowledgeIntents,
        likely: Sequence[Guess] = (),
        languages: Sequence[str] = (),
    ) -> Planned:
        """Like `predict`, with the cost. `likely` ranks what to list when not everything can be."""
        whole = self._whole = Shortlist.of(flows, knowledge_intents, self._whole)
        now = state.updated_at or datetime.now(UTC)
        situation = Situation(
            state.heard, state, whole.flows, now, lexicon_for(languages or [state.language or "en"])
        )
        takes_schema = capabilities_of(self._llm).response_schema
        planning = ModelPlanning(situation, whole, likely, self._prompts.render, self._policy, takes_schema)
        whole_plan = planning.by_trying(self._trials) if self._trials else planning.whole_plan()
        try:
            async with asyncio.timeout(self.timeout):
                return await drive_alone(planning.one_label() if self.compact else whole_plan, self._llm)
        except TimeoutError:
            raise LLMError(f"The model gave no plan within {self.timeout:g} s.", kind="timeout") from None
