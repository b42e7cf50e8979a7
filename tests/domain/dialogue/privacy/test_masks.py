import pytest
from pydantic import ValidationError

from turnplan.domain.dialogue.bot.definition import Bot, masks_of

ALL = masks_of(Bot(mask=["card", "phone", "email", "id_card"], languages=["en", "zh", "es"]))

CARDS = [
    "4111111111111111",
    "4111 1111 1111 1111",
    "4111-1111-1111-1111",
    "4111.1111.1111.1111",
    "4111 - 1111 - 1111 - 1111",
    "41111111 11111111",
    "4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1",
    "４１１１　１１１１　１１１１　１１１１",
    "4111\u00a01111\u00a01111\u00a01111",
    "4111 1111 1111 1112",  # A slip.
    "3782 822463 10005",
    "378282246310005",
    "2223003122003222",
    "6205 5000 0000 0000 004",
    "6205500000000000004",
]
PHONES = [
    "13800138000",
    "138 0013 8000",
    "138-0013-8000",
    "138  0013  8000",
    "138 - 0013 - 8000",
    "138，0013，8000",
    "1380 0138 000",
    "13800 138000",
    "1 3 8 0 0 1 3 8 0 0 0",
    "幺三八零零一三八零零零",
    "138.0013.8000",
    "１３８００１３８０００",
    "+86 138 0013 8000",
    "+8613800138000",
    "(+86)13800138000",
    "008613800138000",
    "010-62345678",
    "(415) 555-2671",
    "415.555.2671",
    "1-800-555-0199",
    "+1 (415) 555-2671",
    "+44 20 7946 0958",
    "07700 900123",
    "612 34 56 78",
]
EMAILS = [
    "bo@example.com",
    "Bo.Li+x@mail.example.co.uk",
    "ｂｏ＠ｅｘａｍｐｌｅ．ｃｏｍ",
    "13800138000@example.com",
    "josé@example.es",
    "bo @ example.com",
    "张三@example.com",
    "zhang.三@example.cn",
    "bo@例子.中国",
    "张三@邮件.例子.com",
]
ID_CARDS = [
    "11010519491231002X",
    "110105 19491231 002x",
    "110105199003074514",
    "1101 0519 4912 3100 2X",
    "078-05-1120",
    "12345678Z",
    "X1234567L",
]
KINDS = {"card": CARDS, "phone": PHONES, "email": EMAILS, "id_card": ID_CARDS}


@pytest.mark.parametrize(("kind", "typed"), [(kind, each) for kind in KINDS for each in KINDS[kind]])
def test_a_value_is_hidden_however_it_is_typed(kind, typed):
    for sentence in ("{}", "it is {}, thanks", "Use {}.", "我的是{}请查一下", "({})"):
        assert ALL.hide(sentence.format(typed)) == sentence.format(f"[{kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "order A1001 and order 100234",
        "order 2024031512345678",
        "order 112-1234567-1234567",
        "parcel SF13800138000",
        "order 4155552671",
        "on 2026-03-10 14:30 or 10.03.2026",
        "2026-03-10 2026-03-11 2026-03-12",
        "¥13800138000 or 1,234,567.89 or 186.50",
        "the visa ending 4242",
        "rooms 204 305 406 507 608",
        "my phone broke on 2026-03-10 and cost 12999.00",
        "2 @ 5.00 each",
        "from 192.168.100.200",
        "my phone order 12345678 is late",
        "I paid by card, and the order number is 5123456789012345",
        "手机的订单号是88231907，还没发货",
        "有 1280-2180元的手机吗",
        "手机预算3000-5000",
        "the 300 500 1000 packs, at 699 799 899",
        "my phone bill of 20260310",
        "parcel 9400 1118 0123 4567 8901 23",
        "see you @ home.thanks",
        "我已经@客服了。谢谢",
    ],
)
def test_ids_dates_and_amounts_are_left(text):
    assert ALL.hide(text) == text


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("TEL13800138000", "TEL[phone]"),
        ("订单 13800138000", "订单 [phone]"),
        ("charge the order to 4111111111111111", "charge the order to [card]"),
        ("order 12345678, call me on 62345678", "order 12345678, call me on [phone]"),
        ("call me on 62345678 $20 is missing", "call me on [phone] $20 is missing"),
        ("4111111111111111 CVV: 123", "[card] CVV: [hidden]"),
        ("安全码是１２３", "安全码是[hidden]"),
    ],
)
def test_the_words_beside_a_number_are_read(typed, kept):
    assert ALL.hide(typed) == kept


def test_a_field_for_a_reference_is_left_though_it_has_a_cards_check_digit():
    number = "4532015112830366"
    assert ALL.hide({"order_id": number, "order_card": number}) == {
        "order_id": number,
        "order_card": "[card]",
    }


def test_numbers_beside_a_card_are_left():
    assert ALL.hide("pay 50 4111 1111 1111 1111 12/29") == "pay 50 [card] 12/29"
    assert ALL.hide("4111111111111111 5555555555554444") == "[card] [card]"
    assert ALL.hide("4012 8888 8888 1881 139 0013 9001") == "[card]"
    assert ALL.hide("13800138000/13900139000") == "[phone]/[phone]"


def test_a_bare_number_is_a_phone_where_the_text_says_so():
    assert ALL.hide("call me on 4155552671") == "call me on [phone]"
    assert ALL.hide({"home_phone": 62345678, "total": 62345678}) == {
        "home_phone": "[phone]",
        "total": 62345678,
    }


def test_only_the_named_kinds_are_hidden():
    assert masks_of(Bot(mask="card")).hide("13800138000, 4111111111111111") == "13800138000, [card]"


def test_the_business_may_give_a_number_to_call():
    assert ALL.outgoing.hide("Call 010-62345678 about 4111111111111111") == "Call 010-62345678 about [card]"


@pytest.mark.parametrize("mask", [r"\bMB\d{6}\b", {"pattern": r"MB\w{6}"}])
def test_a_pattern_is_found_in_any_case_and_width(mask):
    assert masks_of(Bot(mask=[mask])).hide("会员号ｍｂ１２３４５６谢谢") == "会员号[hidden]谢谢"


def test_a_pattern_that_runs_out_of_time_hides_everything():
    assert masks_of(Bot(mask=["(a|aa)+b"])).hide("a" * 200 + " b") == "[hidden]"


@pytest.mark.parametrize(
    ("mask", "problem"), [("cards", "closest are: card"), ("(", "not a regular expression")]
)
def test_a_faulty_mask_is_refused(mask, problem):
    with pytest.raises(ValidationError, match=problem):
        Bot(mask=[mask])


@pytest.mark.parametrize("gap", ["\n", ",", "、", ", ", "\u200b"])
def test_a_card_is_found_however_its_groups_are_parted(gap):
    assert ALL.hide(gap.join(["4111", "1111", "1111", "1111"])) == "[card]"


@pytest.mark.parametrize("text", ["4001, 4002, 4003, 4004", "4111\n1111\n1111\n1112", "4111111,1111111,11"])
def test_a_list_of_numbers_is_no_card(text):
    assert ALL.hide(text) == text


@pytest.mark.parametrize(
    ("cue", "number", "mark"),
    [
        ("my card is ", "4111111111111112", "[card]"),
        ("visa ", "4111 1111 111 1111", "[card]"),
        ("银行卡号", "6222021234567890123", "[card]"),
        ("my ssn is ", "078051120", "[id_card]"),
        ("身份证", "110105491231002", "[id_card]"),
        ("mi dni es ", "12345678A", "[id_card]"),
    ],
)
def test_a_number_with_a_slip_is_hidden_where_the_text_says_what_it_is(cue, number, mark):
    assert ALL.hide(cue + number) == cue + mark
    assert ALL.hide(number) == number
