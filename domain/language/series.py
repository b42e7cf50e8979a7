"""Dates and times that are said together, and leave out what they share: "9th to 13th April", "7 to 9 pm"."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from .moments import DAY, Moment
from .spans import Mention
from .utterance import Utterance

_DASHES = ("-", "--", "—", "~")
_A_SMALL_CHANGE = 120  # Minutes.
_HALF_A_YEAR = timedelta(183)


def is_a_range(said: Utterance, first: Mention, second: Mention) -> bool:
    """Whether nothing but a "to" or a dash stands between two values."""
    gap = said.folded[first.end : second.start].strip()
    return gap in _DASHES or said.words.to.has(gap)


@dataclass(frozen=True, slots=True)
class Series:
    """Completes each moment by its neighbours. One that is no real day or time is left as it is."""

    today: date
    past: bool

    def read(
        self, said: Utterance, found: Sequence[Mention], *, start: Moment, earlier: Moment
    ) -> Iterator[Mention]:
        """The first may come after a `start` that is known, or take the place of an `earlier` value."""
        before = None
        for each in self._with_what_follows(said, found):
            moment: Moment = each.value
            with suppress(ValueError, OverflowError):
                if before is None or not self._bears_on(before, each, said):
                    moment = self._in_place_of(self._after(moment, start), earlier)
                elif said.says(said.words.changing) or not _goes_on(said, before, each):
                    moment = self._in_place_of(moment, before.value)
                else:
                    moment = self._after(moment, before.value)
            yield (before := replace(each, value=moment))

    def _bears_on(self, first: Mention, second: Mention, said: Utterance) -> bool:
        """Outside a range, a mere number, a day gone by and a date before a weekday lend nothing."""
        one, other = first.value, second.value
        if is_a_range(said, first, second):
            return True
        if one.is_bare or (other.weekday and not one.weekday):
            return False
        return self.past or not one.names_a_day or self._day(one) >= self.today

    def _with_what_follows(self, said: Utterance, found: Sequence[Mention]) -> list[Mention]:
        kept = list(found[-1:])
        for each in reversed(found[:-1]):
            moment: Moment | None = each.value
            with suppress(ValueError, OverflowError):
                if _goes_on(said, each, kept[-1]):
                    moment = self._before(each.value, kept[-1].value)
            kept += [replace(each, value=moment)] if moment else []
        return kept[::-1]

    def _before(self, start: Moment, end: Moment) -> Moment | None:
        """None for the Monday of "Monday to Friday next week", which may be in either week."""
        if start.clock_at and end.clock_at and not (start.day_at and end.day_at):
            ends = end.find_minutes()[0]
            if len(end.find_minutes()) == 1:
                start = _at(start, min(start.find_minutes(), key=lambda each: (ends - each - 1) % DAY))
            if end.day_at and end.day_at > end.clock_at:  # As in "7 to 9 on Friday".
                day = self._day(end) - timedelta(start.find_minutes()[0] > ends)
                return start.completed_by(end).on(day)
        if not (start.is_open and end.names_a_day and start.anchors < end.anchors):
            return start
        day = start.find_day(self._day(end) - timedelta(not start.anchors), past=True)
        if start.anchors:
            return start.on(day) if start.day and end.day and self._day(end) - day < _HALF_A_YEAR else start
        return start if end.weeks is None or day == self._day(start) else None

    def _after(self, end: Moment, start: Moment) -> Moment:
        if end.day_at or not (end.clock_at and start.clock_at):
            return self._on_a_day_after(end, start)
        begins = start.find_minutes()[0]
        minutes = min(end.find_minutes(), key=lambda each: (each - begins - 1) % DAY)
        if not start.names_a_day:
            return _at(end, minutes)
        return _at(end, minutes).completed_by(start).on(self._day(start) + timedelta(minutes < begins))

    def _on_a_day_after(self, end: Moment, start: Moment) -> Moment:
        """From Friday to Friday is a week. No end is moved by most of a year just to follow its start."""
        if not (end.is_open and start.names_a_day):
            return end
        day = end.find_day(self._day(start) + timedelta(not (end.anchors or end.names_a_time)))
        return end.on(day) if day - self._day(start) < _HALF_A_YEAR else end

    def _in_place_of(self, new: Moment, old: Moment) -> Moment:
        """After 19:00 on 5 April, "at 8" is 20:00 and "the 7th" is in April."""
        if new.hour is not None and old.names_a_time:
            was = old.find_minutes()[0]
            near = [each for each in new.find_minutes() if abs(each - was) <= _A_SMALL_CHANGE]
            new = _at(new, near[0]) if near else new
        if new.is_open and new.anchors == {"day"} and new.day and old.names_a_day:
            day = self._day(old).replace(day=new.day)
            return new.on(day) if (day < self.today) == (self._day(old) < self.today) else new
        return new.completed_by(old) if new.names_a_time and not new.day_at else new

    def _day(self, moment: Moment) -> date:
        return moment.find_day(self.today, past=self.past)


def _goes_on(said: Utterance, first: Mention, second: Mention) -> bool:
    """Whether the second comes after the first, and does not correct it."""
    return is_a_range(said, first, second) or not said.corrects


def _at(moment: Moment, minutes: int) -> Moment:
    """With one of its readings chosen. The likeliest is left open, for a slot's bounds to overrule."""
    if minutes == moment.find_minutes()[0]:
        return moment
    hour, minute = divmod(minutes % DAY, 60)
    return replace(moment, hour=hour, minute=minute, to=0, is_exact=True)
