"""Conversations that hold a secret, a closure and a write that was cut short.

Run this file to print what the installed release stores for them.
"""

import asyncio
import json
from contextlib import suppress

from support.dialogue import YES, Chat, Clock, Crash, engine_of, fill, start
from support.stored_runs import dumped
from turnplan import Context, open_store, tool

KEY = "k" * 32
BOT = r"""
flows:
  change_pin:
    slots: {pin: {pattern: '\d{4}', secret: true}}
    steps: [{collect: pin}, {confirm: "Change it?"}, {action: set_pin}]
  scrap:
    excludes: [refund]
    slots: {order_id: &order {choices: orders}}
    steps:
      - &orders {action: list_orders, into: orders}
      - collect: order_id
      - confirm: Scrap it?
      - action: scrap
  refund:
    slots: {order_id: *order}
    steps:
      - *orders
      - collect: order_id
      - confirm: Refund it?
      - say: Sending the money.
      - action: refund
      - say: Refunded.
"""


def engine(store, sent, *, dies=False):
    def list_orders() -> dict[str, str]:
        return {"A100": "the tent", "A200": "the kettle"}

    @tool(writes=True)
    def set_pin(pin: str):
        sent.append(pin)

    @tool(writes=True)
    def scrap(order_id: str):
        sent.append(order_id)

    @tool(writes=True)
    async def refund(order_id: str, context: Context):
        sent.append(context.idempotency_key)
        if dies:
            raise Crash

    actions = [list_orders, set_pin, scrap, refund]
    return engine_of(BOT, actions, store=store, clock=Clock(), secret_key=KEY)


async def stored():
    store, sent, names = open_store("memory:"), [], ("sealed", "closed", "cut")
    sealed, closed, cut = (Chat(engine(store, sent, dies=True), "en", name) for name in names)
    await sealed.do(start("change_pin"))
    await sealed.say("7351")
    await closed.do(start("scrap"), fill(order_id="A100"))
    await closed.do(YES)
    await cut.do(start("refund"), fill(order_id="A200"))
    with suppress(Crash):
        await cut.say("yes", message_id="m1")
    await store.commit("idempotency_key", 0, sent[-1], [])
    return await dumped(store, ["idempotency_key", *(f"conversation:{name}" for name in names)])


if __name__ == "__main__":
    print(json.dumps(asyncio.run(stored())))
