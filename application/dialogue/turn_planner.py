"""Ask a model what a message means."""

import asyncio
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache
from json import loads

from ...domain.dialogue.bot.definition import Flows, KnowledgeIntents, by_id
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn_plan import TurnPlan
from ...domain.dialogue.planning.prompt.inputs import prompt_inputs
from ...domain.dialogue.planning.prompt.labels import (
    fills_tracks_blindly,
    label_schema,
    labels_for,
    plan_for_label,
)
from ...domain.dialogue.planning.prompt.schema import plan_schema
from ...domain.dialogue.planning.prompt.shortlist import Shortlist, shortlist
from ...domain.dialogue.planning.rules.situation import Guess, Situation
from ...domain.errors import LLMError
from ...domain.gate.parsers.values import ValueParser
from ...domain.gate.values.policy import RepairPolicy
from ...domain.gate.values.reading import ReadingError
from ...domain.jsonvalue import JsonObject, dump_json
from ...domain.messages import LLMRequest, Message, Sampling, Usage
from ...ports.llm import LLM, model_of, timeout_of
from ...prompts import Prompts
from ..gate import Answer, ask_for_value

_log = logging.getLogger(__name__)

_SECONDS = 30
_SIZE = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])")
_SMALL_FAMILIES = re.compile("smol|tinyllama")
_BILLIONS_NEEDED = 4


@dataclass(frozen=True, slots=True)
class Proposal:
    """A model's plan, and what it took to get it."""

    plan: TurnPlan
    repairs: tuple[str, ...] = ()
    usage: Usage = field(default=Usage())


class TurnPlanner:
    """Plans a turn with a language model.

    With `compact`, the model only picks one label, which small models do far better than writing a plan.
    By default that is chosen for a model whose name or reply shows it to be small. `timeout` covers
    a whole plan, repairs included; by default it is 30 seconds, or the model's own if that is longer.
    """

    def __init__(
        self,
        llm: LLM,
        prompts: Prompts | None = None,
        *,
        compact: bool | None = None,
        timeout: float | None = None,
        policy: RepairPolicy | None = None,
    ) -> None:
        self._llm = llm
        self.compact = _is_small(model_of(llm) or "") if compact is None else compact
        self._timeout = timeout or max(_SECONDS, timeout_of(llm) or 0)
        self._may_fall_back = compact is None
        self._prompts = prompts or Prompts()
        self._policy = policy

    @staticmethod
    def build_prompt_inputs(
        state: DialogueState, flows: Flows, knowledge_intents: KnowledgeIntents
    ) -> dict[str, str]:
        """The variables of `planning/turn_plan_v1`."""
        whole = Shortlist(by_id(flows), by_id(knowledge_intents))
        return prompt_inputs(state, shortlist(state, whole), whole.flows)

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
    ) -> Proposal:
        """Like `predict`, with the cost. `likely` ranks what to list when not everything can be."""
        whole = Shortlist(by_id(flows), by_id(knowledge_intents))
        try:
            async with asyncio.timeout(self._timeout):
                if self.compact:
                    return await self._one_label(state, whole, likely)
                if self._may_fall_back:
                    return await self._whole_plan_if_able(state, whole, likely)
                return await self._whole_plan(state, whole, likely)
        except TimeoutError:
            raise LLMError(f"The model gave no plan within {self._timeout:g} s.", kind="timeout") from None

    async def _whole_plan_if_able(
        self, state: DialogueState, whole: Shortlist, likely: Sequence[Guess]
    ) -> Proposal:
        """A name need not show a model's size. A message whose plan is beyond it gets the compact prompt."""
        try:
            first = await self._whole_plan(state, whole, likely)
        except LLMError as error:
            if error.kind != "context_overflow":
                raise
            _log.warning("The planning prompt is too long for the model. Consider compact=True.")
            return await self._one_label(state, whole, likely)
        if not fills_tracks_blindly(first.plan, state.heard):
            return first
        _log.warning("The model filled every track, as small models do. Consider compact=True.")
        try:
            second = await self._one_label(state, whole, likely)
        except (LLMError, ReadingError):
            return first
        return replace(second, usage=first.usage + second.usage)

    async def _whole_plan(self, state: DialogueState, whole: Shortlist, likely: Sequence[Guess]) -> Proposal:
        menu = shortlist(state, whole, likely)
        prompt = self._prompts.render("planning/turn_plan_v1", **prompt_inputs(state, menu, whole.flows))
        shown = {**plan_schema(menu, whole.flows), "required": ["task", "knowledge", "chitchat"]}
        # The reply is checked against the whole bot: a real flow is not wrong for being off the shortlist.
        answer = await self._ask([Message("user", prompt)], shown, plan_schema(whole, whole.flows))
        return Proposal(TurnPlan.from_dict(answer.value), answer.repairs, answer.usage)

    async def _one_label(self, state: DialogueState, whole: Shortlist, likely: Sequence[Guess]) -> Proposal:
        text = state.heard
        situation = Situation(text, state, whole.flows, state.updated_at or datetime.now(UTC))
        labels = labels_for(situation, whole, likely)
        messages = [Message("system", self._prompts.render("planning/one_label_v1", labels=labels))]
        for label in labels:
            if label.example:
                messages += [
                    Message("user", label.example),
                    Message("assistant", dump_json({"intent": label.name})),
                ]
        schema = label_schema(labels)
        answer = await self._ask([*messages, Message("user", text)], schema, schema)
        chosen = next(label for label in labels if label.name == answer.value["intent"])
        return Proposal(plan_for_label(chosen, situation), answer.repairs, answer.usage)

    async def _ask(self, messages: list[Message], shown: JsonObject, checked: JsonObject) -> Answer:
        request = LLMRequest(messages, response_schema=shown, sampling=Sampling(temperature=0))
        parser = _parser(dump_json(checked), self._policy)
        return await ask_for_value(self._llm, request, parser, purpose="plan", prompts=self._prompts)


@lru_cache(maxsize=32)
def _parser(schema: str, policy: RepairPolicy | None) -> ValueParser:
    """Checking a schema costs far more than using it."""
    return ValueParser(loads(schema), policy)


def _is_small(model: str) -> bool:
    if size := _SIZE.search(model.lower()):
        return float(size[1]) / (1000 if size[2] == "m" else 1) < _BILLIONS_NEEDED
    return _SMALL_FAMILIES.search(model.lower()) is not None
