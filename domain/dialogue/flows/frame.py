"""What the steps of one flow, or of one pass of a loop, can see and what they remember."""

from dataclasses import dataclass, field, replace
from typing import Any

from ...jsonvalue import Json
from ..bot.definition import Flow
from ..bot.steps import Card
from ..bot.templates import Expression, Text, evaluate, fill, render
from ..bot.values import digest
from ..conversation.state import FlowRun, Memo
from ..replies.draft import Draft
from ..slots import Slot
from .effects import FlowFault


@dataclass(slots=True)
class Frame:
    draft: Draft
    run: FlowRun
    flow: Flow
    memory: dict[str, Any]
    """The remembered values as of this step. All frames of a run share it."""
    prefix: str = ""
    """Sets the keys of its slots and steps apart from those of the run's other frames."""
    outer: "Frame | None" = None
    values: dict[str, Any] = field(default_factory=dict[str, Any])
    """Slots and variables, as expressions see them."""
    shown: dict[str, str] = field(default_factory=dict[str, str])
    """Slots as the customer reads them."""
    assigned: set[str] = field(default_factory=set[str])
    """The names that the flow itself gave a value, which are therefore not asked for."""

    def for_call(self, at: str, flow: Flow) -> "Frame":
        called = Frame(self.draft, self.run, flow, self.memory, f"{self.prefix}{at}/", self)
        if flow is not self.flow:  # A flow that calls itself means to ask afresh.
            for name in flow.slots.keys() & self.values.keys():
                called.assign(name, self.values[name])
            called.shown = {name: self.shown[name] for name in called.assigned & self.shown.keys()}
        return called

    def for_pass(self, at: str, name: str) -> "Frame":
        copies = {"values": dict(self.values), "shown": dict(self.shown), "assigned": set(self.assigned)}
        return replace(self, prefix=f"{self.prefix}{at}[{name}]/", outer=self, **copies)

    @property
    def depth(self) -> int:
        return self.outer.depth + 1 if self.outer else 0

    def slot(self, name: str) -> Slot:
        if name not in self.flow.slots:
            raise FlowFault(f"The flow {self.flow.id!r} has no slot {name!r}. Declare it under `slots`.")
        return self.flow.slots[name]

    def assign(self, name: str, value: Any) -> None:
        self.values[name] = value
        self.shown.pop(name, None)
        if value is None:
            self.assigned.discard(name)
        else:
            self.assigned.add(name)

    # Templates

    @property
    def known(self) -> dict[str, Any]:
        return self.memory | self.values

    def value(self, expression: Expression) -> Any:
        return evaluate(expression, self._variables())

    def text(self, text: Text) -> str:
        return render(text, self.draft.language, self._variables())

    def card(self, card: Card) -> Json:
        if isinstance(card, str):
            return self.value(card)
        return card and fill(card, self.draft.language, self._variables())

    def _variables(self) -> dict[str, Any]:
        # The time stands still during a run, or playing it again could take another branch.
        now, known = self.run.started_at or self.draft.arrival.now, self.known
        built_in = {
            "user": self.draft.state.user,
            "now": now,
            "today": now.date(),
            "shown": known | self.shown,
        }
        return built_in | known

    # What has been done

    def inputs(self, names: frozenset[str]) -> str:
        """A fingerprint of these variables, the same in every language."""
        known = self.known
        return digest(known if "shown" in names else {name: known.get(name) for name in names})

    def everything(self) -> str:
        """A fingerprint of every value here and in the frames around it."""
        return digest(self.known, self.outer.everything() if self.outer else None)

    def token(self, at: str, about: str) -> str:
        """Names one yes-or-no question among all that will ever be asked."""
        return digest(self.draft.state.conversation_id, self.run.id, self.prefix + at, about)

    def recall(self, at: str, inputs: str) -> Memo | None:
        memo = self.run.memos.get(self.prefix + at)
        return memo if memo and memo.inputs == inputs else None

    def note(self, at: str, inputs: str, result: Any = None) -> None:
        self.run.memos[self.prefix + at] = Memo(inputs=inputs, result=result)
