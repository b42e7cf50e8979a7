"""Serving: memory over 100,000 turns

The load of the turns-per-second benchmark, with a new conversation every nine turns. The worker's resident
size is read after 10,000 turns, and again after 100,000 more.
"""

import asyncio
import math
import subprocess

from .common import Figure
from .serving_app import SCRIPT, converse, started


def _megabytes_after(turns, worker):
    asyncio.run(converse(worker.port, "shop", at_once=32, rounds=math.ceil(turns / 32 / len(SCRIPT))))
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(worker.pid)])) / 1024


def measure():
    from support.stores import KINDS

    for kind in KINDS:
        with started(kind) as worker:
            warm, last = _megabytes_after(10_000, worker), _megabytes_after(100_000, worker)
        yield Figure(f"{kind}: resident size when warm", warm, "MB")
        yield Figure(f"{kind}: growth over 100,000 turns", last - warm, "MB", at_most=5)
