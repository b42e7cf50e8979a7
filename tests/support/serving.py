"""Run `turnplan serve` on loopback, and talk to it with a client light enough to measure with."""

import asyncio
import json
import os
import sys
from contextlib import contextmanager
from pathlib import Path

from .processes import free_port, listens, running

REFUND_BOT = Path(__file__).parent / "refund_bot"


def clean_environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("TURNPLAN_")} | variables


@contextmanager
def served(*options, port=None, **variables):
    """Yield the process, with its `port`."""
    port = port or free_port()
    command = [sys.executable, "-m", "turnplan", "serve", *options, "--port", port]
    with running(command, lambda: listens(port), env=clean_environment(**variables)) as process:
        process.port = port
        yield process


class Connection:
    """One keep-alive connection. A broken one raises OSError or EOFError."""

    def __init__(self, port):
        self.port = port

    async def __aenter__(self):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        return self

    async def __aexit__(self, *_):
        self.writer.close()

    async def request(self, method, path, body=None):
        """The status, and the JSON of the answer."""
        content = b"" if body is None else json.dumps(body).encode()
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(content)}\r\n\r\n"
        self.writer.write(head.encode() + content)
        answer = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        length = int(answer.partition(b"content-length:")[2].partition(b"\r")[0] or 0)
        return int(answer[9:12]), json.loads(await self.reader.readexactly(length) or "null")


async def request(port, method, path, body=None):
    async with Connection(port) as connection:
        return await connection.request(method, path, body)
