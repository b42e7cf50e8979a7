"""Runs that wait for approval, to be stored by one release and continued by another.

Run this file to print what the installed release stores for them.
"""

import asyncio
import json
import sys
from dataclasses import asdict

from support.solving import operate, place_of, reflect, split, submit, text_of
from turnplan import Role, ScriptedLLM, TaskSolver, ToolAgent, open_store, tool
from turnplan.ports import LLMReply, RawCall


def tools(done):
    async def list_workspace():
        return "a.txt"

    async def read(n: int):
        return f"{n}" * 300

    @tool(writes=True)
    async def save(n: int):
        done.append(n)

    @tool(writes=True, needs_approval=True)
    async def pay():
        done.append("paid")

    return [list_workspace, read, save, pay]


def mixed(n):
    return LLMReply(tool_calls=[RawCall("save", {"n": n}), RawCall("read", {"n": n})], provider_data="signed")


def solving(request):
    """1.1 fails and is split. Its part takes enough steps to be summarised, and 1.2 pays."""
    offered = {spec.name for spec in request.tools}
    match place_of(request):
        case ("1.1", _):
            return submit("No way.", success=False)
        case ("1.1.1", step) if step < 10:
            return (
                RawCall("read", {})
                if step == 2 and "could not be used" not in text_of(request)
                else mixed(step)
            )
        case ("1.2", 1):
            return RawCall("pay")
        case (_, _):
            return submit()
    if "could not be used" in request.messages[-1].content:
        return mixed(2)
    answers = {"subtask_split_operation": split("a", "b"), "subtask_reflection": reflect()}
    answers["subtask_operations"] = operate("split", "1.1", "x")
    return next((answers[name] for name in offered), "In words.")


def solver(store, done, room=2000, **options):
    roles = {"tool_execution": Role(prompt="Be brief.")}
    return TaskSolver(ScriptedLLM(solving), tools(done), store, roles=roles, max_prompt_chars=room, **options)


async def stored(room=2000):
    store = open_store("memory:")
    await solver(store, [], room).run("goal", "long")
    agent = ToolAgent(
        ScriptedLLM([mixed(1), "One.", "Two.", mixed(2), RawCall("pay")]), tools([]), store=store
    )
    first = await agent.run(
        "First.", run_id="first", **{"session": "chat"} if hasattr(agent, "as_tool") else {}
    )
    second = await agent.run("Second.", run_id="second", parent=first.steps[-1])
    await agent.run("Third.", run_id="third", parent=second.steps[-1])
    return await dumped(store, ["solver:long", "agent:first", "agent:second", "agent:third", "session:chat"])


async def dumped(store, keys):
    return {
        key: {"state": record.state, "events": [asdict(event) for event in await store.events(key, 0, 999)]}
        for key in keys
        if (record := await store.load(key))
    }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(stored(*map(int, sys.argv[1:])))))
