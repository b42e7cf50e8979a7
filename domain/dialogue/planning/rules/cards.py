"""An id that is typed in place of sending its card: "is P100 waterproof?"."""

import re
from collections.abc import Collection

from ....jsonvalue import Json, JsonObject
from ....language.text import fold, narrow
from ....language.words import values
from ...slots import Slot, SlotContext, TextSlot
from .situation import Situation

_DIGITS = re.compile(r"\d+")


def typed_card(text: str, kind: str, situation: Situation) -> JsonObject | None:
    """The card of this type, if the text has the id of exactly one."""
    slots, context = _card_slots(situation), SlotContext(situation.now)
    found = [(slot.from_focus, each.value) for slot in slots for each in slot.find(text, context)]
    ids = {value for card_type, value in found if card_type == kind}
    if not found and all(slot.from_focus != kind for slot in slots):
        ids = _ids_by_shape(text, situation.state.focused(kind))
    return {"type": kind, "id": ids.pop()} if len(ids) == 1 else None


def _card_slots(situation: Situation) -> Collection[Slot]:
    """A slot that takes a card's id knows the form of such ids. Of those with one pattern, one will do."""
    return {
        (slot.from_focus, slot.pattern if isinstance(slot, TextSlot) else id(slot)): slot
        for flow in situation.flows.values()
        for slot in flow.slots.values()
        if slot.from_focus and slot.is_identifier
    }.values()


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
