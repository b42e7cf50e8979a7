"""A small real model, read strictly and through the gate

SmolLM2-360M-Instruct, served by `llama-server` at temperature 0, answers every fourth of the `simple`
questions of the Berkeley Function Calling Leaderboard (Yan et al., 2024; Apache-2.0). The prompt is
`ToolAgent`'s for the `hermes` dialect, and a reply is at most 96 tokens. Each question is asked once, with
no retry, and the same reply is read in three ways. Strict parsing takes JSON between `<tool_call>` tags
that fits the tool's schema. A reading is right if its calls match an accepted answer. A wrong call fits its
schema but does not match: the gate checks form, and cannot know what was meant.
"""

import asyncio
import json
import re

from jsonschema import Draft202012Validator

import turnplan
from turnplan.domain.functions import spec_of
from turnplan.ports import ToolCall, ToolResult

from .bfcl import is_right
from .common import Figure, rows


class Declared:
    """The tools of one question. They do nothing."""

    def __init__(self, tools):
        self._specs = [spec_of(tool) for tool in tools]

    async def specs(self):
        return self._specs

    async def call(self, call, context):
        return ToolResult("")


async def first_reply(llm, question):
    replies = []

    async def keep(request):
        replies.append(await llm.complete(request))
        return replies[-1]

    agent = turnplan.ToolAgent(
        turnplan.ScriptedLLM(keep), Declared(question["tools"]), "hermes", max_steps=1, retries=0
    )
    await agent.run(question["messages"][-1]["content"])
    return replies[0]


async def ask_all(base_url, questions):
    async with turnplan.connect(
        "llamacpp:smollm2", base_url=base_url, max_tokens=96, temperature=0, timeout=600
    ) as llm:
        return [await first_reply(llm, question) for question in questions]


def strictly(tools, reply):
    schemas = {tool["name"]: tool["parameters"] for tool in tools}
    calls = []
    try:
        for body in re.findall(r"<tool_call>(.*?)</tool_call>", reply.text, re.DOTALL):
            value = json.loads(body)
            for call in value if isinstance(value, list) else [value]:
                if not Draft202012Validator(schemas[call["name"]]).is_valid(call["arguments"]):
                    return []
                calls.append(ToolCall("", call["name"], call["arguments"]))
    except (KeyError, TypeError, ValueError):
        return []
    return calls


def through_gate(dialect):
    def read(tools, reply):
        reading = turnplan.ToolCallParser(tools, dialect).parse_reply(reply)
        return reading.calls if reading.ok else []

    return read


def measure():
    from support.llama import llama_server

    questions = rows("bfcl/simple.jsonl")[::4]
    with llama_server() as base_url:
        replies = asyncio.run(ask_all(base_url, questions))
    yield Figure("Questions", len(questions))
    readers = {
        "strict": strictly,
        "gate, hermes": through_gate("hermes"),
        "gate, loose": through_gate("loose"),
    }
    for name, read in readers.items():
        found = [(read(q["tools"], reply), q["answers"]) for q, reply in zip(questions, replies, strict=True)]
        right = sum(is_right(calls, answers) for calls, answers in found)
        yield Figure(f"Right, {name}", right)
        yield Figure(f"Wrong call, {name}", sum(bool(calls) for calls, _ in found) - right)
