"""Runs whose prompts have changed. Run this file with the first release to record them on two tapes."""

import asyncio
import sys

from support.misread_runs import MADE_UP, READ
from support.solving import reflect, split, submit
from support.stored_runs import tools
from turnplan import ScriptedLLM, TaskSolver, ToolAgent
from turnplan.adapters.llm import Recording
from turnplan.ports import RawCall

SCRIPT = [READ, "Read.", split("a", "b"), RawCall("read", {"n": 1}), *[submit(), reflect()] * 2, "Solved."]


async def outputs(llm, question="What is in it?"):
    read = await ToolAgent(llm, tools([]), "chatglm3").run(question)
    return read.output, (await TaskSolver(llm, tools([])).run("goal")).output


def text_call(name, n):
    return f'<tool_call>{{"name": "{name}", "arguments": {{"n": {n}}}}}</tool_call>'


STEPS = {
    "in a row": [text_call("save", 1), text_call("save", 2), text_call("save", 3), "Saved."],
    "a picture": [text_call("photo", 1), text_call("save", 4), "Seen."],
    "refused": [
        text_call("save", 5) + MADE_UP + text_call("save", '"x"'),
        text_call("save", 5),
        "Once.",
    ],
}
SUMMARISED = [split("a"), *(RawCall("read", {"n": n}) for n in range(5)), RawCall("save", {"n": 8}), submit()]


def summarised(script):
    def reply(request):
        return next(script) if request.tools else "In words."

    return reply


async def steps(llm_for, questions=STEPS, **options):
    async def photo(n: int):
        return b"\x89PNG\r\n\x1a\n\0\0"

    done = []
    for question in questions:
        agent = ToolAgent(llm_for(STEPS[question]), [*tools(done), photo], "hermes", **options)
        done.append((await agent.run(question)).output)
    return done


async def solved(llm, room=1800):
    done = []
    run = await TaskSolver(llm, tools(done)[1:3], max_prompt_chars=room).run("goal")
    return run.status, done


async def record_steps(path):
    print(await steps(lambda script: Recording(ScriptedLLM(script), path)))
    print(await solved(Recording(ScriptedLLM(summarised(iter([*SUMMARISED, reflect()]))), path)))


if __name__ == "__main__":
    asyncio.run(outputs(Recording(ScriptedLLM(SCRIPT), sys.argv[1])))
    asyncio.run(record_steps(sys.argv[2]))
