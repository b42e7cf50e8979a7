"""What was said about a day and a time, and which day and time that is. What has two readings has none."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal, NamedTuple

from .spans import Span

DAY = 24 * 60


class Length(NamedTuple):
    months: int = 0
    days: int = 0
    minutes: int = 0


class _Period(NamedTuple):
    """Hours from the start of a day. Above 24 they lie in the next."""

    usual: int
    """Stands for the period when no hour is given. The customer sees it before anything is booked."""
    possible: range
    """What an hour beside it can be."""
    proper: range


PERIODS = {
    "small hours": _Period(5, range(7), range(6)),
    "morning": _Period(9, range(13), range(5, 12)),
    "noon": _Period(12, range(10, 15), range(12, 13)),
    "afternoon": _Period(15, range(12, 24), range(12, 18)),
    "dusk": _Period(18, range(16, 21), range(17, 19)),
    "evening": _Period(19, range(17, 29), range(18, 24)),
    "midnight": _Period(24, range(22, 29), range(24, 25)),
}
CLOCK_FIELDS = frozenset({"hour", "minute", "to", "half", "period", "is_exact", "is_bare"})


class WrongWeekday(ValueError):
    """The weekday is not that of the date beside it, which is `day`."""

    def __init__(self, day: date) -> None:
        super().__init__(day)
        self.day = day


@dataclass(frozen=True, slots=True)
class Moment:
    """The parts of one date and time. Working one out raises `ValueError` if they do not agree."""

    days: int | None = None
    """From today. `weeks`, `months` and `years` count from the present one likewise."""
    weeks: int | None = None
    months: int | None = None
    years: int | None = None
    day: int | None = None
    """Of the month; -1 is the last."""
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    """Monday is 1."""
    nth: int | None = None
    """Which such weekday of the month; -1 is the last."""
    direction: int = 0
    """1 for the coming such weekday, and -1 for the one gone by."""
    is_nearest: bool = False
    """The weekday is counted from today, whatever is said beside it: "this Friday"."""
    span: Length | None = None
    from_now: int = 0
    """1 if the span lies ahead, and -1 if it lies behind. `from_day` counts it from the day beside it."""
    from_day: int = 0
    hour: int | None = None
    minute: int = 0
    to: int = 0
    half: Literal["am", "pm", ""] = ""
    period: str = ""
    is_exact: bool = False
    """The hour has a leading zero, and so is on the 24-hour clock."""
    is_bare: bool = False
    """The hour is a mere number, which only a question or a neighbour makes a time."""
    day_at: Span | None = None
    clock_at: Span | None = None

    @property
    def anchors(self) -> set[str]:
        """The fields that place it in the calendar, other than the weekday."""
        names = ("days", "weeks", "months", "years", "day", "month", "year", "nth")
        return {name for name in names if getattr(self, name) is not None}

    @property
    def is_open(self) -> bool:
        """Whether it is a day that comes round again, as "Friday", "the 9th" and "9 April" are."""
        is_tied_to_today = self.span or self.direction or self.is_nearest
        return self.names_a_day and not is_tied_to_today and self.anchors <= {"day", "month"}

    @property
    def names_a_day(self) -> bool:
        is_counted = self.span is not None and not self.span.minutes
        return is_counted or (self.days, self.day, self.weekday) != (None, None, None)

    @property
    def names_a_time(self) -> bool:
        return bool(self.period) or (self.hour is not None and not self.is_bare)

    @property
    def is_a_delay(self) -> bool:
        """Whether it is counted in hours or minutes, as "in two hours" is."""
        return bool(self.span and self.span.minutes)

    def completed_by(self, other: "Moment") -> "Moment":
        """A day with the other's time, or a time with the other's day."""
        day, clock = (self, other) if self.day_at else (other, self)
        if not day.names_a_day:
            return self
        return replace(day, **{name: getattr(clock, name) for name in CLOCK_FIELDS})

    def on(self, day: date) -> "Moment":
        """With this day in place of whatever was said about one."""
        kept = {name: getattr(self, name) for name in (*CLOCK_FIELDS, "day_at", "clock_at")}
        return Moment(year=day.year, month=day.month, day=day.day, **kept)

    def find_delay(self) -> timedelta:
        span = self.span or Length()
        if not self.from_now or span.months or self.clock_at or self.anchors or self.weekday:
            raise ValueError
        return self.from_now * timedelta(span.days, minutes=span.minutes)

    def find_day(self, today: date, *, past: bool = False) -> date:
        """The day that it names. With no year or week, that is the next such day, or with `past` the last."""
        if self.span is None:
            return self._anchor(today, past)
        if self.span.minutes or bool(self.anchors or self.weekday) != bool(self.from_day):
            raise ValueError
        start, sign = (self._anchor(today, past), self.from_day) if self.from_day else (today, self.from_now)
        year, month = _month_after(start, sign * self.span.months)
        return date(year, month, start.day) + timedelta(sign * self.span.days)

    def find_minutes(self) -> list[int]:
        """The times that it can be, the likeliest first, in minutes from the start of its day."""
        period = PERIODS.get(self.period)
        if self.hour is None and period and not self.half:
            return [period.usual * 60]
        if self.hour is None or self.hour > 24 or max(self.minute, self.to) > 59:
            raise ValueError
        hours = self._hours(self.hour)
        if period:
            hours = [each for hour in hours for each in (hour, hour + 24) if each in period.possible]
        if not hours or (period and len(hours) > 1) or (self.is_bare and hours[0] >= 24):
            raise ValueError
        return [hour * 60 + self.minute - self.to for hour in hours]

    def _hours(self, hour: int) -> list[int]:
        if hour > 12 or hour == 0:
            return [] if self.half == ("am" if hour else "pm") else [hour]
        if self.half:
            return [hour % 12 + (12 if self.half == "pm" else 0)]
        if self.is_exact and not self.period:
            return [hour]
        other = (hour + 12) % 24
        return [other, hour] if hour <= 6 else [hour, other]  # Nobody books "at three" for the night.

    def _anchor(self, today: date, past: bool) -> date:
        """The day that a span counts from. Each way in which it was given must come to the same day."""
        anchors, found = self.anchors, set[date]()
        if self.days is not None:
            found.add(today + timedelta(self.days))
        if anchors - {"days", "weeks"}:
            found.add(self._in_a_month(today, past))
        if self.weeks is not None or self.direction or not found:
            found.add(self._in_a_week(today, past))
        if len(found) > 1:
            raise ValueError
        day = found.pop()
        if self.weekday not in (None, day.isoweekday()):
            raise WrongWeekday(day)
        return day

    def _in_a_week(self, today: date, past: bool) -> date:
        if self.weekday is None:
            raise ValueError
        ahead = self.weekday - today.isoweekday()
        if self.weeks is not None:
            return today + timedelta(ahead + 7 * self.weeks)
        if self.direction:
            return today + self.direction * timedelta(self.direction * ahead % 7 or 7)
        return today - timedelta(-ahead % 7) if past else today + timedelta(ahead % 7)

    def _in_a_month(self, today: date, past: bool) -> date:
        is_fixed = (self.year, self.years, self.months) != (None, None, None)
        for year, month in self._possible_months(today, -1 if past else 1):
            with suppress(ValueError):
                day = self._day_in(year, month)
                if is_fixed or (day <= today if past else day >= today):
                    return day
        raise ValueError

    def _possible_months(self, today: date, step: int) -> Iterator[tuple[int, int]]:
        years = [each for each in (self._full_year(today), _plus(today.year, self.years)) if each is not None]
        if self.month is not None and self.months is None and len(set(years)) < 2:
            yield from (
                (year, self.month) for year in years or range(today.year, today.year + 9 * step, step)
            )
        elif self.month is None and not years:
            shifts = (0, step, 2 * step) if self.months is None else (self.months,)
            yield from (_month_after(today, shift) for shift in shifts)

    def _full_year(self, today: date) -> int | None:
        """The year in four digits. Two are taken for a year at most twenty ahead."""
        if self.year is None or self.year >= 100:
            return self.year
        latest = today.year + 20
        return latest - (latest - self.year) % 100

    def _day_in(self, year: int, month: int) -> date:
        first = date(year, month, 1)
        length = (date(*_month_after(first, 1), 1) - first).days
        if self.day is not None and self.nth is None:
            return first.replace(day=length if self.day == -1 else self.day)
        days = [day for at in range(length) if (day := first + timedelta(at)).isoweekday() == self.weekday]
        if self.day is not None or not self.nth or self.nth > len(days):
            raise ValueError
        return days[self.nth - 1 if self.nth > 0 else -1]


def _plus(number: int, more: int | None) -> int | None:
    return None if more is None else number + more


def _month_after(day: date, months: int) -> tuple[int, int]:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return year, month + 1
