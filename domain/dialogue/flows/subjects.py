"""Which slot says what a task is about: its order, its booking, its line."""

from collections.abc import Mapping

from ..bot.definition import Flow, slots_of, steps_by_id, with_called
from ..bot.steps import Remember
from ..slots import ChoiceSlot, IntegerSlot, Slot, TextSlot
from ..slots.defaults import defaults_for
from ..validation.identifiers import is_identifier


def is_a_subject(name: str, slot: Slot) -> bool:
    return _may_name_a_thing(name, slot) and any(_marks(name, slot))


def shared_subject(flow: Flow, other: Flow, flows: Mapping[str, Flow]) -> tuple[str, str] | None:
    """The slot by which two flows are about the same thing, under its name in each.

    Two slots match by name (`order` is `order_id`) or by `from_focus`. Among several, the best has
    `from_focus`, else is named `order`, else is an identifier. A reason or a date never names a thing.
    """
    own, theirs = (_candidates(each, flows) for each in (flow, other))
    pairs = [
        (name, their_name)
        for name, slot in own.items()
        for their_name, their_slot in theirs.items()
        if defaults_for(name).topic == defaults_for(their_name).topic
        or (slot.from_focus and slot.from_focus == their_slot.from_focus)
    ]
    return max(pairs, key=lambda pair: _marks(pair[0], own[pair[0]]), default=None)


def _candidates(flow: Flow, flows: Mapping[str, Flow]) -> dict[str, Slot]:
    """Its own slots come before those of the flows that it calls.

    A sign-in's slots do not count: they name the customer, and are empty in later tasks.
    """
    signing_in = {name for each in with_called(flow, flows) if _signs_in(each) for name in each.slots}
    called = {name: slot for name, slot in slots_of(flow, flows).items() if name not in signing_in}
    return {name: slot for name, slot in {**flow.slots, **called}.items() if _may_name_a_thing(name, slot)}


def _signs_in(flow: Flow) -> bool:
    return any(isinstance(step, Remember) and step.final for step in steps_by_id(flow).values())


def _may_name_a_thing(name: str, slot: Slot) -> bool:
    if slot.secret:
        return False
    if isinstance(slot, TextSlot):
        return is_identifier(name, slot) or not (slot.kind or defaults_for(name).kind)
    if isinstance(slot, ChoiceSlot):
        return slot.choices_expression is not None or any(_marks(name, slot))
    return isinstance(slot, IntegerSlot) and any(_marks(name, slot))


def _marks(name: str, slot: Slot) -> tuple[bool, bool, bool]:
    """What shows a slot to be the subject, the surest first."""
    usual = defaults_for(name)
    return (
        bool(slot.from_focus),
        usual.topic == "order",
        is_identifier(name, slot) or usual.holds == "identifier",
    )
