"""All in a text that must be exact: amounts, days, times, ids and links, whatever their format.

Nothing with a digit is passed over, so what cannot be read as anything better is a plain number.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias

from .lexicon import CURRENCY_SIGNS, Lexicon
from .moments import DAY, Moment
from .phrases import Phrases, without
from .spans import Mention, Span, blanked, longest_first
from .text import END, START, is_unspaced, narrow


@dataclass(frozen=True, slots=True)
class Amount:
    number: Decimal
    """Without its sign, since a credit of -5 is told as 5."""
    unit: str = ""
    """A currency's sign, `%`, or a unit of time."""
    clock: frozenset[int] = frozenset()
    """The times that it may stand for instead, as in "at 3"."""


@dataclass(frozen=True, slots=True)
class Day:
    """As much of a date as was given."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None


@dataclass(frozen=True, slots=True)
class Clock:
    minutes: frozenset[int]
    """From midnight. "3:30" is two."""


@dataclass(frozen=True, slots=True)
class Code:
    """An id, a telephone number, an email address or a link, in one spelling."""

    text: str


Figure: TypeAlias = Amount | Day | Clock | Code

MINUTES_IN = {"minute": 1, "hour": 60, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 360 * DAY}
"""As people reckon: a month is 30 days, and a year is 12 months."""

_LINK = re.compile(
    r"(?<![a-z0-9._%+-])(?:[a-z0-9._%+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
    r"|(?:[a-z]{2,10}://[a-z0-9.:@-]+|(?=[0-9-]{0,62}[a-z])[a-z0-9-]{1,63}(?:\.[a-z0-9-]+){0,8}\.[a-z]{2,12}(?![a-z0-9]))"
    r"(?:[/?][!#-&*-;=?-z~]*)?)"
)
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")
_ISO_DAY = re.compile(
    rf"{START}(?<!-)([12]\d{{3}})([-/])(0\d|1[0-2])(?:\2(\d\d)(?:t(?=\d\d:)|{END})|{END}(?![-/]\d))"
)
_ISO_TIME = re.compile(r"(?<![\d:])(\d\d):(\d\d):\d\d(?:\.\d+)?(?:z|[+-]\d\d:\d\d)?(?! ?[ap]\.?m)")
_TELEPHONE = re.compile(
    r"(?<![\w.,-])(?:\(\d{2,4}\) ?|\d{1,4}[ -])(?:\d{3,4}[ -]){0,3}\d{3,8}(?![\w.,]?\d)", re.ASCII
)
_FROM_ABROAD = re.compile(r"\+\d{1,3}[ -](\(?\d(?:[ ()-]{0,2}\d){7,11})(?![.,]?\d)")
_WORD = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
_WITH_A_UNIT = re.compile(
    r"(?:usd|eur|gbp|cny|rmb|x)\d+|(?:\d+[a-z]{2}-)?[\d-]+(?:[a-z]{2,}|[ghklmswxo])?(?:-[a-z]+)*"
)
_IN_CAPITALS = re.compile(r"(?<![A-Za-z0-9])[A-Z]{5,}(?![A-Za-z0-9])")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_WORD_FOLLOWS = re.compile(r" ([^\W\d]+)")
_IN_A_NUMBER = re.compile(r"(?<=[$€£¥])|(?<=\d[.,])(?=\d)|(?<=\d)(?=\.\d)")
_SHORTEST_TELEPHONE = 8
_NEAR = 16


def visible(text: str) -> str:
    """The text narrowed, with ordinary digits, and without the characters that take no room."""
    if text.isascii():
        return text
    kept = (each for each in narrow(text) if unicodedata.category(each) != "Cf")
    return "".join(str(unicodedata.digit(each)) if each.isdigit() else each for each in kept)


def code_of(written: str) -> Code:
    return Code("".join(filter(str.isalnum, written)))


def without_currencies(folded: str, lexicon: Lexicon) -> str:
    return without(
        re.sub(f"[{''.join(CURRENCY_SIGNS)}]", " ", folded).strip(),
        *(_units(lexicon)[sign] for sign in CURRENCY_SIGNS),
    )


class FigureReader:
    """Reads texts that are `visible`. `today` is what "tomorrow" counts from."""

    def __init__(self, lexicon: Lexicon, language: str, today: date) -> None:
        self._lexicon, self._language, self._today = lexicon, language, today
        self._units = _units(lexicon)

    def read(self, text: str) -> list[Mention]:
        """Each `Figure` in a text, from left to right. What one reader takes, the later ones do not see."""
        folded, found = self._lexicon.fold(text), list[Mention]()
        readers: Iterable[Callable[[str], Iterable[Mention]]] = (
            _links,
            _stamps,
            _codes,
            lambda rest: _capitals(text, rest),
            self._discounts,
            self._measured,
            self._lengths_in_words,
            self._moments,
            lambda rest: self._months(text, rest),
            lambda rest: self._amounts(rest, found),
            self._other_digits,
        )
        for reader in readers:
            if not any(map(str.isalnum, folded)):
                break
            if mentions := list(reader(folded)):
                folded = blanked(folded, (each.span for each in mentions), "\0")
                found += mentions
        return sorted(found, key=lambda each: each.start)

    def _discounts(self, folded: str) -> Iterator[Mention]:
        """Discounts, as the percentage that is taken off: 8折 is 20, and 85折 is 15."""
        numbers = {each.end: each for each in self._lexicon.numbers(folded, self._language)}
        for start, _ in self._lexicon.words.tenths_to_pay.spans(folded):
            if last := numbers.get(start):
                first = numbers.get(last.start)  # 八五 is read as two numbers.
                paid = 10 * first.value + last.value if first else last.value * (10 if last.value < 10 else 1)
                yield Mention((first or last).start, start, Amount(abs(100 - paid), "%"))

    def _lengths_in_words(self, folded: str) -> Iterator[Mention]:
        """Lengths of time with no number: "it takes a week", "a one-year warranty", 半个月.

        "¥20 a month" is a rate, and "in a minute" a manner of speaking.
        """
        words = self._lexicon.words
        half = f"{words.half.pattern}(?: {words.a.pattern})?"
        counts = self._lexicon.phrases((half, words.a.pattern, f"{words.maybe_one.pattern}(?=-)"))
        for start, end in counts.spans(folded):
            count, before = folded[start:end], folded[max(0, start - _NEAR) : start]
            is_a = words.a.has(count)
            is_a_length = words.lasting.ends(before) if is_a else not self._ends_in_a_number(before)
            if is_a_length and (unit := self._unit(folded, start, end)) in MINUTES_IN and unit != "minute":
                yield Mention(start, end, Amount(Decimal("0.5" if words.half.opening(count) else 1), unit))

    def _ends_in_a_number(self, folded: str) -> bool:
        """Whether a half after this text adds to a number, as in "two and a half days" and 两个半小时."""
        words = self._lexicon.words
        rest = without(folded.rstrip("-"), words.plus, words.a)
        return any(each.end == len(rest) for each in self._lexicon.numbers(rest, self._language))

    def _measured(self, folded: str) -> Iterator[Mention]:
        """Amounts that a calendar would take for its own: "3月12元", and "30 days after 3 March"."""
        lengths = [each.span for each in self._lexicon.moments(folded, self._language) if each.value.span]
        for each in self._numbers(folded):
            unit = each.value.unit
            if unit in (*CURRENCY_SIGNS, "%") or (
                unit and any(_overlap(each.span, span) for span in lengths)
            ):
                yield each

    def _moments(self, folded: str) -> Iterator[Mention]:
        for mention in self._lexicon.moments(folded, self._language):
            moment: Moment = mention.value
            if moment.day_at and (day := self._day(moment, folded, moment.day_at)):
                yield Mention(*moment.day_at, day)
            if moment.clock_at and moment.hour is not None:
                is_sure = moment.half or moment.period or ":" in folded[slice(*moment.clock_at)]
                if is_sure and (minutes := _minutes(moment)):
                    yield Mention(*moment.clock_at, Clock(minutes))

    def _day(self, moment: Moment, folded: str, span: Span) -> Day | None:
        if any(_IN_A_NUMBER.match(folded, edge) for edge in span) or (moment.day or 0) > 31:
            return None
        if moment.days or (moment.weekday and (moment.weeks is not None or moment.direction)):
            with suppress(ValueError):
                day = moment.find_day(self._today)
                return Day(day.year, day.month, day.day)
        year = moment.year + 2000 if moment.year is not None and moment.year < 100 else moment.year
        day = Day(year, moment.month, moment.day if moment.day != -1 else None, moment.weekday)
        return None if day == Day() or (day == Day(day=day.day) and self._is_a_place(folded, span)) else day

    def _is_a_place(self, folded: str, span: Span) -> bool:
        """Whether an ordinal is as in "the second order", and no day of the month."""
        ordinals = self._lexicon.ordinals(folded[slice(*span)])
        follows = _WORD_FOLLOWS.match(folded, span[1])
        is_before_a_thing = follows is not None and not self._lexicon.is_function_word(follows[1])
        return any(
            is_before_a_thing or (each.value <= 3 and folded[span[0] + each.start].isalpha())
            for each in ordinals
        )

    def _months(self, text: str, folded: str) -> Iterator[Mention]:
        """Months that are named alone. In a language that gives them a capital, "may" is no month."""
        for number, name in _month_names(self._lexicon):
            for start, end in self._lexicon.phrases((name.lower(),)).spans(folded):
                if name.islower() or (
                    text[start].isupper() and not self._opens_a_question(folded, start, end)
                ):
                    yield Mention(start, end, Day(month=number))

    def _opens_a_question(self, folded: str, start: int, end: int) -> bool:
        follows = _WORD_FOLLOWS.match(folded, end)
        is_first = folded[:start].rstrip()[-1:] in ".!?"
        return is_first and follows is not None and self._lexicon.is_function_word(follows[1])

    def _amounts(self, folded: str, earlier: list[Mention]) -> Iterator[Mention]:
        moments = [each.value for each in self._lexicon.moments(folded, self._language)]
        clocks = [(each.clock_at, _minutes(each)) for each in moments if each.clock_at and not each.is_bare]
        ends_of_ranges = [each.start for each in earlier if isinstance(each.value, Clock)]
        for mention in self._numbers(folded):
            amount: Amount = mention.value
            clock = next((times for span, times in clocks if _overlap(span, mention.span)), frozenset[int]())
            if any(0 < start - mention.end <= 5 for start in ends_of_ranges):  # "From 9 to 11 am".
                clock = _minutes(Moment(hour=int(amount.number)))
            if amount.unit or clock or self._is_a_count(folded, mention):
                yield replace(mention, value=amount if amount.unit else replace(amount, clock=clock))

    def _is_a_count(self, folded: str, mention: Mention) -> bool:
        """Whether a number counts something, unlike the "one" of "one moment" or a part of a Chinese word."""
        written, words = folded[slice(*mention.span)], self._lexicon.words
        if words.maybe_one.has(written) or words.a.has(written):
            return False
        if len(written) > 1 or not is_unspaced(written):
            return True
        units = (each for pack in self._lexicon.packs.values() for each in pack.language.units.values())
        counted = self._lexicon.phrases((words.counters.pattern, words.measures.pattern, *units))
        return mention.value.number > 0 and counted.opening(folded, mention.end) is not None

    def _numbers(self, folded: str) -> Iterator[Mention]:
        percents = self._units["%"].spans(folded)  # The hundred in "por ciento" is no number.
        for each in self._lexicon.numbers(blanked(folded, percents, "\0"), self._language):
            minus = self._lexicon.words.minus.opening(folded, each.start)
            start = minus.end() if minus else each.start + (folded[each.start] == "-")
            yield Mention(start, each.end, Amount(abs(each.value), self._unit(folded, start, each.end)))

    def _other_digits(self, folded: str) -> Iterator[Mention]:
        for found in _DIGITS.finditer(folded):
            yield Mention(*found.span(), Amount(Decimal(found[0]), self._unit(folded, *found.span())))

    def _unit(self, folded: str, start: int, end: int) -> str:
        before = folded[max(0, start - _NEAR) : start].rstrip(" -")
        after = self._past_links(folded[end : end + 2 * _NEAR]).lstrip(" -")
        if before.endswith(CURRENCY_SIGNS):
            return before[-1]
        if is_unspaced(before[-1:]) and self._units["%"].ends(before):
            return "%"
        if after.startswith(CURRENCY_SIGNS) and after[1:2].isdigit():
            return ""  # The sign is the next number's.
        matches = ((unit, words.opening(after)) for unit, words in self._units.items())
        named = longest_first(Mention(*found.span(), unit) for unit, found in matches if found)
        return named[0].value if named else ""

    def _past_links(self, after: str) -> str:
        """The text from a number's unit of time on, past the "to 5 working" of "3 to 5 working days"."""
        words = self._lexicon.words
        other_end = rf" ?(?:[-–~]|{words.up_to.pattern}) ?\d+"
        link = re.match(f"(?:{other_end})?(?: ?{words.before_a_unit.pattern})?", after)
        rest = after[link.end() if link else 0 :].lstrip()
        return (
            rest
            if any(self._units[unit].opening(rest) for unit in MINUTES_IN if unit in self._units)
            else after
        )


def _links(folded: str) -> Iterator[Mention]:
    for found in _LINK.finditer(folded):
        link = found[0].rstrip(".,;:!?/*_]")
        yield Mention(*found.span(), Code(_SCHEME.sub("", link)))


def _stamps(folded: str) -> Iterator[Mention]:
    """Dates and times as programs write them."""
    for found in _ISO_DAY.finditer(folded):
        yield Mention(*found.span(), Day(int(found[1]), int(found[3]), int(found[4]) if found[4] else None))
    for found in _ISO_TIME.finditer(folded):
        yield Mention(*found.span(), Clock(frozenset({int(found[1]) * 60 + int(found[2])})))


def _codes(folded: str) -> list[Mention]:
    words = (found for found in _WORD.finditer(folded) if not _WITH_A_UNIT.fullmatch(found[0]))
    ids = [found for found in words if any(map(str.isdigit, found[0]))]
    numbers = [
        found
        for found in _TELEPHONE.finditer(folded)
        if len(code_of(found[0]).text) >= _SHORTEST_TELEPHONE and not _is_two_numbers(found[0])
    ]
    at_home = (Mention(*found.span(), code_of(found[1])) for found in _FROM_ABROAD.finditer(folded))
    return longest_first(
        [*at_home, *(Mention(*found.span(), code_of(found[0])) for found in (*ids, *numbers))]
    )


def _is_two_numbers(written: str) -> bool:
    """Whether it is a range such as 1000-2000, and no telephone number."""
    return re.fullmatch(r"[1-9]\d{3}[ -][1-9]\d{3,4}", written) is not None


def _capitals(text: str, folded: str) -> Iterator[Mention]:
    """Words in capitals, as codes: a booking's reference may have no digit."""
    for found in _IN_CAPITALS.finditer(text):
        if "\0" not in (written := folded[slice(*found.span())]):
            yield Mention(*found.span(), Code(written))


def _minutes(moment: Moment) -> frozenset[int]:
    try:
        return frozenset(each % DAY for each in moment.find_minutes())
    except ValueError:
        return frozenset()


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


@lru_cache(maxsize=16)
def _units(lexicon: Lexicon) -> dict[str, Phrases]:
    words = {sign: lexicon.words_for_money(sign) for sign in CURRENCY_SIGNS} | {
        "%": ["%", *lexicon.units_for("percent")]
    }
    for pack in lexicon.packs.values():
        for unit, written in pack.language.time_units.items():
            words.setdefault(unit, []).append(written)
    return {unit: lexicon.phrases(tuple(each)) for unit, each in words.items()}


@lru_cache(maxsize=16)
def _month_names(lexicon: Lexicon) -> list[tuple[int, str]]:
    tables = (pack.language.months for pack in lexicon.packs.values())
    return [(number, name.partition("|")[0]) for table in tables for number, name in enumerate(table, 1)]
