"""Serving: turns per second, and a slow model

One worker serves the shop over HTTP on loopback; the database and the load share its machine. Redis runs
with `appendfsync always`. With no model, 32 customers each go through a script of nine typed messages, with
message ids. The inspector is on. The bare handler is a raw ASGI function in the same process that loads a
small record and commits it, through the same store adapter. The two take turns for five rounds, and the best
rate counts for each.

For the slow model, 500 new conversations connect and send a message at once, and the figure is the time
until the last reply, as the median of three rounds. The model sleeps for one second. By turns, it is an
adapter in the worker, and a server that is reached through the OpenAI adapter.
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


async def _burst_seconds(port, app):
    start = time.perf_counter()
    times = await converse(port, app, at_once=500, script=["I'd like a refund"])
    assert min(times) >= MODEL_SECONDS, "The model was not asked."
    return time.perf_counter() - start


async def _bursts(worker):
    """The seconds with the model in the worker, and over HTTP."""
    async with await asyncio.start_server(answer_slowly, "127.0.0.1", worker.model_port, backlog=1024):
        rounds = [[await _burst_seconds(worker.port, app) for app in ("slow", "remote")] for _ in range(3)]
    return map(statistics.median, zip(*rounds, strict=True))


def measure():
    from support.stores import KINDS

    for kind in KINDS:
        with started(kind) as worker:
            rounds = [[_rate_and_p99(worker.port, app) for app in ("shop", "bare")] for _ in range(5)]
            (rate, p99), (bare_rate, bare_p99) = map(max, zip(*rounds, strict=True))
            yield Figure(f"{kind}: turns per second", rate)
            yield Figure(f"{kind}: bare handler, requests per second", bare_rate)
            yield Figure(
                f"{kind}: rate, as a ratio to the bare handler's", rate / bare_rate, "×", at_least=0.4
            )
            yield Figure(f"{kind}: p99 of a turn", p99, "ms")
            yield Figure(f"{kind}: p99, as a ratio to the bare handler's", p99 / bare_p99, "×")

            inside, remote = asyncio.run(_bursts(worker))
            for model, seconds in (("in the worker", inside), ("over HTTP", remote)):
                yield Figure(f"{kind}: 500 conversations, one-second model {model}", seconds, "s", at_most=3)
            yield Figure(f"{kind}: over HTTP, as a ratio to in the worker", remote / inside, "×", at_most=1.5)
