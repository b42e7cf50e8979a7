"""The slot types that a bot file can name.

A new type is one file, and its name in `_Types`. Rules and checks that treat a type specially name its class.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Literal, TypeAlias, cast

from pydantic import (
    BeforeValidator,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from ...jsonvalue import Json, JsonObject
from ...language.accounting import sort_out
from ...language.packs import joined
from ...language.phrases import Phrases
from ...language.series import is_a_range
from ...language.spans import Mention
from ...language.text import trimmed
from ...language.utterance import Utterance
from .base import InvalidValue, Option, Slot, SlotContext
from .choice import ChoiceSlot
from .moments import DateSlot, DateTimeSlot, TimeSlot
from .numbers import AmountSlot, IntegerSlot
from .options import Options
from .pointing import Pointer, list_parts
from .secret import SecretSlot
from .text import TextSlot
from .yes_no import YesNoSlot

_ITEM_KEYS = ("choices", "value", "label", "pattern")
_GROUPED = re.compile(r"\d+(?:,\d+)+")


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

    @field_validator("items")
    @classmethod
    def _is_no_secret(cls, items: "AnySlot") -> "AnySlot":
        if items.secret:
            raise ValueError("The items of a list cannot be secret. Collect each in a loop.")
        return items

    @property
    def item(self) -> Slot:
        return self.items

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
        context = replace(context, options=Options.of(context.options, context.lexicon))
        given = value if isinstance(cast(object, value), list | tuple) else self._split(str(value), context)
        values = [self.items.check(each, context) for each in given]
        if len(values) < self.min_items:
            raise InvalidValue("too_few_items", limit=self.min_items)
        if self.max_items is not None and len(values) > self.max_items:
            raise InvalidValue("too_many_items", limit=self.max_items)
        return values

    def _split(self, text: str, context: SlotContext) -> list[Json]:
        """The items in a text. What is unclear stays as words, for the items' own type to refuse."""
        if options := self.offered(context):
            return Pointer(options, context, self.known_words(context)).picked(text) or [text]
        if self.is_free_text:
            return [trimmed(text[start:end]) for start, end in list_parts(context.read(text))]
        if lists := self.values_in(text, context):
            return [item for each in lists for item in each]
        if _GROUPED.search(context.read(text).folded):
            raise InvalidValue("unclear_list")
        return [text]

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        """In a list, 204,305 may be one number or two, and so is neither. 12,14 can only be two."""
        said = context.read(text)
        folded = said.folded
        if isinstance(self.items, IntegerSlot | AmountSlot) and "," in folded:
            numbers = {each.span for each in context.lexicon.numbers(folded, context.language)}
            runs = [each for each in _GROUPED.finditer(folded) if folded[each.end() : each.end() + 1] != "."]
            if any(each.span() in numbers for each in runs):
                return []
            text = _GROUPED.sub(lambda each: each[0].replace(",", ";"), folded) if runs else text
        found = self.items.find(text, context)
        if any(is_a_range(said, *pair) for pair in pairwise(found)):
            return []  # A range is more than its two ends.
        if len(found) > 1 and said.says(said.words.changing) and _may_correct_an_item(said, found):
            return []
        return [Mention(*each.span, [each.value]) for each in found]

    def own_units(self, context: SlotContext) -> Phrases:
        return self.items.own_units(context)

    def json_schema(self) -> JsonObject:
        return {"type": "array", "items": self.items.json_schema()}

    def show(self, value: Json, context: SlotContext) -> str:
        context = replace(context, options=Options.of(context.options, context.lexicon))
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


def _may_correct_an_item(said: Utterance, items: list[Mention]) -> bool:
    """Whether one that is not denied may be replaced by the next, as in "Monday, sorry, Tuesday"."""
    words, (kept, _) = said.words, sort_out(said, items, ())
    gaps = (said.folded[first.end : second.start] for first, second in pairwise(items) if first in kept)
    return any(words.changing.found_in(gap) and not words.listing.found_in(gap) for gap in gaps)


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


def _kept_secret(given: object, build: ValidatorFunctionWrapHandler) -> Slot:
    if isinstance(given, SecretSlot):
        return given
    slot: Slot = build(given)
    return SecretSlot.around(slot) if slot.secret else slot


AnySlot: TypeAlias = Annotated[
    _Types, Field(discriminator="type"), BeforeValidator(_with_type), WrapValidator(_kept_secret)
]

ListSlot.model_rebuild()
