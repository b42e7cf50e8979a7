import asyncio

import pytest

from support.stores import database
from turnplan import open_store
from turnplan.ports import Event

psycopg = pytest.importorskip("psycopg")

ROWS_READ = """
    SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = tables.relid)
    FROM pg_stat_user_tables AS tables WHERE relname = 'turnplan_events'"""
WORKERS = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'turnplan'"


async def turn(store, *ids):
    async with store.hold_to_append("k", ids[0]):
        record = await store.load("k")
        await store.commit("k", record.version if record else 0, {}, [Event("turn", id=id) for id in ids])
    assert await store.find("k", ids[0])


@pytest.mark.parametrize("statistics", ["SELECT 'none'", "ANALYZE"])
async def test_a_turn_does_not_scan_a_log_that_grew_after_its_statements_were_planned(statistics):
    with database("postgresql") as server, psycopg.connect(server.url, autocommit=True) as admin:
        async with open_store(server.url) as store:
            await turn(store, "first")
            admin.execute(statistics)
            for number in range(20):
                await turn(store, f"early{number}")
            await turn(store, *map(str, range(3000)))
            await turn(store, "late")
        while admin.execute(WORKERS).fetchall():  # A session reports its counts as it ends.
            await asyncio.sleep(0.05)
        assert 0 < admin.execute(ROWS_READ).fetchone()[0] < 3000
