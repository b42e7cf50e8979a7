"""What the host says of its own accord, checked before anything is loaded or stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, cast

from pydantic_core import from_json, to_json

from ...errors import InputError
from ...jsonvalue import JsonObject
from ...language.packs import no_such
from ..bot.definition import Bot, Flow, masks_of, slots_of, steps_by_id
from ..bot.steps import Action, Call, ForEach, Set
from .incoming import LARGEST_CARD, Incoming, checked_text
from .turn import Source
from .turn_plan import SetSlots, StartFlow, TurnPlan


@dataclass(frozen=True, slots=True)
class Notice(Incoming):
    """Its `message` is empty. It has `words`, or else a `plan` that starts a flow and fills its slots."""

    words: str = ""

    @classmethod
    def checked(
        cls,
        bot: Bot,
        conversation_id: object,
        text: object,
        flow: object,
        slots: object,
        message_id: object,
        user: object,
        language: object,
    ) -> Self:
        if (text is None) == (flow is None):
            raise InputError("Give either `text`, for a notice, or `flow`, to start one.")
        if flow is None and slots:
            raise InputError("`slots` are a flow's, so they need `flow`.")
        plan = None if flow is None else _plan(bot, flow, {} if slots is None else slots)
        base = Incoming.of(bot, conversation_id, "", user, None, message_id, None, plan, language)
        words = "" if text is None else outgoing_text(bot, text)
        if not (words or plan):
            raise InputError("`text` is blank, so the customer would get an empty message.")
        return cls(
            base.conversation_id, base.message, False, base.user, base.message_id, None, plan, base.language,
            words=words,
        )  # fmt: skip


def source_of(incoming: Incoming) -> Source:
    return "host" if isinstance(incoming, Notice) else "customer"


def outgoing_text(bot: Bot, text: object) -> str:
    """A notice or an operator's words, as they are sent and stored."""
    return masks_of(bot).outgoing.hide(checked_text(text))


def _plan(bot: Bot, name: object, slots: object) -> TurnPlan:
    if not isinstance(name, str) or name not in bot.flows:
        raise InputError(no_such("flow", f"{name!s:.80}", bot.flows))
    flow, values = bot.flows[name], _values(slots)
    known = slots_of(flow, bot.flows)
    for slot in values:
        if slot not in known:
            raise InputError(
                f"The flow {name!r} has no slot {slot!r:.80}. It has: {', '.join(known) or 'none'}."
            )
        if known[slot].closed and slot not in flow.slots:
            raise InputError(f"The slot {slot!r} is closed, and belongs to a flow that {name!r} calls.")
    values = {slot: value for slot, value in values.items() if value is not None}
    if missing := [slot for slot in _left_to_the_host(flow) if slot not in values]:
        raise InputError(
            f"The flow {name!r} never asks for {', '.join(missing)}. Put it in `slots`, or mark it optional."
        )
    return TurnPlan.of(StartFlow(flow=name), *([SetSlots(slots=values)] if values else []))


def _values(slots: object) -> JsonObject:
    """Dates and decimals are taken as their JSON. No message repeats a value, which may be a secret."""
    if not isinstance(slots, Mapping):
        raise InputError(f"`slots` is a mapping of names to values, not a {type(slots).__name__}.")
    try:
        written = to_json(dict(cast(Mapping[object, object], slots)))
        values = from_json(written, allow_inf_nan=False)
    except ValueError:
        raise InputError("`slots` can hold only JSON values, dates and decimals.") from None
    if len(written) > LARGEST_CARD:
        raise InputError(
            f"`slots` can have at most {LARGEST_CARD} bytes of JSON. Give an id and load the rest."
        )
    return values


def _left_to_the_host(flow: Flow) -> list[str]:
    """The slots that nothing else fills, in a flow that no customer starts."""
    filled = set(flow.collects)
    for step in steps_by_id(flow).values():
        if isinstance(step, Set):
            filled |= step.set.keys()
        elif isinstance(step, Action | Call | ForEach) and step.into:
            filled.add(step.into)
    return [
        name
        for name, slot in flow.slots.items()
        if not (flow.startable or name in filled or slot.optional or slot.persist or slot.from_focus)
        and slot.default is None
    ]
