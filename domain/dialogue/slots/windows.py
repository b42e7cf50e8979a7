"""Options that are days or times, picked by a day or a time: "9am" is inside 09:00-11:00."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from ...language.accounting import is_accounted_for
from ...language.moments import DAY, PERIODS, Moment
from ...language.phrases import Phrases
from ...language.text import wordings
from ...language.utterance import Utterance
from .base import Option, SlotContext
from .moments import moments_in

_MOST_OPTIONS = 200
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_RANGE = re.compile(r"((?<![\d-])\d\d?(?::\d\d)?[^\W\d]{0,2})[-–—](?=\d\d?(?![\d-]))")


def places_at(
    said: Utterance, options: Sequence[Option], context: SlotContext, known: Sequence[Phrases]
) -> list[int] | None:
    """The options that hold the moment that was said, or run between the two. None if it is no moment."""
    moments = _only_moments(said, context, known) if len(options) <= _MOST_OPTIONS else []
    with suppress(ValueError, OverflowError):
        if moments:
            first = moments[0]
            day = first.find_day(context.now.date()) if first.day_at else None
            on_the_day = [at for at, each in enumerate(options) if day is None or _day_of(each) == day]
            if not (first.clock_at or first.period):
                return (on_the_day or None) if day and len(moments) == 1 else None
            windows = {at: window for at in on_the_day if (window := _window_of(options[at], context))}
            fitting = [at for at, window in windows.items() if _fits(moments, *window)]
            return fitting if fitting or (windows and first.hour is not None) else None
    return None


def _only_moments(said: Utterance, context: SlotContext, known: Sequence[Phrases]) -> list[Moment]:
    """The one or two moments of a text that says nothing else."""
    words, apart = said.words, context.read(_RANGE.sub(r"\1~", said.folded))
    found = moments_in(apart.text, context)
    found = [
        each
        for each in found
        if each is found[0] or not words.pointing.has(apart.text[each.start : each.end])
    ]
    spans = [each.span for each in found]
    is_whole = 0 < len(found) <= 2 and is_accounted_for(
        apart, spans, (), (*known, words.pointing), may_ask=True
    )
    return [each.value for each in found] if is_whole else []


def _fits(moments: list[Moment], start: int, end: int) -> bool:
    first = moments[0]
    if len(moments) == 2:
        return start in first.find_minutes() and end in moments[1].find_minutes() and not moments[1].day_at
    if first.hour is None:
        return first.period in PERIODS and start // 60 in PERIODS[first.period].proper
    return any(start == at % DAY or start < at % DAY < end for at in first.find_minutes())


def _day_of(option: Option) -> date | None:
    found = _ISO_DAY.search(" ".join([str(option.value), *wordings(option.label)]))
    return date.fromisoformat(found[0]) if found else None


def _window_of(option: Option, context: SlotContext) -> tuple[int, int] | None:
    """When an option begins and ends, in minutes. One with a single time ends when it begins."""
    for name in (*wordings(option.label), str(option.value)):
        spaced = _RANGE.sub(r"\1~", _ISO_DAY.sub("", context.lexicon.fold(name)))
        moments: list[Moment] = [each.value for each in moments_in(spaced, context)]
        moments = [each for each in moments if each.hour is not None]
        if 0 < len(moments) <= 2 and any(each.names_a_time for each in moments):
            with suppress(ValueError):
                return _between(moments[0].find_minutes(), moments[-1].find_minutes())
    return None


def _between(starts: list[int], ends: list[int]) -> tuple[int, int]:
    """The shortest window that the two can mean, as in "9-11am" and "11-1pm"."""
    return min(((start, end) for start in starts for end in ends if start <= end), key=lambda w: w[1] - w[0])
