"""One consent, one send: what may and may not send a flow's write."""

import asyncio
import json
from decimal import Decimal

import pytest

import turnplan
from support import SAMPLES
from support.dialogue import YES, Chat, Crash, engine_of, fill, start
from turnplan import Refused, tool
from turnplan.ports import Event

PAY = """
flows:
  pay:
    examples: [pay a bill]
    slots: {amount: integer, note: text}
    steps:
      - collect: amount
      - confirm: "Pay {{ amount }}?"
      - {action: pay, into: receipt}
      - say: Paid.
      - collect: note
"""
RENEW = """
flows:
  renew:
    steps:
      - {action: rows, into: loans}
      - confirm: Renew?
      - {for_each: loans, as: row, do: [{action: renew}]}
      - say: Renewed.
"""
PROGRESS_SAMPLE = SAMPLES / "conversation-progress-1.json"


def bank(*faults, **marks):
    """A write that raises these errors in turn, and then works. `sent` lists its tries."""
    sent = []

    @tool(writes=True, **marks)
    async def pay(amount: int):
        sent.append(amount)
        if len(sent) <= len(faults):
            raise faults[len(sent) - 1]

    return pay, sent


async def at_summary(*actions, source=PAY, **options):
    chat = Chat(engine_of(source, actions, **options))
    await chat.do(start("pay"), fill(amount=5))
    return chat


async def redeployed(chat, *actions, source=PAY):
    chat.engine = engine_of(source, actions, store=chat.engine.store)


def yes_button(turn):
    return turn.messages[-1].buttons[0].payload


async def test_two_yeses_delivered_again_after_a_crash_pay_once():
    pay, sent = bank(Crash())
    chat = await at_summary(pay)
    with pytest.raises(Crash):
        await chat.say("yes", message_id="m1")
    await chat.say("yes", message_id="m1")
    assert chat.said("write_in_doubt")
    await chat.say("yes", message_id="m2")
    assert chat.said("how_to_send_again") and chat.asking == "retry"
    assert sent == [5]


@pytest.mark.parametrize("how", ["button", "reply_to", "words", "chinese"])
async def test_a_write_in_doubt_is_sent_again_once_for_each_asking(how):
    pay, sent = bank(*[TimeoutError()] * 5)
    chat = await at_summary(pay)
    asked = await chat.say("yes")
    text = {"button": yes_button(asked), "reply_to": "yes", "words": "send it again", "chinese": "再试一次"}[
        how
    ]
    seen = asked.id if how == "reply_to" else None
    await asyncio.gather(*(chat.say(text, reply_to=seen) for _ in range(3)))
    assert len(sent) == 2
    await chat.say(yes_button(chat.turns[-1]))
    assert len(sent) == 3


async def test_the_summarys_own_button_or_turn_never_sends_again():
    pay, sent = bank(TimeoutError())
    chat = await at_summary(pay)
    summary = chat.turns[-1]
    await chat.say(yes_button(summary))
    await chat.say(yes_button(summary))
    await chat.say("yes", reply_to=summary.id)
    await chat.say("send it again", reply_to=summary.id)
    await chat.do(YES)
    assert sent == [5]


async def test_words_that_answered_the_summary_do_not_send_again():
    pay, sent = bank(TimeoutError())
    chat = await at_summary(pay)
    await chat.say("yes, submit it again", plan=turnplan.TurnPlan.from_dict({"task": {"commands": [YES]}}))
    await chat.say("Yes, submit it again!")
    assert sent == [5]


async def test_words_that_tried_a_read_again_do_not_send_the_write_after_it_again():
    (pay, sent), (flaky, _) = bank(TimeoutError()), bank(ValueError())
    source = PAY.replace("- {action: pay,", "- action: rate\n      - {action: pay,")
    chat = await at_summary(pay, tool(flaky, name="rate", writes=False), source=source)
    for words in ("yes", "try again", "try again"):
        await chat.say(words)
    assert sent == [5]
    await chat.say("send it again")
    assert sent == [5, 5]


async def test_a_question_after_a_writes_error_can_be_answered():
    (pay, sent), (ticket, opened) = bank(ValueError("declined")), bank()
    source = PAY.replace("into: receipt", "on_error: [{confirm: '{{ error }}?'}, {action: ticket}]")
    chat = await at_summary(pay, tool(ticket, name="ticket"), source=source)
    await chat.say("yes")
    assert chat.reply == "ValueError: declined?"
    await chat.say("yes")
    assert (sent, opened, chat.stack) == ([5], [5], [])


async def test_a_typed_title_is_no_tap():
    pay, sent = bank(TimeoutError())
    chat = await at_summary(pay, settings={"texts": {"button_yes": "Make it so"}})
    await chat.say("yes")
    await chat.say("Make it so")
    assert sent == [5] and chat.said("how_to_send_again")


async def test_a_crash_in_the_second_try_has_used_up_its_yes():
    pay, sent = bank(ConnectionError(), Crash())
    chat = await at_summary(pay)
    again = {"reply_to": (await chat.say("yes")).id, "message_id": "m"}
    with pytest.raises(Crash):
        await chat.say("yes", **again)
    await chat.say("yes", **again)
    assert len(sent) == 2 and chat.asking == "retry"


async def test_a_message_that_was_cut_short_does_not_answer_a_later_question():
    pay, sent = bank(TimeoutError(), Crash())
    chat = await at_summary(pay)
    await chat.say("yes")
    with pytest.raises(Crash):
        await chat.say("send it again", message_id="m")
    await chat.say("hello")
    await chat.say("send it again", message_id="m")
    assert len(sent) == 2 and chat.state.spent == []


async def test_each_asking_has_its_own_token_and_an_unanswered_button_still_counts():
    pay, sent = bank()
    chat = await at_summary(pay)
    first, second = chat.turns[-1], await chat.say("hello")
    assert yes_button(first) != yes_button(second)
    await chat.say(yes_button(first))
    assert sent == [5]


async def test_a_button_is_spent_although_the_same_summary_comes_back():
    pay, sent = bank(Refused("Too much.", slot="amount"))
    chat = await at_summary(pay)
    button = yes_button(chat.turns[-1])
    await chat.say(button)
    await chat.do(fill(amount=5))
    await chat.say(button)
    assert sent == [5] and chat.said("stale_confirmation")


@pytest.mark.parametrize("second", [ValueError("declined"), Refused("Paid already.")])
async def test_a_later_failure_does_not_settle_an_earlier_doubt(second):
    source = PAY.replace("into: receipt", "on_error: [{say: Nothing was paid.}]")
    chat = await at_summary(bank(TimeoutError(), second)[0], source=source)
    await chat.say("yes")
    await chat.say("send it again")
    assert "Nothing was paid" not in chat.reply
    assert chat.said("left_in_doubt" if isinstance(second, Refused) else "write_in_doubt")


def nested(levels):
    return [nested(levels - 1)] if levels else []


@pytest.mark.parametrize("odd", [lambda: {"a\ud83d": "\ud83d"}, lambda: nested(300), lambda: 10**5000])
async def test_a_result_that_cannot_be_stored_does_not_hide_the_write(odd, tmp_path):
    @tool(writes=True)
    async def pay(amount: int):
        return odd()

    async with turnplan.open_store(f"sqlite:///{tmp_path}/bot.db") as store:
        chat = await at_summary(pay, store=store)
        await chat.say("yes")
        assert "Paid." in chat.reply
        await chat.say("for the rent")
    assert chat.writes == [("pay", {"amount": 5})] and not chat.stack


@pytest.mark.parametrize("marks", [(False, True), (True, False)])
async def test_a_change_of_mark_does_not_run_an_action_again(marks):
    sent = []

    def deployed(writes):
        return tool(lambda amount: sent.append(amount), name="pay", writes=writes)

    chat = await at_summary(deployed(marks[0]))
    await chat.say("yes")
    await redeployed(chat, deployed(marks[1]))
    await chat.do(fill(amount=6))
    assert chat.said("too_late")
    await chat.say("for the rent")
    assert sent == [5] and not chat.stack


@pytest.mark.parametrize("was_marked", [True, False])
async def test_a_yes_covers_the_defaults_that_the_write_had_at_the_summary(was_marked):
    sent = []

    def in_euros(amount: int, currency: str = "EUR"): ...

    def in_dollars(amount: int, currency: str = "USD"):
        sent.append(currency)

    chat = await at_summary(tool(in_euros, name="pay", writes=was_marked))
    await redeployed(chat, tool(in_dollars, name="pay", writes=True))
    await chat.say("yes")
    assert sent == ["EUR"]


@pytest.mark.parametrize("before", [lambda amount: None, lambda amount, fee=Decimal("1.5"): None])
async def test_a_default_that_is_new_or_has_no_type_needs_a_new_yes(before):
    sent = []

    @tool(writes=True)
    def pay(amount: int, fee=3):
        sent.append(fee)

    chat = await at_summary(tool(before, name="pay", writes=True))
    await redeployed(chat, pay)
    await chat.say("yes")
    assert (sent, chat.asking) == ([], "confirm")
    await chat.say("yes")
    assert sent == [3]


def library(count, dies_at=None):
    sent = []

    @tool(writes=True)
    async def renew(row: int):
        sent.append(row)
        if len(sent) == dies_at:
            raise Crash

    return [tool(lambda: list(range(count)), name="rows"), renew], sent


@pytest.mark.parametrize("dies_at", [1, 8, 9, 10, 11, 250])
async def test_a_long_loop_goes_on_after_a_crash_from_the_write_in_doubt(dies_at):
    actions, sent = library(300, dies_at)
    chat = Chat(engine_of(RENEW, actions))
    await chat.do(start("renew"))
    with pytest.raises(Crash):
        await chat.say("yes")
    assert len((await chat.engine.state(chat.id)).active.writes) == dies_at
    await chat.say("yes")
    assert len(sent) == dies_at
    await chat.say("send it again")
    assert sent == [*range(dies_at), *range(dies_at - 1, 300)] and chat.reply == "Renewed."
    await chat.engine.delete(chat.id)
    assert await chat.engine.store.load(f"progress:{chat.id}") is None


@pytest.mark.parametrize("dies_at", [1, 8, 9, 10, 11, 20])
async def test_what_was_said_before_a_crash_reaches_the_customer_once(dies_at):
    source = RENEW.replace("[{action: renew}]", "[{say: 'Loan {{ row }}.'}, {action: renew}]")
    chat = Chat(engine_of(source, library(20, dies_at)[0]))
    await chat.do(start("renew"))
    with pytest.raises(Crash):
        await chat.say("yes")
    turns = [await chat.say("yes"), await chat.say("send it again")]
    said = [message.text for turn in turns for message in turn.messages]
    assert [text for text in said if text.startswith("Loan")] == [f"Loan {row}." for row in range(20)]


@pytest.mark.parametrize("with_person", [False, True])
async def test_a_crash_does_not_hide_that_another_task_was_left_in_doubt(with_person):
    (pay, _), (actions, _) = bank(TimeoutError()), library(1, dies_at=1)
    source = PAY + RENEW.replace("flows:", "")
    chat = await at_summary(pay, *actions, source=source)
    await chat.say("yes")
    await chat.do(start("renew"))
    await redeployed(chat, pay, *actions, source=source.replace("Paid.", "Settled."))
    with pytest.raises(Crash):
        await chat.say("yes")
    if with_person:
        await chat.engine.take_over(chat.id)
        assert (await chat.say("hello")).messages == []
        await chat.engine.release(chat.id)
    await chat.say("yes")
    assert chat.said("left_in_doubt") and chat.stack == ["renew"]
    await chat.say("send it again")
    assert chat.reply == "Renewed."


async def test_what_a_loop_of_writes_stores_grows_with_its_length():
    async def stored(count):
        store, sizes = turnplan.open_store("memory:"), []
        commit = store.commit

        async def measured(key, version, state, events):
            sizes.append(len(json.dumps([state, *(event.data for event in events)])))
            return await commit(key, version, state, events)

        store.commit = measured
        chat = Chat(engine_of(RENEW, library(count)[0], store=store))
        await chat.do(start("renew"))
        await chat.say("yes")
        return sum(sizes)

    assert await stored(500) < 11 * await stored(50)


@pytest.mark.parametrize(
    ("count", "step"), [(10_001, "{action: renew}"), (6_000, "{if: row >= 0, then: [{action: renew}]}")]
)
async def test_a_loop_past_the_limit_is_refused_before_its_first_write(count, step):
    actions, sent = library(count)
    chat = Chat(engine_of(RENEW.replace("{action: renew}", step), actions))
    await chat.do(start("renew"))
    turn = await chat.say("yes")
    assert not sent and f"{count:,} items" in turn.errors[0]


async def test_the_stored_sample_of_a_loop_that_was_cut_short_goes_on():
    store = turnplan.open_store("memory:")
    for key, record in json.loads(PROGRESS_SAMPLE.read_text(encoding="utf-8")).items():
        await store.commit(key, 0, record["state"], [Event(**event) for event in record["events"]])
    actions, sent = library(14)
    chat = Chat(engine_of(RENEW, actions, store=store, settings={"expire_after_minutes": 1e9}))
    await chat.say("yes")
    await chat.say("send it again")
    assert sent == [11, 12, 13]


async def test_a_yes_in_reply_to_a_turn_that_has_not_happened_confirms_nothing():
    pay, sent = bank()
    chat = await at_summary(pay)
    await chat.say("yes", reply_to=chat.turns[-1].id + 1)
    assert (chat.asking, sent) == ("confirm", [])


async def test_a_summary_in_a_called_flow_stands_for_the_values_of_its_caller_too():
    source = """
    flows:
      pay:
        slots: {amount: integer}
        steps: [{collect: amount}, {call: check}, {action: pay}]
      check:
        steps: [{confirm: "Shall I pay?"}]
    """
    pay, sent = bank()
    chat = await at_summary(pay, source=source)
    await chat.do(fill(amount=500))
    await chat.say(yes_button(chat.turns[0]))
    assert (chat.asking, sent) == ("confirm", [])


GATHERED = """
flows:
  renew:
    steps:
      - {action: rows, into: loans}
      - {for_each: loans, into: passes, do: [{set: {row: item.id}}]}
      - confirm: Renew?
      - say: Renewed.
"""


async def test_a_summary_that_the_first_release_showed_after_a_long_loop_takes_its_yes():
    sample = json.loads((SAMPLES / "conversation-passes-1.json").read_bytes())
    chat = Chat(engine_of(GATHERED, {"rows": lambda: []}, settings={"expire_after_minutes": 1e9}))
    await chat.engine.store.commit("conversation:c1", 0, sample["state"], [Event("turn", sample["turn"])])
    await chat.say("yes")
    assert chat.reply == "Renewed."
