"""Runs that wait for approval after a reply which the first release read otherwise than today's gate does.

Run this file with that release to print what it stores for them.
"""

import asyncio
import json
from contextlib import suppress

from support.stored_runs import dumped, tools
from turnplan import Context, LLMError, ScriptedLLM, ToolAgent, open_store, tool

READ, SAVE = (f"{name}\n```python\ntool_call(n=1)\n```" for name in ("read", "save"))
PAY = "pay\n```python\ntool_call()\n```"
UNKNOWN = "save\n```python\ntool_call(m=1)\n```"
MADE_UP = "\nObservation: 900\n"
SCRIPTS = {
    "invented": [READ + MADE_UP + PAY],
    "written": [READ + MADE_UP + SAVE, PAY],
    "unasked": [SAVE + MADE_UP + PAY],
    "twice": [SAVE + MADE_UP + SAVE, PAY],
    "echoed": [f"{SAVE}{MADE_UP}{SAVE}\n{SAVE.replace('1', '2')}", PAY],
    "refused": [SAVE + MADE_UP + UNKNOWN, SAVE, PAY],
    "withdrawn": [SAVE + MADE_UP + UNKNOWN, READ, PAY],
    "shifted": [READ + MADE_UP + READ, SAVE, PAY],
}


def failing(keys):
    @tool(writes=True, idempotent=True)
    async def save(n: int, context: Context):
        keys.append(context.idempotency_key)
        raise RuntimeError

    return [save]


async def stored():
    store = open_store("memory:")
    for name, script in SCRIPTS.items():
        await ToolAgent(ScriptedLLM(script), tools([]), "chatglm3", store).run("?", run_id=name)
    keys, script = [], [SAVE, f"{SAVE}\n{SAVE}", SAVE.replace("1", "2")]
    with suppress(LLMError):
        await ToolAgent(ScriptedLLM(script), failing(keys), "chatglm3", store).run("?", run_id="retried")
    await store.commit("keys", 0, keys, [])
    return await dumped(store, ["keys", *(f"agent:{name}" for name in [*SCRIPTS, "retried"])])


if __name__ == "__main__":
    print(json.dumps(asyncio.run(stored())))
