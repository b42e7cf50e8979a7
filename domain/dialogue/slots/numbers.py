"""Whole numbers and exact amounts."""

import re
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, model_validator

from ...jsonvalue import Json, JsonObject
from ...language.money import with_small_change
from ...language.phrases import Phrases
from ...language.spans import Mention
from ...language.utterance import Utterance
from .base import InvalidValue, Slot, SlotContext
from .defaults import defaults_for

_LARGEST = Decimal(10) ** 18
_SCORE = re.compile(r"\s*(?P<given>\d{1,3}) ?(?P<link>/|[^\d]{1,10}?) ?(?P<top>\d{1,3})\s*")
_GROUPED_BY_A_POINT = re.compile(r"[1-9]\d{0,2}\.\d\d0")
_THREE_PLACES = re.compile(r"-?\d+\.\d{3}")


class _NumberSlot(Slot):
    min: Decimal | None = Field(default=None, description="The smallest value allowed.")
    max: Decimal | None = Field(default=None, description="The largest value allowed.")
    units: tuple[str, ...] = Field(default=(), description="Words that follow it, such as nights or kg.")

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max}), so no value fits. Swap them.")
        return self

    def own_units(self, context: SlotContext) -> Phrases:
        lexicon = context.lexicon
        declared = Phrases.of(map(lexicon.respelled, self.units)).pattern
        topics = (defaults_for(context.key).counts, *self.units)  # Who counts people counts "two of us".
        usual = (words for topic in topics for words in lexicon.units_for(topic))
        return lexicon.phrases((declared, *usual, *self._units_of_type(context)))

    def _units_of_type(self, context: SlotContext) -> list[str]:
        return []

    def _numbers(self, text: str, context: SlotContext) -> list[Mention]:
        said = context.read(text)
        found = context.lexicon.numbers(said.folded, context.language)
        starts = {each.start - 1 for each in found if not said.folded[each.start - 1].isalpha()}
        moments = context.lexicon.moments(said.folded, context.language) if found else ()
        hours = {(each.span, each.value.hour) for each in moments if each.value.names_a_time}
        days = [each for each in moments if each.value.day]
        return [
            each
            for each in found
            if (each.value > 24 or (each.span, each.value) not in hours)  # As in "at 7".
            and (each.end in starts or not self._is_an_article(each, said.folded, context))
            and not any(_ends_a_range_of_days(each, day, said) for day in days)
            and not self._may_be_thousands(said.folded[each.start : each.end], each.value)
        ]

    def _may_be_thousands(self, written: str, value: Decimal) -> bool:
        """Whether a point may group thousands: the zeros of 1.500 are odd for one and a half."""
        return value < 1000 and _GROUPED_BY_A_POINT.fullmatch(written) is not None

    def _is_an_article(self, number: Mention, folded: str, context: SlotContext) -> bool:
        """Whether a "one" counts nothing, as in "un pago". It is a number only alone or before a unit."""
        words, lexicon = context.lexicon.words, context.lexicon
        if not words.maybe_one.has(folded[number.start : number.end]):
            return False
        after = folded[number.end : number.end + 40].lstrip()
        own = [each for each in self.known_words(context) if each is not context.flow_words]
        change = lexicon.phrases(tuple(lexicon.small_change))
        following = (*own, change, words.courtesy, words.polite, words.tail)
        return after[:1].isalpha() and not any(each.opening(after) for each in following)

    def _number(self, value: Json, context: SlotContext) -> Decimal:
        written = self.only_value(value, context) if isinstance(value, str) else value
        is_number = isinstance(written, str | int | float | Decimal) and not isinstance(written, bool)
        number = Decimal(str(written)) if is_number else None
        if number is None or not number.is_finite() or abs(number) >= _LARGEST:
            raise InvalidValue("need_number")
        low, high = self.min, self.max
        if (low is not None and number < low) or (high is not None and number > high):
            text = "too_small" if high is None else "too_large" if low is None else "out_of_range"
            raise InvalidValue(text, low=low, high=high)
        return number


def _ends_a_range_of_days(number: Mention, day: Mention, said: Utterance) -> bool:
    """Whether a number is a day, as the 7 of "April 5 to 7" and the 5 of "5 to 7 April" are."""
    gap = said.folded[min(number.end, day.end) : max(number.start, day.start)]
    return number.value <= 31 and said.words.up_to.has(gap.strip())


def _written(number: Decimal) -> str:
    """The number as every language reads it. 1.125 gains a zero, or it could be a thousand and more."""
    text = f"{number:.12f}".rstrip("0").rstrip(".")
    return text + "0" if _THREE_PLACES.fullmatch(text) else text


class IntegerSlot(_NumberSlot):
    """A whole number."""

    type: Literal["integer"] = "integer"

    def check(self, value: Json, context: SlotContext) -> int:
        number = self._number(value, context)
        if number != number.to_integral_value():
            raise InvalidValue("need_whole_number")
        return int(number)

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        score = _SCORE.fullmatch(context.read(text).folded)
        is_a_score = score and (score["link"] == "/" or context.lexicon.words.out_of.has(score["link"]))
        if score and is_a_score and Decimal(score["top"]) == self.max:
            return [Mention(*score.span(), int(score["given"]))]
        return [
            Mention(*each.span, int(each.value) if each.value == int(each.value) else _written(each.value))
            for each in self._numbers(text, context)
        ]

    def _units_of_type(self, context: SlotContext) -> list[str]:
        is_quantity = defaults_for(context.key).counts == "quantity"
        return [context.lexicon.words.counters.pattern] if is_quantity else []

    def known_words(self, context: SlotContext) -> tuple[Phrases, ...]:
        return *super().known_words(context), context.lexicon.words.counters

    def json_schema(self) -> JsonObject:
        return {"type": "integer"}


class AmountSlot(_NumberSlot):
    """An exact decimal, stored as text so that no store can round it."""

    type: Literal["amount"] = "amount"
    topics = ("amount",)
    currency: str = Field(default="", description="Shown before the amount, such as ¥. No other is taken.")
    places: int = Field(default=2, ge=0, le=8, description="Digits after the decimal point.")

    def check(self, value: Json, context: SlotContext) -> str:
        is_stored = self.places == 3 and isinstance(value, str) and _THREE_PLACES.fullmatch(value)
        number = self._number(Decimal(value) if is_stored else value, context)
        exact = round(number, self.places)
        if exact != number:
            raise InvalidValue("too_many_places", limit=self.places)
        if exact < 0 and self.min is None:
            raise InvalidValue("negative_amount")
        return f"{exact + 0:f}"

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        said, numbers = context.read(text), self._numbers(text, context)
        amounts = with_small_change(numbers, said, self.own_units(context), has_coins=self._is_money(context))
        return [Mention(*each.span, _written(each.value)) for each in amounts]

    def _may_be_thousands(self, written: str, value: Decimal) -> bool:
        return self.places < 3 and super()._may_be_thousands(written, value)

    def _units_of_type(self, context: SlotContext) -> list[str]:
        return context.lexicon.words_for_money(self.currency) if self._is_money(context) else []

    def _is_money(self, context: SlotContext) -> bool:
        """Whether it holds money, and not a measure with units of its own, such as kg."""
        lexicon = context.lexicon
        money = lexicon.phrases(tuple(lexicon.words_for_money("")))
        return bool(self.currency) or not self.units or any(money.has(lexicon.fold(u)) for u in self.units)

    def json_schema(self) -> JsonObject:
        return {"type": ["string", "number"]}

    def show(self, value: Json, context: SlotContext) -> str:
        return f"{self.currency}{' ' if self.currency[-1:].isalpha() else ''}{value}"

    def native(self, value: Json) -> Decimal:
        return Decimal(str(value))
