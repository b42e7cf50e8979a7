"""Ask a model what a message means: for a whole plan or, if it is small, for one label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from json import loads
from typing import get_args

from ...errors import LLMError, LLMErrorKind
from ...gate.parsers.values import ValueParser
from ...gate.values.policy import RepairPolicy
from ...gate.values.reading import ReadingError, ValueReading
from ...jsonvalue import JsonObject, dump_json
from ...machine.ask import ask_for_value
from ...machine.budget import Budget
from ...machine.effects import AskModel, Machine, RunEvent
from ...messages import LLMRequest, Message, Sampling
from ..conversation.turn_plan import TurnPlan
from .prompt import (
    Shortlist,
    fills_tracks_blindly,
    label_schema,
    labels_for,
    plan_for_label,
    plan_schema,
    prompt_inputs,
    shortlist,
)
from .rules.situation import Guess, Planned, Situation

_EVERY_FAILURE = frozenset[LLMErrorKind](get_args(LLMErrorKind))
_FIXED_INPUTS = ("available_flows_json", "knowledge_intents_json")


@dataclass(frozen=True, slots=True)
class ModelPlanning:
    """For one message. Each way raises `LLMError`, or `ReadingError` if no reply could be read."""

    situation: Situation
    whole: Shortlist
    likely: Sequence[Guess]
    """Ranks what to list when not everything can be."""
    render: Callable[..., str]
    policy: RepairPolicy | None
    takes_schema: bool
    """Whether the model's server can hold it to a schema."""
    budget: Budget = field(default_factory=Budget)

    def whole_plan_if_able(self) -> Machine[Planned]:
        """A name need not show a model's size. A message whose plan is beyond it gets the compact prompt."""
        try:
            first = yield from self.whole_plan(frozenset({"context_overflow"}))
        except LLMError:
            yield RunEvent("warning", "The planning prompt is too long for the model. Consider compact=True.")
            return (yield from self.one_label())
        if not fills_tracks_blindly(first.plan, self.situation.said):
            return first
        yield RunEvent("warning", "The model filled every track, as small models do. Consider compact=True.")
        try:
            return (yield from self.one_label(_EVERY_FAILURE))
        except (LLMError, ReadingError):
            return replace(first, usage=self.budget.usage)

    def whole_plan(self, tolerates: frozenset[LLMErrorKind] = frozenset()) -> Machine[Planned]:
        state, flows = self.situation.state, self.whole.flows
        listed = shortlist(state, self.whole, self.likely)
        prompt = self._prompt(prompt_inputs(state, listed, flows))
        shown = {**plan_schema(listed, flows), "required": ["task", "knowledge", "chitchat"]}
        # The reply is checked against the whole bot: a real flow is not wrong for being off the shortlist.
        read = yield from self._ask([prompt], shown, plan_schema(self.whole, flows), tolerates)
        return Planned(
            TurnPlan.from_dict(read.value), planned_by="llm", repairs=read.repairs, usage=self.budget.usage
        )

    def one_label(self, tolerates: frozenset[LLMErrorKind] = frozenset()) -> Machine[Planned]:
        labels = labels_for(self.situation, self.whole, self.likely)
        messages = [Message("system", self.render("planning/one_label_v1", labels=labels))]
        for label in labels:
            if label.example:
                answer = dump_json({"intent": label.name})
                messages += [Message("user", label.example), Message("assistant", answer)]
        schema = label_schema(labels)
        read = yield from self._ask(
            [*messages, Message("user", self.situation.text)], schema, schema, tolerates
        )
        chosen = next(label for label in labels if label.name == read.value["intent"])
        plan = plan_for_label(chosen, self.situation)
        return Planned(plan, planned_by="llm", repairs=read.repairs, usage=self.budget.usage)

    def _prompt(self, inputs: dict[str, str]) -> Message:
        """Its fixed part ends where the template first shows something that changes from turn to turn."""
        marked = {name: text if name in _FIXED_INPUTS else "\0" for name, text in inputs.items()}
        fixed, _, _ = self.render("planning/turn_plan_v1", **marked).partition("\0")
        return Message("user", self.render("planning/turn_plan_v1", **inputs), fixed_chars=len(fixed))

    def _ask(
        self,
        messages: list[Message],
        shown: JsonObject,
        checked: JsonObject,
        tolerates: frozenset[LLMErrorKind],
    ) -> Machine[ValueReading]:
        schema = shown if self.takes_schema else None
        request = LLMRequest(messages, response_schema=schema, sampling=Sampling(temperature=0))
        effect = AskModel(request, "plan", tolerates=tolerates)
        return ask_for_value(self.budget, effect, _parser(dump_json(checked), self.policy), self.render)


@lru_cache(maxsize=32)
def _parser(schema: str, policy: RepairPolicy | None) -> ValueParser:
    """Checking a schema costs far more than using it."""
    return ValueParser(loads(schema), policy)
