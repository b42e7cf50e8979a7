"""The worker that is measured. Its arguments are the store, the port and the model's URL."""

import asyncio
import itertools
import json
import sys
import time
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from functools import partial

import turnplan
from turnplan.adapters.web import create_app
from turnplan.adapters.web.server import listen, serve
from turnplan.ports import LLMReply

from .common import ROOT

MODEL_SECONDS = 1
SCRIPT = ["查订单", "A1001", "退款要几天", "查物流", "A2002", "我要退款", "A1002", "坏了", "取消"]
_PLAN = {"task": {"commands": [{"command": "start_flow", "flow": "request_refund"}]}}
_COMPLETION = {
    "choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": json.dumps(_PLAN)}}]
}


class SlowModel:
    async def complete(self, request):
        await asyncio.sleep(MODEL_SECONDS)
        return LLMReply(json.dumps(_PLAN))


async def answer_slowly(reader, writer):
    """The same model as a server of OpenAI's chat format."""
    body = json.dumps(_COMPLETION).encode()
    with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
        while head := (await reader.readuntil(b"\r\n\r\n")).lower():
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            await asyncio.sleep(MODEL_SECONDS)
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n")
            writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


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
async def open_app(store_url, model_url):
    remote = turnplan.connect("openai:slow", base_url=model_url, api_key="none")
    async with turnplan.open_store(store_url) as store, remote:
        apps = {
            "bare": partial(bare, store),
            "shop": create_app(turnplan.load_bot(store=store)),
            "slow": create_app(turnplan.load_bot(store=store, llm=SlowModel(), planner="llm")),
            "remote": create_app(turnplan.load_bot(store=store, llm=remote, planner="llm")),
        }

        async def by_prefix(scope, receive, send):
            name = scope["path"].split("/")[1]
            await apps[name]({**scope, "root_path": f"/{name}"}, receive, send)

        yield by_prefix


@contextmanager
def started(kind):
    """A new database and one worker on it. Yields the worker's process, with `port` and `model_port`."""
    from support.processes import free_port, listens, running
    from support.serving import clean_environment
    from support.stores import database

    with database(kind) as server:
        port, model_port = free_port(), free_port()
        model_url = f"http://127.0.0.1:{model_port}/v1"
        command = [sys.executable, "-m", "benchmarks.serving_app", server.url, port, model_url]
        with running(command, lambda: listens(port), cwd=ROOT, env=clean_environment()) as process:
            process.port, process.model_port = port, model_port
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
    serve(partial(open_app, sys.argv[1], sys.argv[3]), listen("127.0.0.1", int(sys.argv[2])), workers=1)
