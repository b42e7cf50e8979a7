"""Whole numbers and exact amounts."""

import re
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, model_validator

from ...jsonvalue import Json, JsonObject
from ...language.text import fold
from .base import Mention, Slot, SlotContext
from .numerals import find_numbers, whole_number

_LARGEST = Decimal(10) ** 18
_SCORE = re.compile(r"^\s*(?P<given>\d{1,3}) ?(?:/|out of) ?(?P<top>\d{1,3})\s*$")


class _NumberSlot(Slot):
    min: Decimal | None = Field(default=None, description="The smallest value allowed.")
    max: Decimal | None = Field(default=None, description="The largest value allowed.")
    units: tuple[str, ...] = Field(default=(), description="Words that follow it, such as nights or 晚.")

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max}), so no value fits. Swap them.")
        return self

    def _number(self, value: Json, context: SlotContext) -> Decimal:
        written = self.only_mention(value, context) if isinstance(value, str) else value
        is_number = isinstance(written, str | int | float | Decimal) and not isinstance(written, bool)
        number = Decimal(str(written)) if is_number else None
        if number is None or not number.is_finite() or abs(number) >= _LARGEST:
            raise self.refusal(zh="请给我一个数字。", en="I need one number there.")
        if (self.min is not None and number < self.min) or (self.max is not None and number > self.max):
            raise self.refusal(**self._bounds())
        return number

    def _bounds(self) -> dict[str, str]:
        if self.max is None:
            return {"zh": f"不能小于{self.min}。", "en": f"It must be at least {self.min}."}
        if self.min is None:
            return {"zh": f"不能大于{self.max}。", "en": f"It must be at most {self.max}."}
        return {
            "zh": f"需要在{self.min}到{self.max}之间。",
            "en": f"It must be between {self.min} and {self.max}.",
        }


class IntegerSlot(_NumberSlot):
    """A whole number."""

    type: Literal["integer"] = "integer"

    def check(self, value: Json, context: SlotContext) -> int:
        number = self._number(value, context)
        if number != number.to_integral_value():
            raise self.refusal(zh="请给我一个整数。", en="It must be a whole number.")
        return int(number)

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        if (score := _SCORE.search(fold(text))) and Decimal(score["top"]) == self.max:
            return [Mention(score.start(), score.end(), int(score["given"]))]
        return [
            Mention(each.start, each.end, int(each.value) if each.value % 1 == 0 else f"{each.value:f}")
            for each in find_numbers(fold(text))
        ]

    def json_schema(self) -> JsonObject:
        return {"type": "integer"}


_SMALL_CHANGE = re.compile(
    r"[块元](?P<tenths>[\d零一二两三四五六七八九])(?![\d十百千个件次天])[毛角]?"
    r"(?:(?P<cents>[\d一二两三四五六七八九])分?)?"
    r"|[块元](?P<hundredths>\d\d)(?!\d)"
    r"| (?:dollars?|euros?|pounds?|bucks)(?: and)? (?P<spoken>\d\d?|[a-z]+(?:[ -][a-z]+)??) (?:cents?|pence)"
)
_FRACTIONS = {"毛": 10, "角": 10, " cent": 100, " pence": 100}


class AmountSlot(_NumberSlot):
    """An exact decimal, stored as text so that no store can round it."""

    type: Literal["amount"] = "amount"
    type_names = ("amount", "金额")
    currency: str = Field(default="", description="Shown before the amount, such as ¥.")
    places: int = Field(default=2, ge=0, le=8, description="Digits after the decimal point.")

    def check(self, value: Json, context: SlotContext) -> str:
        number = self._number(value, context)
        exact = round(number, self.places)
        if exact != number:
            raise self.refusal(
                zh=f"最多保留{self.places}位小数。", en=f"It can have at most {self.places} decimal places."
            )
        if exact < 0 and self.min is None:
            raise self.refusal(zh="金额不能是负数。", en="The amount cannot be negative.")
        return f"{exact + 0:f}"

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        folded = fold(text)
        found: list[Mention] = []
        for number in find_numbers(folded):
            if not found or number.start >= found[-1].end:
                found.append(_with_small_change(number, folded))
        return found

    def json_schema(self) -> JsonObject:
        return {"type": ["string", "number"]}

    def show(self, value: Json, context: SlotContext) -> str:
        return f"{self.currency}{' ' if self.currency[-1:].isalpha() else ''}{value}"

    def native(self, value: Json) -> Decimal:
        return Decimal(str(value))


def _with_small_change(number: Mention, folded: str) -> Mention:
    """Read on from 十二 to 十二块五, and from 12 to "12 dollars and 50 cents"."""
    amount, end = number.value, number.end
    if change := _SMALL_CHANGE.match(folded, end):
        cents = change["cents"] or change["hundredths"] or change["spoken"] or "0"
        amount += Decimal(10 * whole_number(change["tenths"] or "0") + whole_number(cents)) / 100
        end = change.end()
    for unit, parts in _FRACTIONS.items():
        if not change and folded.startswith(unit, end):
            amount /= parts
    return Mention(number.start, end, f"{amount:f}")
