"""The slot types that a bot file can name. A new type is one file, and its name in `_Types`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal, TypeAlias, cast

from pydantic import BeforeValidator, Field, model_validator

from ...jsonvalue import Json, JsonObject
from ...language.text import joined
from .base import MOST_MENTIONS, InvalidValue, Mention, Option, Slot, SlotContext
from .choice import ChoiceSlot
from .moments import DateSlot, DateTimeSlot, TimeSlot
from .numbers import AmountSlot, IntegerSlot
from .options import Options, list_parts
from .text import TextSlot
from .yes_no import YesNoSlot

_ITEM_KEYS = ("choices", "value", "label", "pattern")


class ListSlot(Slot):
    """Several values of one type."""

    type: Literal["list"] = "list"
    items: "AnySlot" = Field(default=TextSlot(), description="The type of each value.")
    min_items: int = Field(default=1, ge=0)
    max_items: int | None = Field(default=None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _gather_item_keys(cls, given: Json) -> Json:
        """`{type: list, choices: ...}` is short for a list of such choices."""
        if not isinstance(given, Mapping) or "items" in given:
            return cast("Json", given)
        fields = dict(cast("JsonObject", given))
        items = {key: fields.pop(key) for key in _ITEM_KEYS if key in fields}
        return {**fields, "items": items}

    @property
    def choices_expression(self) -> str | None:
        return self.items.choices_expression

    @property
    def is_identifier(self) -> bool:
        return self.items.is_identifier

    @property
    def is_free_text(self) -> bool:
        return self.items.is_free_text

    def check(self, value: Json, context: SlotContext) -> list[Json]:
        context = replace(context, options=Options.of(context.options))
        given = value if isinstance(cast(object, value), list | tuple) else self._split(str(value), context)
        try:
            values = [self.items.check(each, context) for each in given]
        except InvalidValue as error:
            raise InvalidValue(self.invalid or error.reason, error.candidates) from None
        if len(values) < self.min_items:
            raise self.refusal(zh=f"至少需要{self.min_items}项。", en=f"I need at least {self.min_items}.")
        if self.max_items is not None and len(values) > self.max_items:
            raise self.refusal(zh=f"最多{self.max_items}项。", en=f"I can take at most {self.max_items}.")
        return values

    def _split(self, text: str, context: SlotContext) -> list[Json]:
        if options := Options.of(self.offered(context)):
            if options.describes_too_many(text):
                en = f"Please describe at most {MOST_MENTIONS} at a time."
                raise self.refusal(zh=f"请一次最多描述{MOST_MENTIONS}项。", en=en)
            return options.picked(text) or [text]
        if mentions := self.items.find(text, context):
            return [mention.value for mention in mentions]
        return list_parts(text)

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        return [Mention(each.start, each.end, [each.value]) for each in self.items.find(text, context)]

    def json_schema(self) -> JsonObject:
        return {"type": "array", "items": self.items.json_schema()}

    def show(self, value: Json, context: SlotContext) -> str:
        context = replace(context, options=Options.of(context.options))
        return joined((self.items.show(each, context) for each in value), context.language)

    def native(self, value: Json) -> list[object]:
        return [self.items.native(each) for each in value]

    def offered(self, context: SlotContext) -> tuple[Option, ...]:
        return self.items.offered(context)

    def identifiers(self, value: Json) -> list[str]:
        values = cast("list[Json]", value) if isinstance(value, list) else [value]
        return [identifier for each in values for identifier in self.items.identifiers(each)]

    def options_from(self, result: object) -> tuple[Option, ...]:
        return self.items.options_from(result)


_Moment: TypeAlias = DateSlot | TimeSlot | DateTimeSlot
_Types: TypeAlias = TextSlot | IntegerSlot | AmountSlot | YesNoSlot | _Moment | ChoiceSlot | ListSlot

_OTHER_NAMES = {
    **dict.fromkeys(("str", "string"), "text"),
    "int": "integer",
    **dict.fromkeys(("number", "decimal", "float", "money"), "amount"),
    **dict.fromkeys(("bool", "boolean", "yes/no", "yesno", "yes-no"), "yes_no"),
    **dict.fromkeys(("enum", "categorical"), "choice"),
    "array": "list",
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
