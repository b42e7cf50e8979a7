"""One contender of `dialogue_peers`: python dialogue_refunds.py BOT STORE [DURABILITY].

It obeys a line at a time: a number is so many refunds, answered by the CPU seconds per turn, and `weigh` is
answered by the bytes per conversation, and ends it.
"""

import asyncio
import gc
import re
import sqlite3
import sys
import tempfile
import time
import tracemalloc
from contextlib import asynccontextmanager, closing
from itertools import count
from pathlib import Path
from statistics import median
from typing import TypedDict

WEIGHED, REASON = 30, "it arrived cracked"
BOT = r"""
name: Refund desk
languages: [en]
flows:
  refund:
    description: Refund an order.
    examples: [I want a refund]
    slots:
      order_id: {type: text, pattern: 'A\d{4}'}
      reason: {type: text}
    steps:
      - {collect: order_id, ask: "Which order?"}
      - {collect: reason, ask: "What went wrong?"}
      - confirm: "Refund {{ order_id }}?"
      - action: pay
      - say: "Refunded {{ order_id }}."
"""


def checked(send, ledger):
    """A refund in which every reply is checked, and only the yes may write."""

    async def refund(number):
        order = f"A{number % 10_000:04}"
        replies = ["Which order?", "What went wrong?", f"Refund {order}?", f"Refunded {order}."]
        for index, text in enumerate(["I want a refund", order, REASON, "yes"]):
            reply = await send(f"c{number}", text, index == 0)
            assert reply == replies[index], reply
            assert ledger == ([(order, REASON)] if text == "yes" else []), ledger
        ledger.clear()

    return refund


def url_of(folder, store):
    return f"sqlite:///{folder}/bot.db" if store == "sqlite" else "memory:"


@asynccontextmanager
async def plain(folder, store):
    import turnplan

    @turnplan.tool(writes=True)
    async def pay(order_id: str, reason: str) -> None:
        ledger.append((order_id, reason))

    async def send(conversation, text, first):
        return (await engine.send(conversation, text)).messages[-1].text

    ledger = []
    (folder / "bot.yaml").write_text(BOT)
    async with turnplan.load_bot(folder, store=url_of(folder, store), actions=[pay]) as engine:
        yield checked(send, ledger)


@asynccontextmanager
async def shop(folder, store):
    import turnplan

    async def refund(number):
        for text in "I want a refund", "A1001", REASON, "yes":
            turn = await engine.send(f"c{number}", text)
            assert any(action.writes for action in turn.actions) == (text == "yes"), turn.messages
        assert not turn.errors and not turn.state.stack, turn.messages
        backend.ORDERS["A1001"].status = "delivered"
        backend.RECEIPTS.clear()

    async with turnplan.load_bot("examples/shop", store=url_of(folder, store)) as engine:
        backend = next(module for module in list(sys.modules.values()) if "RECEIPTS" in vars(module))
        yield refund


@asynccontextmanager
async def langgraph(folder, store, durability):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import END, START, StateGraph
    from langgraph.types import Command, interrupt

    class State(TypedDict, total=False):
        text: str
        order_id: str
        reason: str
        agreed: bool
        reply: str

    def order(state):
        while not (found := re.search(r"A\d{4}", interrupt("Which order?"))):
            pass
        return {"order_id": found[0]}

    def pay(state):
        ledger.append((state["order_id"], state["reason"]))
        return {"reply": f"Refunded {state['order_id']}."}

    async def send(conversation, text, first):
        message = {"text": text} if first else Command(resume=text)
        state = graph.invoke(message, {"configurable": {"thread_id": conversation}}, durability=durability)
        return state["__interrupt__"][0].value if "__interrupt__" in state else state["reply"]

    ledger, builder = [], StateGraph(State).add_node(order).add_node(pay)
    builder.add_node("why", lambda state: {"reason": interrupt("What went wrong?")})
    builder.add_node("confirm", lambda state: {"agreed": interrupt(f"Refund {state['order_id']}?") == "yes"})
    builder.add_conditional_edges(START, lambda state: "order" if "refund" in state["text"] else END)
    builder.add_edge("order", "why").add_edge("why", "confirm")
    builder.add_conditional_edges("confirm", lambda state: "pay" if state["agreed"] else END)
    if store == "memory":
        graph = builder.compile(InMemorySaver())
        yield checked(send, ledger)
    else:
        with SqliteSaver.from_conn_string(str(folder / "bot.db")) as saver:
            saver.conn.execute("PRAGMA synchronous = FULL")  # As turnplan does. Both use WAL.
            graph = builder.compile(saver)
            yield checked(send, ledger)


async def serve(bot, store, *options):
    numbers = count()
    with tempfile.TemporaryDirectory() as folder:
        async with bot(Path(folder), store, *options) as refund:

            async def seconds_per_turn(refunds):
                start = time.process_time()
                for _ in range(refunds):
                    await refund(next(numbers))
                return (time.process_time() - start) / (4 * refunds)

            async def bytes_per_refund():
                gc.collect()
                tracemalloc.start()
                await seconds_per_turn(WEIGHED)
                gc.collect()
                retained, _ = tracemalloc.get_traced_memory()
                tracemalloc.stop()
                return retained / WEIGHED

            while (line := input()) != "weigh":
                print(await seconds_per_turn(int(line)), flush=True)
            if store == "memory":
                # A table that doubles would count in full against whichever batch it falls in.
                return median([await bytes_per_refund() for _ in range(5)])
        database = Path(folder, "bot.db")
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return database.stat().st_size / next(numbers)


if __name__ == "__main__":
    bots = {"plain": plain, "shop": shop, "langgraph": langgraph}
    print(asyncio.run(serve(bots[sys.argv[1]], *sys.argv[2:])))
