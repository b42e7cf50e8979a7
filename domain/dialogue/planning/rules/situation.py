"""What a rule is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from ....jsonvalue import Json, JsonObject
from ....language.phrases import plain_words
from ....messages import Usage
from ...bot.definition import Flow, slots_of
from ...conversation.state import DialogueState
from ...conversation.turn import PlannedBy
from ...conversation.turn_plan import Command, SetSlots, StartFlow, TurnPlan
from ...slots import Mention, Options, Slot, SlotContext, TextSlot


@dataclass(frozen=True, slots=True)
class Guess:
    """A flow or a knowledge intent that a message may be about."""

    kind: Literal["flow", "knowledge"]
    name: str

    @property
    def plan(self) -> TurnPlan:
        return TurnPlan.of(StartFlow(flow=self.name)) if self.kind == "flow" else TurnPlan.about(self.name)


@dataclass(frozen=True, slots=True)
class Planned:
    """A plan and where it came from. An empty plan means "ask", with `options` as the buttons."""

    plan: TurnPlan
    sure: bool = True
    """If not, the reading is used only where there is no model to ask."""
    planned_by: PlannedBy = "rules"
    options: tuple[Guess, ...] = ()
    repairs: tuple[str, ...] = ()
    usage: Usage = field(default=Usage())
    failure: str | None = None
    """Why the model gave no plan."""


def meaning(*commands: Command, sure: bool = True) -> Planned:
    return Planned(TurnPlan.of(*commands), sure)


def filling(slots: JsonObject, *, sure: bool = True) -> Planned:
    return meaning(SetSlots(slots=slots), sure=sure)


@dataclass(frozen=True)
class OpenSlots:
    """The slots of one flow that a message can fill, and what they hold so far."""

    slots: Mapping[str, Slot]
    filled: Mapping[str, Json]
    contexts: Mapping[str, SlotContext]
    asked: str | None = None
    mentions: dict[str, list[Mention]] = field(default_factory=dict[str, list[Mention]])
    """What has been found in each text so far, since one rule after another looks for the same values."""

    @cached_property
    def free_text(self) -> list[str]:
        return [name for name, slot in self.slots.items() if isinstance(slot, TextSlot) and slot.is_free_text]

    def options(self, name: str) -> Options:
        return Options.of(self.slots[name].offered(self.contexts[name]))


@dataclass(frozen=True)
class Situation:
    """A message, and the conversation that it arrives in."""

    text: str
    state: DialogueState
    flows: Mapping[str, Flow]
    now: datetime
    _empty_forms: dict[str, OpenSlots] = field(default_factory=dict[str, OpenSlots], init=False)

    @cached_property
    def words(self) -> str:
        return plain_words(self.text)

    @cached_property
    def running(self) -> str | None:
        """The flow that the conversation is in."""
        if self.state.active:
            return self.state.active.flow
        return self.state.question.flow if self.state.question else None

    @cached_property
    def form(self) -> OpenSlots:
        """The running flow's slots; with none running, those of the flow that has just ended."""
        run, question, finished = self.state.active, self.state.question, self.state.finished
        if self.running is None and finished:
            ended = self.new_form(finished.flow)
            return OpenSlots(ended.slots, finished.slots, ended.contexts)
        form = self.new_form(self.running or "")
        if not form.slots:
            return form
        values = {name: run.slots.get(run.nested.get(name, name)) for name in form.slots} if run else {}
        filled = {name: value for name, value in values.items() if value is not None}
        asked = question.slot if question and question.slot in form.slots else None
        last_said = next((line.text for line in reversed(self.state.recent) if line.role == "user"), "")
        contexts = {
            name: SlotContext(
                self.now,
                options=Options.of(run.options.get(name, ()) if run else ()),
                earlier=str(filled.get(name, last_said if name == asked else "")),
            )
            for name in form.slots
        }
        return OpenSlots(form.slots, filled, contexts, asked)

    def new_form(self, flow: str) -> OpenSlots:
        if flow not in self._empty_forms:
            every: Mapping[str, Slot] = slots_of(self.flows[flow], self.flows) if flow in self.flows else {}
            slots = {name: slot for name, slot in every.items() if not slot.closed}
            self._empty_forms[flow] = OpenSlots(slots, {}, dict.fromkeys(slots, SlotContext(self.now)))
        return self._empty_forms[flow]

    @cached_property
    def asked(self) -> Slot | None:
        """The slot that the open question is about."""
        return self.form.slots[self.form.asked] if self.form.asked else None

    @property
    def expects_free_text(self) -> bool:
        return self.asked is not None and self.asked.is_free_text

    @property
    def expects_yes_or_no(self) -> bool:
        return self.state.question is not None and self.state.question.takes_yes_or_no
