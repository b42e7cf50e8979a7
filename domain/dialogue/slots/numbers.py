"""Whole numbers and exact amounts, as people write them: 1,200.50, twenty-one, 两百五, 3万.

Read here and not by a library, because mixed Chinese and English text needs exact offsets.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, model_validator

from ...jsonvalue import Json, JsonObject
from ...language.text import END, START, fold
from .base import InvalidValue, Mention, Slot, SlotContext

_NUMERALS = ("零〇", "一壹幺", "二两兩贰俩", "三叁仨", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖")
_DIGITS = {character: value for value, characters in enumerate(_NUMERALS) for character in characters}
_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_MYRIADS = {"万": 10**4, "萬": 10**4, "亿": 10**8}

_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_BELOW_20 = {word: value for value, word in enumerate(_SMALL.split("|"))}
_WORDS = _BELOW_20 | {word: 10 * value for value, word in enumerate(_TENS.split("|"), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "k": 1000, "w": 10**4}

_ORDINAL_WORDS = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth"
    "|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth"
)
_ORDINALS = {word: value for value, word in enumerate(_ORDINAL_WORDS.split("|"), 1)} | {"thirtieth": 30}

_DIGIT = f"[{''.join(_DIGITS)}]"
CHINESE = f"[{''.join(_DIGITS)}十拾][{''.join([*_DIGITS, *_UNITS, *_MYRIADS])}]{{0,20}}"
BELOW_100 = rf"(?:(?:{_TENS})(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?|{_SMALL}){END}"
ORDINAL = rf"(?:(?:(?:twenty|thirty)[ -])?(?:{'|'.join(_ORDINALS)})|\d{{1,2}}(?:st|nd|rd|th)){END}"

_SCALE = rf"(?:dozen|hundred|thousand|million){END}"
_ENGLISH = rf"(?:{BELOW_100}|a(?= {_SCALE}))(?: {_SCALE}(?:(?: and)? {BELOW_100})?){{0,4}}"
_ARABIC = r"(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18})(?:\.\d{1,12})?"
_NUMBER = re.compile(
    # Digits that touch a letter, or are joined to more digits, are part of an id, a date or a time.
    r"(?:(?<![a-z0-9.#])|(?<=(?<![a-z0-9])x))(?<!\d[:/-])(?<![a-z]-)(?P<sign>-|负|minus )?"
    rf"(?P<arabic>(?>{_ARABIC}))"
    rf"(?:(?P<scale>[kw]{END}|[百千万萬亿]| {_SCALE})(?P<tail>(?<=[千万])\d(?!\d))?|(?:x|kg|pcs?|ml|cm"
    rf"|g)?{END}(?![:/.-]\d))"
    rf"|(?P<minus>负)?(?P<chinese>{CHINESE})(?:点(?P<fraction>{_DIGIT}{{1,6}})(?![十刻]))?"
    rf"|{START}(?P<negative>minus |negative )?(?P<english>{_ENGLISH})"
    rf"|{START}(?P<idiom>half a dozen|a couple|a single){END}"
)
_IDIOMS = {"half a dozen": 6, "a couple": 2, "a single": 1}

# Words that hold a numeral and count nothing.
_NOT_A_COUNT = re.compile(
    r"[第周期拜]"
    + CHINESE
    + r"|第\d+|一(?:下|些|点(?![零一二三四五六七八九])|会|起|共|直|定|样|般|切|旦|边|模|半)"
    r"|[万唯统同这那哪上下另每]一(?![十百千万])|十分(?![钟之]|$)|零(?:食|件|钱|售)|[队退]伍|[大登]陆|二维"
    r"|四川|三亚"
    rf"|{START}(?:the|this|that|which|other|another|no|any|every|last|next|wrong|right|new|old"
    rf"|{ORDINAL}) one{END}"
    rf"|{START}the [a-z]+ one{END}|{START}one (?:of|moment|sec|second|more thing){END}"
)


def find_numbers(folded: str) -> Iterator[Mention]:
    """The numbers in a folded text, each as an exact `Decimal`."""
    masked = _NOT_A_COUNT.sub(lambda match: "\0" * len(match[0]), folded)
    for match in _NUMBER.finditer(masked):
        if (value := _value(match)) is not None:
            negative = match["sign"] or match["minus"] or match["negative"]
            yield Mention(match.start(), match.end(), -value if negative else value)


def _value(match: re.Match[str]) -> Decimal | None:
    if match["idiom"]:
        return Decimal(_IDIOMS[match["idiom"]])
    if match["english"]:
        return Decimal(_english(match["english"]))
    if match["chinese"]:
        if re.fullmatch(f"(?!.*[零〇]){_DIGIT}{{2}}[十百千万]?", match["chinese"]):
            return None  # 两三 is "two or three".
        fraction = _digit_by_digit(match["fraction"] or "")
        return Decimal(f"{_chinese(match['chinese'])}.{fraction}")
    scale = (_SCALES | _UNITS | _MYRIADS).get((match["scale"] or "").strip(), 1)
    return (Decimal(match["arabic"].replace(",", "")) + Decimal(match["tail"] or 0) / 10) * scale


def whole_number(written: str) -> int:
    """The value of digits, or of a match of `CHINESE`, `BELOW_100` or `ORDINAL`."""
    if digits := re.match(r"\d+", written):
        return int(digits[0])
    return _english(written) if written.isascii() else _chinese(written)


def _english(written: str) -> int:
    total = group = 0
    for word in re.split("[ -]", written):
        if word in ("hundred", "dozen"):
            group = (group or 1) * _SCALES[word]
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word) or _ORDINALS.get(word, 0)
    return total + group


def _digit_by_digit(written: str) -> str:
    return "".join(str(_DIGITS[character]) for character in written)


def _chinese(written: str) -> int:
    if all(character in _DIGITS for character in written):
        return int(_digit_by_digit(written))
    total = group = digit = 0
    for character in written:
        if character in _DIGITS:
            digit = _DIGITS[character]
        elif character in _UNITS:
            group, digit = group + (digit or 1) * _UNITS[character], 0
        else:
            total, group, digit = total + (group + digit) * _MYRIADS[character], 0, 0
    # A last digit straight after a unit counts in the next unit down: 两百五 is 250.
    unit = (_UNITS | _MYRIADS).get(written[-2:-1], 10)
    return total + group + digit * (unit // 10)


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
            raise self._out_of_bounds()
        return number

    def _out_of_bounds(self) -> InvalidValue:
        low, high = self.min, self.max
        if high is None:
            return self.refusal(zh=f"不能小于{low}。", en=f"It must be at least {low}.")
        if low is None:
            return self.refusal(zh=f"不能大于{high}。", en=f"It must be at most {high}.")
        return self.refusal(zh=f"需要在{low}到{high}之间。", en=f"It must be between {low} and {high}.")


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
            en = f"It can have at most {self.places} decimal places."
            raise self.refusal(zh=f"最多保留{self.places}位小数。", en=en)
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
