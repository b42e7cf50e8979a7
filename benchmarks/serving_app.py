"""The server that the serving benchmarks load: `python -m benchmarks.serving_app STORE_URL PORT`."""

import asyncio
import itertools
import json
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import turnplan
from turnplan.adapters.web import create_app
from turnplan.adapters.web.server import listen, serve
from turnplan.ports import LLMReply

from .common import ROOT

MODEL_SECONDS = 1
SCRIPT = ["查订单", "A1001", "退款要几天", "查物流", "A2002", "我要退款", "A1002", "坏了", "取消"]
_PLAN = {"task": {"commands": [{"command": "start_flow", "flow": "request_refund"}]}}


class SlowModel:
    async def complete(self, request):
        await asyncio.sleep(MODEL_SECONDS)
        return LLMReply(json.dumps(_PLAN))


async def bare(store, scope, receive, send):
    """One read and one write, with no lock, no log and no framework."""
    message = json.loads((await receive())["body"])
    record = await store.load(scope["path"])
    version = await store.commit(scope["path"], record.version if record else 0, message, [])
    body = json.dumps({"id": version}).encode()
    await send(
        {"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"%d" % len(body))]}
    )
    await send({"type": "http.response.body", "body": body})


@asynccontextmanager
async def open_app(url):
    async with turnplan.open_store(url) as store:
        apps = {
            "bare": partial(bare, store),
            "shop": create_app(turnplan.load_bot(store=store)),
            "slow": create_app(turnplan.load_bot(store=store, llm=SlowModel(), planner="llm")),
        }

        async def by_prefix(scope, receive, send):
            name = scope["path"].split("/")[1]
            await apps[name]({**scope, "root_path": f"/{name}"}, receive, send)

        yield by_prefix


@contextmanager
def started(kind):
    """A new database and one worker on it. Yields the worker's process, with its `port`."""
    from support.processes import free_port, listens, running
    from support.serving import clean_environment
    from support.stores import database

    with database(kind) as server:
        port = free_port()
        command = [sys.executable, "-m", "benchmarks.serving_app", server.url, port]
        with running(command, lambda: listens(port), cwd=ROOT, env=clean_environment()) as process:
            process.port = port
            yield process


_ids = itertools.count()


async def converse(port, app, *, at_once, script=SCRIPT, rounds=1):
    """Each of `at_once` customers has `rounds` new conversations. Gives the seconds that each turn took."""
    from support.serving import Connection

    async def customer():
        async with Connection(port) as connection:
            for _ in range(rounds):
                path = f"/{app}/v1/conversations/c{next(_ids)}/messages"
                for number, text in enumerate(script, 1):
                    start = time.perf_counter()
                    status, reply = await connection.request(
                        "POST", path, {"text": text, "message_id": number}
                    )
                    times.append(time.perf_counter() - start)
                    assert (status, reply.get("id")) == (200, number), reply

    times = []
    await asyncio.gather(*(customer() for _ in range(at_once)))
    return times


if __name__ == "__main__":
    serve(partial(open_app, sys.argv[1]), listen("127.0.0.1", int(sys.argv[2])), workers=1)
