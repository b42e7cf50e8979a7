"""Which figures a text may have, given what its writer was shown."""

from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turnplan.domain.dialogue.validation.grounds import Grounds
from turnplan.domain.language.packs import lexicon_for

NOW = datetime(2030, 4, 2, 10, tzinfo=ZoneInfo("Asia/Shanghai"))
LEXICON = lexicon_for(("en", "zh", "es"))
SHOWN = [
    {
        "bills": [
            {
                "month": "2030-03",
                "total": 186.5,
                "state": "open",
                "roaming": {"on": "2030-03-12", "fee": "¥58"},
            },
            {"month": "2030-02", "total": Decimal("120.00"), "state": "settled"},
            {"month": "2030-01", "total": 1200, "state": "settled"},
        ],
        "order": {"id": "A1001", "ref": "QXZPLM", "seat": "14C", "other": "#W7181492", "rate": 0.15},
        "card": "credit_card_4196779",
        "visit": "2030-04-03T15:30:00+08:00",
        "since": date(2028, 11, 25),
        "phone": "13800138000",
        "data": "40GB",
    },
    "Returns are taken within 30 days, for a fee of 8%. We open from 09:00 to 18:00.\n"
    "Write to help@shop.example, call 400-820-8820, or see https://shop.example/returns.\n"
    "1. Pack it.\n2. Send it.",
]


def unfounded(text, language="en", shown=SHOWN):
    return Grounds(shown, LEXICON, language, NOW).unfounded(text)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        *(
            ("en", text)
            for text in (
                "Your March bill is ¥186.50.",
                "It is 186.5 yuan, or RMB186.50, or ￥１８６．５０.",
                "January came to ¥1,200.00, which is 1.2k, or one thousand two hundred.",
                "February was a hundred and twenty.",
                "That was on 12 March, on March 12th, 2030, on 3/12/2030, on Tuesday the 12th.",
                "You have been with us since November 2028.",
                "The visit is tomorrow at 3:30 pm, so at 15:30 on Wednesday.",
                "We open from 9 to 6 pm, that is at 9am.",
                "Orders a1001 and W7181492, under QXZPLM, in seat 14C.",
                "The card ending in 6779, credit card 4196779.",
                "You have 3 bills, and two are settled.",
                "It is a 30-day window: thirty days after 12 March.",
                "The fee is 8 percent, and the rate is 15%.",
                "You have 40 GB.",
                "Write to Help@shop.example, or see shop.example/returns.",
                "Call 400 820 8820 or 4008208820, from 138-0013-8000.",
                "1. Sign in.\n2. Pick it.\n3. Pay.\n4) Wait.\n5. Rest.",
                "Do this: 1) sign in, 2) pick it, 3) pay, 4) wait.",
                "One moment. May I help with the first one, or the fifth item, today?",
                "No, because only whole orders can be cancelled, e.g. this one.",
                "¥186.50 + ¥120 = ¥306.50, so you owe ¥306.50.",
                "It is ¥66.50 more (186.50 − 120 = 66.50).",
                "186.5-120=66.5",
                "¥306.50 = ¥186.50 (March) + ¥120.00 (February).",
                "¥186.50 for March + ¥120 for February = **¥306.50**",
                "120 - 186.5 = -66.5",
                "3 × ¥58 + 120 = ¥294, and 294 - 58 = 236.",
                "¥186.50 × 15% = ¥27.98",
                "Together they are ¥306.50 (¥186.50 + ¥120).",
                "It is 186.50 minus 120, so ¥66.50.",
                "¥120 / 3 = ¥40, and ¥58 ÷ 3 = ¥19.33.",
                "You have about a month.",
                "It is ¥120 a year, once a week.",
            )
        ),
        *(
            ("zh", text)
            for text in (
                "您3月的账单是186.50元，三月份的。",
                "漫游发生在3月12日，也就是二〇三〇年三月十二号，周二。",
                "一月是一千二百元，二月一百二十块，一共三张账单。",
                "请稍等一下，十分抱歉，千万别担心，万一有问题，我们一起看看三星的零件。",
                "明天下午3点半上门，三十天内可退，手续费百分之八。",
                "订单Ａ１００１，尾号6779。",
                "186.5元＋120元＝306.5元。",
                "186.5元加120元等于306.5元。",
                "1、登录。2、选择。3、付款。4、等待。",
            )
        ),
        *(
            ("es", text)
            for text in (
                "Su factura de marzo es de 186,50 ¥, y la de enero de 1.200,00.",
                "Fue el 12 de marzo de 2030, el 12/03/2030, un martes.",
                "Tiene treinta días y una tasa del 8 por ciento.",
                "Son mil doscientos, en un pedido.",
            )
        ),
    ],
)
def test_what_was_shown_may_be_told_in_any_format(language, text):
    assert unfounded(text, language) == []


@pytest.mark.parametrize(
    ("language", "text", "figure"),
    [
        ("en", "Your March bill is ¥186.05.", "186.05"),
        ("en", "It is about ¥187.", "187"),
        ("en", "It is ¥186.", "186"),
        ("en", "It is ¥86.50.", "86.50"),
        ("en", "It is ¥1,865.", "1,865"),
        ("en", "It is ¥200.", "200"),
        ("en", "It is ninety-nine yuan.", "ninety-nine"),
        ("en", "It is ９９９.", "999"),
        ("en", "It is ٩٩.", "99"),
        ("en", "It is 120\u200b58.", "12058"),
        ("en", "It is ¥12.", "12"),
        ("en", "It is ¥2030.", "2030"),
        ("en", "It is ¥1001.", "1001"),
        ("en", "It is ¥4196779.", "4196779"),
        ("en", "It is ¥3.", "3"),
        ("en", "It is ¥30.", "30"),
        ("en", "It is $58.", "58"),
        ("en", "It is priced at 12.50.", "12.50"),
        ("en", "The fee is 30%.", "30"),
        ("en", "You have 30 weeks.", "30"),
        ("en", "It takes 3 days.", "3"),
        ("en", "It comes in 5 days.", "5"),
        ("en", "It takes one week.", "one"),
        ("en", "You have 4 bills.", "4"),
        ("en", "You have 50GB.", "50"),
        ("en", "Your July bill is ¥120.", "July"),
        ("en", "That was on 13 March.", "13 March"),
        ("en", "That was on 12 February.", "12 February"),
        ("en", "That was on 12 March 2029.", "12 March 2029"),
        ("en", "That was on 2030-12-03.", "2030-12-03"),
        ("en", "That was on Friday 12 March.", "Friday 12 March"),
        ("en", "That was on the 19th.", "the 19th"),
        ("en", "That was yesterday.", "yesterday"),
        ("en", "It is at 3:30 am.", "3:30 am"),
        ("en", "It is at 15:45.", "15:45"),
        ("en", "It is order A100.", "A100"),
        ("en", "It is order A10011.", "A10011"),
        ("en", "It is order B1001.", "B1001"),
        ("en", "It is seat 14D.", "14D"),
        ("en", "It is under QXZPLN.", "QXZPLN"),
        ("en", "The card ending in 4196.", "4196"),
        ("en", "Write to care@shop.example.", "care@shop.example"),
        ("en", "See https://shop.example/pay", "https://shop.example/pay"),
        ("en", "See shop.example.net", "shop.example.net"),
        ("en", "Call 400-820-8821.", "400-820-8821"),
        ("en", "1. Sign in.\n7. Pay.", "7"),
        ("en", "Together they are ¥306.50.", "306.50"),
        ("en", "186.50 + 120 = 316.50", "186.50 + 120 = 316.50"),
        ("en", "186.50 + 120 = 1200", "186.50 + 120 = 1200"),
        ("en", "186.50 + 99 = 285.50", "99"),
        ("en", "99 + 0 = 99", "99"),
        ("en", "120 + 58 = 999 = 178", "999"),
        ("en", "120 plus 58 equals 1200", "120 plus 58"),
        ("en", "It is ¥179 (120 + 58).", "179"),
        ("en", "It is ¥219 (120 + 99).", "99"),
        ("en", "It is ¥62 (58-120).", "62"),
        ("en", "120 / 0 = 120", "120 / 0"),
        ("en", "It takes a week.", "a"),
        ("en", "It takes half an hour.", "half an"),
        ("en", "It takes a couple of weeks.", "a couple"),
        ("en", "It takes 3 working days.", "3"),
        ("zh", "需要半个月。", "半"),
        ("zh", "可以打八折。", "八"),
        ("zh", "是九十九元。", "九十九"),
        ("zh", "需要五天。", "五"),
        ("zh", "可以打七折。", "七"),
        ("zh", "是在3月13日。", "3月13日"),
        ("zh", "是在七月十二号。", "七月十二号"),
        ("zh", "手续费百分之二十。", "二十"),
        ("zh", "下午4点上门。", "下午4点"),
        ("zh", "订单A1002已签收。", "A1002"),
        ("es", "Son noventa y nueve euros.", "noventa y nueve"),
        ("es", "Son 18,65.", "18,65"),
        ("es", "Fue el 03/12/2030.", "03/12/2030"),
    ],
)
def test_what_was_not_shown_is_named(language, text, figure):
    assert any(figure in each for each in unfounded(text, language))


@pytest.mark.parametrize(
    ("shown", "same", "other"),
    [
        ("Open 9am-5pm.", "We close at 5 pm.", "We close at 6 pm."),
        ("It takes 3-5 working days.", "需要三到五个工作日。", "手续费五元。"),
        ("Within 48 hours.", "Within two days.", "Within three days."),
        ("It has a one-year warranty.", "保修一年，12个月。", "It has a one-month warranty."),
        ("It is a 21-day trial.", "It is a twenty-one-day trial.", "It is a one-day trial."),
        ("Within 14 days.", "两周内。", "两个月内。"),
        ("It takes 2.5 hours.", "Two and a half hours, 两个半小时.", "It takes half a day."),
        ("Members get 15% off.", "会员打八五折。", "会员打五折。"),
        ("会员打九折。", "Members get 10% off.", "Members get 9% off."),
        ("+86 139 1234 5678", "It is 13912345678.", "It is +86 139 1234 5679."),
        ("+8613912345678", "It is +86 139 1234 5678.", "It is 2345678."),
        ({"credit_cents": 1250}, "You have $12.50.", "You have $125."),
        (datetime.max.replace(tzinfo=UTC), "Until 23:59.", "Until 3 March."),
        ({"month": 3, "day": 10**30, "year": 2030}, "In March.", "In April."),
    ],
)
def test_a_figure_may_be_told_in_another_measure(shown, same, other):
    assert unfounded(same, shown=[shown]) == [] != unfounded(other, shown=[shown])


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "It comes in {} colours: red, blue (dark, or light), green, black and white."),
        ("en", "There are {}: red; blue, with dots; green; black; and white. Which one?"),
        (
            "en",
            "**We have {} colours:**\n\n- red\n  - dark\n- blue\n- green\n- black\n- white\n\nThanks\n- Us",
        ),
        ("en", "The {} steps:\n1. Pack\n2. Seal\n3. Label\n4. Post\n5. Wait"),
        ("zh", "一共有{}种颜色：红色、蓝色、绿色、黑色和白色。"),
        ("es", "Hay {} colores: rojo, azul, verde, negro y blanco."),
    ],
)
def test_a_count_is_borne_out_by_the_list_that_it_leads_up_to(language, text):
    five = {"en": "five", "zh": "五", "es": "cinco"}[language]
    assert [unfounded(text.format(count), language, []) for count in (five, 5, 6)] == [[], [], ["6"]]
    assert unfounded(f"There are {five} of them.", language, [text.format("")]) == []


@pytest.mark.parametrize(
    "text",
    ["It takes 3 days: pack, post and wait.", "It is $3: red, blue, green.", "3 are left. Take: a, b, c."],
)
def test_a_list_bears_out_nothing_but_its_own_count(text):
    assert unfounded(text, shown=[]) == ["3"]


def test_a_list_that_was_cut_short_gives_no_count():
    assert unfounded("You have 3 orders.", shown=[["a", "b", "c"]]) == []
    assert unfounded("You have 3 orders.", shown=[["a", "b", "[more left out]"]]) == ["3"]


seeded = settings(derandomize=True, max_examples=40, deadline=None)
AMOUNTS = st.integers(1, 10**9).map(lambda cents: Decimal(cents) / 100)
DAYS = st.dates(date(2001, 1, 1), date(2060, 1, 1))
IDS = st.from_regex(r"[A-W]{1,2}[1-9][0-9]{3,7}", fullmatch=True)
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def as_money(amount):
    spanish = f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))
    return [
        ("en", f"It is ${amount:,.2f}."),
        ("en", f"It is {amount.normalize():f} in all."),
        ("zh", f"一共{amount:.2f}元。".translate(WIDE)),
        ("es", f"Son {spanish} €."),
    ]


def as_day(day):
    return [
        ("en", f"It was on {day.day} {day:%B %Y}."),
        ("en", f"It was on {day:%A, %b} {day.day}, {day.year}."),
        ("zh", f"是在{day.year}年{day.month}月{day.day}日。"),
        ("es", f"Fue el {day:%d/%m/%Y}."),
        ("en", f"It was on {day}."),
    ]


@seeded
@given(AMOUNTS, AMOUNTS, st.sampled_from([float, str, Decimal]))
def test_an_amount_passes_exactly_if_it_was_shown(shown, other, kept_as):
    for told in (shown, other, shown * 10, shown + Decimal("0.01")):
        for language, text in as_money(told):
            assert (unfounded(text, language, [{"total": kept_as(f"{shown:.2f}")}]) == []) == (told == shown)


@seeded
@given(DAYS, DAYS, st.sampled_from([lambda day: day, str, "{}T08:15:00Z".format]))
def test_a_day_passes_exactly_if_it_was_shown(shown, other, kept_as):
    for told in (shown, other):
        for language, text in as_day(told):
            assert (unfounded(text, language, [{"on": kept_as(shown)}]) == []) == (told == shown)


@seeded
@given(IDS)
def test_no_part_of_an_id_is_an_id(shown):
    assert unfounded(f"It is {shown.lower()}.", shown=[shown]) == []
    for told in (shown[:-1], shown[1:], f"{shown}0", f"Z{shown}"):
        assert unfounded(f"It is {told}.", shown=[shown]) == [told]


@seeded
@given(
    st.lists(st.tuples(st.sampled_from("+-"), AMOUNTS), min_size=1, max_size=4), AMOUNTS, st.integers(0, 2)
)
def test_a_sum_passes_exactly_if_it_is_right(terms, first, cents_off):
    total = abs(first + sum(amount if sign == "+" else -amount for sign, amount in terms))
    written = "".join(f" {sign} ${amount:,.2f}" for sign, amount in terms)
    text = f"${first:,.2f}{written} = ${total + Decimal(cents_off) / 100:,.2f}"
    assert (unfounded(text, shown=[first, *(amount for _, amount in terms)]) == []) == (cents_off == 0)


@settings(seeded, max_examples=200)
@given(
    st.text("0123456789 .,:/-+=%$()aAxT年月日点万一十\n", max_size=24), st.sampled_from(["en", "zh", "es"])
)
def test_with_nothing_shown_no_digit_passes(noise, language):
    assert unfounded(f"{noise} or 7{noise}", language, shown=[])
    assert unfounded("It is 7777777.77.", language, shown=[noise[:8]])


def test_the_reserve_is_read_only_for_a_figure_that_has_no_other_ground():
    reserve = iter(["It takes 9 days."])
    assert Grounds([{"total": 12}], LEXICON, "en", NOW, reserve).unfounded("It is $12.") == []
    grounds = Grounds([{"total": 12}], LEXICON, "en", NOW, reserve)
    assert grounds.unfounded("It is $12, in 9 days, or $15.") == ["15"]
    assert grounds.unfounded("In 9 days.") == []
