"""Days as people write them: tomorrow, next Friday, 3 March, 下周三, 三月五号.

Date libraries give no reliable offsets in mixed Chinese and English text, and are slow to import.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from itertools import islice
from typing import TypeAlias

from ...language.text import END, START
from .base import MOST_MENTIONS, Mention, longest_first
from .numbers import BELOW_100, ORDINAL, whole_number

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
ZH_WEEKDAYS = "一二三四五六日"

_NEAR_DAYS = {
    "大前天": -3,
    "前天|(?:the )?day before yesterday": -2,
    "昨[天日]|昨(?=晚)|yesterday": -1,
    "今[天日儿]|今(?=[晚早])|today|(?=tonight)to|this(?= (?:morning|afternoon|evening))": 0,
    "明[天日儿]|明(?=[晚早])|tomorrow|tomorow|tommorr?ow|tmrw?": 1,
    "后天|後天|(?:the )?day after tomorrow": 2,
    "大后天": 3,
}
_SHIFTS = {"下下": 2, "下": 1, "next": 1, "这": 0, "本": 0, "this": 0, "上": -1, "last": -1}

_N = r"(?:\d{1,2}|[一二两三四五六七八九十]{1,3})"
_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS).lower() + rf"|sept){END}\.?"
_DAY = rf"(?P<day>{ORDINAL}|\d{{1,2}}{END}(?!:| ?[ap]m))"
_YEAR = rf"(?:,? (?P<year>(?:19|20)\d\d){END})?"
_WEEKDAY = "(?P<weekday>" + "|".join(WEEKDAYS).lower() + f"|mon|tues?|wed|thu|thurs?|fri|sat|sun){END}"

_NOT_A_DAY = "one|floor|option|choice|item|order|time|st|street|ave|avenue|road|class|birthday"

_Parts: TypeAlias = dict[str, str]
_Reader: TypeAlias = Callable[[_Parts, date, bool], date]


def find_days(folded: str, today: date, *, past: bool = False) -> list[Mention]:
    """The days in a folded text. One with no year or week is the next such day, or with `past` the last.

    A day that does not exist, such as 30 February, is found with the value None.
    """
    found: list[Mention] = []
    for pattern, read in _forms():
        for match in islice(pattern.finditer(folded), MOST_MENTIONS):
            parts = {name: part for name, part in match.groupdict().items() if part}
            try:
                day = read(parts, today, past)
            except (ValueError, OverflowError):
                day = None
            found.append(Mention(match.start(), match.end(), day))
    return longest_first(found)


def _calendar_day(parts: _Parts, today: date, past: bool) -> date:
    month, day = _month(parts["month"]), whole_number(parts["day"])
    if "year" in parts:
        relative = {"去": -1, "今": 0, "明": 1}.get(parts["year"])
        return date(whole_number(parts["year"]) if relative is None else today.year + relative, month, day)
    step = -1 if past else 1
    return _nearest([(today.year + step * years, month, day) for years in range(9)], today, past)


def _slashed(parts: _Parts, today: date, past: bool) -> date:
    """3/4 is 4 March, as in China and America, unless only the other order is a date."""
    if int(parts["month"]) > 12:
        parts = {**parts, "month": parts["day"], "day": parts["month"]}
    return _calendar_day(parts, today, past)


def _day_of_month(parts: _Parts, today: date, past: bool) -> date:
    shifts = [_SHIFTS[parts["shift"]]] if "shift" in parts else [0, -1, -2] if past else [0, 1, 2]
    months = [divmod(today.year * 12 + today.month - 1 + shift, 12) for shift in shifts]
    days = [(year, month + 1, whole_number(parts["day"])) for year, month in months]
    return date(*days[0]) if "shift" in parts else _nearest(days, today, past)


def _nearest(days: list[tuple[int, int, int]], today: date, past: bool) -> date:
    for year, month, number in days:
        try:
            day = date(year, month, number)
        except ValueError:
            continue
        if day <= today if past else day >= today:
            return day
    raise ValueError("no such day")


def _weekday(parts: _Parts, today: date, past: bool) -> date:
    name, shift = parts["weekday"], parts.get("shift")
    if name.isascii() and not name.isdigit():
        wanted = [each[:3].lower() for each in WEEKDAYS].index(name[:3])
    else:
        wanted = 6 if name in "日天" else whole_number(name) - 1
    ahead = wanted - today.weekday()
    if shift == "last" and "week" not in parts:
        return today - timedelta(-ahead % 7 or 7)
    if shift is None or shift == "this":
        return today - timedelta(-ahead % 7) if past else today + timedelta(ahead % 7)
    return today + timedelta(ahead + 7 * _SHIFTS[shift])


def _counted(parts: _Parts, today: date, past: bool) -> date:
    count = 1 if parts["count"] == "a" else whole_number(parts["count"])
    days = count * (1 if parts["unit"] in ("day", "天") else 7)
    return today + timedelta(-days if "ago" in parts else days)


def _days_from_today(days: int) -> _Reader:
    return lambda parts, today, past: today + timedelta(days)


def _month(written: str) -> int:
    names = [name[:3].lower() for name in MONTHS]
    return names.index(written[:3]) + 1 if written[:3] in names else whole_number(written)


@cache
def _forms() -> list[tuple[re.Pattern[str], _Reader]]:
    count = rf"(?P<count>\d{{1,3}}|a|{BELOW_100}) (?P<unit>day|week)s?"
    forms: list[tuple[str, _Reader]] = [
        (r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)", _calendar_day),
        (rf"{START}(?<!/)(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d{{4}}))?{END}(?!/)", _slashed),
        (
            r"(?:(?P<year>\d{4}|[零〇一二三四五六七八九]{4}|[去今明])年\s*)?"
            rf"(?P<month>{_N})\s*月\s*(?P<day>{_N})\s*[日号號]?",
            _calendar_day,
        ),
        (rf"{START}{_MONTH} ?(?:the )?{_DAY}{_YEAR}", _calendar_day),
        (rf"{START}(?<!:)(?:the )?{_DAY} (?:of )?{_MONTH}{_YEAR}", _calendar_day),
        (
            rf"(?:(?P<shift>下下|[下这本上])个?月|(?<![a-z\d路街道巷弄]))(?P<day>{_N})[日号號]"
            r"(?![楼线门院房桌])",
            _day_of_month,
        ),
        (rf"{START}(?:the )?(?P<day>{ORDINAL}) (?:of )?(?P<shift>this|next|last) month", _day_of_month),
        (rf"{START}the (?P<day>{ORDINAL})(?= ?(?:$|[,.!?]|at |in the|please|instead))", _day_of_month),
        (rf"{START}(?:the )?(?=\d)(?P<day>{ORDINAL})(?! (?:{_NOT_A_DAY}){END})", _day_of_month),
        (
            r"(?:(?P<shift>下下|[下这本上])个?)?(?:周|週|星期|礼拜)(?P<weekday>[1-7一二三四五六日天])",
            _weekday,
        ),
        (
            rf"{START}(?:(?P<shift>this|next|last) (?P<week>week,? (?:on )?)?)?(?:coming )?{_WEEKDAY}",
            _weekday,
        ),
        (rf"{START}{_WEEKDAY},? (?:of )?(?P<shift>this|next|last) (?P<week>week)", _weekday),
        (rf"{START}in {count}{END}", _counted),
        (rf"{START}{count} (?:from (?:now|today)|(?P<ago>ago)){END}", _counted),
        (rf"(?P<count>{_N})个?(?P<unit>天|周|星期|礼拜)[以之]?(?:后|(?P<ago>前))", _counted),
    ]
    forms += [(f"(?<![a-z])(?:{words})", _days_from_today(days)) for words, days in _NEAR_DAYS.items()]
    return [(re.compile(pattern), read) for pattern, read in forms]
