"""Other ways in which a run stands still or has ended. Run this file to print what is stored for them."""

import asyncio
import json

from support.solving import diligent
from support.stored_runs import dumped, tools
from turnplan import ScriptedLLM, TaskSolver, ToolAgent, open_store, tool
from turnplan.ports import RawCall

CLERK, PAY = RawCall("clerk", {"request": "Pay it."}), RawCall("pay")
ASK = RawCall("ask_human_for_help", {"requirement": "Which?"})


def agent(store, done, script, clerks_script=()):
    clerk = ToolAgent(ScriptedLLM(clerks_script), tools(done)).as_tool("clerk", "Pays.")
    return ToolAgent(ScriptedLLM(script), [clerk, *tools(done)[:3]], store=store, ask_human=True)


async def stored():
    @tool(writes=True)
    async def save(n: int):
        running.cancel()
        await asyncio.Event().wait()

    store = open_store("memory:")
    await agent(store, [], [CLERK], [PAY]).run("?", run_id="delegated", session="open")
    await agent(store, [], [CLERK, "Done."], [RawCall("save", {"n": 1}), "Saved."]).run("?", run_id="ended")
    asking = agent(store, [], [ASK, ASK])
    await asking.run("?", run_id="asked", user="u1")
    await asking.resume("asked", "The red one.")
    dying = ToolAgent(ScriptedLLM([RawCall("save", {"n": 2})]), [save], store=store)
    running = asyncio.create_task(dying.run("?", run_id="died"))
    await asyncio.wait([running])
    await TaskSolver(diligent(["a"], steps=0), store=store).run("goal", "solved")
    runs = [f"agent:{name}" for name in ("delegated", "ended", "asked", "died")]
    return await dumped(store, [*runs, "session:open", "solver:solved"])


if __name__ == "__main__":
    print(json.dumps(asyncio.run(stored())))
