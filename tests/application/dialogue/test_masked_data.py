"""Masks, for the values that come from the business: actions, facts, notices and operators."""

import json

import pytest

from support.bank import Branch
from turnplan import tool
from turnplan.domain.messages import RawCall

CARD, OTHER_CARD, PHONE, OTHER_PHONE = "4012888888881881", "5105105105105100", "13900139001", "13700139001"
CARRIER = r"""
    mask: [card, phone, email, 'MB\d{6}']
    policy: Our hotline is 415-555-0100.
    facts: {me: profile}
    flows:
      account:
        examples: [show my account]
        steps:
          - {action: profile, into: me}
          - say: "{{ me.phone }}, {{ me.member }}"
      pay:
        examples: [pay my bill]
        slots: {method: {choices: cards}}
        steps:
          - {action: my_cards, into: cards}
          - collect: method
          - confirm: "Pay with {{ shown.method }}?"
          - {action: charge, with: {what: method}}
      suspend:
        examples: [suspend a line]
        slots: {line: {choices: lines}}
        steps:
          - {action: my_lines, into: lines}
          - collect: line
          - confirm: "Suspend {{ line }}?"
          - {action: charge, with: {what: line}}
      gift:
        examples: [send a gift]
        slots: {phone: {pattern: '1\d{10}'}}
        steps:
          - {agent: Find the number., tools: [my_lines, owner], fills: [phone]}
          - collect: phone
          - confirm: "To {{ phone }}?"
      visit:
        started_by: host
        slots: {note: text}
        steps: [{say: "{{ note }}"}]
"""


@pytest.fixture
async def chat(tmp_path, caplog):
    chat = Branch(tmp_path, caplog)
    chat.given = given = []

    def profile():
        return {"phone": PHONE, "member": "MB654321", "home_phone": "62345678", "order": "10023456"}

    def my_cards():
        return [{"label": "Mastercard 5105 1051 0510 5100", "id": OTHER_CARD}, {"id": CARD, "label": "Visa"}]

    def my_lines():
        return [PHONE, OTHER_PHONE]

    def owner(phone: str):
        given.append(phone)

    @tool(writes=True)
    def charge(what: str):
        given.append(what)

    chat.start = lambda: chat.restart(CARRIER, [profile, my_cards, my_lines, owner, charge])
    chat.start()
    yield chat
    for store in chat.stores:
        await store.aclose()


def plan(*commands, **slots):
    return {"task": {"commands": [*commands, *([{"command": "set_slots", "slots": slots}] if slots else [])]}}


def heard(chat):
    assert chat.model.heard
    return "\n".join(chat.model.heard)


@pytest.mark.parametrize("typed", ["5105-1051-0510-5100", "the one ending 5100", "mastercard"])
async def test_a_card_that_an_action_returns_reaches_only_the_next_action(chat, typed):
    await chat.says("pay my bill", typed)
    assert chat.turns[-1].text != OTHER_CARD
    assert chat.turns[-1].messages[-1].text == "Pay with Mastercard ••••5100?"
    chat.start()
    await chat.says("yes", "zzz qqq")
    assert chat.given == [OTHER_CARD]
    assert not await chat.leaks(CARD, OTHER_CARD, "5105 1051", "5105-1051") and not await chat.sealed()


async def test_the_customer_reads_a_phone_that_no_model_is_sent(chat):
    await chat.says("show my account", "zzz qqq")
    assert chat.turns[0].messages[0].text == f"{PHONE}, ••••4321"
    assert PHONE not in heard(chat) and "62345678" not in heard(chat) and not await chat.leaks("MB654321")
    assert "10023456" in heard(chat) and "415-555-0100" in heard(chat)


async def test_a_model_answers_with_a_stand_in_and_the_customer_gets_the_value(chat):
    chat.model.plans.append({"knowledge": {"intents": [], "answer": "Your number is ••••9001."}})
    await chat.says("which number do you have for me")
    assert [each.text for each in chat.turns[-1].messages] == [f"Your number is {PHONE}."]
    assert PHONE not in heard(chat)


async def test_a_model_picks_among_phones_that_end_alike(chat):
    chat.model.plans += [plan({"command": "start_flow", "flow": "suspend"}), plan(line="••••9001 (2)")]
    await chat.says("freeze whichever my second sim is", "yes")
    assert chat.given == [OTHER_PHONE]
    assert PHONE not in heard(chat) and OTHER_PHONE not in heard(chat)


async def test_an_agent_passes_on_a_phone_that_it_never_sees(chat):
    replies = [RawCall("my_lines", {}), RawCall("owner", json.dumps({"phone": "••••9001 (2)"}))]
    chat.model.plans += [*replies, {"phone": "••••9001"}]
    await chat.says("send a gift")
    assert chat.given == [OTHER_PHONE] and chat.turns[-1].messages[-1].text == f"To {PHONE}?"
    assert PHONE not in heard(chat) and OTHER_PHONE not in heard(chat)


async def test_the_host_and_an_operator_may_give_a_number_to_call(chat):
    turn = await chat.engine.notify(chat.id, flow="visit", slots={"note": f"Call {OTHER_PHONE} about {CARD}"})
    assert turn.messages[0].text == f"Call {OTHER_PHONE} about ••••1881"
    await chat.engine.say(chat.id, "Write to ann@example.com")
    await chat.engine.release(chat.id)
    await chat.says("zzz qqq")
    assert OTHER_PHONE not in heard(chat) and "ann@" not in heard(chat) and not await chat.leaks(CARD)


async def test_a_card_that_is_cut_through_in_a_message_too_long_to_read_is_not_kept(chat):
    addresses = f"{'a' * 60}@{'b' * 31}.com " * 4  # Once these are masked, the cut is in what is kept.
    await chat.says(f"{addresses}{CARD} {'and so on ' * 400}")
    assert chat.said("too_long")
    assert not await chat.leaks(CARD[:10])
