import asyncio
import contextlib
import functools
import io
import itertools
import sqlite3
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from turnplan import (
    Context,
    Refused,
    ScriptedLLM,
    SetupError,
    ToolAgent,
    Toolbox,
    ToolSpec,
    load_bot,
    open_store,
    tool,
)
from turnplan.application import calling, threads
from turnplan.ports import RawCall, ToolCall, ToolResult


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


def steps():
    yield "packed"
    yield "sent"


async def async_steps():
    for step in steps():
        yield step


async def later(value):
    return value


async def forgets_to_await():
    return later(later(async_steps()))


@pytest.mark.parametrize(
    "ship",
    [
        steps,
        async_steps,
        forgets_to_await,
        lambda: async_steps(),
        lambda: later(steps()),
        lambda: map(str, steps()),
        lambda: later(ToolResult(steps())),
        lambda: ThreadPoolExecutor(1).submit(steps),
        lambda: ToolResult(async_steps()),
        lambda: sqlite3.connect(":memory:").execute("select 'packed' union select 'sent'"),
    ],
)
async def test_work_that_is_handed_back_is_run_to_its_end(ship):
    result = await call({"ship": ship}, "ship")
    assert result.ok
    assert result.output in (["packed", "sent"], [("packed",), ("sent",)])


def forgets_to_call(function):
    return functools.wraps(function)(lambda: function)


def lacks_its_brackets(times):
    return lambda function=None: lambda: [function() for _ in range(times)]


@pytest.mark.parametrize(
    "ship",
    [
        contextlib.contextmanager(steps),
        contextlib.asynccontextmanager(async_steps),
        lambda: steps,
        lambda: functools.partial(steps),
        forgets_to_call(steps),
        lacks_its_brackets(steps),
    ],
)
async def test_a_body_that_cannot_be_run_is_not_reported_as_done(ship):
    assert (await call({"ship": ship}, "ship")).status == "error"
    assert (await call({"ship": tool(ship, writes=True)}, "ship")).status == "timeout"


def closed_cursor():
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        return database.execute("create table refunds(amount)")


def closed_file():
    with tempfile.TemporaryFile() as file:
        return file


NO_DATA = [
    closed_cursor,
    closed_file,
    lambda: sqlite3.connect(":memory:").execute("create table refunds(amount)"),
    lambda: io.StringIO("open"),
    lambda: lambda: "undo",
    lambda: functools.partial(add, 1),
    lambda: Remote().specs,
]


@pytest.mark.parametrize("make", NO_DATA)
async def test_a_write_that_returns_no_data_is_done(make):
    class Shop:
        made = make.__call__

        def blocking(self):
            return self.made()

        async def awaited(self):
            return self.made()

    for refund in Shop().blocking, Shop().awaited:
        result = await call({"refund": tool(refund, writes=True)}, "refund")
        assert (result.status, result.text) == ("ok", '"The tool ran, but its result cannot be stored."')


async def test_a_flow_gets_none_from_a_write_that_returns_no_data(tmp_path):
    steps = "[{confirm: 'Pay?'}, {action: pay, into: receipt}, {say: 'Got {{ receipt is none }}.'}]"
    (tmp_path / "bot.yaml").write_text(f"flows: {{pay: {{examples: [pay a bill], steps: {steps}}}}}")
    engine = load_bot(tmp_path, actions={"pay": tool(closed_cursor, writes=True)})
    await engine.send("c", "pay a bill")
    turn = await engine.send("c", "yes")
    assert turn.messages[0].text == "Got True."
    assert "cannot be stored" in turn.errors[0]


async def fails():
    raise ValueError("No.")


def returns_a_coroutine():
    return fails()


@pytest.mark.parametrize(
    "pay",
    [
        lambda: map(int, "1x"),
        lambda: later(map(int, "1x")),
        lambda: (int(each) for each in "1x"),
        lambda: ThreadPoolExecutor(1).submit(int, "x"),
        lambda: itertools.count(),
        returns_a_coroutine,
    ],
)
async def test_a_failure_in_what_a_write_handed_back_is_an_unknown_outcome(pay):
    assert (await call({"pay": tool(pay, writes=True)}, "pay")).status == "timeout"
    assert (await call({"pay": pay}, "pay")).status == "error"


@pytest.mark.parametrize("pay", [lambda: fails(), functools.wraps(fails)(lambda: fails())])
async def test_an_async_write_under_a_plain_wrapper_fails_as_itself(pay):
    assert await call({"pay": tool(pay, writes=True)}, "pay") == ToolResult("ValueError: No.", "error")


async def test_a_generator_can_refuse_and_cannot_go_on_for_ever(monkeypatch):
    async def refuses():
        raise Refused("No.")
        yield

    monkeypatch.setattr(calling, "MOST_YIELDED", 5)
    assert await call(refuses, "refuses") == ToolResult("No.", "refused")
    for endless in (lambda: itertools.count(), lambda: later(itertools.count())):
        assert "limit of 5 items" in (await call({"endless": endless}, "endless")).output


async def test_hung_calls_hold_up_no_other_tool_and_are_limited(monkeypatch):
    monkeypatch.setattr(threads, "MOST_HUNG", 100)
    over, started = threading.Event(), threading.Semaphore(0)

    @tool(writes=True)
    def hang():
        started.release()
        return over.wait(60)

    box = Toolbox([hang, add])
    hanging = [asyncio.create_task(call(box, "hang")) for _ in range(100)]
    try:
        assert await asyncio.to_thread(lambda: all(started.acquire(timeout=20) for _ in hanging))
        for task in hanging:
            task.cancel()
        await asyncio.wait(hanging)
        refused = await call(box, "hang", timeout=20)
        assert (refused.status, refused.unfit, started.acquire(blocking=False)) == ("refused", True, False)
        assert await call(box, "add", timeout=20, a=1, b=2) == ToolResult(3)
    finally:
        over.set()
    async with asyncio.timeout(20):
        while not (await call(box, "hang")).ok:
            await asyncio.sleep(0.01)


async def test_threads_are_used_again():
    box = Toolbox({"thread": lambda: threading.current_thread()})
    before = set(threading.enumerate())
    assert len({(await call(box, "thread")).output for _ in range(200)} - before) < 20


def test_a_hung_tool_does_not_keep_the_process_alive():
    program = """
import threading, turnplan
from turnplan.ports import RawCall

hang = turnplan.tool(lambda: threading.Event().wait(), name="hang", timeout=0.2)
print(turnplan.ToolAgent(turnplan.ScriptedLLM([RawCall("hang"), "done"]), hang).run_sync("?").steps[0].status)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stdout) == (0, "timeout\n")


async def test_a_result_that_can_no_longer_be_written_does_not_hide_the_write():
    class Row:
        reads = 0

        def __str__(self):
            self.reads += 1
            if self.reads > 1:
                raise RuntimeError("The session is closed.")
            return "refund 7"

    llm = ScriptedLLM([RawCall("refund"), "Done."])
    agent = ToolAgent(llm, {"refund": tool(lambda: Row(), writes=True)}, store=open_store("memory:"))
    run = await agent.run("Refund it.")
    step = (await agent.resume(run.id)).steps[0]
    assert (run.status, step.status) == ("done", "ok")
    assert "refund 7" in step.output
