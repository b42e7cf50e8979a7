"""A write that closes other flows off."""

import pytest

import turnplan
from support.camping import CONTENTS, Model, camping_shop, scrap
from support.dialogue import YES, Chat, bot_of, engine_of, fill, start, task
from turnplan.domain.dialogue.flows.subjects import shared_subject

ONE_WAY, BOTH_WAYS = {"scrap": ["refund"]}, {"scrap": ["refund"], "refund": ["scrap"]}
SCRAP = start("scrap"), fill(order_id="A100")


def refund(order="A100"):
    return start("refund"), fill(method="visa", **({"order_id": order} if order else {}))


def is_closed(chat):
    return "because of your earlier request" in chat.reply


def written(chat):
    return [(name, arguments["order_id"]) for name, arguments in chat.writes]


@pytest.mark.parametrize(("language", "title"), [("en", "refund"), ("zh", "退款"), ("es", "reembolso")])
async def test_the_summary_says_what_is_closed_off(language, title):
    chat = camping_shop(excludes=ONE_WAY, language=language)
    await chat.do(*SCRAP, language=language)
    assert chat.reply.endswith(chat.default("closes_off", value="A100", flows=title))


async def test_a_write_closes_the_same_order_and_no_other():
    chat = camping_shop(excludes=ONE_WAY)
    await chat.do(*SCRAP)
    await chat.say("yes")
    for named in ("A100", "the one with the tent"):
        await chat.do(*refund(named))
        assert (is_closed(chat), chat.stack) == (True, [])
    await chat.do(*refund("A200"))
    await chat.say("yes")
    assert written(chat) == [("scrap", "A100"), ("refund", "A200")]


async def test_a_correction_cannot_reach_a_closed_order():
    chat = camping_shop(excludes=ONE_WAY)
    await chat.do(*SCRAP)
    await chat.say("yes")
    await chat.do(*refund("A200"))
    await chat.do(fill(order_id="A100"), YES)
    assert (is_closed(chat), written(chat)) == (True, [("scrap", "A100")])


async def test_nothing_is_closed_until_the_write_has_run():
    chat = camping_shop(excludes=ONE_WAY)
    await chat.do(*SCRAP)
    await chat.say("never mind")
    await chat.do(*refund())
    assert chat.asking == "confirm"


async def test_a_flow_may_exclude_itself():
    chat = camping_shop(excludes={"scrap": "scrap"})
    await chat.do(*SCRAP)
    assert "a second time" in chat.reply
    await chat.say("yes")
    await chat.do(*SCRAP)
    assert (is_closed(chat), len(chat.writes)) == (True, 1)


@pytest.mark.parametrize("order", ["A100", "the one with the tent", None])
async def test_a_waiting_request_can_go_first_and_then_both_are_done(order):
    chat = camping_shop(excludes=ONE_WAY)
    await chat.do(*SCRAP, *refund(order))
    assert (chat.asking, chat.buttons) == ("first", ["refund", "scrapping"])
    await chat.say("refund")
    if not order:
        await chat.say("A100")
    await chat.say("yes")
    await chat.say("yes")
    assert written(chat) == [("refund", "A100"), ("scrap", "A100")]


@pytest.mark.parametrize(("title", "flow"), [("refund", "refund"), ("scrapping", "scrap")])
async def test_of_two_that_exclude_each_other_the_customer_chooses_one(title, flow):
    chat = camping_shop(excludes=BOTH_WAYS)
    await chat.do(*SCRAP, *refund())
    assert "Only one" in chat.reply
    await chat.tap(title)
    await chat.say("yes")
    assert (written(chat), is_closed(chat), chat.stack) == ([(flow, "A100")], True, [])


async def test_the_request_that_gave_way_is_told_so_though_its_order_has_left_the_list():
    def list_orders() -> list[str]:
        return [each for each in CONTENTS if each not in done]

    done, chat = [], camping_shop(excludes=BOTH_WAYS, actions=[list_orders])
    await chat.do(*SCRAP, *refund())
    await chat.tap("refund")
    done.append("A100")
    await chat.say("yes")
    assert (is_closed(chat), chat.stack) == (True, [])


@pytest.mark.parametrize(("picked", "asking"), [("A200", "confirm"), ("A100", "first"), (None, "first")])
async def test_a_model_picks_what_a_waiting_request_is_about(picked, asking):
    chat = camping_shop(Model(lambda *_: picked), excludes=BOTH_WAYS)
    await chat.say("scrap A100 and refund the dearest", plan=task(*SCRAP, *refund(None)))
    assert chat.asking == asking


async def test_what_was_picked_for_a_waiting_request_is_shown_before_its_write():
    chat = camping_shop(Model(lambda *_: "A200"), excludes={"scrap": ["hurry"]})
    await chat.say("scrap A100 and hurry the dearest", plan=task(*SCRAP, start("hurry")))
    await chat.say("yes")
    assert (written(chat), chat.asking, "A200" in chat.reply) == ([("scrap", "A100")], "confirm", True)


@pytest.mark.parametrize("text", ["yes", "continue", "why?", "how long does it take", "both"])
async def test_only_a_choice_answers_which_goes_first(text):
    chat = camping_shop(excludes=BOTH_WAYS)
    await chat.do(*SCRAP, *refund())
    await chat.say(text)
    assert (chat.asking, chat.writes) == ("first", [])


async def test_calling_the_other_request_off_settles_it():
    chat = camping_shop(excludes=BOTH_WAYS)
    await chat.do(*SCRAP, *refund())
    await chat.do({"command": "cancel_flow", "flow": "refund"})
    assert (chat.asking, chat.stack) == ("confirm", ["scrap"])


async def test_a_yes_that_comes_with_a_conflicting_request_is_held_back():
    chat = camping_shop(excludes=ONE_WAY)
    await chat.do(*SCRAP)
    await chat.do(YES, *refund())
    assert (chat.asking, chat.writes) == ("first", [])


@pytest.mark.parametrize("commands", [(*SCRAP, *refund("A200")), (*refund(), *SCRAP)])
async def test_requests_that_can_both_be_done_as_they_stand_ask_nothing(commands):
    chat = camping_shop(excludes=ONE_WAY)
    await chat.do(*commands)
    await chat.say("yes")
    await chat.say("yes")
    assert len(chat.writes) == 2


async def test_an_order_that_a_flow_works_out_itself_is_closed_at_its_write():
    source = """
    flows:
      chosen: {excludes: latest, slots: {order_id: text}, steps: [collect: order_id, action: scrap]}
      latest: {slots: {order_id: text}, steps: [set: {order_id: "'A100'"}, action: scrap]}
    """
    chat = Chat(engine_of(source, [scrap]))
    await chat.do(start("chosen"), fill(order_id="A100"))
    await chat.do(start("latest"))
    assert (is_closed(chat), written(chat)) == (True, [("scrap", "A100")])


async def test_a_sign_in_that_both_flows_call_is_not_what_they_are_about():
    source = """
    flows:
      sign_in:
        slots: {account: {pattern: 'S[0-9]+'}}
        steps:
          - if: not customer
            then: [collect: account, {remember: {customer: account}, final: true}]
      vacate:
        excludes: enlarge
        slots: {unit: text}
        steps: [call: sign_in, collect: unit, {action: scrap, with: {order_id: unit}}]
      enlarge: {slots: {unit: text}, steps: [call: sign_in, collect: unit, confirm: Enlarge?]}
    """
    chat = Chat(engine_of(source, [scrap]))
    await chat.do(start("vacate"), fill(account="S1", unit="attic"))
    await chat.do(start("enlarge"), fill(unit="attic"))
    assert is_closed(chat)
    await chat.do(start("enlarge"), fill(unit="cellar"))
    assert chat.asking == "confirm"


async def test_flows_with_no_shared_subject_are_closed_altogether_and_also_when_called():
    source = """
    flows:
      leave: {excludes: offer, steps: [confirm: Leave?, {action: scrap, with: {order_id: "'A1'"}}]}
      offer: {if: false, steps: [say: A gift!]}
      menu: {steps: [call: offer]}
    """
    chat = Chat(engine_of(source, [scrap]))
    await chat.do(start("leave"))
    await chat.do(YES)
    await chat.do(start("menu"))
    assert chat.reply == "Sorry, that (offer) is no longer possible, because of your earlier request (leave)."


@pytest.mark.parametrize(
    ("one", "other", "subject"),
    [
        ("{customer_id: text, order: text}", "{customer_id: text, order_id: text}", ("order", "order_id")),
        ("{a_id: text, b: {from_focus: trip}}", "{a_id: text, c: {from_focus: trip}}", ("b", "c")),
        (
            "{note: text, line_id: text, card_id: text}",
            "{card_id: text, note: text, line_id: text}",
            ("line_id",) * 2,
        ),
        ("{reason: text, booking: text}", "{reason: text, booking: text}", ("booking", "booking")),
        ("{reason: text, day: date}", "{reason: text, day: date}", None),
        ("{pin: {pattern: '[0-9]+', secret: true}}", "{pin: {pattern: '[0-9]+', secret: true}}", None),
    ],
)
def test_the_subject_is_the_surest_slot_that_both_flows_have(one, other, subject):
    flows = bot_of(f"flows: {{a: {{slots: {one}, steps: [end]}}, b: {{slots: {other}, steps: [end]}}}}").flows
    assert shared_subject(flows["a"], flows["b"], flows) == subject


def test_an_unknown_flow_is_reported_with_its_line(tmp_path):
    (tmp_path / "bot.yaml").write_text("flows:\n  refund:\n    steps: [end]\n    excludes: [refnud]\n")
    with pytest.raises(turnplan.SetupError, match=r"bot.yaml:4: .*No flow is named 'refnud'.*refund"):
        turnplan.load_bot(tmp_path)


CUPS = """
flows:
  buy:
    excludes: [buy]
    slots: {cup: {choices: cups}}
    steps: [{action: list_cups, into: cups}, {collect: cup}, {confirm: Sure}, {action: buy}]
"""


async def test_a_refusal_names_a_choice_by_its_label():
    def list_cups():
        return {"c1": "tin cup", "c2": "china cup"}

    @turnplan.tool(writes=True)
    def buy(cup: str): ...

    chat = Chat(engine_of(CUPS, [list_cups, buy]))
    await chat.do(start("buy"), fill(cup="c1"))
    await chat.say("yes")
    await chat.do(start("buy"), fill(cup="c1"))
    assert "no longer possible for tin cup, because" in chat.reply
