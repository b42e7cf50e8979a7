"""Runs whose prompts have changed. Run this file with the first release to record them on a tape."""

import asyncio
import sys

from support.misread_runs import READ
from support.solving import reflect, split, submit
from support.stored_runs import tools
from turnplan import ScriptedLLM, TaskSolver, ToolAgent
from turnplan.adapters.llm import Recording
from turnplan.ports import RawCall

SCRIPT = [READ, "Read.", split("a", "b"), RawCall("read", {"n": 1}), *[submit(), reflect()] * 2, "Solved."]


async def outputs(llm, question="What is in it?"):
    read = await ToolAgent(llm, tools([]), "chatglm3").run(question)
    return read.output, (await TaskSolver(llm, tools([])).run("goal")).output


if __name__ == "__main__":
    asyncio.run(outputs(Recording(ScriptedLLM(SCRIPT), sys.argv[1])))
