import asyncio
import signal
import sqlite3
import sys
import traceback
from contextlib import asynccontextmanager, closing
from urllib.parse import urlsplit

import pytest

from support.processes import free_port
from support.stores import KINDS, database
from turnplan.adapters.wiring import open_store
from turnplan.domain.errors import TurnplanError
from turnplan.ports import Event, NewerFormat, Record, StaleVersion, StoreError

SERVERS = ["postgresql", "redis"]
HOLDER = """
import asyncio, sys
from turnplan.adapters.wiring import open_store
from turnplan.ports import StaleVersion

async def main():
    store = open_store(*sys.argv[1:], lease=0.5)
    async with store.hold("k"):
        print("held", flush=True)
        await asyncio.to_thread(input)
        try:
            print(await store.commit("k", 0, "late", []))
        except StaleVersion:
            print("refused")

asyncio.run(main())
"""


@pytest.fixture
async def holder(store_url, namespace):
    """Another process, which holds the key and commits when it is sent a line."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", HOLDER, store_url, namespace, stdin=pipe, stdout=pipe
    )
    assert await process.stdout.readline() == b"held\n"
    yield process
    if process.returncode is None:
        process.kill()
    await process.communicate()


@asynccontextmanager
async def relay(url, *, cut_after):
    """A URL of the same server, which once drops the connection in place of the answer to some bytes."""
    port, cuts = urlsplit(url).port, []

    async def serve(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", port)

        async def requests():
            while data := await from_client.read(65536):
                if cut_after in data and not cuts:
                    cuts.append(to_client)
                to_server.write(data)
            to_server.close()

        async def answers():
            while (data := await from_server.read(65536)) and to_client not in cuts:
                to_client.write(data)
            to_client.close()

        await asyncio.gather(requests(), answers())

    async with await asyncio.start_server(serve, "127.0.0.1") as server:
        yield url.replace(str(port), str(server.sockets[0].getsockname()[1]))
    assert cuts


def run_directly(url, sql, redis_command):
    if url.startswith("redis"):
        with pytest.importorskip("redis").Redis.from_url(url) as client:
            return client.execute_command(*redis_command.split())
    connect = sqlite3.connect if url.startswith("sqlite") else pytest.importorskip("psycopg").connect
    with closing(connect(url.removeprefix("sqlite:///"))) as connection:
        value = connection.execute(sql).fetchall()[0][0]
        connection.commit()
        return value


async def test_a_killed_worker_frees_its_key(holder, worker):
    holder.kill()
    await holder.wait()
    store = worker()
    async with asyncio.timeout(30), store.hold("k"):
        assert await store.commit("k", 0, "next", []) == 1


async def test_a_worker_that_comes_back_late_is_refused_even_before_its_successor_commits(holder, worker):
    store = worker()
    await stop_between_writes(holder, store)
    async with store.hold("k"):
        holder.send_signal(signal.SIGCONT)
        assert (await holder.communicate(b"\n"))[0] == b"refused\n"
        assert await store.commit("k", 0, "next", []) == 1


async def stop_between_writes(process, store):
    """A process that is frozen in the middle of a write to SQLite blocks the whole file."""
    while True:
        process.send_signal(signal.SIGSTOP)
        try:
            return await asyncio.wait_for(store.delete("other"), 1)
        except TimeoutError:
            process.send_signal(signal.SIGCONT)
            await asyncio.sleep(0.05)


@pytest.mark.parametrize("kind", KINDS)
async def test_workers_that_start_together_make_the_tables_once(kind):
    with database(kind) as server:
        stores = [open_store(server.url) for _ in range(8)]
        versions = await asyncio.gather(*(store.commit(str(n), 0, {}, []) for n, store in enumerate(stores)))
        await asyncio.gather(*(store.aclose() for store in stores))
        assert versions == [1] * 8
        assert (
            int(run_directly(server.url, "SELECT sum(version) FROM turnplan_schema", "GET turnplan:schema"))
            == 1
        )


@pytest.mark.parametrize("kind", KINDS)
async def test_a_newer_schema_is_refused_untouched(kind):
    with database(kind) as server:
        async with open_store(server.url) as store:
            await store.commit("k", 0, "kept", [])
        change = (
            "UPDATE turnplan_schema SET version = version + {} RETURNING version",
            "INCRBY turnplan:schema {}",
        )
        run_directly(server.url, *(command.format(1) for command in change))
        async with open_store(server.url) as store:
            with pytest.raises(NewerFormat, match="Upgrade turnplan"):
                await store.commit("k", 1, "lost", [])
            assert run_directly(server.url, *(command.format(-1) for command in change)) == 1
            assert await store.load("k") == Record(1, "kept")


@pytest.mark.parametrize("kind", SERVERS)
async def test_a_holder_carries_on_after_the_server_crashes_and_restarts(kind):
    with database(kind) as server:
        async with open_store(server.url, timeout=60) as store, store.hold("k"):
            await store.commit("k", 0, "before", [Event("a")])
            server.crash()
            commit = store.commit("k", 1, "after", [Event("b")])
            assert (await asyncio.gather(commit, asyncio.to_thread(server.start)))[0] == 2
            assert [event.kind for event in await store.events("k", 0, 9)] == ["a", "b"]


@pytest.mark.parametrize("kind", SERVERS)
async def test_a_commit_whose_answer_was_lost_counts_once(kind):
    with database(kind) as server:
        async with relay(server.url, cut_after=b"unanswered") as url, open_store(url) as store:
            await store.commit("k", 0, "first", [Event("a")])
            assert await store.commit("k", 1, "unanswered", [Event("b")]) == 2
            assert [event.kind for event in await store.events("k", 0, 9)] == ["a", "b"]


@pytest.mark.parametrize("kind", SERVERS)
async def test_a_refusal_that_was_lost_is_not_taken_for_a_commit(kind):
    with database(kind) as server:
        async with relay(server.url, cut_after=b"unanswered") as url, open_store(url) as store:
            await store.commit("k", 0, "another's", [])
            with pytest.raises(StaleVersion):
                await store.commit("k", 0, "unanswered", [])


@pytest.mark.parametrize("scheme", SERVERS)
async def test_a_server_that_never_answers_fails_every_waiting_call(scheme):
    pytest.importorskip("redis" if scheme == "redis" else "psycopg")

    async def listen(reader, writer):
        await reader.read()
        writer.close()

    async with await asyncio.start_server(listen, "127.0.0.1") as silent:
        url = f"{scheme}://127.0.0.1:{silent.sockets[0].getsockname()[1]}"
        async with open_store(url, connections=1, timeout=0.3) as store:
            errors = await asyncio.gather(*(store.load("k") for _ in range(3)), return_exceptions=True)
    assert [str(error).partition("failed: ")[2] for error in errors] == [
        "it did not answer in 0.3 seconds",
        *["it is not answering"] * 2,
    ]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://bot:hunter2@127.0.0.1:{port}/db",
        "postgresql://bot:hunter2%zz@127.0.0.1:{port}/db",
        "postgresql://127.0.0.1:{port}/db?password=hunter2",
        "redis://:hunter2@127.0.0.1:{port}",
        "redis://127.0.0.1:hunter2/x@127.0.0.1:{port}",
    ],
)
async def test_an_error_names_the_server_but_never_the_password(url, caplog):
    pytest.importorskip("redis" if url.startswith("redis") else "psycopg")
    caplog.set_level("DEBUG", "turnplan")
    with pytest.raises(TurnplanError, match=r"127\.0\.0\.1") as caught:
        async with open_store(url.format(port=free_port())) as store, store.hold("k"):
            pass
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + caplog.text


async def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Not a database. " * 99)
    with pytest.raises(StoreError, match=r"notes\.txt.*not a database"):
        await open_store(f"sqlite:///{path}").load("k")
    assert path.read_text() == "Not a database. " * 99


@pytest.mark.parametrize(
    "url", ["sqlite:///my data/bot.db", "sqlite://my data/bot.db", "sqlite:my data/bot.db"]
)
async def test_a_relative_path_starts_at_the_working_directory(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with open_store(url) as store:
        await store.load("k")
    assert (tmp_path / "my data" / "bot.db").exists()


async def test_after_a_failover_redis_leaves_the_demoted_primary():
    redis = pytest.importorskip("redis")

    async def pipe(reader, writer):
        with closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    async def serve(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", primary.port)
        await asyncio.gather(pipe(from_client, to_server), pipe(from_server, to_client))

    with database("redis") as old, database("redis") as new:
        primary = old
        async with await asyncio.start_server(serve, "127.0.0.1") as address:
            url = f"redis://127.0.0.1:{address.sockets[0].getsockname()[1]}/0"
            async with open_store(url) as store, open_store(new.url) as direct:
                await asyncio.gather(*(store.commit(key, 0, "before", []) for key in "abc"))
                with redis.Redis.from_url(old.url) as client:
                    client.replicaof("127.0.0.1", new.port)
                primary = new
                await store.commit("k", 0, "after", [])
                assert await direct.load("k") == Record(1, "after")
