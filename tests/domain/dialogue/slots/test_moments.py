"""The grammar of dates and times. It is Wednesday 4 March 2026, 10:00."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from dateutil.relativedelta import relativedelta, weekday
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from support.hotel import NOW
from turnplan.domain.dialogue.slots import AnySlot, InvalidValue, SlotContext
from turnplan.domain.language.packs import lexicon_for

slot = TypeAdapter(AnySlot).validate_python
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
DAYS = st.dates(date(2020, 1, 1), date(2040, 1, 1))


def stored(kind, text, language="en", now=NOW, **context):
    try:
        return slot(kind).check(text, SlotContext(now, language, lexicon=lexicon_for([language]), **context))
    except InvalidValue:
        return None


READINGS = {
    ("date", "en"): {
        "a week from tomorrow": "2026-03-12",
        "two weeks before 20 April": "2026-04-06",
        "the day after Friday": "2026-03-07",
        "Tuesday the week after next": "2026-03-17",
        "last Friday of March": "2026-03-27",
        "the second Monday of next month": "2026-04-13",
        "the last day of April": "2026-04-30",
        "Friday 13 March": "2026-03-13",
        "Friday 10 March": None,
        "tomorrow, Friday": None,
        "next week": None,
        "two days after": None,
        "by Friday": None,
        "any day but Friday": None,
        "the fifth Friday of April 2026": None,
    },
    ("date", "zh"): {
        "後天可以嗎": "2026-03-06",
        "下下週三": "2026-03-18",
        "后年3月5日": "2028-03-05",
        "4月20日前两周": "2026-04-06",
        "能改到周五吗": "2026-03-06",
        "农历3月5日": None,
        "周五前": None,
        "15日前": None,
        "下下下周三": "2026-03-25",
        "26/11/07": None,
    },
    ("date", "es"): {
        "pasado mañana": "2026-03-06",
        "el proximo viernes": "2026-03-06",
        "3/4": "2026-04-03",
        "el 15": "2026-03-15",
        "mañana no": None,
    },
    ("date", "de"): {"2026-03-05": "2026-03-05", "13/4": "2026-04-13", "3/4": None, "tomorrow": None},
    ("time", "en"): {
        "ten to five": "16:50",
        "quarter to one": "12:45",
        "7 in the evening": "19:00",
        "10 to 5": None,
        "in 5": None,
        "7.5": None,
        "three five": None,
        "from ten to eleven": None,
        "an hour later": None,
        "after 3pm": None,
        "3pm in the morning": None,
    },
    ("time", "zh"): {
        "五点差十分": "16:50",
        "晚八点": "20:00",
        "兩點一刻": "14:15",
        "七点二十": "07:20",
        "七点零二": "07:02",
        "七点二": None,
        "晚一点": None,
    },
    ("time", "es"): {"a las cinco menos diez": "16:50", "la una y media": "13:30", "8 de la tarde": "20:00"},
    ("datetime", "en"): {
        "tonight at 12": "2026-03-05T00:00",
        "tonight at 1": "2026-03-05T01:00",
        "Friday night at 1": "2026-03-07T01:00",
        "midnight": "2026-03-05T00:00",
        "Friday at midnight": None,
        "March 5 3pm": "2026-03-05T15:00",
        "March 10 11am": "2026-03-10T11:00",
        "2026-03-05T09:00-05:00": "2026-03-05T22:00",
        "2026-03-05 09:00-11:00": None,
        "in half an hour": "2026-03-04T10:30",
    },
    ("datetime", "zh"): {"今晚12点": "2026-03-05T00:00", "一个半小时后": "2026-03-04T11:30"},
    ("datetime", "es"): {"mañana por la mañana": "2026-03-05T09:00"},
}


@pytest.mark.parametrize(
    ("kind", "language", "text", "value"),
    [(*key, *pair) for key, table in READINGS.items() for pair in table.items()],
)
def test_a_moment_is_read_whole_or_asked_for_again(kind, language, text, value):
    found = stored(kind, text, language)
    assert (found and found[:16]) == value


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    DAYS,
    st.integers(1, 40),
    st.sampled_from(["days", "weeks", "months"]),
    st.sampled_from(["after", "before"]),
)
def test_an_offset_from_any_day_agrees_with_dateutil(day, count, unit, way):
    expected = day + relativedelta(**{unit: count if way == "after" else -count})
    is_moved = unit == "months" and expected.day != day.day  # There is no 31st, and dateutil takes the 30th.
    assert stored("date", f"{count} {unit} {way} {day.day} {day:%B %Y}") == (
        None if is_moved else str(expected)
    )


@settings(max_examples=100, derandomize=True, deadline=None)
@given(DAYS, st.sampled_from(WEEKDAYS), st.sampled_from([("first", 1), ("third", 3), ("last", -1)]))
def test_a_weekday_of_a_month_agrees_with_dateutil(day, name, place):
    expected = day + relativedelta(
        day=1 if place[1] > 0 else 31, weekday=weekday(WEEKDAYS.index(name), place[1])
    )
    assert stored("date", f"the {place[0]} {name} of {day:%B %Y}") == str(expected)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(DAYS, st.sampled_from(["en", "zh", "es"]))
def test_a_date_is_read_back_as_it_is_shown(day, language):
    assert stored("date", slot("date").show(str(day), SlotContext(NOW, language)), language) == str(day)


def test_a_weekday_that_contradicts_its_date_is_named_in_the_question():
    with pytest.raises(InvalidValue) as refusal:
        slot("date").check("Friday 10 March", SlotContext(NOW))
    assert (refusal.value.text, refusal.value.variables) == (
        "wrong_weekday",
        {"day": "Tuesday 10 March 2026"},
    )


@pytest.mark.parametrize(
    ("fold", "minute", "text", "value"),
    [
        (0, 30, "in 45 minutes", "01:15:00-05:00"),
        (0, 10, "today at 1:30am", "01:30:00-04:00"),
        (0, 50, "today at 1:30am", "01:30:00-05:00"),
        (1, 10, "today at 1:30am", "01:30:00-05:00"),
        (1, 40, "today at 1:30am", None),
    ],
)
def test_in_the_hour_that_repeats_a_time_is_the_first_still_to_come(fold, minute, text, value):
    now = datetime(2030, 11, 3, 1, minute, fold=fold, tzinfo=ZoneInfo("America/New_York"))
    assert stored({"type": "datetime", "min": "now"}, text, now=now) == (value and f"2030-11-03T{value}")


def test_a_day_that_was_denied_does_not_complete_a_time():
    assert stored("datetime", "3pm", earlier="Friday").startswith("2026-03-06")
    assert stored("datetime", "3pm", earlier="not Friday").startswith("2026-03-04")


def test_an_hour_of_today_that_has_gone_by_is_its_evening_only_where_the_slot_looks_ahead():
    assert stored({"type": "datetime", "min": "today"}, "today at 8").startswith("2026-03-04T20:00")
    assert stored("datetime", "today at 8").startswith("2026-03-04T08:00")


def test_a_time_on_the_24_hour_clock_is_not_moved_into_the_opening_hours():
    assert stored({"type": "time", "min": "17:00", "max": "23:00"}, "10:00") is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("9am", "a"),
        ("10:30", "a"),
        ("下午一点那个", "b"),
        ("上午", "a"),
        ("1 to 3", "b"),
        ("the 4pm one", "c"),
    ]
    + [(text, None) for text in ("1", "11", "noon", "afternoon", "after 3pm", "not 9am")],
)
def test_a_time_picks_the_window_that_holds_it(text, value):
    assert stored({"choices": {"a": "09:00-11:00", "b": "1-3pm", "c": "16:00 to 18:00"}}, text) == value
