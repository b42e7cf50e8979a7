import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from turnplan import open_store
from turnplan.ports import Event, Record

SAMPLES = Path(__file__).parents[2] / "samples"


def restore(url):
    script = (SAMPLES / "store-1.sql").read_text(encoding="utf-8")
    if url.startswith("sqlite"):
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(script)
    elif url.startswith("postgresql"):
        with pytest.importorskip("psycopg").connect(url) as connection:
            connection.execute(script)
    else:
        with pytest.importorskip("redis").Redis.from_url(url) as client:
            for line in (SAMPLES / "store-1.redis.jsonl").read_text(encoding="utf-8").splitlines():
                client.execute_command(*json.loads(line))


async def test_a_store_of_the_first_schema_opens_and_goes_on(store_url):
    restore(store_url)
    key = "conversation:客户"
    async with open_store(store_url, "shop") as store, store.hold(key):
        assert await store.load(key) == Record(1, {"total": "19.90"})
        assert await store.find(key, "m1") == Event("turn", {"text": "退款"}, "m1", seq=1)
        await store.commit(key, 1, {}, [Event("turn")])
        assert [event.seq for event in await store.events(key, 0, 9)] == [1, 2]
