import asyncio
from dataclasses import replace

import pytest

from turnplan.adapters.testing.registry_contract import check_tool_registry
from turnplan.application.toolbox import Toolbox
from turnplan.ports import Context, ToolResult


class LosesSchemas(Toolbox):
    async def specs(self):
        return [replace(spec, parameters={"type": "object"}) for spec in self.known]


class Raises(Toolbox):
    async def call(self, call, context):
        result = await super().call(call, context)
        if not result.ok:
            raise RuntimeError(result.output)
        return result


class HidesFailures(Toolbox):
    async def call(self, call, context):
        return ToolResult((await super().call(call, context)).output)


class TriesAgain(Toolbox):
    async def call(self, call, context):
        result = await super().call(call, context)
        return result if result.ok else await super().call(call, context)


class TakesTurns(Toolbox):
    def __init__(self, functions):
        super().__init__(functions)
        self.turn = asyncio.Lock()

    async def call(self, call, context):
        async with self.turn:
            return await super().call(call, context, timeout=0.2)


class SwallowsCancelling(Toolbox):
    async def call(self, call, context):
        try:
            return await super().call(call, context)
        except asyncio.CancelledError:
            return ToolResult("cancelled", "error")


def listing(**changes):
    class Changed(Toolbox):
        async def specs(self):
            return [replace(spec, **changes) for spec in self.known]

    return Changed


class Caches(Toolbox):
    def __init__(self, functions):
        super().__init__(functions)
        self.results = {}

    async def call(self, call, context):
        if (key := repr([call.name, call.arguments, context])) not in self.results:
            self.results[key] = await super().call(call, context)
        return self.results[key]


class Clips(Toolbox):
    async def call(self, call, context):
        result = await super().call(call, context)
        return replace(result, output=result.text[:4096])


class UsesUpTheArguments(Toolbox):
    async def call(self, call, context):
        result = await super().call(call, context)
        call.arguments.clear()
        return result


class ForgetsWhoAsks(Toolbox):
    async def call(self, call, context):
        return await super().call(call, Context())


class SaysThatNothingWasDone(Toolbox):
    async def call(self, call, context):
        result = await super().call(call, context)
        return result if result.ok else replace(result, status="refused")


ALL = "descriptions", "marks", "context"


async def test_typed_functions_pass_alone_and_combined():
    await check_tool_registry(Toolbox, carries=ALL)
    await check_tool_registry(lambda functions: Toolbox([Toolbox([each]) for each in functions]))


@pytest.mark.parametrize(
    ("factory", "rule"),
    [
        (LosesSchemas, "does not require"),
        (listing(parameters={"type": "object", "required": ["a"]}), "lost its types"),
        (listing(description=""), "The descriptions are"),
        (listing(writes=False), "A mark was lost"),
        (listing(needs_approval=False), "A mark was lost"),
        (Caches, "Two calls counted"),
        (Clips, "echo gave"),
        (UsesUpTheArguments, "arguments were changed"),
        (ForgetsWhoAsks, "the tool saw"),
        (SaysThatNothingWasDone, "A tool that raised gave"),
        (Raises, "It raised RuntimeError"),
        (HidesFailures, "A tool that raised gave"),
        (TriesAgain, "ran 2 times"),
        (TakesTurns, "Calls run at the same time"),
        (SwallowsCancelling, "went on after it was cancelled"),
    ],
)
async def test_a_faulty_registry_is_told_which_rule_it_breaks(factory, rule):
    with pytest.raises(AssertionError, match=rule):
        await check_tool_registry(factory, carries=ALL)
