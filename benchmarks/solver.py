"""The task solver: requests for a subtask, and the cost of a step as a run grows

A scripted model plans one subtask, calls an async tool n times and submits. The model and the tool take no
time, so the figure is the library's own CPU time, the best of five interleaved rounds, divided by n. Bytes
are the JSON of every state and event that is handed to the store, the final result included. XAgent's 3n +
1 is read from its source at commit 95893d5, and was not measured.
"""

import asyncio
import tempfile
from functools import partial
from itertools import count

from turnplan import TaskSolver, open_store
from turnplan.adapters.storage.memory import MemoryStore
from turnplan.domain.jsonvalue import dump_json
from turnplan.ports import Capabilities, LLMReply, RawCall

from .common import Figure, best_times

SHORT, LONG = 50, 500


async def echo(number: int) -> int:
    """Give the number back."""
    return number


class Model:
    capabilities = Capabilities(tools=True)

    def __init__(self, steps):
        self._steps, self._made = steps, count()

    async def complete(self, request):
        offered = {tool.name for tool in request.tools}
        if "subtask_split_operation" in offered:
            call = RawCall("subtask_split_operation", {"subtasks": ["count"]})
        elif "subtask_reflection" in offered:
            call = RawCall("subtask_reflection", {"summary": "Counted.", "success": True})
        elif not offered:
            return LLMReply("Counted.")
        elif number := next(self._made) % (self._steps + 1) - self._steps:
            call = RawCall("echo", {"number": number})
        else:
            call = RawCall("subtask_submit", {"result": {"success": True, "conclusion": "Counted."}})
        return LLMReply(tool_calls=[call])


class WeighingStore(MemoryStore):
    written = 0

    async def commit(self, key, expected_version, state, events):
        self.written += len(dump_json([state, events]).encode())
        return await super().commit(key, expected_version, state, events)


def solver_for(steps, store):
    return TaskSolver(Model(steps), [echo], store, max_subtask_steps=steps + 1)


def solve(loop, solver):
    run = loop.run(solver.run("Count."))
    assert run.status == "done", run.reason
    return run


def measure():
    with asyncio.Runner() as loop, tempfile.TemporaryDirectory() as folder:
        run = solve(loop, solver_for(SHORT, None))
        steps, planning_and_answer = len(run.steps), 2
        requests = run.usage.requests - planning_and_answer
        yield Figure(
            f"Requests for a subtask of {steps} steps (XAgent: {3 * steps + 1})", requests, at_most=steps + 2
        )

        sqlite = open_store(f"sqlite:///{folder}/runs.db")
        for name, store in ("no store", None), ("SQLite", sqlite):
            times = best_times(*(partial(solve, loop, solver_for(n, store)) for n in (SHORT, LONG)))
            yield from _flat(f"CPU time a step, {name}", times[0] * 1e6, times[1] * 1e6, "µs")
        loop.run(sqlite.aclose())

        short, long = WeighingStore(), WeighingStore()
        solve(loop, solver_for(SHORT, short))
        solve(loop, solver_for(LONG, long))
        yield from _flat("Bytes stored a step", short.written, long.written, "B")


def _flat(name, short, long, unit):
    yield Figure(f"{name}, {SHORT} steps", short / SHORT, unit)
    yield Figure(f"{name}, {LONG} steps", long / LONG, unit)
    yield Figure(f"{name}, {LONG} against {SHORT}", (long / LONG) / (short / SHORT), "x", at_most=1.25)
