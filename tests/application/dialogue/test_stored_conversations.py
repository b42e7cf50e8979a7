"""The sample is what `support/stored_conversations.py` printed in the second format."""

import json

from support import SAMPLES
from support.dialogue import Chat, fill, start
from support.stored_conversations import engine
from turnplan import open_store
from turnplan.ports import Event

SAMPLE = json.loads((SAMPLES / "conversations-midway-2.json").read_bytes())


async def restored(name):
    """The conversation, and a list of all that is written from now on."""
    store, sent, key = open_store("memory:"), [], f"conversation:{name}"
    await store.commit(key, 0, SAMPLE[key]["state"], [Event(**event) for event in SAMPLE[key]["events"]])
    return Chat(engine(store, sent), conversation_id=name), sent


async def test_a_sealed_secret_reaches_its_action():
    chat, sent = await restored("sealed")
    await chat.say("yes", reply_to=2)
    assert (sent, chat.stack) == (["7351"], [])


async def test_a_closure_still_closes_its_order_and_no_other():
    chat, _ = await restored("closed")
    await chat.do(start("refund"), fill(order_id="A100"))
    assert ("the tent" in chat.reply, chat.stack) == (True, [])
    await chat.do(start("refund"), fill(order_id="A200"))
    assert chat.asking == "confirm"


async def test_a_write_that_was_cut_short_is_told_of_and_sent_again_under_its_key():
    chat, sent = await restored("cut")
    await chat.say("yes", message_id="m1")
    assert (chat.reply.splitlines()[0], chat.asking, sent) == ("Sending the money.", "retry", [])
    await chat.say("send it again")
    assert (chat.reply, sent) == ("Refunded.", [SAMPLE["idempotency_key"]["state"]])


async def test_the_message_that_led_to_it_answers_no_later_question():
    chat, sent = await restored("cut")
    await chat.say("hello")
    await chat.say("send it again", message_id="m1")
    assert (chat.asking, sent) == ("retry", [])
