"""Serving: a long conversation

On each store, one conversation with the shop goes on for 10,000 turns, in process and with message ids. It
then takes turns with a new conversation for 180 more, so that load on the machine falls on both alike. The
figure is the ratio of their median times.
"""

import asyncio
import statistics
import time
from itertools import count, cycle, islice

import turnplan

from .common import Figure
from .serving_app import SCRIPT

ROUNDS = 10_000 // len(SCRIPT) + 1


async def _slowdown(url):
    async with turnplan.load_bot(store=url) as engine:
        message_ids = count()

        async def seconds(conversation, text):
            start = time.perf_counter()
            await engine.send(conversation, text, message_id=str(next(message_ids)))
            return time.perf_counter() - start

        for text in SCRIPT * ROUNDS:
            await seconds("long", text)
        pairs = [
            (await seconds("long", text), await seconds("new", text)) for text in islice(cycle(SCRIPT), 180)
        ]
    long, new = map(statistics.median, zip(*pairs, strict=True))
    return long / new


def measure():
    from support.stores import KINDS, database

    for kind in KINDS:
        with database(kind) as server:
            slowdown = asyncio.run(_slowdown(server.url))
        yield Figure(f"{kind}: turn 10,000, as a ratio to an early one", slowdown, "×", at_most=1.5)
