"""A mobile carrier's bot

Sixty model-written conversations, half of them in Chinese, are played against `tests/support/carrier`. Each
is right if it ends in the wanted writes or answer, and starts nothing else. The customers follow a script,
so one question too many leaves a conversation unfinished. The perfect planner is given the model-labelled
right plan, so what it misses is the engine's doing. The rules were written with these conversations in view.
"""

import asyncio
import logging

from .common import Figure


def measure():
    from support.carrier import play

    logging.disable(logging.WARNING)
    for name, model in (("No model", None), ("A model that is down", "down")):
        counts = asyncio.run(play(model))
        yield Figure(f"{name}: right, of 60", counts["right"], at_least=20)
        yield Figure(f"{name}: with a wrong write", counts["wrong write"], at_most=0)
    alone, counts = (asyncio.run(play("perfect", planner)) for planner in ("llm", "cascade"))
    yield Figure("Perfect planner, rules off: right, of 60", alone["right"])
    yield Figure("Perfect planner: right, of 60", counts["right"], at_least=alone["right"])
    unaided = 100 - 100 * counts["calls"] / counts["messages"]
    yield Figure("Perfect planner: turns that need no call", unaided, "%", at_least=40)
