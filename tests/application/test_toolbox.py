import asyncio
import subprocess
import sys
import threading

import pytest

from turnplan import Context, Refused, SetupError, Toolbox, ToolSpec, tool
from turnplan.ports import ToolCall, ToolResult


def add(a: int, b: int):
    return a + b


class Remote:
    def __init__(self, name="remote"):
        self.name, self.listed = name, 0

    async def specs(self):
        self.listed += 1
        return [ToolSpec(self.name)]

    async def call(self, call, context):
        return ToolResult(f"for {context.user}")


async def call(tools, name, timeout=None, **arguments):
    return await Toolbox(tools).call(ToolCall("1", name, arguments), Context(user="ann"), timeout)


async def test_functions_and_registries_share_one_set_of_names():
    remote = Remote()
    box = Toolbox([Toolbox({"plus": add}), remote])
    assert [spec.name for spec in box.known] == ["plus"]
    assert [spec.name for spec in await box.specs()] == ["plus", "remote"]
    assert await call(box, "plus", a=1, b=2) == ToolResult(3)
    assert await call(box, "remote") == ToolResult("for ann")
    assert remote.listed == 1


async def test_a_clash_names_both_sources():
    with pytest.raises(SetupError, match="Two tools are named 'add'"):
        Toolbox([add, add])
    box = Toolbox([add, Remote("add")])
    with pytest.raises(SetupError, match=r"a function in .* the registry Remote"):
        await box.specs()


async def test_blocking_tools_run_together_off_the_loop():
    barrier = threading.Barrier(10, timeout=20)
    results = await asyncio.gather(*(call({"meet": lambda: barrier.wait()}, "meet") for _ in range(10)))
    assert sorted(result.output for result in results) == list(range(10))


async def test_a_refusal_keeps_its_message_and_slot():
    def refuse():
        raise Refused({"en": "No."}, slot="order")

    result = await call(refuse, "refuse")
    assert result == ToolResult({"en": "No."}, "refused", "order")
    assert not result.unfit


@pytest.mark.parametrize("fail", [lambda: 1 / 0, lambda: next(iter(())), lambda: sys.exit(3)])
async def test_an_exception_becomes_a_result(fail):
    assert (await call({"fail": fail}, "fail")).status == "error"


async def test_wrong_types_and_unknown_names_run_nothing():
    wrong, unknown = await call(add, "add", a="x", b=1), await call(add, "subtract")
    assert (wrong.status, wrong.slot, wrong.unfit) == ("refused", "a", True)
    assert (unknown.status, unknown.unfit) == ("refused", True)


def chained(link, error):
    outer = RuntimeError("The driver failed.")
    setattr(outer, link, error)
    return outer


@pytest.mark.parametrize(
    "error",
    [
        TimeoutError(),
        ConnectionResetError(),
        subprocess.TimeoutExpired("pay", 1),
        type("ConnectionError", (Exception,), {})(),
        chained("__cause__", TimeoutError()),
        chained("__context__", chained("__cause__", BrokenPipeError())),
        ExceptionGroup("all", [ValueError(), ExceptionGroup("some", [chained("__cause__", TimeoutError())])]),
    ],
    ids=repr,
)
async def test_a_write_that_got_no_answer_has_an_unknown_outcome(error):
    def pay():
        raise error

    class Bank(Remote):
        known = (ToolSpec("pay", needs_approval=True),)

        async def call(self, call, context):
            raise error

    assert (await call(tool(pay, writes=True), "pay")).status == "timeout"
    assert (await call(Bank(), "pay")).status == "timeout"
    assert (await call(pay, "pay")).status == "error"


async def test_a_write_that_fails_in_another_way_is_an_error():
    @tool(writes=True)
    def pay():
        error = ValueError()
        error.__cause__ = chained("__cause__", error)
        raise error

    assert (await call(pay, "pay")).status == "error"


async def test_a_tools_own_timeout_comes_first_and_is_not_confused_with_one_it_raises():
    @tool(timeout=0.01)
    async def slow():
        await asyncio.sleep(60)

    async def raises():
        raise TimeoutError("upstream")

    assert (await call(slow, "slow", timeout=60)).status == "timeout"
    assert await call(raises, "raises", timeout=60) == ToolResult("TimeoutError: upstream", "error")


def test_a_spec_alone_cannot_be_run():
    with pytest.raises(SetupError, match="cannot be run"):
        Toolbox([ToolSpec("f")])


def test_blocking_tools_still_run_after_a_fork():
    program = """
import os, signal, turnplan
from turnplan.ports import RawCall

def run():
    llm = turnplan.ScriptedLLM([RawCall("pid"), "done"])
    return turnplan.ToolAgent(llm, {"pid": lambda: os.getpid()}).run_sync("?").steps[0].output

run()
if os.fork() == 0:
    signal.alarm(60)
    print(run() == os.getpid(), flush=True)
    os._exit(0)
os.wait()
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "True\n"


async def test_only_the_callers_own_cancellation_gets_through():
    async def waits():
        await other

    other = asyncio.get_running_loop().create_future()
    calling = asyncio.create_task(call(waits, "waits"))
    await asyncio.sleep(0)
    calling.cancel()
    with pytest.raises(asyncio.CancelledError):
        await calling
    assert other.cancelled()
    assert (await call(waits, "waits")).status == "error"
