"""Whether each figure of a text stands in what its writer was shown."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import assert_never, cast

from ...jsonvalue import Json, JsonObject
from ...language.figures import MINUTES_IN, Amount, Clock, Code, Day, Figure, FigureReader, visible
from ...language.lexicon import Lexicon
from ...language.spans import Mention, blanked
from ..conversation.briefing import is_cut
from .listings import listings_in
from .sums import sums_in

_COUNT = "count"
"""The unit of a number that can ground neither money nor a measure."""
_PIECE = re.compile(r".{1,400}(?:\s|$)|\S+")
_SENTENCE_END = re.compile(r"\n|(?<=[。;!])|(?<=[a-z]{4}\.) ")
_MARKER = re.compile(r"(?:^[ \t*#]*|(?<=[:;,.。]) ?)\(?(\d\d?)[.)、](?!\d)", re.MULTILINE)
_MONTH_AND_DAY = re.compile(r"(?<![\d-])(0\d|1[0-2])-([0-3]\d)(?![\d-])")
_COUNTRY_CODE_FIRST = re.compile(r"\+(\d{9,15})")
_AFTER_A_PREFIX = re.compile(r"(?<=[a-z]_)\d{1,30}\b")
_LETTERS = re.compile(r"[a-z]{5,}")
_LAST_DIGITS = re.compile(r"\d{3,6}")
_NEAR = 24


class Grounds:
    """`shown` holds texts and plain values. They are read only once a text has a figure.

    `reserve` holds more, and is read only for a figure that has no ground in `shown`.
    """

    def __init__(
        self,
        shown: Iterable[Json],
        lexicon: Lexicon,
        language: str,
        now: datetime,
        reserve: Iterable[Json] = (),
    ) -> None:
        self._unread, self._reserve = list(shown), iter(reserve)
        self._lexicon, self._language, self._now = lexicon, language, now
        self._units = defaultdict[Decimal, set[str]](set)
        self._lengths = set[Decimal]()
        self._days, self._times, self._codes = set[Day](), set[int](), set[str]()

    def unfounded(self, text: str) -> list[str]:
        """The figures that have no ground, and the sums that are wrong, as they are written."""
        text = visible(text)
        listings = list(listings_in(self._lexicon.fold(text), self._lexicon))
        text = _without_numbering(text)
        folded, figures = self._lexicon.fold(text), self._read(text)
        wrong, results = list[str](), set[Decimal]()
        for each in sums_in(folded, figures, self._lexicon):
            if not each.is_right:
                wrong.append(text[slice(*each.span)])
            elif all(self._holds(term.value) or term.value.number in results for term in each.terms):
                results.update(each.results)
        return wrong + [
            text[slice(*each.span)]
            for each in figures
            if not (isinstance(each.value, Amount) and each.value.number in results)
            and not (self._holds(each.value) or self._ends_an_id(folded, each))
            and not any(_counts(each, listing) for listing in listings)
        ]

    def held(self, text: str) -> int:
        """How many of a text's figures have a ground."""
        return sum(self._holds(each.value) for each in self._read(visible(text)))

    def _read(self, text: str) -> list[Mention]:
        return _figures_in(text, self._lexicon, self._language, self._now.date())

    def _holds(self, figure: Figure) -> bool:
        for more in (), self._reserve:
            self._unread += more
            while self._unread:
                self._take(self._unread.pop())
            if self._has_read(figure):
                return True
        return False

    def _has_read(self, figure: Figure) -> bool:
        match figure:
            case Amount(number, unit, clock):
                is_a_share = unit == "%" and self._has(number / 100, "", only=True)
                is_an_id = not unit and str(number) in self._codes
                is_as_long = unit in MINUTES_IN and number * MINUTES_IN[unit] in self._lengths
                is_a_time = not clock.isdisjoint(self._times)
                return self._has(number, unit) or is_a_share or is_an_id or is_as_long or is_a_time
            case Day():
                return any(self._agree(figure, known) for known in self._days) or self._has_part(figure)
            case Clock(minutes):
                return not minutes.isdisjoint(self._times)
            case Code(text):
                return text in self._codes or (text.isdecimal() and self._has(Decimal(text), ""))
            case _:
                assert_never(figure)

    def _has(self, number: Decimal, unit: str, *, only: bool = False) -> bool:
        """Whether the number was shown with this unit or, unless `only` that will do, with none."""
        units = self._units.get(number, ())
        return unit in units or (not only and ("" in units if unit else bool(units)))

    def _agree(self, told: Day, known: Day) -> bool:
        if (
            known.year is None
            and told.year
            and (told.year == self._now.year or self._has(Decimal(told.year), ""))
        ):
            known = _with_weekday(replace(known, year=told.year))
        return all(part in (None, other) for part, other in zip(astuple(told), astuple(known), strict=True))

    def _has_part(self, day: Day) -> bool:
        """Whether a year, a month or a day alone was shown as a number, as in `"billing_day": 12`."""
        parts = [part for part in (day.year, day.month, day.day) if part]
        if len(parts) != 1 or day.weekday:
            return False
        return self._has(
            Decimal(parts[0]), "month" if day.month else "day" if day.day else "year", only=bool(day.month)
        )

    def _ends_an_id(self, folded: str, figure: Mention) -> bool:
        """Whether it is said to end an id that was shown, as in "the card ending in 6779"."""
        digits, near = folded[slice(*figure.span)], folded[max(0, figure.start - _NEAR) : figure.end + _NEAR]
        if not (_LAST_DIGITS.fullmatch(digits) and self._lexicon.words.ending.found_in(near)):
            return False
        is_bare = isinstance(figure.value, Amount) and not figure.value.unit
        return is_bare and any(each.endswith(digits) for each in (*self._codes, *map(str, self._units)))

    def _take(self, value: Json) -> None:
        match value:
            case str():
                self._take_text(value)
            case bool() | None:
                pass
            case int() | float() | Decimal():
                self._take_number(value)
            case datetime():
                self._unread += [value.date(), value.time()]
                if value.tzinfo:
                    with suppress(OverflowError):  # The last day of 9999 often stands for "never".
                        self._take(value.astimezone(self._now.tzinfo).replace(tzinfo=None))
            case date():
                self._add(Day(value.year, value.month, value.day))
            case time():
                self._times.add(value.hour * 60 + value.minute)
            case Mapping():
                self._take_mapping(cast(JsonObject, value))
            case _:
                self._unread += value
                self._count(value)

    def _take_number(self, value: float | Decimal) -> None:
        if (number := abs(Decimal(str(value)))).is_finite():
            self._add(Amount(number))
            if isinstance(value, float) and abs(value - round(value, 6)) < 1e-9:  # As 0.1 + 0.2 is.
                self._add(Amount(abs(Decimal(str(round(value, 6))))))

    def _take_mapping(self, entries: JsonObject) -> None:
        self._unread += [*entries, *entries.values()]
        in_cents = (each for key, each in entries.items() if key.lower().endswith("cents"))
        self._unread += [Decimal(each) / 100 for each in in_cents if type(each) is int]
        if all(isinstance(each, dict) for each in entries.values()):
            self._count(list(entries.values()))
        parts = {key: entries[key] for key in ("year", "month", "day") if type(entries.get(key)) is int}
        if "month" in parts:
            self._add(Day(**parts))

    def _count(self, items: list[Json]) -> None:
        """Take in how many there are, and how many share a value: "two of them are delivered"."""
        if is_cut(items):
            return
        records = (cast(JsonObject, each) for each in items if isinstance(each, dict))
        alike = Counter((key, repr(value)) for each in records for key, value in each.items())
        for count in {len(items), *alike.values()}:
            self._add(Amount(Decimal(count), _COUNT))

    def _take_text(self, text: str) -> None:
        text = visible(text)
        for listing in listings_in(self._lexicon.fold(text), self._lexicon):
            self._add(Amount(Decimal(listing.value), _COUNT))
        sentences = _SENTENCE_END.split(_without_numbering(text))
        for piece in (each for sentence in sentences for each in _PIECE.findall(sentence)):
            for figure in _figures_shown(piece, self._lexicon, self._language, self._now.date()):
                self._add(figure)

    def _add(self, figure: Figure) -> None:
        match figure:
            case Amount(number, unit, clock):
                self._units[number].add(unit)
                self._times |= clock
                if unit in MINUTES_IN:
                    self._lengths.add(number * MINUTES_IN[unit])
            case Day(year, _, day):
                self._days.add(_with_weekday(figure))
                if year:
                    self._units[Decimal(year)].add(_COUNT)
                if day and figure == Day(day=day):
                    self._units[Decimal(day)].add("day")
            case Clock(minutes):
                self._times |= minutes
            case Code(text):
                self._codes |= {text, text.partition("/")[0]}
            case _:
                assert_never(figure)


@lru_cache(maxsize=64)  # One sentence is held against each entry of a list.
def _figures_in(text: str, lexicon: Lexicon, language: str, today: date) -> list[Mention]:
    return FigureReader(lexicon, language, today).read(text)


@lru_cache(maxsize=2048)  # The policy and most facts are the same from turn to turn.
def _figures_shown(text: str, lexicon: Lexicon, language: str, today: date) -> list[Figure]:
    """The figures in data, read widely: any word may be a code, and 03-12 a day."""
    folded = lexicon.fold(text)
    at_home = (each[size:] for each in _COUNTRY_CODE_FIRST.findall(folded) for size in (1, 2, 3))
    return [
        *(each.value for each in FigureReader(lexicon, language, today).read(text)),
        *map(Code, (*_LETTERS.findall(folded), *_AFTER_A_PREFIX.findall(folded), *at_home)),
        *(Day(None, int(month), int(day)) for month, day in _MONTH_AND_DAY.findall(folded)),
    ]


def _counts(figure: Mention, listing: Mention) -> bool:
    """Whether it is the "three" of "three sizes: S, M and L"."""
    return listing.start <= figure.start < listing.end and figure.value == Amount(Decimal(listing.value))


def _with_weekday(day: Day) -> Day:
    with suppress(ValueError, OverflowError):
        return replace(day, weekday=date(day.year or 0, day.month or 0, day.day or 0).isoweekday())
    return day


def _without_numbering(text: str) -> str:
    """The text without the numbers of a list that counts from 1."""
    return blanked(text, [each.span(1) for each in _numbering(text)])


def _numbering(text: str) -> Iterator[re.Match[str]]:
    expected = 1
    for marker in _MARKER.finditer(text):
        if int(marker[1]) in (1, expected) and text[marker.end() :][:2].strip():
            expected = int(marker[1]) + 1
            yield marker
