"""Ask a model what a message means: for a whole plan or, if that is beyond it, for one label."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import get_args

from ...errors import LLMError, LLMErrorKind
from ...gate.parsers.values import ValueParser
from ...gate.values.policy import RepairPolicy
from ...gate.values.reading import ReadingError, ValueReading
from ...jsonvalue import JsonObject, dump_json
from ...machine.ask import ask_for_value
from ...machine.budget import Budget
from ...machine.effects import AskModel, Machine
from ...messages import LLMRequest, Message, Sampling
from ..conversation.turn_plan import TurnPlan
from .labels import labels_for, plan_for_label
from .model_values import misses_a_question
from .prompt import Shortlist, likeliest, prompt_inputs, shortlist
from .reply_schema import label_schema, plan_schema, shown_schema
from .rules.situation import Guess, Planned, Situation
from .tidying import fills_tracks_blindly, plan_in
from .trials import Trials

_EVERY_FAILURE = frozenset[LLMErrorKind](get_args(LLMErrorKind))
_DIVIDER = "\n---\n"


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

    def by_trying(self, trials: Trials) -> Machine[Planned]:
        """The whole plan, unless that proves to be beyond the model."""
        if not trials.is_worth_trying():
            return (yield from self.one_label())
        try:
            read = yield from self._ask_for_plan(frozenset({"context_overflow"}))
        except LLMError:
            yield from trials.fail("The planning prompt is too long for the model.")
            return (yield from self.one_label())
        except ReadingError:
            yield from trials.fail("The model wrote no plan that could be read.")
            raise
        if not fills_tracks_blindly(read.value, self.situation):
            trials.succeed()
            return (yield from self._with_second_look(read))
        yield from trials.fail("The model filled tracks blindly, as very small models do.")
        try:
            return (yield from self.one_label(_EVERY_FAILURE))
        except (LLMError, ReadingError):
            return self._planned(read)

    def whole_plan(self) -> Machine[Planned]:
        return self._planned((yield from self._ask_for_plan(frozenset())))

    def one_label(self, tolerates: frozenset[LLMErrorKind] = frozenset()) -> Machine[Planned]:
        labels = labels_for(self.situation, self.whole, self.likely)
        messages = [Message("system", self.render("planning/one_label_v1", labels=labels))]
        for label in labels:
            if label.example:
                answer = dump_json({"intent": label.name})
                messages += [Message("user", label.example), Message("assistant", answer)]
        messages.append(Message("user", self.situation.text))
        read = yield from self._ask_for_label(messages, tuple(label.name for label in labels), tolerates)
        chosen = next(label for label in labels if label.name == read.value["intent"])
        plan = plan_for_label(chosen, self.situation)
        return Planned(plan, planned_by="llm", repairs=read.repairs, usage=self.budget.usage)

    def _ask_for_plan(self, tolerates: frozenset[LLMErrorKind]) -> Machine[ValueReading]:
        state = self.situation.state
        listed = shortlist(state, self.whole, self.likely)
        # The reply is checked against the whole bot: a real flow is not wrong for being off the shortlist.
        parser = _plan_parser(self.whole, self.policy)
        return self._ask(self._prompt(listed), shown_schema(listed, state), parser, tolerates)

    def _ask_for_label(
        self, messages: list[Message], names: tuple[str, ...], tolerates: frozenset[LLMErrorKind]
    ) -> Machine[ValueReading]:
        return self._ask(messages, label_schema(names), _label_parser(names, self.policy), tolerates)

    def _with_second_look(self, read: ValueReading) -> Machine[Planned]:
        """If the plan overlooks a question, ask for its topic. The prompt begins alike, and so is cached."""
        planned, may_look = self._planned(read), "label" in read.value and self.whole.intents
        if not (may_look and misses_a_question(planned.plan, self.situation)):
            return planned
        listed = shortlist(self.situation.state, self.whole, self.likely)
        *fixed, last = self._prompt(listed)
        asking = replace(last, content=_joined(last.content, self.render("planning/which_topic")))
        with suppress(LLMError, ReadingError):
            read = yield from self._ask_for_label([*fixed, asking], (*listed.intents, "none"), _EVERY_FAILURE)
            topic = read.value["intent"]
            planned = planned.with_plan(TurnPlan.about(topic)) if topic in listed.intents else planned
        return replace(planned, usage=self.budget.usage)

    def _planned(self, read: ValueReading) -> Planned:
        plan = plan_in(read.value, self.situation, self.whole)
        return Planned(plan, planned_by="llm", repairs=read.repairs, usage=self.budget.usage)

    def _prompt(self, listed: Shortlist) -> list[Message]:
        """The divider counts only before the first thing that changes, so no customer can type one."""
        state = self.situation.state
        inputs = prompt_inputs(state, listed)
        inputs["likeliest"] = likeliest(state, listed, self.likely)
        fixed = _before_the_mark(self.render, **dict.fromkeys(inputs, "\0") | listed.described)
        text = self.render("planning/turn_plan_v1", **inputs)
        system, divider, _ = fixed.partition(_DIVIDER)
        if divider and text.startswith(system + divider):
            text = text.removeprefix(system + divider)
        else:
            system = ""
        if briefing := state.briefing:
            system = _joined(system, self.render("planning/answering", policy=briefing.policy))
            text = _joined(self.render("planning/facts", facts=briefing.facts), text)
        if not system:
            return [Message("user", text, fixed_chars=len(fixed))]
        return [Message("system", system, fixed_chars=len(system)), Message("user", text)]

    def _ask(
        self,
        messages: list[Message],
        shown: JsonObject,
        parser: ValueParser,
        tolerates: frozenset[LLMErrorKind],
    ) -> Machine[ValueReading]:
        schema = shown if self.takes_schema else None
        request = LLMRequest(messages, response_schema=schema, sampling=Sampling(temperature=0))
        effect = AskModel(request, "plan", tolerates=tolerates)
        return ask_for_value(self.budget, effect, parser, self.render)


@lru_cache(maxsize=8)
def _before_the_mark(render: Callable[..., str], **inputs: str) -> str:
    return render("planning/turn_plan_v1", **inputs).partition("\0")[0]


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))


# Checking a schema costs far more than using it.


@lru_cache(maxsize=32)
def _plan_parser(whole: Shortlist, policy: RepairPolicy | None) -> ValueParser:
    return ValueParser(plan_schema(whole), policy)


@lru_cache(maxsize=32)
def _label_parser(names: tuple[str, ...], policy: RepairPolicy | None) -> ValueParser:
    return ValueParser(label_schema(names), policy)
