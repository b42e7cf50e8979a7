"""Find dates and times. A language lists small parts, and parts that stand side by side make one moment.

So "two weeks from", "next Friday", "at ten to five" and "in the evening" need no pattern for their sum.
A part is a pattern and what it says. In the pattern, these read a value:

    <day> <ordinal> <month> <year> <weekday> <nth> <hour> <minute> <to> <span>

`<ordinal>` is a day of the month, `<nth>` counts weekdays in a month, `<to>` is the minutes before an hour,
and `<span>` a length of time. `moments.py` has all that a part can say, and works out what it comes to.
Date libraries give no reliable offsets in mixed text, and guess where this refuses.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from .language import Language
from .moments import CLOCK_FIELDS, Length, Moment
from .numerals import Numerals
from .phrases import made_of, plain_words
from .roles import Words
from .spans import MOST_MENTIONS, Mention, blanked, longest_first
from .text import EDGE, START

_Fields: TypeAlias = dict[str, Any]

_UNITS = {
    "minute": Length(minutes=1),
    "hour": Length(minutes=60),
    "day": Length(days=1),
    "week": Length(days=7),
    "month": Length(months=1),
    "year": Length(months=12),
}
_EDGE = rf"(?:{EDGE}|(?<=\d)(?!\d))"  # Parts may touch after a digit, as in 3pm.
_LINK = re.compile(r"[\s,()-]*")
_IN_DIGITS = (
    r"(?<![\d./-])(?P<year>\d{4})([-/. ])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d|[-/.]\d)",
    r"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?(?![\d:])",
)
_IN_ANY_ORDER = re.compile(
    rf"{START}(?<![./-])(\d\d?)(?:(/)(\d\d?)|([-/.])(\d\d?)\4(\d{{4}}|\d\d))(?!\d|[-/.]\d)"
)


class Calendar:
    """Reads the dates and times of one language in folded text."""

    def __init__(
        self, language: Language, words: Words, numerals: Numerals, spell: Mapping[int, str]
    ) -> None:
        self._words, self._numerals = words, numerals
        self._parts: dict[str, Mapping[str, object]] = {
            pattern.translate(spell): {**says, "span": _UNITS[str(says["span"])]} if "span" in says else says
            for pattern, says in language.moments.items()
        }
        self._months = [each.lower().translate(spell) for each in language.months]
        self._weekdays = [each.lower().translate(spell) for each in language.weekdays]
        self._units = {_UNITS[unit]: words.translate(spell) for unit, words in language.time_units.items()}

    def find(self, folded: str, date_order: str) -> list[Mention]:
        """The dates and times in a text, each as a `Moment`."""
        chains: list[list[Mention]] = []
        for part in longest_first([*self._find_parts(folded), *_dates_in_digits(folded, date_order)]):
            if chains and self._continues(chains[-1], part, folded):
                chains[-1].append(part)
            else:
                chains.append([part])
        return list(map(_joined, chains))

    def check(self) -> None:
        """Raises if a pattern does not compile, or says something that no moment has."""
        for pattern, says in self._patterns:
            said: _Fields = {**pattern.groupindex, **says}
            Moment(**said)

    def _continues(self, chain: Sequence[Mention], part: Mention, folded: str) -> bool:
        if any(part.value.keys() & earlier.value.keys() for earlier in chain):
            return False
        for bare, beside in [(part, chain[-1]), *([(chain[0], part)] if len(chain) == 1 else [])]:
            if "is_bare" in bare.value and "period" not in beside.value:
                return False
        gap = folded[chain[-1].end : part.start]
        link = self._words.date_link
        return _LINK.fullmatch(link.removed_from(gap[:40])) is not None and made_of(plain_words(gap), link)

    def _find_parts(self, folded: str) -> Iterator[Mention]:
        numbers = blanked(folded, self._words.not_a_number.spans(folded), "\0")  # "The morning one".
        for pattern, says in self._patterns:
            for match in islice(pattern.finditer(numbers if "is_bare" in says else folded), MOST_MENTIONS):
                read = {name: self._read(name, text) for name, text in match.groupdict().items() if text}
                if None not in read.values():
                    if "hour" in read and match["hour"].startswith("0"):
                        read["is_exact"] = True
                    yield Mention(*match.span(), {**read, **says})

    def _read(self, name: str, text: str) -> object:
        if name == "span":
            return self._length(text)
        names = {"month": self._months, "weekday": self._weekdays}.get(name, ())
        named = next((at for at, each in enumerate(names, 1) if re.fullmatch(each, text)), None)
        value = named or self._numerals.value_of(text)
        return None if value is None else int(value)

    def _length(self, text: str) -> Length | None:
        total = Length()
        for match in self._counted.finditer(text):
            count = self._numerals.value_of(match["count"].strip())
            count = count and count + Decimal("0.5" if match["half"] else 0)
            unit = next(unit for unit, words in self._units.items() if re.fullmatch(words, match["unit"]))
            amounts = [each * (count or Decimal(0)) for each in unit]
            if not count or any(each % 1 for each in amounts):
                return None
            total = Length(*(sum_ + int(more) for sum_, more in zip(total, amounts, strict=True)))
        return total

    @cached_property
    def _count(self) -> str:
        words = self._words
        half, a, plus = words.half.pattern, words.a.pattern, words.plus.pattern
        number = rf"(?:\d{{1,3}}(?:\.\d)?|{self._numerals.small})(?: ?(?:{plus} )?(?:{a} )?{half})?"
        return f"(?:{number}|{half}(?: {a})?|{a})"

    @cached_property
    def _and_a_half(self) -> str:
        words = self._words
        return f" {words.plus.pattern} (?:{words.a.pattern} )?{words.half.pattern}"

    @cached_property
    def _unit(self) -> str:
        return "|".join(self._units.values()) or "(?!)"

    @cached_property
    def _counted(self) -> re.Pattern[str]:
        half = f"(?P<half>{self._and_a_half}$)?"
        return re.compile(f"{EDGE}(?P<count>{self._count}) ?(?P<unit>{self._unit}){half}{EDGE}")

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], Mapping[str, object]]]:
        numerals = self._numerals
        small = rf"\d\d?(?!\d)|{numerals.small}"
        counted = f"{self._count} ?(?:{self._unit})"
        further = f",? ?(?:{self._words.plus.pattern} )?{counted}"
        values = {
            "day": f"(?P<day>{numerals.ordinal}|{small})",
            "ordinal": f"(?P<day>{numerals.ordinal})",
            "month": f"(?P<month>{'|'.join(self._months) or small})",
            "year": r"(?P<year>[12]\d{3}(?!\d))",
            "weekday": f"(?P<weekday>{'|'.join(self._weekdays)})",
            "nth": f"(?P<nth>{numerals.ordinal})",
            "span": f"(?P<span>{counted}(?:{further}){{0,3}}(?:{self._and_a_half})?)",
            **{name: f"(?P<{name}>{small})" for name in ("hour", "minute", "to")},
        }
        named = re.compile(f"(?<!\\?P)<({'|'.join(values)})>")
        own = [
            (re.compile(f"{_EDGE}(?:{named.sub(lambda m: values[m[1]], each)}){_EDGE}"), says)
            for each, says in self._parts.items()
        ]
        return [*((re.compile(each), {}) for each in _IN_DIGITS), *own]


def _dates_in_digits(folded: str, order: str) -> Iterator[Mention]:
    """Dates such as 3/4, in the language's order unless only the other is a date. Dots put the day first."""
    for match in islice(_IN_ANY_ORDER.finditer(folded), MOST_MENTIONS):
        first, second, year = int(match[1]), int(match[3] or match[5]), match[6]
        is_clear = first == second or max(first, second) > 12
        if (year and len(year) == 2 and order in ("ymd", "")) or not (order or is_clear):
            continue
        is_day_first = first > 12 or (second <= 12 and (order == "dmy" or match[4] == "."))
        day, month = (first, second) if is_day_first else (second, first)
        yield Mention(*match.span(), {"day": day, "month": month, **({"year": int(year)} if year else {})})


def _joined(chain: Sequence[Mention]) -> Mention:
    fields: _Fields = {name: value for part in chain for name, value in part.value.items()}
    of_clock = [part for part in chain if part.value.keys() <= CLOCK_FIELDS]
    of_day = [part for part in chain if part not in of_clock]
    spans = [(parts[0].start, parts[-1].end) if parts else None for parts in (of_day, of_clock)]
    return Mention(chain[0].start, chain[-1].end, Moment(**fields, day_at=spans[0], clock_at=spans[1]))
