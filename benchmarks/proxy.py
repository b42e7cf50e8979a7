"""The proxy, beside LiteLLM's

Both stand before one mock server on loopback, with one worker each. A request offers ten tools, and every
answer is checked. The figure is the proxy process's CPU time, best of five rounds in which the two take
turns. LiteLLM 1.108.22 checks a key and has no database; it passes the server's call on unchecked. A stream
has 100 chunks of text and then a call. In a paced one the chunks come 3 ms apart, so each takes a read of its
own.

For memory, 200 streams of 200 chunks are held open at once, twelve times over. The resident size is read
while all are open. This benchmark needs Linux.
"""

import asyncio
import json
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from aiohttp import ClientSession, TCPConnector, web

from .common import Figure, peer_python

LITELLM = ["litellm[proxy]==1.108.22"]
KEY = "sk-" + "benchmark" * 4
# With these, LiteLLM fetches and reports nothing.
OFFLINE = dict.fromkeys(
    (
        "LITELLM_LOCAL_MODEL_COST_MAP",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS",
        "LITELLM_LOCAL_AUTOROUTER_PRESETS",
        "LITELLM_LOCAL_BLOG_POSTS",
        "LITELLM_LOCAL_POLICY_TEMPLATES",
        "LITELLM_TELEMETRY_DISABLED",
        "HF_HUB_OFFLINE",
    ),
    "True",
)
PARAMETERS = {
    "type": "object",
    "properties": {"city": {"type": "string", "description": "A city."}, "days": {"type": "integer"}},
    "required": ["city"],
}
TOOLS = [
    {
        "type": "function",
        "function": {"name": f"tool_{n}", "description": "A forecast.", "parameters": PARAMETERS},
    }
    for n in range(10)
]
CALL = {
    "id": "c1",
    "type": "function",
    "function": {"name": "tool_3", "arguments": '{"city": "Oslo", "days": 2}'},
}
DAMAGED = "<tool_call>{'name': 'tool_3', 'arguments': {'city': 'Oslo', 'days': '2'}}"
HEAD = {"id": "chatcmpl-1", "created": 1, "model": "m"}
USAGE = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
AT_ONCE = 200


class Mock:
    """The user's message says how to answer."""

    barrier = None

    async def answer(self, request):
        body = await request.json()
        kind = body["messages"][0]["content"]
        if body.get("stream"):
            return await self._stream(request, kind)
        message = {"content": DAMAGED} if kind == "damaged" else {"content": None, "tool_calls": [CALL]}
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "tool_calls"}
        return web.json_response(HEAD | {"object": "chat.completion", "choices": [choice], "usage": USAGE})

    async def _stream(self, request, kind):
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)

        async def send(delta, reason=None):
            choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
            chunk = HEAD | {"object": "chat.completion.chunk", "choices": choices}
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        for number in range(200 if kind == "held" else 100):
            await send({"content": f" word{number}"})
            await asyncio.sleep(0.003 if kind == "paced" else 0)
        if kind == "held":
            await self.barrier.wait()  # All are open,
            await self.barrier.wait()  # and have been measured.
        await send({"tool_calls": [CALL | {"index": 0}]})
        await send({}, "tool_calls")
        await response.write(b"data: [DONE]\n\n")
        return response


async def _ask(session, proxy, kind):
    stream = kind in ("instant", "paced", "held")
    body = {"model": "m", "messages": [{"role": "user", "content": kind}], "tools": TOOLS, "stream": stream}
    async with session.post(f"{proxy.url}/chat/completions", json=body) as response:
        text = await response.text()
    if json.dumps(CALL["function"]["arguments"]) not in text or (stream and "word99" not in text):
        raise RuntimeError(f"A wrong answer: {text[-500:]}")


def _cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _megabytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


async def _milliseconds(session, proxy, kind):
    """CPU for a request. The clock ticks every 10 ms, so a round lasts at least 40 ticks."""
    start, count = _cpu_seconds(proxy), 0
    while (spent := _cpu_seconds(proxy) - start) < 0.4:
        await _ask(session, proxy, kind)
        count += 1
    return spent / count * 1000


async def _best(session, kind, *proxies):
    for proxy in proxies:
        await _ask(session, proxy, kind)
    rounds = [[await _milliseconds(session, proxy, kind) for proxy in proxies] for _ in range(5)]
    return [min(times) for times in zip(*rounds, strict=True)]


async def _megabytes_with_all_open(session, proxy, mock):
    mock.barrier = asyncio.Barrier(AT_ONCE + 1)
    async with asyncio.TaskGroup() as streams:
        for _ in range(AT_ONCE):
            streams.create_task(_ask(session, proxy, "held"))
        await mock.barrier.wait()
        await asyncio.sleep(1)  # The proxy catches up.
        size = _megabytes(proxy)
        await mock.barrier.wait()
    return size


def _start_litellm(stack, base_url):
    from support.processes import free_port, listens, running

    folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
    model = {
        "model_name": "m",
        "litellm_params": {"model": "openai/m", "api_base": base_url, "api_key": "none"},
    }
    config = folder / "config.yaml"
    config.write_text(json.dumps({"model_list": [model], "general_settings": {"master_key": KEY}}))
    program = peer_python("litellm", LITELLM).with_name("litellm")
    command = [program, "--config", config, "--host", "127.0.0.1", "--port", port]
    process = stack.enter_context(
        running(command, lambda: listens(port), seconds=300, env=OFFLINE, cwd=folder)
    )
    process.url = f"http://127.0.0.1:{port}/v1"
    return process


async def _figures(stack):
    from support.proxying import proxied

    mock, app = Mock(), web.Application()
    app.router.add_post("/v1/chat/completions", mock.answer)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    base_url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    ours, theirs = stack.enter_context(proxied(base_url)), _start_litellm(stack, base_url)
    figures = []
    async with ClientSession(
        connector=TCPConnector(limit=0), headers={"authorization": f"Bearer {KEY}"}
    ) as session:
        for kind, name in {"whole": "A request", "instant": "A stream", "paced": "A paced stream"}.items():
            own, peer = await _best(session, kind, ours, theirs)
            figures += [
                Figure(f"{name}: turnplan", own, "ms"),
                Figure(f"{name}: LiteLLM", peer, "ms"),
                Figure(f"{name}: the proxy's CPU over LiteLLM's", own / peer, "×", at_most=0.25),
            ]
        [repaired] = await _best(session, "damaged", ours)
        idle = _megabytes(ours)
        sizes = [await _megabytes_with_all_open(session, ours, mock) for _ in range(12)]
    await runner.cleanup()
    return [
        *figures,
        Figure("A request whose call is in the text and needs three repairs: turnplan", repaired, "ms"),
        Figure("Resident size when idle", idle, "MB"),
        Figure("Resident size with 200 streams open", sizes[1], "MB"),
        Figure("The proxy's growth over 2,000 more streams", sizes[-1] - sizes[1], "MB", at_most=5),
    ]


def measure():
    with ExitStack() as stack:
        yield from asyncio.run(_figures(stack))
