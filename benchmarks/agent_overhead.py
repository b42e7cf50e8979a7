"""Agent overhead

Ten tools are registered. An instant in-process model makes 10 or 100 calls, one per reply, and then
answers. A step is one model call with its tool call; each run is checked to have executed every call. No
store is attached. The peer is agno 3.1.10 with telemetry off. The bare loop is `json.loads`, a cached
`jsonschema` validator and a list of messages. Each contender runs in a process of its own, and they take
turns. A figure is CPU time: the median within a round, and the best of seven rounds.

Blocking tools are timed through the blocking entry points. turnplan runs them on a thread, so that they
cannot stall other runs; agno calls them directly.

Start-up is the CPU time, in a new process, to import turnplan and build a `ToolAgent` with one tool,
against importing agno's `Agent` alone. Size is that of a default install with its dependencies, without
bytecode or pip.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from .common import CACHE, ROOT, Figure, peer_python

ROUNDS = 7
WORKER = Path(__file__).with_name("agent_steps.py")
QUIET = {"DO_NOT_TRACK": "1", "AGNO_TELEMETRY": "false"}
BUILD = """
import turnplan
def add(a: int, b: int) -> int:
    return a + b
turnplan.ToolAgent(turnplan.ScriptedLLM(["3"]), [add])
"""


def measure():
    agno = peer_python("agno", ["agno==3.1.10"])
    ours = _installed()
    yield from _steps(ours, agno)
    yield from _start_up(ours, agno)
    peer_size = _megabytes(peer_python("pydantic-ai", ["pydantic-ai-slim==2.82.0"]))
    yield Figure("Base install, pydantic-ai-slim 2.82.0", peer_size, "MB")
    yield Figure("Base install, turnplan", _megabytes(ours), "MB", at_most=27)


def _steps(ours, agno):
    contenders = {
        ("bare_loop", "blocking"): ours,
        ("turnplan", "async"): ours,
        ("agno", "async"): agno,
        ("turnplan", "blocking"): ours,
        ("agno", "blocking"): agno,
    }
    best = {}
    for _ in range(ROUNDS):
        for (name, mode), python in contenders.items():
            for length, seconds in _output(python, WORKER, name, mode).items():
                key = name, mode, int(length)
                best[key] = min(seconds, best.get(key, seconds))
    for (name, mode, length), seconds in best.items():
        yield Figure(f"Step, {name.replace('_', ' ')}, {mode} tools, {length} calls", seconds * 1e6, "µs")
    for length in 10, 100:
        step = best["turnplan", "async", length]
        yield Figure(
            f"Async step over agno's, {length} calls",
            step / best["agno", "async", length],
            "×",
            at_most=1 / 3,
        )
        floor = best["bare_loop", "blocking", length]
        yield Figure(f"Async step over the bare loop's, {length} calls", step / floor, "×", at_most=5)
    growth = best["turnplan", "async", 100] / best["turnplan", "async", 10]
    yield Figure("Async step at 100 calls over that at 10", growth, "×", at_most=1.2)


def _start_up(ours, agno):
    def seconds(python, code):
        return _output(
            python, "-c", f"import time\nt = time.process_time()\n{code}\nprint(time.process_time() - t)"
        )

    rounds = [(seconds(ours, BUILD), seconds(agno, "from agno.agent import Agent")) for _ in range(ROUNDS)]
    own, peer = map(min, zip(*rounds, strict=True))
    yield Figure("Import agno's Agent", peer * 1000, "ms")
    yield Figure("Import turnplan and build a ToolAgent", own * 1000, "ms")
    yield Figure("Start-up over agno's", own / peer, "×", at_most=0.75)


def _installed():
    """This checkout, installed as a user would. It is built from a copy, to leave no litter."""
    shutil.rmtree(CACHE / "peers" / "turnplan", ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        litter = shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info")
        return peer_python("turnplan", [shutil.copytree(ROOT, f"{folder}/source", ignore=litter)])


def _megabytes(python):
    site = next(python.parents[1].glob("lib/python*/site-packages"))
    return (
        sum(path.stat().st_size for path in site.rglob("*") if path.is_file() and path.suffix != ".pyc") / 1e6
    )


def _output(python, *words):
    done = subprocess.run([python, "-P", *words], capture_output=True, text=True, env=os.environ | QUIET)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])
