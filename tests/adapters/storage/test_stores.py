import asyncio
import subprocess
import sys
from datetime import timedelta
from decimal import Decimal

import pytest

from turnplan import ScriptedLLM, ToolAgent, tool
from turnplan.adapters.storage.memory import MemoryStore
from turnplan.adapters.testing.store_contract import check_store
from turnplan.adapters.wiring import open_store
from turnplan.application.blocking import run_blocking
from turnplan.ports import Event, RawCall, Record, StaleVersion, StoreError

AWKWARD_NAMES = ["", "\x00", "\\u0000", "\ud800", "\\ud800", "🙂" * 200, "x" * 9000, "x" * 9001, "{a}:%s:b"]


async def count(store, key="k"):
    async with store.hold(key):
        record = await store.load(key)
        return await store.commit(key, record.version if record else 0, {}, [])


async def expires_only_what_is_old_and_idle(store):
    for key in ("old", "held"):
        await store.commit(key, 0, {}, [Event("e", id="m")])
    assert await store.expire(timedelta(hours=1)) == 0
    await asyncio.sleep(0.01)
    async with store.hold("held"):
        assert await store.expire(timedelta(0)) == 1
    assert (await store.load("old"), await store.events("old", 0, 9)) == (None, [])
    assert await store.find("old", "m") is None
    assert await store.find("held", "m")


async def test_the_memory_store_keeps_the_contract():
    await check_store(MemoryStore)
    await expires_only_what_is_old_and_idle(MemoryStore())


async def test_a_database_keeps_the_contract(worker):
    await check_store(worker, seconds=60)
    await expires_only_what_is_old_and_idle(worker())


async def test_any_text_can_be_a_key_or_an_event_id(worker):
    store = worker(namespace="🙂" * 200)
    for number, name in enumerate(AWKWARD_NAMES):
        await store.commit(name, 0, number, [Event("e", place, id) for place, id in enumerate(AWKWARD_NAMES)])
    for number, name in enumerate(AWKWARD_NAMES):
        assert await store.load(name) == Record(1, number)
        assert await store.find(name, name) == Event("e", number, name, seq=number + 1)


async def test_an_amount_stays_exact_and_a_large_commit_stays_whole(worker):
    store = worker()
    await store.commit("k", 0, [Decimal("0.10"), "字" * 10**6], [Event("e", n) for n in range(9000)])
    assert (await store.load("k")).state == ["0.10", "字" * 10**6]
    assert [event.data for event in await store.events("k", -1, 10**30)] == list(range(9000))


async def test_a_value_that_is_not_json_is_refused_and_nothing_is_written(worker):
    store, loop = worker(), []
    loop.append(loop)
    with pytest.raises(StoreError, match="cannot be stored as JSON"):
        await store.commit("k", 0, {}, [Event("fine"), Event("loop", loop)])
    assert await store.load("k") is None


async def test_namespaces_share_nothing(worker, namespace):
    first, second = worker(), worker(namespace=f"{namespace}:record")
    await first.commit("record:k", 0, "first", [])
    async with first.hold("k"), second.hold("k"):
        await second.commit("k", 0, "second", [])
    await asyncio.sleep(0.01)
    assert await first.expire(timedelta(0)) == 1
    assert await second.load("k") == Record(1, "second")


async def test_expiry_goes_on_past_one_batch(worker):
    store = worker()
    await asyncio.gather(*(store.commit(str(n), 0, {}, []) for n in range(450)))
    await asyncio.sleep(0.01)
    assert await store.expire(timedelta(0)) == 450


async def test_waiters_in_one_process_are_served_in_order(worker):
    store = worker()
    assert await asyncio.gather(*(count(store) for _ in range(20))) == list(range(1, 21))


async def test_one_connection_serves_any_number_of_holders(store_url, worker):
    store = worker() if store_url.startswith("sqlite") else worker(connections=1)
    everyone = asyncio.Barrier(50)

    async def think(key):
        async with store.hold(key):
            await everyone.wait()
            return await store.commit(key, 0, {}, [])

    assert await asyncio.gather(*(think(str(n)) for n in range(50))) == [1] * 50


async def test_a_holder_loads_its_own_commit_and_its_own_deletion(worker):
    store = worker()
    async with store.hold("k"):
        await store.commit("k", 0, "first", [])
        assert await store.load("k") == Record(1, "first")
        await store.delete("k")
        assert await store.load("k") is None
        waiter = asyncio.create_task(count(worker()))
        await asyncio.sleep(0.2)
        await store.commit("k", 0, "second", [])
    assert await waiter == 2


async def test_a_lease_is_renewed_for_as_long_as_it_is_held(worker):
    slow = worker(lease=1.5)
    async with slow.hold("k"):
        waiter = asyncio.create_task(count(worker()))
        await asyncio.sleep(2.5)
        await slow.commit("k", 0, {}, [])
    assert await waiter == 2


async def test_a_holder_cannot_commit_to_a_key_that_was_deleted_and_made_again(worker):
    late, other = worker(), worker()
    await count(late)
    async with late.hold("k"):
        await other.delete("k")
        await other.commit("k", 0, "new", [])
        with pytest.raises(StaleVersion):
            await late.commit("k", 1, "old", [])
        with pytest.raises(StaleVersion):
            await late.delete("k")
    assert await other.load("k") == Record(1, "new")


def test_one_store_serves_one_event_loop_after_another_and_two_at_once(store_url, namespace):
    store = open_store(store_url, namespace)

    async def from_two_loops():
        blocking = [asyncio.to_thread(run_blocking, count(store)) for _ in range(5)]
        return await asyncio.gather(*blocking, *(count(store) for _ in range(5)))

    assert [asyncio.run(count(store)), run_blocking(count(store)), asyncio.run(count(store))] == [1, 2, 3]
    assert sorted(asyncio.run(from_two_loops())) == list(range(4, 14))
    asyncio.run(store.aclose())


def test_a_program_that_never_closes_its_store_exits_quietly(store_url, namespace):
    program = f"""
import asyncio
from turnplan.adapters.wiring import open_store
from turnplan.application.blocking import run_blocking
store = open_store({store_url!r}, {namespace!r})
asyncio.run(store.commit("k", 0, 1, []))
print(run_blocking(store.commit("k", 1, 2, [])))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, "2\n", "")


async def test_holding_to_append_outlasts_a_checkpoint_and_ends_with_the_event(worker):
    store = worker()
    async with store.hold_to_append("k", "m1"):
        waiter = asyncio.create_task(count(worker()))
        await store.commit("k", 0, "checkpoint", [])
        await asyncio.sleep(0.2)
        await store.commit("k", 1, "done", [Event("turn", id="m1")])
        assert await asyncio.wait_for(waiter, 5) == 3


async def test_workers_that_race_to_append_one_event_append_it_once(worker):
    async def append_once(store, event_id):
        async with store.hold_to_append("k", event_id):
            record = await store.load("k")
            if not await store.find("k", event_id):
                await store.commit("k", record.version if record else 0, {}, [Event("turn", id=event_id)])

    stores, ids = [worker() for _ in range(4)], [f"m{n}" for n in range(30)]
    for event_id in ids:
        await asyncio.gather(*(append_once(store, event_id) for store in stores))
    assert [event.id for event in await stores[0].events("k", 0, 999)] == ids


async def test_an_agent_run_waits_in_one_worker_and_ends_in_another(worker):
    refunded = []

    @tool(writes=True, needs_approval=True)
    async def refund(order: str) -> None:
        refunded.append(order)

    llm = ScriptedLLM([RawCall("refund", {"order": "A1001"}), "Done."])
    waiting = await ToolAgent(llm, [refund], store=worker()).run("Refund A1001.")
    run = await ToolAgent(llm, [refund], store=worker()).resume(waiting.id, True)
    assert (waiting.status, run.output, refunded) == ("waiting", "Done.", ["A1001"])
