"""A date, a time of day, or both, in the bot's time zone."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ...jsonvalue import Json, JsonObject
from ...language.accounting import is_accounted_for
from ...language.moments import DAY, Moment, WrongWeekday
from ...language.packs import spoken
from ...language.series import Series
from ...language.spans import Mention, Span
from .base import InvalidValue, Slot, SlotContext
from .defaults import defaults_for

_ON_THE_CLOCK = re.compile(r"\d\d:\d\d(?::\d\d)?")
_STORED = re.compile(
    r"(?:(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)T?)?(?:(?P<hour>\d\d):(?P<minute>\d\d)(?::00[-+:\d]+)?)?"
)
_TWO_TIMES = re.compile(r"\s\d\d:\d\d ?-")
_NIGHT_ENDS = 5
_DAYS_AWAY = re.compile(r"[+-]?\d{1,5}")
_SOME_DAY = datetime(2000, 1, 1, tzinfo=UTC)


def _limit(bound: str, now: datetime, *, upper: bool) -> datetime:
    """The moment that a bound stands for. A day counts from its start, or as an upper bound to its end."""
    if bound == "now":
        return now.replace(second=0, microsecond=0)
    if bound in ("today", "tomorrow") or _DAYS_AWAY.fullmatch(bound):
        day = now.date() + timedelta(int({"today": 0, "tomorrow": 1}.get(bound, bound)))
    elif len(bound) <= len("2000-01-01"):
        day = date.fromisoformat(bound)
    else:
        return _in_zone(datetime.fromisoformat(bound), now)
    return datetime.combine(day, time(23, 59) if upper else time(), now.tzinfo)


def _in_zone(moment: datetime, now: datetime) -> datetime:
    zoned = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    # By way of UTC, so that a time that a clock change skips becomes one that exists.
    return zoned.astimezone(UTC).astimezone(now.tzinfo)


def _known_bound(bound: str) -> str:
    try:
        _limit(bound, _SOME_DAY, upper=False)
    except ValueError:
        raise ValueError("Write a date such as 2030-01-31, or today, now, or days from today: +30.") from None
    return bound


_Bound = Annotated[str, BeforeValidator(str, json_schema_input_type=str | int), AfterValidator(_known_bound)]


def _show_day(day: date, language: str) -> str:
    pack = spoken(language)
    month = pack.months[day.month - 1].partition("|")[0] if pack.months else ""
    weekday = pack.weekdays[day.weekday()].partition("|")[0] if pack.weekdays else ""
    return pack.day_format.format(weekday=weekday, day=day.day, month=month, number=day.month, year=day.year)


def moments_in(text: str, context: SlotContext) -> list[Mention]:
    """The dates and times in a text, each as a `Moment`."""
    return context.lexicon.moments(context.read(text).folded, context.language)


def _completed(text: str, found: list[Mention], context: SlotContext, *, past: bool = False) -> list[Mention]:
    """The moments with what they leave to each other, to the slot's present value or to its range's start."""
    if not found:
        return []
    earlier = _stored(context.filled.get(context.key, context.earlier))
    seeks_a_start = defaults_for(context.key).cue == "from_"
    series = Series(context.read(text), context.now.date(), past, _start(context), earlier, seeks_a_start)
    return series.completed(found)


def _start(context: SlotContext) -> Moment:
    """The start of the range that an empty slot ends. Its time is dropped once the end's day is said."""
    if context.key in context.filled or defaults_for(context.key).cue != "to":
        return Moment()
    starts = (_stored(value) for key, value in context.filled.items() if defaults_for(key).cue == "from_")
    start = max(starts, key=lambda each: (each.names_a_day, each.names_a_time), default=Moment())
    said_before = (each.value for each in moments_in(context.earlier, context))
    has_own_day = start.day_at and any(each.names_a_day and not each.names_a_time for each in said_before)
    return replace(start, clock_at=None) if has_own_day else start


def _stored(value: Json) -> Moment:
    """A value of one of these slots. Anything else gives a moment that says nothing."""
    match = _STORED.fullmatch(str(value))
    fields = match.groupdict() if match else {}
    parts: dict[str, Any] = {name: int(part) for name, part in fields.items() if part}
    day_at, clock_at = ((0, 0) if name in parts else None for name in ("day", "hour"))
    return Moment(**parts, is_exact=bool(clock_at), day_at=day_at, clock_at=clock_at)


def _mention(span: Span, text: str, work_out: Callable[[], str]) -> Mention:
    """A mention of the stored form. What is no real day or time stays as typed, for `check` to refuse."""
    try:
        return Mention(*span, work_out())
    except (ValueError, OverflowError):
        return Mention(*span, text[span[0] : span[1]])


def _after(delay: timedelta, now: datetime) -> datetime:
    return _in_zone(now.astimezone(UTC) + delay, now).replace(second=0, microsecond=0)


def _exact_moment(written: str, now: datetime) -> datetime | None:
    """A moment in ISO form. In "2030-01-31 09:00-11:00" the second time is no offset from UTC."""
    with suppress(ValueError, OverflowError):
        if ":" in written and not _TWO_TIMES.search(written):
            return _placed(datetime.fromisoformat(written), now).replace(second=0, microsecond=0)
    return None


def _placed(moment: datetime, now: datetime) -> datetime:
    """The moment in the bot's zone. In the hour that repeats, it is the first that has not gone by."""
    first, second = (_in_zone(moment.replace(fold=fold), now) for fold in (0, 1))
    return second if first.timestamp() < now.timestamp() - 59 < second.timestamp() else first


class _CalendarSlot(Slot):
    may_be_suggested = True
    min: _Bound | None = Field(default=None, description="A date, today, now, or days from today (+1).")
    max: _Bound | None = Field(default=None, description="A date, today, now, or days from today (+30).")

    def _looks_back(self, now: datetime) -> bool:
        return self.max is not None and _limit(self.max, now, upper=True).date() <= now.date()

    def _day(self, moment: Moment, now: datetime) -> date:
        """The day on which its time falls: "tonight at one" is tomorrow."""
        day = moment.find_day(now.date(), past=self._looks_back(now))
        if not moment.names_a_time or moment.find_minutes()[0] < DAY:
            return day
        is_tonight = moment.days == 0
        # Friday at midnight may be either end of Friday, and so may "tonight" when it is said at night.
        if now.hour < _NIGHT_ENDS if is_tonight else moment.period == "midnight":
            raise ValueError
        return day + timedelta(1)

    def _unreadable(self, text: str, default: str, context: SlotContext) -> InvalidValue:
        for mention in moments_in(text, context):
            try:
                self._day(mention.value, context.now)
            except WrongWeekday as error:
                return InvalidValue("wrong_weekday", day=_show_day(error.day, context.language))
            except (ValueError, OverflowError):
                continue
        return InvalidValue(default)

    def _check_bounds(self, first: datetime, last: datetime, context: SlotContext) -> None:
        """Refuse a span of time that lies wholly outside the bounds. Clock times would mislead."""
        for bound, upper in ((self.min, False), (self.max, True)):
            limit = None if bound is None else _limit(bound, context.now, upper=upper)
            if limit and (
                first.timestamp() > limit.timestamp() if upper else last.timestamp() < limit.timestamp()
            ):
                shown = self.show(limit.isoformat(), context)
                raise InvalidValue("too_far_ahead" if upper else "too_early", limit=shown)


class DateSlot(_CalendarSlot):
    """A day."""

    type: Literal["date"] = "date"
    topics = ("date",)

    def check(self, value: Json, context: SlotContext) -> str:
        written = str(value).strip()
        try:
            is_exact = _exact_moment(written, context.now) is not None
            day = date.fromisoformat(written[:10] if is_exact else self.only_value(written, context) or "")
        except ValueError:
            raise self._unreadable(written, "need_day", context) from None
        first, last = (datetime.combine(day, at, context.now.tzinfo) for at in (time.min, time(23, 59)))
        self._check_bounds(first, last, context)
        return day.isoformat()

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        days = [each for each in moments_in(text, context) if each.value.names_a_day]
        return [
            _mention(each.value.day_at, text, partial(self._written, each.value, context.now))
            for each in _completed(text, days, context, past=self._looks_back(context.now))
        ]

    def _written(self, moment: Moment, now: datetime) -> str:
        return self._day(moment, now).isoformat()

    def json_schema(self) -> JsonObject:
        return {"type": "string", "description": "YYYY-MM-DD, or the customer's own words"}

    def show(self, value: Json, context: SlotContext) -> str:
        return _show_day(self.native(value), context.language)

    def native(self, value: Json) -> date:
        return datetime.fromisoformat(value).date()


class TimeSlot(Slot):
    """A time of day."""

    type: Literal["time"] = "time"
    topics = ("time",)
    may_be_suggested = True
    min: time | None = Field(default=None, description="The earliest time allowed, such as '09:00'.")
    max: time | None = Field(default=None, description="The latest time allowed.")

    def check(self, value: Json, context: SlotContext) -> str:
        written = str(value).strip()
        found = written if _ON_THE_CLOCK.fullmatch(written) else self.only_value(written, context) or ""
        try:
            at = time.fromisoformat(found if _ON_THE_CLOCK.fullmatch(found) else "")
        except ValueError:
            raise InvalidValue("need_time") from None
        if not self._allows(at):
            is_early = self.min is not None and at < self.min
            limit = f"{self.min if is_early else self.max:%H:%M}"
            raise InvalidValue("too_early" if is_early else "too_far_ahead", limit=limit)
        return f"{at:%H:%M}"

    def _allows(self, at: time) -> bool:
        first, last = self.min or time.min, self.max or time.max
        return first <= at <= last if first <= last else at >= first or at <= last

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        times = [
            each
            for each in moments_in(text, context)
            if each.value.names_a_time or each.value.is_a_delay or (each.value.is_bare and context.is_asked)
        ]
        return [
            _mention(each.value.clock_at or each.span, text, partial(self._written, each.value, context.now))
            for each in _completed(text, times, context)
        ]

    def _written(self, moment: Moment, now: datetime) -> str:
        """The likeliest time that the bounds allow: at a place that opens in the evening, "at 7" is 19:00."""
        if moment.is_a_delay:
            return f"{_after(moment.find_delay(), now):%H:%M}"
        times = [time(*divmod(minutes % DAY, 60)) for minutes in moment.find_minutes()]
        return f"{next(filter(self._allows, times), times[0]):%H:%M}"

    def json_schema(self) -> JsonObject:
        return {"type": "string", "description": "HH:MM on the 24-hour clock"}

    def native(self, value: Json) -> time:
        return time.fromisoformat(value)


class DateTimeSlot(_CalendarSlot):
    """A day and a time."""

    type: Literal["datetime"] = "datetime"
    topics = ("when", "date")

    def check(self, value: Json, context: SlotContext) -> str:
        written = str(value).strip()
        moment = _exact_moment(written, context.now)
        moment = moment or _exact_moment(self.only_value(written, context) or "", context.now)
        if moment is None:
            raise self._unreadable(written, "need_day_and_time", context)
        self._check_bounds(moment, moment, context)
        return moment.isoformat()

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        return [
            _mention(each.span, text, partial(self._written, each.value, context))
            for each in self._moments(text, context)
        ]

    def _moments(self, text: str, context: SlotContext) -> list[Mention]:
        found = [
            each
            for each in moments_in(text, context)
            if each.value.names_a_day or each.value.names_a_time or each.value.is_a_delay
        ]
        return _completed(text, found, context, past=self._looks_back(context.now))

    def _written(self, moment: Moment, context: SlotContext) -> str:
        """The stored form. A day or a time alone takes its other half from what was said before."""
        now = context.now
        if moment.is_a_delay:
            return _after(moment.find_delay(), now).isoformat()
        if moment.names_a_day != moment.names_a_time:
            moment = moment.completed_by(self._earlier(context))
        times = [time(*divmod(minutes % DAY, 60)) for minutes in moment.find_minutes()]
        if moment.day_at:  # Where the slot looks ahead, "today at 8" is in the evening once 8:00 has gone by.
            day, looks_ahead = self._day(moment, now), self.min and not self._looks_back(now)
            readings = [datetime.combine(day, at) for at in (times if looks_ahead else times[:1])]
        else:
            readings = [datetime.combine(now.date() + timedelta(days), times[0]) for days in (0, 1)]
        placed = [_placed(each, now) for each in readings]
        return next(
            (each for each in placed if each.timestamp() > now.timestamp() - 60), placed[0]
        ).isoformat()

    def _earlier(self, context: SlotContext) -> Moment:
        if (stored := _stored(context.earlier)).day_at:
            return stored
        mentions = self._moments(context.earlier, context)
        said, known = context.read(context.earlier), self.known_words(context)
        is_whole = len(mentions) == 1 and is_accounted_for(said, [mentions[0].span], (), known, may_ask=True)
        return mentions[0].value if is_whole else Moment()

    def json_schema(self) -> JsonObject:
        return {"type": "string", "description": "YYYY-MM-DD HH:MM, or the customer's own words"}

    def show(self, value: Json, context: SlotContext) -> str:
        moment, language = self.native(value), context.language
        return f"{_show_day(moment.date(), language)}{spoken(language).before_time}{moment:%H:%M}"

    def native(self, value: Json) -> datetime:
        return datetime.fromisoformat(value)
