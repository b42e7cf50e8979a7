"""A date, a time of day, or both, in the bot's time zone."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ...jsonvalue import Json, JsonObject
from ...language.text import fold, is_chinese
from .base import InvalidValue, Mention, Slot, SlotContext, longest_first
from .dates import MONTHS, WEEKDAYS, ZH_WEEKDAYS, find_days
from .times import find_delays, find_times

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
    if is_chinese(language):
        return f"{day.year}年{day.month}月{day.day}日（周{ZH_WEEKDAYS[day.weekday()]}）"
    return f"{WEEKDAYS[day.weekday()]} {day.day} {MONTHS[day.month - 1]} {day.year}"


def _out_of_bounds(slot: Slot, *, early: bool, zh: str, en: str) -> InvalidValue:
    if early:
        return slot.refusal(zh=f"不能早于{zh}。", en=f"It cannot be before {en}.")
    return slot.refusal(zh=f"不能晚于{zh}。", en=f"It cannot be after {en}.")


def _as_one_day(first: Mention, second: Mention, folded: str) -> Mention | None:
    """In "Friday, 3 March" the weekday only describes the date beside it."""
    if not re.fullmatch(r"[ ,(]{0,2}", folded[first.end : second.start]):
        return None
    dated = [each for each in (first, second) if re.search(r"[\d月]", folded[each.start : each.end])]
    if len(dated) == 1 or first.value == second.value:
        return Mention(first.start, second.end, [*dated, first][0].value)
    return None


class _CalendarSlot(Slot):
    min: _Bound | None = Field(default=None, description="A date, today, now, or days from today (+1).")
    max: _Bound | None = Field(default=None, description="A date, today, now, or days from today (+30).")

    def _days(self, folded: str, now: datetime) -> list[Mention]:
        past = self.max is not None and _limit(self.max, now, upper=True).date() <= now.date()
        days: list[Mention] = []
        for day in find_days(folded, now.date(), past=past):
            if days and (both := _as_one_day(days[-1], day, folded)):
                days[-1] = both
            else:
                days.append(day)
        return days

    def _check_bounds(self, first: datetime, last: datetime, now: datetime) -> None:
        """Refuse a span of time that lies wholly outside the bounds."""
        for bound, upper in ((self.min, False), (self.max, True)):
            limit = None if bound is None else _limit(bound, now, upper=upper)
            if limit is not None and (first > limit if upper else last < limit):
                zh, en = (self.show(limit.isoformat(), SlotContext(now, code)) for code in ("zh", "en"))
                raise _out_of_bounds(self, early=not upper, zh=zh, en=en)


class DateSlot(_CalendarSlot):
    """A day."""

    type: Literal["date"] = "date"
    type_names = ("date", "day", "日期", "日子", "时间")

    def check(self, value: Json, context: SlotContext) -> str:
        try:
            day = date.fromisoformat(self.only_mention(str(value), context) or "")
        except ValueError:
            raise self.refusal(zh="我没看懂是哪一天。", en="I could not tell which day that is.") from None
        first, last = (datetime.combine(day, at, context.now.tzinfo) for at in (time.min, time(23, 59)))
        self._check_bounds(first, last, context.now)
        return day.isoformat()

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        return [_as_text(each, text) for each in self._days(fold(text), context.now)]

    def json_schema(self) -> JsonObject:
        return {"type": "string", "description": "YYYY-MM-DD, or the customer's own words"}

    def show(self, value: Json, context: SlotContext) -> str:
        return _show_day(self.native(value), context.language)

    def native(self, value: Json) -> date:
        return datetime.fromisoformat(value).date()


class TimeSlot(Slot):
    """A time of day."""

    type: Literal["time"] = "time"
    type_names = ("time", "时间")
    min: time | None = Field(default=None, description="The earliest time allowed, such as '09:00'.")
    max: time | None = Field(default=None, description="The latest time allowed.")

    def check(self, value: Json, context: SlotContext) -> str:
        written = str(value).strip()
        found = self.only_mention(written, context) or self.only_mention(f"at {written}", context)
        try:
            at = time.fromisoformat(found or "")
        except ValueError:
            raise self.refusal(zh="我没看懂是几点。", en="I could not tell what time that is.") from None
        if not self._allows(at):
            early = self.min is not None and at < self.min
            limit = f"{self.min if early else self.max:%H:%M}"
            raise _out_of_bounds(self, early=early, zh=limit, en=limit)
        return f"{at:%H:%M}"

    def _allows(self, at: time) -> bool:
        first, last = self.min or time.min, self.max or time.max
        return first <= at <= last if first <= last else at >= first or at <= last

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        folded, now = fold(text), context.now
        soon = [replace(each, value=(now + each.value).time()) for each in find_delays(folded)]
        times = [self._within_hours(each, folded) for each in find_times(folded)]
        return [_as_text(each, text) for each in longest_first(soon + times)]

    def _within_hours(self, mention: Mention, folded: str) -> Mention:
        """At a place that opens in the evening, "at 7" is 19:00."""
        at = mention.value
        is_explicit = re.search(r"a\.?m|morning|[早上凌]|(?<![\d:])0\d", folded[mention.start : mention.end])
        if at is None or at.hour >= 12 or is_explicit or self._allows(at):
            return mention
        later = at.replace(hour=at.hour + 12)
        return Mention(mention.start, mention.end, later) if self._allows(later) else mention

    def json_schema(self) -> JsonObject:
        return {"type": "string", "description": "HH:MM on the 24-hour clock"}

    def native(self, value: Json) -> time:
        return time.fromisoformat(value)


class DateTimeSlot(_CalendarSlot):
    """A day and a time."""

    type: Literal["datetime"] = "datetime"
    type_names = ("time", "date", "day", "时间", "日期")

    def check(self, value: Json, context: SlotContext) -> str:
        written = str(value).strip()
        moment = _exact_moment(written, context.now)
        moment = moment or _exact_moment(self.only_mention(written, context) or "", context.now)
        if moment is None:
            en = "I need a day and a time, such as “tomorrow at 3 pm”."
            raise self.refusal(zh="请告诉我哪天几点，比如“明天下午三点”。", en=en)
        self._check_bounds(moment, moment, context.now)
        return moment.isoformat()

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        folded, now = fold(text), context.now
        days, times = self._days(folded, now), find_times(folded)
        utc = now.astimezone(UTC)
        found = [replace(each, value=_in_zone(utc + each.value, now)) for each in find_delays(folded)]
        earlier = fold(context.earlier)
        if _exact_moment(context.earlier, now):
            earlier = earlier[: len("2000-01-01T00:00")]
        if not days:
            known = next((each.value for each in self._days(earlier, now)), None)
            days = [replace(at, value=known or _next_day_with(at.value, now)) for at in times]
        elif not times:
            known = next((each.value for each in find_times(earlier)), None)
            times = [replace(day, value=known) for day in days]
        found += [_together(day, at, now) for day, at in _paired(days, times)]
        return [_as_text(each, text) for each in longest_first(found)]

    def json_schema(self) -> JsonObject:
        return {"type": "string", "description": "YYYY-MM-DD HH:MM, or the customer's own words"}

    def show(self, value: Json, context: SlotContext) -> str:
        moment = self.native(value)
        gap = "" if is_chinese(context.language) else ", "
        return f"{_show_day(moment.date(), context.language)}{gap}{moment:%H:%M}"

    def native(self, value: Json) -> datetime:
        return datetime.fromisoformat(value)


def _exact_moment(written: str, now: datetime) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if ":" in written:
            return _in_zone(datetime.fromisoformat(written), now).replace(second=0, microsecond=0)
    return None


def _next_day_with(at: time | None, now: datetime) -> date:
    return now.date() + timedelta(at is not None and at < now.time())


def _paired(days: list[Mention], times: list[Mention]) -> list[tuple[Mention, Mention]]:
    """In "not Monday, Tuesday at 3" the time goes with the nearest day, and the other day has none."""
    if len(days) == len(times):
        return list(zip(days, times, strict=True))
    if len(days) < len(times):
        return [(days[0], times[0]), *((replace(at, value=days[0].value), at) for at in times[1:])]
    nearest = {min(days, key=lambda day: abs(day.end - at.start)): at for at in times}
    return [(day, nearest.get(day, replace(day, value=None))) for day in days]


def _together(day: Mention, at: Mention, now: datetime) -> Mention:
    moment = datetime.combine(day.value, at.value, now.tzinfo) if day.value and at.value else None
    return Mention(min(day.start, at.start), max(day.end, at.end), moment)


def _as_text(mention: Mention, text: str) -> Mention:
    """A mention in ISO form. What is no real day or time stays as it was typed, for `check` to refuse."""
    match mention.value:
        case None:
            written = text[mention.start : mention.end]
        case time() as at:
            written = f"{at:%H:%M}"
        case moment:
            written = moment.isoformat()
    return Mention(mention.start, mention.end, written)
