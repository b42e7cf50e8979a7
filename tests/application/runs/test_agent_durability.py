import asyncio
import json
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path
from uuid import uuid4

import pytest

from support import SAMPLES
from support.agents import AWKWARD_RESULTS, add, batch, call, payment
from turnplan import Context, ScriptedLLM, ToolAgent, open_store, tool
from turnplan.domain.errors import NewerFormat, NotFound, SetupError, WrongUser
from turnplan.ports import Event, LLMError, RawCall

SAMPLE = SAMPLES / "agent_run_1.json"


class Killed(BaseException):
    pass


class Mortal:
    """A store whose process dies just after a given number of commits. It counts what it is given."""

    def __init__(self, store, commits=float("inf")):
        self._store, self._left, self.sizes = store, commits, []

    def __getattr__(self, name):
        return getattr(self._store, name)

    async def commit(self, key, expected_version, state, events):
        if self._left <= 0:
            raise Killed
        self._left -= 1
        self.sizes.append(len(json.dumps([state, [event.data for event in events]])))
        version = await self._store.commit(key, expected_version, state, events)
        if self._left <= 0:
            raise Killed
        return version


@pytest.fixture
def store():
    return open_store("memory:")


def by_position(replies, asked):
    """A model whose reply depends only on the request, so that one process can take over from another."""

    def reply(request):
        position = sum(message.role == "assistant" for message in request.messages)
        asked.append(position)
        return replies[position]

    return ScriptedLLM(reply)


@pytest.mark.parametrize("commits", range(1, 11))
async def test_a_run_killed_after_any_commit_repeats_nothing(store, commits):
    asked, paid = [], []
    replies = [call("pay", amount=1), call("add", a=1, b=2), call("pay", amount=2), "Done."]

    def agent(store):
        return ToolAgent(by_position(replies, asked), [add, payment(paid, idempotent=True)], store=store)

    with pytest.raises(Killed):
        await agent(Mortal(store, commits)).run("?", run_id="r")
    run = await agent(store).run("?", run_id="r")
    assert [step.output for step in run.steps] == ["paid 1", 3, "paid 2", "Done."]
    assert (asked, paid, run.usage.requests) == ([0, 1, 2, 3], [1, 2], 4)


async def test_of_parallel_calls_only_the_unfinished_one_runs_again(store):
    ran, hangs, hanging = [], True, asyncio.Event()

    async def work(name: str) -> str:
        ran.append(name)
        if name == "slow" and hangs:
            hanging.set()
            await asyncio.Event().wait()
        return name

    llm = ScriptedLLM([batch(call("work", name="quick"), call("work", name="slow")), "Done."])
    counted = Mortal(store)
    task = asyncio.create_task(ToolAgent(llm, [work], store=counted).run("?", run_id="r"))
    await hanging.wait()
    while (await store.load("agent:r")).version < 3:
        await asyncio.sleep(0.01)
    task.cancel()
    hangs = False
    assert (await ToolAgent(llm, [work], store=store).run(run_id="r")).status == "done"
    assert ran == ["quick", "slow", "slow"]


async def interrupted_write(store, keys, **options):
    """An agent whose run `r` was killed in the middle of a write."""

    @tool(writes=True, **options)
    async def pay(context: Context) -> str:
        keys.append(context.idempotency_key)
        if len(keys) == 1:
            raise Killed
        return "paid"

    agent = ToolAgent(ScriptedLLM([call("pay"), "Done."]), [pay], store=store)
    with pytest.raises(Killed):
        await agent.run("?", run_id="r")
    return agent


async def test_an_interrupted_idempotent_write_is_repeated_with_the_same_key(store):
    keys = []
    run = await (await interrupted_write(store, keys, idempotent=True)).run("?", run_id="r")
    assert (run.status, keys) == ("done", keys[:1] * 2)


@pytest.mark.parametrize(("answer", "runs", "status"), [(True, 2, "ok"), ("It went through.", 1, "unknown")])
async def test_any_other_interrupted_write_waits_for_a_person(store, answer, runs, status):
    keys = []
    agent = await interrupted_write(store, keys)
    run = await agent.resume("r", True)  # Nobody has been asked yet, so this yes answers nothing.
    assert (run.status, run.waiting.kind, len(keys)) == ("waiting", "unknown_outcome", 1)
    run = await agent.resume("r", answer)
    assert (run.status, run.steps[0].status, keys) == ("done", status, keys[:1] * runs)


async def waiting_run(store, paid, **options):
    pay = payment(paid, needs_approval=True)
    await ToolAgent(ScriptedLLM([call("pay", amount=5)]), [pay], store=store).run(
        "Pay.", run_id="r", **options
    )
    return pay


async def test_an_approval_sent_twice_at_once_runs_the_call_once(store):
    paid = []
    pay = await waiting_run(store, paid, history=[("user", "Hi."), ("assistant", "Hello.")], tags=["t"])
    llm = ScriptedLLM(["Paid."])
    runs = await asyncio.gather(*[ToolAgent(llm, [pay], store=store).resume("r", "yes") for _ in range(2)])
    assert ([(run.output, run.tags) for run in runs], paid) == ([("Paid.", ("t",))] * 2, [5])
    assert [m.content for m in llm.requests[0].messages] == ["Hi.", "Hello.", "Pay.", "", "paid 5"]


async def test_events_are_not_shown_again_on_resuming(store):
    events = []
    agent = ToolAgent(ScriptedLLM(["Paid."]), [await waiting_run(store, [])], store=store)
    await agent.resume("r", True, on_event=events.append)
    assert [event.kind for event in events if event.kind != "text"] == ["result"]


async def test_a_run_is_not_continued_with_tools_that_would_skip_its_approval(store):
    paid = []
    await waiting_run(store, paid)
    with pytest.raises(SetupError, match="another course"):
        await ToolAgent(ScriptedLLM(), [payment(paid)], store=store).resume("r", False)
    assert paid == []


async def test_a_run_belongs_to_its_user_and_deps_are_never_stored(store):
    pay = await waiting_run(store, [], user="one", deps="the secret")
    with pytest.raises(WrongUser):
        await ToolAgent(ScriptedLLM(), [pay], store=store).resume("r", True, user="two")
    with pytest.raises(WrongUser):
        await ToolAgent(ScriptedLLM(), [pay], store=store).run("Pay.", run_id="r")
    assert "the secret" not in repr([await store.load("agent:r"), await store.events("agent:r", 0, 99)])


async def test_ids_may_be_uuids_and_the_operator_may_answer_for_a_user(store):
    run_id, user, paid = uuid4(), uuid4(), []
    llm = ScriptedLLM([call("pay", amount=5), "Paid."])
    agent = ToolAgent(llm, [payment(paid, needs_approval=True)], store=store)
    await agent.run("?", run_id=run_id, user=user)
    assert (await agent.resume(run_id, user=user)).status == "waiting"
    assert ((await agent.resume(run_id, True)).id, paid) == (str(run_id), [5])


async def test_a_finished_run_is_read_back_without_its_model_or_tools(store):
    first = await ToolAgent(ScriptedLLM([call("add", a=1, b=2), "3"]), [add], store=store).run(
        "?", run_id="r"
    )
    llm = ScriptedLLM(["Three."])
    again = await ToolAgent(llm, store=store).run("?", run_id="r")
    assert again == first
    branch = await ToolAgent(llm, [add], store=store).run(parent=again.steps[0], run_id="b")
    assert [m.content for m in llm.requests[0].messages] == ["?", "", "3"]
    assert (await ToolAgent(llm, store=store).resume("b")).steps[0].path() == branch.steps[0].path()


async def test_a_run_goes_on_after_its_model_failed(store):
    paid = []
    llm = ScriptedLLM([call("pay", amount=1), LLMError("Busy.", kind="rate_limit"), "Done."])
    agent = ToolAgent(llm, [payment(paid)], store=store)
    with pytest.raises(LLMError):
        await agent.run("?", run_id="r")
    assert ((await agent.run("?", run_id="r")).output, paid) == ("Done.", [1])


async def test_values_that_json_lacks_do_not_break_the_record(store):
    llm = ScriptedLLM([RawCall("odd", {"x": float("nan")}), call("odd"), LLMError("Down."), "Done."])
    agent = ToolAgent(llm, {"odd": lambda x=0: {"value": float("inf"), "path": Path("a")}}, store=store)
    with pytest.raises(LLMError):
        await agent.run("?", run_id="r")
    assert (await agent.resume("r")).status == "done"
    assert llm.requests[2].messages == llm.requests[3].messages


async def test_the_bytes_stored_for_a_step_do_not_grow(store):
    numbers, counted = count(100), Mortal(store)
    llm = ScriptedLLM(lambda _: call("add", a=next(numbers), b=1))
    await ToolAgent(llm, [add], store=counted, max_steps=500).run("?")
    assert sum(counted.sizes[-101:-1]) < 1.05 * sum(counted.sizes[1:101])


async def test_an_unknown_or_newer_run_is_refused(store):
    agent = ToolAgent(ScriptedLLM(), store=store)
    with pytest.raises(NotFound):
        await agent.resume("r", True)
    await store.commit("agent:r", 0, {"format": 2}, [])
    with pytest.raises(NewerFormat):
        await agent.run("?", run_id="r")


async def test_runs_stored_in_format_1_still_open(store):
    for key, record in json.loads(SAMPLE.read_text()).items():
        await store.commit(key, 0, record["state"], [Event(**event) for event in record["events"]])
    paid = []
    agent = ToolAgent(ScriptedLLM(["Paid."]), [add, payment(paid, needs_approval=True)], store=store)
    for run_id in "waiting", "finished":
        assert [step.output for step in (await agent.resume(run_id, True)).steps] == [3, "paid 3", "Paid."]
    assert paid == [3]


KILLED_IN_A_WRITE = """
import os, signal, sys, turnplan
from turnplan.ports import RawCall

@turnplan.tool(writes=True)
def pay(amount: int) -> str:
    print(amount, flush=True)
    if amount == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return "paid"

llm = turnplan.ScriptedLLM([RawCall("pay", {"amount": 1}), RawCall("pay", {"amount": 2})])
store = turnplan.open_store(sys.argv[1], lease=0.1)
turnplan.ToolAgent(llm, [pay], store=store).run_sync("?", run_id="r")
"""


async def test_another_process_takes_over_from_one_that_was_killed(tmp_path):
    url = f"sqlite:///{tmp_path}/runs.db"
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_A_WRITE, url], capture_output=True, text=True)
    assert (killed.returncode, killed.stdout) == (-signal.SIGKILL, "1\n2\n")
    paid = []
    async with open_store(url) as store:
        agent = ToolAgent(ScriptedLLM(["Done."]), [payment(paid)], store=store)
        assert (await agent.run("?", run_id="r")).waiting.call.arguments == {"amount": 2}
        assert ((await agent.resume("r", "no")).output, paid) == ("Done.", [])


@pytest.mark.parametrize("name", AWKWARD_RESULTS)
async def test_an_awkward_result_does_not_hide_that_the_write_ran(store, name):
    paid = []

    @tool(writes=True)
    def pay():
        paid.append(name)
        return AWKWARD_RESULTS[name]

    replies = [call("pay"), call("ask_human_for_help", requirement="More?"), "Done."]
    agent = ToolAgent(by_position(replies, []), [pay], store=store, ask_human=True)
    runs = [await agent.run("?", run_id="r"), await agent.resume("r", "No."), await agent.resume("r")]
    assert [run.status for run in runs] == ["waiting", "done", "done"]
    assert ([run.steps[0].status for run in runs], paid) == (["ok"] * 3, [name])


@pytest.mark.parametrize("commits", [2, 3, 4])
async def test_reads_that_ran_together_go_on_after_their_tool_is_marked_as_a_write(store, commits):
    def reserve(seat: int):
        seats.append(seat)

    def agent(action, store):
        replies = [batch(call("reserve", seat=1), call("reserve", seat=2)), "Both are yours."]
        return ToolAgent(by_position(replies, []), [action], store=store)

    seats = []
    with pytest.raises(Killed):
        await agent(reserve, Mortal(store, commits)).run("Two seats", run_id="r")
    seats.clear()
    run = await agent(tool(reserve, writes=True), store).run("Two seats", run_id="r")
    recorded = commits - 2  # The first two are the run's beginning and the reply.
    assert (run.output, len(seats), len(set(seats))) == ("Both are yours.", 2 - recorded, 2 - recorded)
