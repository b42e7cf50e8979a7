"""Simulated schedules of faults

Each seed of `tests/simulation` gives one schedule, played in virtual time by two workers on the memory store.
Messages and approvals are repeated and delayed, tools fail or hang, workers crash around each effect, and
bots are redeployed. An oracle knows what the person saw and agreed to, and what reached the backend. In
`loop`, one yes covers 24 writes.

Details:

Each seed of `tests/simulation` gives one schedule, played in virtual time by two workers on the memory store.
Messages and approvals are repeated, delayed and sent at once. Tools refuse, raise, hang or die with their
worker. A worker may crash before and after each commit, tool call and model request, and a redeploy may
change a default argument, mark an action as a write or edit a flow. The bot has no model. That of the agent
and the solver is a script, which asks for failed writes again in other spellings.

An oracle knows what the person saw and agreed to, and what reached the backend. An idempotent write counts
once for each key, and an agent's write may be tried again under its key after an ordinary error. A typed
"yes" with no `reply_to` is taken to answer the summary that is open when it arrives. A schedule that breaks
several promises is counted under the first.

In `loop`, one yes covers 24 writes, and the crash moves through every point of that turn.
`TURNPLAN_SCHEDULES` sets the number of schedules in all.
"""

import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from .common import Figure

SCHEDULES = int(os.environ.get("TURNPLAN_SCHEDULES", "50000"))
PERCENT = {"dialogue": 45, "loop": 5, "agent": 35, "solver": 15}


def tally(scenario, seed):
    from simulation import Broken, play

    try:
        trace = "\n".join(play(scenario, seed))
    except Broken as broken:
        print(f"{scenario} {seed}: {broken}", file=sys.stderr)
        return Counter([broken.promise])
    return Counter(sends=trace.count("SEND "), crashes=trace.count("crash "))


def measure():
    with ProcessPoolExecutor() as pool:
        for scenario, percent in PERCENT.items():
            count = SCHEDULES * percent // 100
            total = sum(pool.map(partial(tally, scenario), range(count), chunksize=25), Counter())
            yield Figure(f"{scenario}: schedules", count)
            yield Figure(f"{scenario}: writes sent", total["sends"])
            yield Figure(f"{scenario}: crashes", total["crashes"])
            yield Figure(f"{scenario}: schedules with more sends than consents", total["twice"], at_most=0)
            yield Figure(f"{scenario}: schedules that lost a confirmed write", total["lost"], at_most=0)
            yield Figure(f"{scenario}: schedules where a summary was untrue", total["differs"], at_most=0)
