"""A refund, beside LangGraph and the first release

A refund takes four messages, with no model; every reply and the write are checked. The peer is LangGraph
1.3.6, with `interrupt`, blocking `invoke` and no list of messages. It saves before it replies (`exit`), where
turnplan also saves before the write. Both SQLite stores use WAL and `synchronous=FULL`. The first release is
commit `ee49317`. The shop's refund also loads the order.

Each contender has a process of its own, and they take turns at ten refunds, forty times. Time is the CPU of
all threads, and a ratio is the median over those rounds. Bytes are the heap that is retained, or the size of
the database. The memory store compresses its log. The wording repeats, which suits turnplan's caches: new
wording takes about a fifth longer.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from operator import truediv
from pathlib import Path
from statistics import median

from .common import ROOT, Figure, peer_python

RELEASE = "ee49317"
ROUNDS, REFUNDS = 40, 10
WORKER = Path(__file__).with_name("dialogue_refunds.py")
QUIET = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}


def measure():
    peer = peer_python("langgraph", ["langgraph==1.3.6", "langgraph-checkpoint-sqlite"])
    with tempfile.TemporaryDirectory() as folder:
        now, then = _checkouts(Path(folder))
        for store, place, speed in ("memory", "in memory", 6), ("sqlite", "on SQLite", 2.5):
            contenders = {
                "turnplan": (sys.executable, now, "plain", store),
                "LangGraph": (peer, "", "langgraph", store, "exit"),
                "first release": (sys.executable, then, "plain", store),
                "shop": (sys.executable, now, "shop", store),
                "first release's shop": (sys.executable, then, "shop", store),
            }
            yield from _figures(*_race(contenders), place, speed)


def _figures(times, sizes, place, speed):
    def ratio(one, other):
        return median(map(truediv, times[one], times[other]))

    for name in "turnplan", "LangGraph", "shop":
        yield Figure(f"Turn {place}, {name}", median(times[name]) * 1e6, "µs")
        yield Figure(f"Bytes {place}, {name}", sizes[name])
    yield Figure(f"Turn {place}, LangGraph's over ours", ratio("LangGraph", "turnplan"), "×", at_least=speed)
    share = sizes["turnplan"] / sizes["LangGraph"]
    yield Figure(f"Bytes {place}, over LangGraph's", share, "×", at_most=0.75)
    for ours, old in ("turnplan", "first release"), ("shop", "first release's shop"):
        most = 0.8 if place == "in memory" else None
        yield Figure(f"Turn {place}, {ours} over the first release's", ratio(ours, old), "×", at_most=most)
        share = sizes[ours] / sizes[old]
        yield Figure(f"Bytes {place}, {ours} over the first release's", share, "×", at_most=0.45)


def _checkouts(folder):
    """Two folders for the import path: one with this checkout, and one with the release."""
    now, then = folder / "now", folder / "then"
    now.mkdir()
    then.mkdir()
    (now / "turnplan").symlink_to(ROOT)
    archive = subprocess.check_output(["git", "archive", "--prefix=turnplan/", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=then, check=True)
    return now, then


def _race(contenders):
    with ExitStack() as stack:
        workers = {name: stack.enter_context(_worker(*words)) for name, words in contenders.items()}
        for ask in workers.values():
            ask(2 * REFUNDS)  # To warm up.
        rounds = [[ask(REFUNDS) for ask in workers.values()] for _ in range(ROUNDS)]
        times = dict(zip(workers, zip(*rounds, strict=True), strict=True))
        return times, {name: ask("weigh") for name, ask in workers.items()}


@contextmanager
def _worker(python, path, *words):
    environment = os.environ | QUIET | {"PYTHONPATH": str(path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # Started elsewhere, so that `examples/shop` is the one that comes with its turnplan.
    with subprocess.Popen(
        [python, "-P", WORKER, *words], env=environment, cwd=WORKER.parent, **pipes
    ) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield ask
