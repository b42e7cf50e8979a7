"""The slots of one run: accepting, correcting, turning down and locking their values."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...jsonvalue import Json
from ..bot.definition import slots_of
from ..conversation.messages import BotMessage
from ..conversation.state import FlowRun, Memo
from ..replies.draft import Draft
from ..slots import InvalidValue, Option, Slot, SlotContext, in_language
from .frame import Frame
from .stack import say_too_late


@dataclass(frozen=True, slots=True)
class _Correction:
    old: Json
    notice: BotMessage


class SlotValues:
    """Lasts for one turn, so that a correction can be taken back if an action turns the new value down."""

    def __init__(self, draft: Draft, run: FlowRun) -> None:
        self._draft, self._run = draft, run
        self._flow = draft.bot.flows[run.flow]
        self._corrections: dict[str, _Correction] = {}
        self._candidates: dict[str, Sequence[Option]] = {}

    def enter(self, frame: Frame) -> None:
        """Show a flow the values that it was given without asking, and defaults for the rest."""
        for name, slot in frame.flow.slots.items():
            if name in frame.assigned:
                continue
            self._show(frame, name, None)
            # Choices from an action, and the answers in a loop, can only be checked at their own step.
            if slot.choices_expression is None and name not in frame.flow.collects_in_loops:
                key = self._take(frame, name)
                if key not in self._run.asked:
                    self._show(frame, name, self._run.slots.get(key))

    def hide(self, frame: Frame, names: Iterable[str]) -> None:
        for name in names:
            if name in frame.flow.slots and name not in frame.assigned:
                self._show(frame, name, None)

    def offer(self, frame: Frame, name: str, options: Sequence[Option], source: str) -> None:
        """Give a slot its choices. A pick among choices from another `source` no longer holds."""
        run, key = self._run, frame.prefix + name
        run.options[name] = list(options)
        if key in run.memos and run.memos[key].inputs != source and not self._is_locked(key):
            run.slots.pop(key, None)
        run.memos[key] = Memo(inputs=source)

    def collect(self, frame: Frame, name: str) -> bool:
        """Whether the slot is answered. If not, it is about to be asked for."""
        run, key = self._run, self._take(frame, name)
        if key in run.slots:
            self._show(frame, name, run.slots[key])
            return True
        if key not in run.asked:
            run.asked.append(key)
        return False

    def options(self, frame: Frame, name: str) -> Sequence[Option]:
        """The choices to list: after an answer that fits several, only those."""
        return self._candidates.get(frame.prefix + name) or frame.slot(name).offered(self._context(name))

    def turn_down(self, name: str | None, reason: str | Mapping[str, str]) -> bool:
        """Take back an answer that the flow or an action will not have. False if it cannot be asked again."""
        run = self._run
        key = run.key_of(name or "")
        if key not in run.slots or self._is_locked(key):
            return False
        correction = self._corrections.pop(key, None)
        if correction:
            run.slots[key] = correction.old
            self._draft.messages = [each for each in self._draft.messages if each is not correction.notice]
        else:
            del run.slots[key]
        self._complain(key, reason)
        return True

    def changeable(self, reached: Collection[str]) -> dict[str, Slot]:
        """The slots that are answered and can still be corrected, less those of a branch not taken."""
        run = self._run
        return {
            name: slot
            for name, slot in slots_of(self._flow, self._draft.bot.flows).items()
            if (key := run.key_of(name)) in run.slots
            and not slot.closed
            and not self._is_locked(key)
            and (key in reached or name not in self._flow.collects)
        }

    def make_final(self, frame: Frame) -> None:
        """Empty slots too: a value for one could send the flow another way."""
        keys = (frame.prefix + name for name in frame.flow.slots)
        self._run.final = list(dict.fromkeys([*self._run.final, *keys]))

    def freeze(self, frame: Frame) -> list[str]:
        """Before a write: the keys to lock. Slots still to be asked are hidden from the steps so far."""
        run = self._run
        locked = list(run.slots)
        each: Frame | None = frame
        while each:
            for name in each.flow.slots:
                key = each.prefix + name
                if name not in each.flow.collects:
                    locked.append(key)
                elif key not in run.slots and key not in run.asked:
                    run.asked.append(key)
            each = each.outer
        return locked

    def _take(self, frame: Frame, name: str) -> str:
        """Check the value that a plan offered for this slot, if there is one. Returns the slot's key."""
        run, key = self._run, frame.prefix + name
        if frame.prefix:
            run.nested[name] = key
            if name in run.offered and key not in run.slots:
                run.offered.setdefault(key, run.offered.pop(name))
        else:
            run.nested.pop(name, None)
        if key in run.offered:
            self._accept(key, name, frame.slot(name), run.offered.pop(key))
        return key

    def _accept(self, key: str, name: str, slot: Slot, given: Json) -> None:
        run, draft = self._run, self._draft
        context, old = self._context(name), run.slots.get(key)
        try:
            value = None if given is None else slot.check(given, context)
        except InvalidValue as invalid:
            self._candidates[key] = invalid.candidates
            if invalid.candidates and not self._is_locked(key):
                run.slots.pop(key, None)
            self._complain(key, invalid.reason)
            return
        if self._is_locked(key):
            if value != old and key in run.final:
                self._complain(key, draft.text("final", slot=slot.called(name, draft.language)))
            elif value != old:
                say_too_late(draft, run.flow, in_doubt=run.in_doubt)
            return
        if run.disputed == key:
            run.disputed = None
        if value is None:
            run.slots.pop(key, None)
            return
        run.slots[key] = value
        if old is not None and value != old:
            notice = draft.text(
                "corrected", slot=slot.called(name, draft.language), value=slot.show(value, context)
            )
            self._corrections[key] = _Correction(old, draft.say(notice))

    def _complain(self, key: str, reason: str | Mapping[str, str]) -> None:
        run, draft = self._run, self._draft
        draft.say(in_language(reason, draft.language))
        draft.missed = True
        draft.answer = None  # A yes that came with a bad value was not a yes to the old one.
        if run.slots.get(key) is not None and not self._is_locked(key):
            run.disputed = key

    def _show(self, frame: Frame, name: str, value: Json) -> None:
        slot = frame.slot(name)
        if value is None and slot.default is not None:
            context = self._context(name)
            try:
                value = slot.check(slot.default, replace(context, now=self._run.started_at or context.now))
            except InvalidValue:  # A default such as "any" need not be a value that a customer could give.
                frame.values[name], frame.shown[name] = slot.default, str(slot.default)
                return
        frame.values[name] = None if value is None else slot.native(value)
        frame.shown[name] = "" if value is None else slot.show(value, self._context(name))

    def _context(self, name: str) -> SlotContext:
        return SlotContext(
            self._draft.arrival.now, self._draft.language, tuple(self._run.options.get(name, ()))
        )

    def _is_locked(self, key: str) -> bool:
        return key in self._run.final or any(key in write.locked for write in self._run.writes.values())
