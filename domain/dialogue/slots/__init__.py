"""The values that flows collect: how a bot file declares them, and how they are read and shown."""

from .base import InvalidValue, Mention, Option, Scene, Slot
from .choice import ChoiceSlot
from .listing import ListSlot
from .moments import DateSlot, DateTimeSlot, TimeSlot
from .number import AmountSlot, IntegerSlot
from .string import TextSlot
from .text import Text, appears_in, in_language
from .types import AnySlot
from .yes_no import YesNoSlot

__all__ = [
    "AmountSlot",
    "AnySlot",
    "ChoiceSlot",
    "DateSlot",
    "DateTimeSlot",
    "IntegerSlot",
    "InvalidValue",
    "ListSlot",
    "Mention",
    "Option",
    "Scene",
    "Slot",
    "Text",
    "TextSlot",
    "TimeSlot",
    "YesNoSlot",
    "appears_in",
    "in_language",
]
