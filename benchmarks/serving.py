"""Serving: turns per second, and a slow model

One worker serves the shop over HTTP on loopback; the database and the load share its machine. Redis runs
with `appendfsync always`. With no model, 32 customers each go through a script of nine typed messages, with
message ids. The bare handler is a raw ASGI function in the same process that loads a small record and
commits it, through the same store adapter. The two take turns for five rounds, and the round with the best
rate counts for each.

For the slow model, 500 new conversations connect and send a message at once, and the figure is the time
until the last reply, as the median of three rounds. The model is first an adapter in the worker that sleeps
for one second, and then a server that does so, reached through the OpenAI adapter.
"""

import asyncio
import statistics
import time

from .common import Figure
from .serving_app import MODEL_SECONDS, answer_slowly, converse, started


def _rate_and_p99(port, app):
    start = time.perf_counter()
    times = asyncio.run(converse(port, app, at_once=32, rounds=4))
    seconds = time.perf_counter() - start
    return len(times) / seconds, statistics.quantiles(times, n=100)[98] * 1000


async def _burst_seconds(worker, app):
    rounds = []
    async with await asyncio.start_server(answer_slowly, "127.0.0.1", worker.model_port, backlog=1024):
        for _ in range(3):
            start = time.perf_counter()
            times = await converse(worker.port, app, at_once=500, script=["I'd like a refund"])
            rounds.append(time.perf_counter() - start)
            assert min(times) >= MODEL_SECONDS, "The model was not asked."
    return statistics.median(rounds)


def measure():
    from support.stores import KINDS

    for kind in KINDS:
        with started(kind) as worker:
            rounds = [[_rate_and_p99(worker.port, app) for app in ("shop", "bare")] for _ in range(5)]
            (rate, p99), (bare_rate, bare_p99) = map(max, zip(*rounds, strict=True))
            yield Figure(f"{kind}: turns per second", rate)
            yield Figure(f"{kind}: bare handler, requests per second", bare_rate)
            yield Figure(
                f"{kind}: rate, as a ratio to the bare handler's", rate / bare_rate, "×", at_least=1 / 3
            )
            yield Figure(f"{kind}: p99 of a turn", p99, "ms")
            yield Figure(f"{kind}: p99, as a ratio to the bare handler's", p99 / bare_p99, "×")

            for app, model in (("slow", "in the worker"), ("remote", "over HTTP")):
                seconds = asyncio.run(_burst_seconds(worker, app))
                yield Figure(f"{kind}: 500 conversations, one-second model {model}", seconds, "s", at_most=3)
