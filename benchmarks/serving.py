"""Serving: turns per second, and a slow model

One worker serves the shop over HTTP on loopback; the database and the load share its machine. Redis runs
with `appendfsync always`. With no model, 32 customers each go through a script of nine typed messages, with
message ids. The bare handler is a raw ASGI function in the same process that loads a small record and
commits it, through the same store adapter. The two take turns for five rounds, and the round with the best
rate counts for each.

For the slow model, 500 new conversations connect and send a message at once. The model is an adapter in the
worker that sleeps for one second, so a provider's SDK is not counted. The figure is the time until the last
reply, as the median of three rounds.
"""

import asyncio
import statistics
import time

from .common import Figure
from .serving_app import MODEL_SECONDS, converse, started


def _round(port, app, **load):
    start = time.perf_counter()
    times = asyncio.run(converse(port, app, **load))
    return time.perf_counter() - start, times


def _rate_and_p99(port, app):
    seconds, times = _round(port, app, at_once=32, rounds=4)
    return len(times) / seconds, statistics.quantiles(times, n=100)[98] * 1000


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

            bursts = [
                _round(worker.port, "slow", at_once=500, script=["I'd like a refund"]) for _ in range(3)
            ]
            assert all(min(times) >= MODEL_SECONDS for _, times in bursts), "The model was not asked."
            slowest = statistics.median(seconds for seconds, _ in bursts)
            yield Figure(f"{kind}: 500 conversations at once, one-second model", slowest, "s", at_most=3)
