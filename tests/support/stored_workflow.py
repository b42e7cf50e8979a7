"""A solver that waits for approval on Temporal, to be begun by one release and replayed by another.

Run this file with a server's address and a workflow's id to print its history under the installed release.
"""

import asyncio
import sys

from temporalio.client import Client

from support.solving import place_of, reflect, split, submit
from support.stored_runs import mixed, tools
from turnplan import ScriptedLLM, TaskSolver
from turnplan.adapters.temporal import TemporalSolver, solver_worker
from turnplan.ports import RawCall


def reply(request):
    steps = {("1.1", 1): mixed(1), ("1.2", 1): RawCall("pay")}
    if place := place_of(request):
        return steps.get(place, submit())
    answers = {"subtask_split_operation": split("a", "b"), "subtask_reflection": reflect()}
    return next((answers[spec.name] for spec in request.tools), "Paid.")


def solver(done):
    return TaskSolver(ScriptedLLM(reply), tools(done))


async def history(address, run_id):
    client = await Client.connect(address, identity="worker")
    async with solver_worker(client, solver([]), run_id, build_id="sample"):
        await TemporalSolver(client, run_id).run("goal", run_id)
    return await client.get_workflow_handle(run_id).fetch_history()


if __name__ == "__main__":
    print("".join(map(str.strip, asyncio.run(history(*sys.argv[1:])).to_json().splitlines())))
