"""Several values of one type."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, cast

from pydantic import Field, model_validator

from ...jsonvalue import Json, JsonObject
from ...language.phrases import Phrases, plain_words
from ...language.text import END, START, fold, joined
from .base import InvalidValue, Mention, Option, Slot, SlotContext
from .numerals import find_numbers
from .pointing import named_options, options_meant
from .text import TextSlot

if TYPE_CHECKING:
    from .types import AnySlot

_ITEM_KEYS = ("choices", "value", "label", "pattern")
_SEPARATOR = re.compile(rf"[,;、\n+&]|{START}(?:and|plus){END}|还有|以及|和|跟")
_EVERY = Phrases("both|all|every|everything|each|two|three|four", "都|全部|全|所有|[两三四俩][个件只]?")
_OF_THEM = Phrases(
    "of|them|the|it|items?|things|i|want|^(?!no|keep|don)[a-z]+(?= (?:all|both|every))",
    "的|我|要|想|东西|商品|(?<=[都全部])\\w",
)
_EXCEPT = re.compile(
    r"(?:except(?: for)?|but(?: not)?|apart from|other than|除了)(.+?)(?:以?外|都|其[他余它]|[,.]|$)"
)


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
        given = (
            cast("list[Json]", value) if isinstance(value, list | tuple) else self._split(str(value), context)
        )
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
        if options := self.offered(context):
            return picked(text, options) or [text]
        if mentions := self.items.find(text, context):
            return [mention.value for mention in mentions]
        return _parts(text)

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        return [Mention(each.start, each.end, [each.value]) for each in self.items.find(text, context)]

    def json_schema(self) -> JsonObject:
        return {"type": "array", "items": self.items.json_schema()}

    def show(self, value: Json, context: SlotContext) -> str:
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


def picked(text: str, options: tuple[Option, ...]) -> list[Json]:
    """The values in "the soup and both salads". An unclear part stays as words, for `check` to refuse."""
    if excepted := _EXCEPT.search(fold(text)):
        left_out = picked(excepted[1], options)
        values = [option.value for option in options]
        if left_out and all(each in values for each in left_out) and _EVERY.search(fold(text)):
            return [value for value in values if value not in left_out]
        return []
    if _EVERY.consists_of(plain_words(text), also=_OF_THEM) and _count_fits(text, len(options)):
        return [option.value for option in options]
    whole = [option.value for option in options if plain_words(text) == plain_words(str(option.value))]
    found: list[Json] = []
    for part in _parts(text):
        meant = options_meant(part, options)
        named = {mention.value for mention in named_options(part, options)}
        is_clear = len(meant) == 1 or len(named) == len(meant) or _EVERY.search(fold(part))
        found += [option.value for option in meant] if meant and is_clear else [part]
    return whole or list(dict.fromkeys(found))


def _count_fits(text: str, count: int) -> bool:
    """Whether "both" or 三个都 agrees with the number of options."""
    folded = fold(text).replace("both", "two")
    return all(number.value == count for number in find_numbers(folded))


def _parts(text: str) -> list[str]:
    cuts = [0, *(at for match in _SEPARATOR.finditer(fold(text)) for at in match.span()), len(text)]
    parts = (text[start:end].strip(" .。!！") for start, end in zip(cuts[::2], cuts[1::2], strict=True))
    return [part for part in parts if part]
