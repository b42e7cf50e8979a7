"""Dates and times that leave a part to their neighbours. It is Tuesday 10 March 2026, 10:00."""

from functools import cache

import pytest

from support.dialogue import Clock, engine_of, fill, start, task

BOT = """
languages: [en, zh, es]
flows:
  stay:
    slots: {check_in: date, check_out: date, guests: integer}
    steps: [{collect: check_in}, {collect: check_out}, {collect: guests}, {confirm: Right}]
  court:
    slots: {start_time: time, end_time: time}
    steps: [{collect: start_time}, {collect: end_time}, {confirm: Right}]
  van:
    slots: {pick_up: datetime, drop_off: datetime}
    steps: [{collect: pick_up}, {collect: drop_off}, {confirm: Right}]
  table:
    slots: {time: time, guests: integer, day: date}
    steps: [{collect: time}, {collect: guests}, {collect: day}, {confirm: Right}]
  lessons:
    slots: {days: {type: list, items: date}}
    steps: [{collect: days}, {confirm: Right}]
  passport:
    slots: {birthday: date, visit: date}
    steps: [{collect: birthday}, {collect: visit}, {confirm: Right}]
"""


@cache
def engine():
    return engine_of(BOT, clock=Clock(), settings={"timezone": "Asia/Shanghai"})


async def values_after(flow, texts, **known):
    """Without this year and the zone. A `>` parts one message from the next."""
    chat = f"{flow} {texts}".encode().hex()[-100:]
    await engine().send(chat, plan=task(start(flow), *([fill(**known)] if known else [])))
    for text in texts.split(" > "):
        turn = await engine().send(chat, text)
    slots = turn.state.slots
    values = (each for name in sorted(slots) for each in (slots[name] if name == "days" else [slots[name]]))
    return " ".join(str(each).removeprefix("2026-").removesuffix(":00+08:00") for each in values)


@pytest.mark.parametrize(
    ("flow", "texts", "values"),
    [
        ("stay", "the 25th to the 27th of April", "04-25 04-27"),
        ("stay", "the 30th to the 2nd of May", "04-30 05-02"),
        ("stay", "check in on the 25th and check out on the 27th of April", "04-25 04-27"),
        ("stay", "March 20 to March 25 2027", "2027-03-20 2027-03-25"),
        ("stay", "March 20 2027 to March 25", "2027-03-20 2027-03-25"),
        ("stay", "April 20 to April 15", "04-20 04-15"),
        ("stay", "4月25号入住，27号退房", "04-25 04-27"),
        ("stay", "del 25 al 27 de abril", "04-25 04-27"),
        ("stay", "this Thursday to next Friday", "03-12 03-20"),
        ("stay", "Friday to Monday next week", "03-13 03-16"),
        ("stay", "April 25th > the 27th", "04-25 04-27"),
        ("stay", "April 30th > the 2nd", "04-30 05-02"),
        ("stay", "next Thursday > Saturday", "03-19 03-21"),
        ("stay", "April 25th > 3 days later", "04-25"),
        ("stay", "April 25th > the 24th", "04-25 05-24"),
        ("stay", "April 25th > no, the 24th", "04-24"),
        ("table", "7pm > 4 > March 30 > no, the 12th", "03-12 4 19:00"),
        ("table", "7pm > 4 > April 2 > no, the 30th", "03-30 4 19:00"),
        ("stay", "Friday > Friday", "03-13 03-13"),
        ("stay", "Friday to Friday", "03-13 03-20"),
        ("stay", "check out Sunday, check in Friday", "03-13 03-15"),
        ("stay", "4月27号退房，25号入住", "04-25 04-27"),
        ("stay", "the 12th to April 12", "03-12 04-12"),
        ("table", "8:30 > no, in the evening", "20:30"),
        ("table", "10:30 > no, in the afternoon", "15:00"),
        ("court", "from 7 to 9pm", "21:00 19:00"),
        ("court", "from 11 to 1pm", "13:00 11:00"),
        ("court", "from five to six pm", "18:00 17:00"),
        ("court", "下午5点到7点", "19:00 17:00"),
        ("court", "de 7 a 9 de la tarde", "21:00 19:00"),
        ("court", "7pm > 10", "22:00 19:00"),
        ("stay", "March 20 - March 22", "03-20 03-22"),
        ("stay", "March 20 through March 22", "03-20 03-22"),
        ("court", "14:00-16:00", "16:00 14:00"),
        ("court", "8:00 to 22:00", "22:00 08:00"),
        ("court", "8点到晚上10点", "22:00 08:00"),
        ("van", "pick up Friday at 9, drop off at 10pm", "03-13T22:00 03-13T09:00"),
        ("van", "drop off Friday 5pm, pick up at 9", "03-13T17:00 03-13T09:00"),
        ("van", "Friday 10pm to 2am", "03-14T02:00 03-13T22:00"),
        ("van", "Friday 10pm > 1am", "03-14T01:00 03-13T22:00"),
        ("van", "Friday > 7pm > at 9", "03-13T21:00 03-13T19:00"),
        ("van", "Friday 7pm > one moment > Sunday > at 9", "03-15T09:00 03-13T19:00"),
        ("van", "7pm to 9pm on Friday", "03-13T21:00 03-13T19:00"),
        ("van", "10pm to 2am on Saturday", "03-14T02:00 03-13T22:00"),
        ("van", "April 25th 7pm > the 27th at 9", "04-27T09:00 04-25T19:00"),
        ("lessons", "the 25th, 26th and 27th of April", "04-25 04-26 04-27"),
        ("lessons", "下周一和周五", "03-16 03-20"),
        ("lessons", "Monday, Wednesday and Friday", "03-16 03-18 03-20"),
        ("lessons", "the 12th and the 2nd", "03-12 04-02"),
        ("lessons", "next Monday and this Friday", "03-16 03-13"),
    ],
)
async def test_a_range_or_a_list_shares_what_is_said_once(flow, texts, values):
    assert await values_after(flow, texts) == values


@pytest.mark.parametrize(
    ("flow", "text"),
    [
        ("stay", "Thursday to Saturday next week"),
        ("stay", "April 5 to 7"),
        ("lessons", "Mon-Fri"),
        ("lessons", "周一~周五"),
    ],
)
async def test_a_range_that_is_not_read_whole_is_asked_for_again(flow, text):
    assert await values_after(flow, text) == ""


@pytest.mark.parametrize(
    ("flow", "text", "values"),
    [
        ("table", "6 people at 10", "6 10:00"),
        ("table", "4 people 7pm", "4 19:00"),
        ("passport", "birthday 5 March 1990, visit on the 20th", "1990-03-05 03-20"),
        ("stay", "5 January 2025 > the 20th", "2025-01-05 03-20"),
        ("passport", "birthday 5 May, visit on Friday", "05-05 03-13"),
    ],
)
async def test_values_about_different_things_share_nothing(flow, text, values):
    assert await values_after(flow, text) == values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("no, 8:30", "04-25 4 20:30"),
        ("at 11", "04-25 4 11:00"),
        ("8am", "04-25 4 08:00"),
        ("the 27th", "04-27 4 19:00"),
        ("not April 25th, the 20th", "04-20 4 19:00"),
        ("the 2nd", "04-25 4 19:00"),
        ("make it an hour later", "04-25 4 19:00"),
    ],
)
async def test_a_correction_keeps_the_month_and_the_time_of_day(text, values):
    assert await values_after("table", text, day="2026-04-25", guests=4, time="19:00") == values


async def test_words_that_a_plan_passes_on_are_completed_too():
    await engine().send("planned", plan=task(start("stay"), fill(check_in="April 25th")))
    turn = await engine().send("planned", plan=task(fill(check_out="the 27th")))
    assert turn.state.slots["check_out"] == "2026-04-27"
    turn = await engine().send("planned", plan=task(fill(check_out="the 28th")))
    assert turn.state.slots["check_out"] == "2026-04-28"
