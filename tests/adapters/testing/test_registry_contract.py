import asyncio
from dataclasses import replace

import pytest

from turnplan.adapters.testing.registry_contract import check_tool_registry
from turnplan.application.toolbox import Toolbox
from turnplan.ports import ToolResult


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


async def test_typed_functions_pass_alone_and_combined():
    await check_tool_registry(Toolbox)
    await check_tool_registry(lambda functions: Toolbox([Toolbox([each]) for each in functions]))


@pytest.mark.parametrize(
    ("factory", "rule"),
    [
        (LosesSchemas, "does not require"),
        (Raises, "It raised RuntimeError"),
        (HidesFailures, "A tool that raised gave"),
        (TriesAgain, "ran 2 times"),
        (TakesTurns, "Calls run at the same time"),
        (SwallowsCancelling, "went on after it was cancelled"),
    ],
)
async def test_a_faulty_registry_is_told_which_rule_it_breaks(factory, rule):
    with pytest.raises(AssertionError, match=rule):
        await check_tool_registry(factory)
