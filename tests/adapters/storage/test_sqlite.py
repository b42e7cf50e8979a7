import asyncio
import gc
import sqlite3
import threading
from contextlib import closing

import pytest

from turnplan import open_store
from turnplan.adapters.storage.batcher import Batcher


async def test_waiting_for_another_process_does_not_stop_the_event_loop(tmp_path):
    async def take_a_turn():
        async with store.hold("k"):
            return await store.commit("k", 1, "second", [])

    async with open_store(f"sqlite:///{tmp_path}/bot.db", timeout=2) as store:
        await store.commit("k", 0, "first", [])
        with closing(sqlite3.connect(tmp_path / "bot.db", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            turn = asyncio.create_task(take_a_turn())
            await asyncio.sleep(0.05)
            assert not turn.done()
        assert await turn == 2


async def test_a_commit_waits_for_the_disk_also_after_or_beside_a_lease_that_does_not(tmp_path):
    def settings(connection):
        names = ("synchronous", "busy_timeout", "wal_autocheckpoint")
        return [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in names]

    batcher = Batcher(
        lambda: sqlite3.connect(tmp_path / "db", isolation_level=None, check_same_thread=False), 3
    )
    assert batcher.run_at_once(settings) is None
    assert await batcher.run(settings, "UPDATE {lazily}") == [1, 3000, 1000]
    assert batcher.run_at_once(settings) == [1, 0, 0]
    assert await batcher.run(settings, "UPDATE") == [2, 3000, 1000]
    together = await asyncio.gather(batcher.run(settings, "UPDATE {lazily}"), batcher.run(settings, "UPDATE"))
    assert together[1] == [2, 3000, 1000]
    await batcher.close()


@pytest.mark.parametrize("is_closed", [True, False])
async def test_the_thread_ends_once_its_store_is_closed_or_dropped(tmp_path, is_closed):
    before = set(threading.enumerate())
    store = open_store(f"sqlite:///{tmp_path}/bot.db")
    await store.commit("k", 0, "first", [])
    (thread,) = (each for each in set(threading.enumerate()) - before if each.name == "turnplan-sqlite")
    if is_closed:
        await store.aclose()
    else:
        del store
        gc.collect()
    await asyncio.to_thread(thread.join, 5)
    assert not thread.is_alive()
