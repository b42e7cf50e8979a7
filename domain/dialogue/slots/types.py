"""The slot types that a bot file can name. A new type is one file, and one line in `_Types`."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias, cast

from pydantic import BeforeValidator, Field

from ...jsonvalue import Json, JsonObject
from .choice import ChoiceSlot
from .listing import ListSlot
from .moments import DateSlot, DateTimeSlot, TimeSlot
from .number import AmountSlot, IntegerSlot
from .text import TextSlot
from .yes_no import YesNoSlot

_Types: TypeAlias = (
    TextSlot
    | IntegerSlot
    | AmountSlot
    | YesNoSlot
    | DateSlot
    | TimeSlot
    | DateTimeSlot
    | ChoiceSlot
    | ListSlot
)  # fmt: skip

_OTHER_NAMES = {
    **dict.fromkeys(("str", "string"), "text"),
    **dict.fromkeys(("int",), "integer"),
    **dict.fromkeys(("number", "decimal", "float", "money"), "amount"),
    **dict.fromkeys(("bool", "boolean", "yes/no", "yesno", "yes-no"), "yes_no"),
    **dict.fromkeys(("enum", "categorical"), "choice"),
    **dict.fromkeys(("array",), "list"),
}


def _with_type(given: Json) -> Json:
    """Spell out the short forms: nothing at all, only a type's name, or no `type`."""
    if given is None or isinstance(given, str):
        given = {"type": given or "text"}
    if not isinstance(given, Mapping):
        return given
    fields = cast("JsonObject", given)
    name = str(fields.get("type", "choice" if "choices" in fields else "text"))
    return {**fields, "type": _OTHER_NAMES.get(name, name)}


AnySlot: TypeAlias = Annotated[_Types, Field(discriminator="type"), BeforeValidator(_with_type)]

ListSlot.model_rebuild()
