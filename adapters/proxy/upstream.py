"""The server behind the proxy. It is asked with the client's own headers, and nothing is remembered."""

import json
import re
from collections.abc import AsyncGenerator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Self, TypeAlias

import aiohttp
from yarl import URL

from ...domain.errors import LLMError, SetupError
from ...domain.gate.values.json import excerpt, is_object
from ...domain.jsonvalue import JsonObject
from .events import EventReader

Headers: TypeAlias = list[tuple[bytes, bytes]]

MAX_ANSWER_BYTES = 128_000_000
_CONNECT_SECONDS = 10
# Those of one connection, of the body's encoding, and of the browser's dealings with the proxy itself.
_NOT_PASSED = re.compile(
    rb"connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|host|date|server"
    rb"|content-length|content-encoding|accept-encoding|origin|access-control-.*",
    re.I,
)


def passed_on(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    return [(name.lower(), value) for name, value in headers if not _NOT_PASSED.fullmatch(name)]


@dataclass(eq=False)
class ServerRefused(Exception):
    """The server's own error, which the client is to get as it is."""

    status: int
    headers: Headers
    body: bytes


class Answer:
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self.status = response.status
        self.headers = passed_on(response.raw_headers)
        self.media_type = response.content_type
        self.saw_done = False
        self._content = response.content
        self._reader = EventReader()

    async def piece(self) -> bytes:
        """What has arrived; nothing at the end."""
        return await self._content.readany()

    async def whole(self) -> bytes:
        pieces: list[bytes] = []
        while piece := await self._piece_to_keep():
            pieces.append(piece)
        return b"".join(pieces)

    async def events(self) -> list[bytes]:
        """The data of the events that have arrived; none at the end."""
        while not self.saw_done:
            piece = await self._piece_to_keep()
            events = self._reader.feed(piece or b"\n\n")  # The last event may lack its blank line.
            if b"[DONE]" in events:
                self.saw_done, events = True, events[: events.index(b"[DONE]")]
            if events or not piece:
                return events
        return []

    async def _piece_to_keep(self) -> bytes:
        piece = await self._content.readany()
        if self._content.total_bytes > MAX_ANSWER_BYTES:
            raise LLMError(f"The server's answer is over the limit of {MAX_ANSWER_BYTES:,} bytes.")
        return piece


def unless_error(raw: bytes) -> JsonObject:
    """A chunk or a completion. Some servers send an error in its place, with status 200."""
    value = object_of(raw)
    if value.get("error") or value.get("object") == "error":
        raise ServerRefused(502, [(b"content-type", b"application/json")], raw)
    return value


def object_of(raw: bytes) -> JsonObject:
    try:
        value = json.loads(raw.decode())
    except (ValueError, RecursionError):
        value = None
    if not is_object(value):
        start = excerpt(raw[:800].decode(errors="replace"), 200)
        raise LLMError(f"The server sent something that is not a JSON object: {start}", kind="server")
    return value


class Upstream:
    """`timeout` is how many seconds the server may stay silent."""

    def __init__(self, base_url: str, timeout: float) -> None:
        try:
            url = URL(base_url)
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host or url.user or url.password:
            raise SetupError(
                "The base URL must look like http://127.0.0.1:8080/v1, with no user or password."
            )
        self._url = url.with_path(url.path.rstrip("/") or "/v1", keep_query=True)
        self._timeout = timeout
        self.origin = str(url.origin())
        """Safe to show: the rest of a URL can hold a key."""

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            # llama-server closes a connection after a stream without saying so, and a POST is not retried.
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=self._timeout),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    @asynccontextmanager
    async def ask(
        self, path: str, query: list[tuple[str, str]], headers: Headers, body: bytes | None
    ) -> AsyncGenerator[Answer]:
        """POST a body, or GET without one. Leaving before the end closes the connection, which cancels it."""
        url = (self._url / path).with_query([*self._url.query.items(), *query])
        sent = [
            (name.decode(), value.decode(errors="replace"))
            for name, value in headers
            if name != b"content-type"
        ]
        method, typed = ("GET", []) if body is None else ("POST", [("content-type", "application/json")])
        try:
            async with self._session.request(
                method, url, headers=[*sent, *typed], data=body, allow_redirects=False
            ) as response:
                yield Answer(response)
        except TimeoutError as error:
            raise LLMError(f"The server at {self.origin} did not answer in time.", kind="timeout") from error
        except aiohttp.ClientConnectorError as error:
            raise LLMError(
                f"The server at {self.origin} cannot be reached. {error}", kind="connection"
            ) from error
        except aiohttp.ClientError as error:  # Its own message can hold the whole URL.
            message = f"The connection to {self.origin} broke off ({type(error).__name__})."
            raise LLMError(message, kind="connection") from error
