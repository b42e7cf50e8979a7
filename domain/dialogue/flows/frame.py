"""What the steps of one flow, or of one pass of a loop, can see and what they remember."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ...jsonvalue import Json
from ..bot.definition import Flow
from ..bot.steps import Card
from ..bot.templates import Expression, TemplateFault, Text, evaluate, fill, names_in_expression, render
from ..bot.values import digest
from ..conversation.state import FlowRun, Memo
from ..privacy.vault import Secret
from ..replies.context import TurnContext
from ..slots import Slot
from .actions import revealed
from .stops import FlowFault

_LONG = 2_000


@dataclass(slots=True)
class Frame:
    turn: TurnContext
    run: FlowRun
    flow: Flow
    memory: dict[str, Any]
    """The remembered values as of this step. All frames of a run share it."""
    prefix: str = ""
    """Sets the keys of its slots and steps apart from those of the run's other frames."""
    outer: "Frame | None" = None
    values: dict[str, Any] = field(default_factory=lambda: {})
    """Slots and variables, as expressions see them."""
    shown: dict[str, str] = field(default_factory=lambda: {})
    """Slots as the customer reads them."""
    assigned: set[str] = field(default_factory=lambda: set())
    """The names that the flow itself gave a value, which are therefore not asked for."""
    unasked: set[str] = field(default_factory=lambda: set())
    """The slots that the customer has filled, although no step so far has asked for them."""
    item: str | None = None
    """In a pass of a loop, the loop's variable."""
    passed_in: frozenset[str] = frozenset()
    """In a called flow, the caller's names that its slots are filled from."""
    sums: dict[int, tuple[Any, Any]] = field(default_factory=lambda: {})
    """Each value, by its identity, and what stands for it in a fingerprint. All frames of a run share it."""
    briefs: dict[int, tuple[Any, Any]] = field(default_factory=lambda: {})
    """The same for the passes of loops, which are `brief` even outside a loop."""

    def for_call(self, at: str, flow: Flow, given: Mapping[str, Expression]) -> "Frame":
        """The frame of a called flow, with the slots that it shares with this one and those it is `given`."""
        # A flow that calls itself means to ask afresh.
        shared = set[str]() if flow is self.flow else flow.slots.keys() & self.values.keys()
        shared = {name for name in shared if not (flow.slots[name].closed and name in self.unasked)}
        called = Frame(self.turn, self.run, flow, self.memory, f"{self.prefix}{at}/", self)
        called.sums, called.briefs = self.sums, self.briefs
        called.passed_in = frozenset(shared).union(*map(names_in_expression, given.values()))
        for name in shared:
            called.assign(name, self.values[name])
        called.unasked = shared & self.unasked
        called.shown = {name: self.shown[name] for name in called.assigned & self.shown.keys()}
        for name, expression in given.items():
            called.assign(name, self.value(expression))
        return called

    def for_pass(self, at: str, name: str, item: str) -> "Frame":
        """The frame of one pass of a loop. `name` tells the passes apart, and `item` is the variable."""
        copies = {part: getattr(self, part).copy() for part in ("values", "shown", "assigned", "unasked")}
        return replace(self, prefix=f"{self.prefix}{at}[{name}]/", outer=self, item=item, **copies)

    def outwards(self) -> Iterator["Frame"]:
        """This frame, and then each one around it."""
        yield self
        if self.outer:
            yield from self.outer.outwards()

    @property
    def depth(self) -> int:
        return self.outer.depth + 1 if self.outer else 0

    def slot(self, name: str) -> Slot:
        if (slot := self.flow.slots.get(name)) is None:
            raise FlowFault(f"The flow {self.flow.id!r} has no slot {name!r}. Declare it under `slots`.")
        return slot

    def assign(self, name: str, value: Any) -> None:
        self.values[name] = value
        self.shown.pop(name, None)
        self.unasked.discard(name)
        if value is None:
            self.assigned.discard(name)
        else:
            self.assigned.add(name)

    def assign_passes(self, name: str, passes: list[dict[str, Any]]) -> None:
        """Each pass also holds the values from before its loop, so a fingerprint takes long ones as sums."""
        self.assign(name, passes)
        if not self.run.digests_whole_passes:
            for each in passes:
                self.briefs[id(each)] = each, {key: self._summed(value) for key, value in each.items()}
            self.briefs[id(passes)] = passes, list(map(self.brief, passes))

    def reassign(self, name: str, value: Any) -> None:
        """Like `assign`, but a variable from before a loop keeps the value after this pass."""
        self.assign(name, value)
        is_own = (
            self.item in (None, name) or name in self.flow.collects_in_loops or self.run.sets_end_with_pass
        )
        if self.outer and not is_own and name in self.outer.known:
            self.outer.reassign(name, value)

    # Templates

    @property
    def known(self) -> dict[str, Any]:
        return self.memory | self.values

    def value(self, expression: Expression) -> Any:
        return evaluate(expression, self._variables())

    def in_clear(self, expression: Expression) -> Any:
        """An expression's value by the private values themselves, so the result must not be kept."""
        if not self.turn.vault:
            return self.value(expression)
        return evaluate(expression, self._variables() | revealed(self.turn, self._read_by(expression)))

    def argument(self, expression: Expression) -> Any:
        """An expression's value for an action. What is worked out from a private value is a secret too."""
        if not self.turn.vault or expression in self.known:
            return self.value(expression)
        value = self.in_clear(expression)
        with suppress(TemplateFault):
            if self.turn.vault.reveal(named := self.value(expression)) == value:
                return named
        return Secret.of(f"[secret {digest(expression, self._read_by(expression))}]", lambda _: value)

    def _read_by(self, expression: Expression) -> dict[str, Any]:
        known = self.known
        return {name: known[name] for name in names_in_expression(expression) if name in known}

    def text(self, text: Text) -> str:
        return render(text, self.turn.language, self._variables())

    def card(self, card: Card) -> Json:
        if isinstance(card, str):
            return self.value(card)
        return card and fill(card, self.turn.language, self._variables())

    def _variables(self) -> dict[str, Any]:
        # The time stands still during a run, or playing it again could take another branch.
        now, known = self.run.started_at or self.turn.now, self.known
        built_in = {
            "user": self.turn.state.user,
            "now": now,
            "today": now.date(),
            "shown": known | self.shown,
        }
        return built_in | known

    # What has been done

    def inputs(self, names: frozenset[str]) -> str:
        """A fingerprint of these variables, the same in every language."""
        known = self.known
        values = known if "shown" in names else {name: known.get(name) for name in names}
        is_in_a_loop = any(each.item for each in self.outwards())
        shortened = self._summed if is_in_a_loop else self.brief  # No pass may read the whole list.
        return digest({name: shortened(value) for name, value in values.items()})

    def brief(self, value: Any) -> Any:
        """What to take a fingerprint of: the value itself, unless it is what passes of a loop have left."""
        return self.briefs[id(value)][1] if id(value) in self.briefs else value

    def _summed(self, value: Any) -> Any:
        if id(value) not in self.sums:
            brief = self.brief(value)
            self.sums[id(value)] = value, digest(brief) if len(repr(brief)) > _LONG else brief
        return self.sums[id(value)][1]

    def everything(self) -> str:
        """A fingerprint of every value here and in the frames around it."""
        known = {name: self.brief(value) for name, value in self.known.items()}
        return digest(known, self.outer.everything() if self.outer else None)

    def subject(self, at: str, about: str) -> str:
        """Names what a yes-or-no question is about, among all that will ever be asked."""
        return digest(self.turn.state.conversation_id, self.run.id, self.prefix + at, about)

    def recall(self, at: str, inputs: str) -> Memo | None:
        memo = self.run.memos.get(self.prefix + at)
        return memo if memo and memo.inputs == inputs else None

    def note(self, at: str, inputs: str, result: Any = None) -> None:
        self.run.memos[self.prefix + at] = Memo(inputs=inputs, result=result)
