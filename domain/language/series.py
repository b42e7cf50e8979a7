"""Dates and times that are said together, and leave out what they share: "9th to 13th April", "7 to 9 pm"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

from .moments import DAY, Moment
from .spans import Mention
from .text import is_unspaced
from .utterance import Utterance

DASHES = ("-", "--", "—", "~")
_LATE_HOUR = re.compile(r"(?<![\d/.:-])(?:1[3-9]|2[0-4])[:.h]\d\d")
_A_SMALL_CHANGE = 120  # Minutes.
_NOON = DAY // 2
_A_WEEK = timedelta(7)
_HALF_A_MONTH = timedelta(15)
_HALF_A_YEAR = timedelta(183)


class _Unclear(Exception):
    """A moment may or may not share what its neighbour says."""


def is_a_range(said: Utterance, first: Mention, second: Mention) -> bool:
    """Whether nothing but a "to" or a dash stands between two values."""
    gap = said.folded[first.end : second.start].strip()
    return gap in DASHES or said.words.to.has(gap.strip(", "))


def _left_out_if_unclear(mention: Mention, complete: Callable[[Mention], Moment]) -> list[Mention]:
    """An impossible day or time stays as it is, for its slot to refuse."""
    try:
        return [replace(mention, value=complete(mention))]
    except _Unclear:
        return []
    except (ValueError, OverflowError):
        return [mention]


@dataclass(frozen=True, slots=True)
class Series:
    """Completes the moments of one message by their neighbours."""

    said: Utterance
    today: date
    past: bool
    start: Moment
    """The known start of a range, if the message is asked for its end."""
    earlier: Moment
    """The value that the message may correct."""
    seeks_a_start: bool
    """It is read for the start of a range, which may be said after its end."""

    def completed(self, found: Sequence[Mention]) -> list[Mention]:
        """Each moment borrows from the one after it, and then from the one before or else the first."""
        backwards, forwards = list(found[-1:]), list[Mention]()
        for each in reversed(found[:-1]):
            backwards += _left_out_if_unclear(each, partial(self._by_next, second=backwards[-1]))
        for each in reversed(backwards):
            forwards += _left_out_if_unclear(each, partial(self._by_previous, forwards[-1:] + forwards[:1]))
        return forwards

    def _by_next(self, first: Mention, second: Mention) -> Moment:
        if self.said.corrects and not is_a_range(self.said, first, second):
            return first.value
        return self._before(first.value, second.value, shares_half=self._share_a_half(first, second))

    def _share_a_half(self, first: Mention, second: Mention) -> bool:
        """Whether they may be like "7 to 9pm". 21:00 and 晚上9点 say nothing of an hour before them."""
        folded = self.said.folded
        written = folded[slice(*second.value.clock_at or second.span)]
        are_apart = len(folded[first.end : second.start].strip(", ").split()) > 1
        return not (are_apart or is_unspaced(written) or _LATE_HOUR.search(written))

    def _by_previous(self, previous: Sequence[Mention], second: Mention) -> Moment:
        said = self.said
        for first in previous:
            if is_a_range(said, first, second) and not said.says(said.words.changing):
                return self._after(second.value, first.value, is_its_end=True)
            if self._may_share(first.value, second.value):
                if said.corrects:
                    return self._in_place_of(second.value, first.value)
                if self.seeks_a_start:
                    start = second.value if second.value.day_at else second.value.completed_by(first.value)
                    return self._before(start, first.value, shares_half=False)
                return self._after(second.value, first.value, is_its_end=False)
        moment: Moment = second.value
        if self.start != Moment() and not self._has_gone_by(self.start):
            moment = self._after(moment, self.start, is_its_end=not said.corrects)
        return self._in_place_of(moment, self.earlier)

    def _may_share(self, first: Moment, second: Moment) -> bool:
        """Outside a range, a mere number, a day gone by and a date before a weekday lend nothing."""
        return not (first.is_bare or (second.weekday and not first.weekday) or self._has_gone_by(first))

    def _has_gone_by(self, moment: Moment) -> bool:
        return not self.past and moment.names_a_day and self._day(moment) < self.today

    def _before(self, start: Moment, end: Moment, *, shares_half: bool) -> Moment:
        """The last reading of a start that comes before its end."""
        if start.clock_at and end.clock_at and not (start.day_at and end.day_at):
            ends = end.find_minutes()[0]
            if shares_half and len(end.find_minutes()) == 1:
                start = _at(start, min(start.find_minutes(), key=lambda each: (ends - each - 1) % DAY))
            if end.day_at and end.day_at > end.clock_at:  # As in "7 to 9 on Friday".
                day = self._day(end) - timedelta(start.find_minutes()[0] > ends)
                return start.completed_by(end).on(day)
        if not (start.is_open and end.names_a_day and start.anchors < end.anchors):
            return start
        day = start.find_day(self._day(end) - timedelta(not start.anchors), past=True)
        if start.anchors:
            is_near = timedelta() < self._day(end) - day < _HALF_A_YEAR
            return start.on(day) if start.day and end.day and is_near else start
        if end.weeks is not None and day != self._day(start):
            raise _Unclear  # The Monday of "Monday to Friday next week" may be in either week.
        return start

    def _after(self, end: Moment, start: Moment, *, is_its_end: bool) -> Moment:
        """The first reading of a moment that comes after another."""
        if end.day_at or not (end.clock_at and start.clock_at):
            return self._on_a_day_after(end, start, is_its_end=is_its_end)
        begins = start.find_minutes()[0]
        minutes = min(end.find_minutes(), key=lambda each: (each - begins - 1) % DAY)
        if not start.names_a_day:
            return _at(end, minutes)
        return _at(end, minutes).completed_by(start).on(self._day(start) + timedelta(minutes < begins))

    def _on_a_day_after(self, end: Moment, start: Moment, *, is_its_end: bool) -> Moment:
        """In one message, Friday to Friday is a week. No end moves by most of a year to follow its start."""
        if not (end.is_open and start.names_a_day):
            return end
        may_be_that_day = end.anchors or end.names_a_time or start is self.start
        day = end.find_day(self._day(start) + timedelta(not may_be_that_day))
        length = day - self._day(start)
        if not end.month and day == self._day(end):
            return end
        if not (is_its_end or end.month) and day.month != self._day(start).month and length > _HALF_A_MONTH:
            raise _Unclear  # After 25 April, "the 24th" may be in April or in May.
        return end.on(day) if length < _HALF_A_YEAR else end

    def _in_place_of(self, new: Moment, old: Moment) -> Moment:
        """After 19:00 on 5 April, "at 8" is 20:00 and "the 7th" is in April."""
        if old.names_a_time and new.clock_at:
            new = _near(new, old.find_minutes()[0])
        if not (new.is_open and new.anchors == {"day"} and new.day and old.names_a_day):
            return new.completed_by(old) if new.names_a_time and not new.day_at else new
        was = self._day(old)
        day = was.replace(day=new.day)
        if (day < self.today) != (was < self.today) or abs(self._day(new) - was) <= _A_WEEK:
            return new
        if was - day > _HALF_A_MONTH and day.replace(day=1) != self.today.replace(day=1):
            raise _Unclear  # After 30 April, "the 2nd" may be in either month too.
        return new.on(day)

    def _day(self, moment: Moment) -> date:
        return moment.find_day(self.today, past=self.past)


def _near(moment: Moment, was: int) -> Moment:
    """The reading that is a small change from a time. After 8:30, "in the evening" is 20:30."""
    if moment.hour is None and not moment.day_at:
        hour, minute = divmod(was + _NOON * (was < _NOON), 60)
        is_near = abs(hour * 60 + minute - moment.find_minutes()[0]) <= _A_SMALL_CHANGE
        return replace(moment, hour=hour, minute=minute) if is_near else moment
    near = [each for each in moment.find_minutes() if abs(each - was) <= _A_SMALL_CHANGE]
    return _at(moment, near[0]) if near else moment


def _at(moment: Moment, minutes: int) -> Moment:
    """With one of its readings chosen. The likeliest is left open, for a slot's bounds to overrule."""
    if minutes == moment.find_minutes()[0]:
        return moment
    hour, minute = divmod(minutes % DAY, 60)
    return replace(moment, hour=hour, minute=minute, to=0, is_exact=True)
