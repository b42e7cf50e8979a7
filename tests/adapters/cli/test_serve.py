import asyncio
import os
import shutil
import signal
import socket
from pathlib import Path

import pytest

from support.processes import listens
from support.serving import REFUND_BOT, request, served
from turnplan.adapters.cli.main import main

pytest.importorskip("uvicorn")


async def say(server, text):
    status, reply = await request(server.port, "POST", "/v1/conversations/c1/messages", {"text": text})
    assert status == 200, reply
    return reply["messages"][0]["text"]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


@pytest.mark.parametrize("workers", [1, 2])
async def test_sigterm_finishes_the_turn_in_flight(tmp_path, workers):
    ledger, options = tmp_path / "ledger", ["--workers", workers, "--store", f"sqlite:///{tmp_path}/bot.db"]
    with served(REFUND_BOT, *options, LEDGER=str(ledger), PAYMENT_SECONDS="1.5") as server:
        await say(server, "I want a refund")
        await say(server, "A1001")
        paying = asyncio.create_task(say(server, "yes"))
        await until(ledger.exists)
        server.terminate()
        assert await paying == "Refunded A1001."
        assert server.wait(60) == 0


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it finds the workers through /proc")
async def test_dead_workers_are_replaced_and_none_outlives_the_supervisor(tmp_path):
    with served(REFUND_BOT, "--workers", 2, "--store", f"sqlite:///{tmp_path}/bot.db") as server:
        await say(server, "I want a refund")
        children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
        workers = [pid for pid in children if "spawn_main" in Path(f"/proc/{pid}/cmdline").read_text()]
        assert len(workers) == 2
        for pid in workers:
            os.kill(int(pid), signal.SIGKILL)
        await until(lambda: not any(Path(f"/proc/{pid}").exists() for pid in workers))
        assert await say(server, "A1001") == "Refund A1001?"
        server.kill()
        await until(lambda: not listens(server.port))


def test_workers_that_cannot_start_are_not_restarted_for_ever(tmp_path):
    bot = shutil.copytree(REFUND_BOT, tmp_path / "bot")
    with (bot / "actions.py").open("a") as actions:
        actions.write("import multiprocessing\nassert not multiprocessing.parent_process()\n")
    with served(bot, "--workers", 2, "--store", f"sqlite:///{tmp_path}/bot.db") as server:
        assert server.wait(120) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "TURNPLAN_TOKEN"),
        (["--workers", "2"], "--store"),
        (["--workers", "2", "--store", "sqlite:///:memory:"], "--store"),
        (["--workers", "0"], "at least 1"),
        (["--port", "70000"], "port 70000"),
        (["no-such-bot"], "no-such-bot"),
        ([str(REFUND_BOT)], "in use"),
    ],
)
def test_a_mistake_is_reported_before_anything_is_served(options, cause, capsys, monkeypatch):
    for name in ("TURNPLAN_TOKEN", "TURNPLAN_OPERATOR_TOKEN", "TURNPLAN_STORE"):
        monkeypatch.delenv(name, raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1]), *options]) == 2
    assert cause in capsys.readouterr().err
