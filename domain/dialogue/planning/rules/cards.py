"""An id that is typed in place of sending its card: "is P100 waterproof?"."""

import re
from collections.abc import Iterator

from ....jsonvalue import Json, JsonObject
from ....language.text import fold, narrow
from ....language.words import values
from ...slots import SlotContext
from .situation import Situation

_DIGITS = re.compile(r"\d+")


def typed_card(text: str, kind: str, situation: Situation) -> JsonObject | None:
    """The card of this type, if the text has the id of exactly one."""
    by_slots = list(_ids_by_slots(text, situation))
    ids = {value for card_type, value in by_slots if card_type == kind}
    if not by_slots and not _has_pattern(kind, situation):
        ids = _ids_by_shape(text, situation.state.focused(kind))
    return {"type": kind, "id": ids.pop()} if len(ids) == 1 else None


def _ids_by_slots(text: str, situation: Situation) -> Iterator[tuple[str, Json]]:
    """A slot that takes a card's id knows the form of such ids."""
    for flow in situation.flows.values():
        for slot in flow.slots.values():
            if slot.from_focus and slot.is_identifier:
                yield from (
                    (slot.from_focus, each.value) for each in slot.find(text, SlotContext(situation.now))
                )


def _has_pattern(kind: str, situation: Situation) -> bool:
    slots = (slot for flow in situation.flows.values() for slot in flow.slots.values())
    return any(slot.from_focus == kind and slot.is_identifier for slot in slots)


def _ids_by_shape(text: str, focused: JsonObject | None) -> set[Json]:
    """Letters and digits. Beside a card, only its like counts: "does it play mp3?" is about that card."""
    words = (narrow(text[start:end]) for start, end in values.ID_LIKE.spans(fold(text)))
    return {
        word
        for word in words
        if word[0].isalpha() and (focused is None or _shape(word) == _shape(str(focused.get("id"))))
    }


def _shape(word: str) -> str:
    return _DIGITS.sub("0", fold(word))
