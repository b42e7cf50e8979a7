from datetime import date, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter, ValidationError

from support import scaled
from support.hotel import NOW
from turnplan.domain.dialogue.slots import AnySlot, InvalidValue, SlotContext
from turnplan.domain.language.packs import translations
from turnplan.domain.language.text import appears_in

CONTEXT = SlotContext(NOW)
slot = TypeAdapter(AnySlot).validate_python
THINGS = {"A1": "无线耳机 headphones", "A2": "desk lamp 台灯", "A3": "blue mug", "A4": "red mug"}
ORDER = {"pattern": r"A\d{4}"}

READINGS = [
    (
        ORDER,
        {
            "是Ａ１００１吧": "A1001",
            "不是A1001": None,
            "a1001": "A1001",
            "it's a 1001": "A1001",
            "A10011": None,
        },
    ),
    ({"pattern": r"^#W\d{3}$"}, {"#w123, please": "#W123", "123": None}),
    ({"pattern": r"\w+@\w+\.com"}, {"是Ann@example.com谢谢": "Ann@example.com"}),
    ({"pattern": r"1\d{10}"}, {"138 0013 8000": "13800138000", 13800138000: "13800138000"}),
    ({"max_length": 5}, {" 坏了，Ａ ": "坏了，Ａ", "{{7}}": "{{7}}", "too long": None, "": None, True: None}),
    (
        "integer",
        {"两件": 2, "twenty-one": 21, "1,200": 1200, "两百五": 250, "一百零五": 105, "一万二": 12000},
    ),
    ("integer", {"3万5": 35000, "x2": 2, "a dozen": 12, "１２": 12, "one hundred and six": 106, 4.0: 4}),
    ("integer", {"2.5": None, "两三个": None, "2 or 3": None, "等一下": None, "A12": None, True: None}),
    ({"type": "integer", "min": 1, "max": 5}, {"五": 5, 6: None, "0": None}),
    ("amount", {"十二块五": "12.50", "$12.50": "12.50", "12 dollars and 5 cents": "12.05", "五毛": "0.50"}),
    ("amount", {19.99: "19.99", "1.5k": "1500.00", "1.005": None, "-3": None, float("nan"): None}),
    ("amount", {"a dollar fifty": "1.50", "a dollar and a half": None, "12.50 dollars 50": None}),
    ("amount", {"一万一": "11000.00", "-$12": None, "1.500": None, "3, no 4": None, "3 wait 4": None}),
    ({"type": "amount", "min": -20}, {"-$12": "-12.00", "minus 2 dollars 50": "-2.50"}),
    ({"type": "amount", "places": 3}, {"1.500 please": "1.500"}),
    ("yes_no", {"Yes please": True, "好的，谢谢": True, "不用了": False, "no thanks": False, False: False}),
    ("yes_no", {"嗯……": None, "I guess?": None, "yes, but": None, "ok no": None, 1: None}),
    ("date", {"明天": "2026-03-05", "大后天": "2026-03-07", "下周三": "2026-03-11", "friday": "2026-03-06"}),
    ("date", {"next Friday": "2026-03-13", "3 March": "2027-03-03", "三月五号": "2026-03-05"}),
    (
        "date",
        {"the 15th": "2026-03-15", "下个月2号": "2026-04-02", "3天后": "2026-03-07", "25/12": "2026-12-25"},
    ),
    ("date", {"Friday, March 13th": "2026-03-13", "2026-02-30": None, "Monday or Tuesday": None}),
    ({"type": "date", "max": "today"}, {"3 March": "2026-03-03", "Friday": "2026-02-27", "tomorrow": None}),
    ({"type": "date", "min": "today", "max": 2}, {"后天": "2026-03-06", "大后天": None, "昨天": None}),
    ("time", {"3pm": "15:00", "下午三点半": "15:30", "quarter to five": "16:45", "03:00": "03:00"}),
    ("time", {"12 am": "00:00", "晚上8点": "20:00", "seven thirty": "07:30", "25:00": None, "快一点": None}),
    ({"type": "time", "min": "17:00", "max": "22:00"}, {"at 7": "19:00", "7 am": None, "23:00": None}),
    ("datetime", {"明天下午": "2026-03-05T15:00:00+08:00", "tonight at 8": "2026-03-04T20:00:00+08:00"}),
    ("datetime", {"in two hours": "2026-03-04T12:00:00+08:00", "9am": "2026-03-05T09:00:00+08:00"}),
    ("datetime", {"2026-03-05T07:00Z": "2026-03-05T15:00:00+08:00", "明天": None}),
    ({"type": "datetime", "min": "now"}, {"今天早上八点": None}),
    (
        {"choices": THINGS},
        {"the second one": "A2", "那个耳机的": "A1", "最后一个": "A4", "2": "A2", "a3": "A3"},
    ),
    ({"choices": THINGS}, {"the red mug, not the blue": "A4", "a green one": None, "the fifth": None}),
    (
        {"choices": ["gift card", "cash"]},
        {"GIFT CARD": "gift card", "the card": "gift card", "credit card": None},
    ),
    (
        {"choices": THINGS},
        {"the second mug": "A4", "the first mug please": "A3", "the second one in mug": None},
    ),
    (
        {"choices": ["杯子", "台灯", "华为平板", "小米平板"]},
        {"第二台平板": "小米平板", "第一个平板": "华为平板"},
    ),
    ({"choices": ["lamp", "red mug", "blue mug"]}, {"the second mug": None, "the third mug": "blue mug"}),
    ({"choices": ["mug, mug", "lamp", "mug, pen"]}, {"the second mug": None}),
    ({"choices": ["Floor 2", "Floor 3"]}, {"the second floor": None}),
    ({"choices": ["bus", "Business class seat", "First class seat"]}, {"first class": None}),
    ({"choices": [4, 2, 6]}, {"2": 2, "six": 6, "1": None, "the first": 4}),
    (
        {"type": "list", "choices": THINGS},
        {"The lamp and both mugs.": ["A2", "A3", "A4"], "mug": None},
    ),
    (
        {"type": "list", "choices": THINGS},
        {"all but the lamp": ["A1", "A3", "A4"], "耳机和台灯": ["A1", "A2"]},
    ),
    (
        {"type": "list", "choices": THINGS},
        {"both": None, "the lamp and the sofa": None, "都要": list(THINGS)},
    ),
    ({"type": "list", "items": "integer", "max_items": 2}, {"3 and 四": [3, 4], "1, 2, 3": None}),
    ({"type": "list", "items": "integer"}, {"1, sorry, 2": None, "1 - 3": None, "sorry, 1 and 2": [1, 2]}),
    (
        {"type": "list", "choices": THINGS},
        {"the lamp, sorry, the red mug": None, "台灯改成耳机": None, "actually, 1 and 2": ["A1", "A2"]},
    ),
    ({"choices": ["blue", "red"]}, {"blue, no red": None, "blue wait red": None, "no, red": "red"}),
    ("list", {"Ann, Bo and 张伟": ["Ann", "Bo", "张伟"]}),
]
CASES = [(kind, given, stored) for kind, table in READINGS for given, stored in table.items()]
SLOTS = [slot(kind) for kind, _ in READINGS]


@pytest.mark.parametrize(("kind", "given", "stored"), CASES)
def test_a_value_is_stored_in_one_form_or_refused_in_every_language(kind, given, stored):
    if stored is not None:
        assert slot(kind).check(given, CONTEXT) == stored
        return
    with pytest.raises(InvalidValue) as refusal:
        slot(kind).check(given, CONTEXT)
    assert set(translations(refusal.value.text)) >= {"en", "zh", "es"}


PIECES = (
    "一 两 十 万 零 点 半 块 月 号 周 下 第 明天 下午 "
    "at the of pm next March and not 0 7 31 2026 : . - / , mug"
)
TYPED = st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=8).map("".join) | st.text(max_size=20)
JSON = st.none() | st.booleans() | st.integers() | st.floats() | TYPED


@settings(max_examples=scaled(600))
@given(st.sampled_from(SLOTS), JSON | st.lists(JSON, max_size=2) | st.dictionaries(TYPED, JSON, max_size=1))
def test_any_value_is_refused_or_stored_in_a_form_that_checks_shows_and_fits_the_schema(declared, value):
    try:
        stored = declared.check(value, CONTEXT)
    except InvalidValue:
        return
    assert declared.check(stored, CONTEXT) == stored
    assert declared.show(stored, CONTEXT)
    assert Draft202012Validator(declared.json_schema()).is_valid(stored)


@settings(max_examples=scaled(300))
@given(st.sampled_from(SLOTS), TYPED)
def test_mentions_lie_inside_the_text_in_order(declared, text):
    edges = [edge for mention in declared.find(text, CONTEXT) for edge in (mention.start, mention.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


def test_an_unclear_choice_names_the_options_that_fit():
    with pytest.raises(InvalidValue) as refusal:
        slot({"choices": THINGS}).check("the mug", CONTEXT)
    assert [option.value for option in refusal.value.candidates] == ["A3", "A4"]


def test_an_id_is_found_before_the_choices_are_loaded_and_must_then_be_one_of_them():
    orders = slot({"choices": "orders", **ORDER})
    assert [mention.value for mention in orders.find("cancel a1001", CONTEXT)] == ["A1001"]
    loaded = SlotContext(
        NOW, options=orders.options_from({"A1001": "order of a lamp", "A1002": "mug"}), key="order"
    )
    assert orders.check("order a1001", loaded) == orders.check("the lamp", loaded) == "A1001"
    with pytest.raises(InvalidValue):
        orders.check("order A1003", loaded)


def test_an_id_may_be_given_without_its_punctuation():
    assert slot({"choices": ["#W12", "#W13"], "pattern": r"#?W\d\d"}).check("w12", CONTEXT) == "#W12"


def test_options_from_an_action_can_be_picked_by_anything_in_them():
    orders = slot({"choices": "orders"})
    found = [{"id": "A1", "items": [{"name": "台灯"}]}, {"id": "A2", "items": [{"name": "无线耳机"}]}]
    assert orders.check("那个耳机的", SlotContext(NOW, options=orders.options_from(found))) == "A2"


@pytest.mark.parametrize(
    ("fields", "result", "value", "label"),
    [
        ({}, ["S", "M"], "S", "S"),
        ({}, {"card": "Gift card"}, "card", "Gift card"),
        ({}, [{"item_id": 7, "title": "Lamp"}], 7, "Lamp"),
        ({}, [{"en": "red", "zh": "红"}], "red", {"en": "red", "zh": "红"}),
        ({"value": "sku", "label": "colour"}, [{"id": 1, "sku": "x", "colour": "red"}], "x", "red"),
    ],
)
def test_options_are_read_from_the_shapes_that_actions_return(fields, result, value, label):
    first = slot({"choices": "result", **fields}).options_from(result)[0]
    assert (first.value, first.label) == (value, label)


@pytest.mark.parametrize(
    ("kind", "stored", "native", "english", "chinese"),
    [
        ({"type": "amount", "currency": "¥"}, "1.10", Decimal("1.10"), "¥1.10", "¥1.10"),
        ("yes_no", True, True, "Yes", "是"),
        ("date", "2026-03-05", date(2026, 3, 5), "Thursday 5 March 2026", "2026年3月5日（周四）"),
        ("time", "15:00", time(15), "15:00", "15:00"),
        (
            {"type": "list", "choices": {"r": {"en": "red", "zh": "红"}}},
            ["r", "r"],
            ["r", "r"],
            "red, red",
            "红、红",
        ),
    ],
)
def test_a_value_is_shown_in_the_customers_language(kind, stored, native, english, chinese):
    assert slot(kind).native(stored) == native
    assert [slot(kind).show(stored, SlotContext(NOW, code)) for code in ("en", "zh-CN")] == [english, chinese]


def test_half_a_moment_takes_its_other_half_from_what_was_said_before():
    context = SlotContext(NOW, earlier="2026-03-10T09:00:00+08:00")
    assert slot("datetime").check("8pm", context) == "2026-03-10T20:00:00+08:00"
    assert slot("datetime").check("后天", context) == "2026-03-06T09:00:00+08:00"


def test_a_time_that_the_clocks_skip_becomes_one_that_exists():
    context = SlotContext(datetime(2026, 3, 7, 12, tzinfo=ZoneInfo("America/New_York")))
    assert slot("datetime").check("tomorrow at 2:30 am", context) == "2026-03-08T03:30:00-04:00"


def test_a_pattern_that_backtracks_for_ever_refuses_instead():
    with pytest.raises(InvalidValue):
        slot({"pattern": "(a|aa)+b"}).check("a" * 200 + "!b!", CONTEXT)


@pytest.mark.parametrize(
    ("declared", "complaint"),
    [
        ({"pattern": "("}, "not a regular expression"),
        ({"type": "integer", "min": 5, "max": 1}, "Swap them"),
        ({"type": "date", "min": "soon"}, "Write a date"),
        ({"choices": []}, "nothing to choose"),
        ({"type": "colour"}, "does not match any"),
        ({"type": "date", "pattern": "x"}, "Extra inputs"),
    ],
)
def test_a_faulty_declaration_says_what_is_wrong(declared, complaint):
    with pytest.raises(ValidationError, match=complaint):
        slot(declared)


def test_an_identifier_appears_only_whole():
    assert appears_in("A1001", "订单ａ１００１呢")
    assert appears_in("13800138000", "138-0013-8000")
    assert not appears_in("A100", "A1001")
