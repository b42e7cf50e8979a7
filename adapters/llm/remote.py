"""What all adapters that speak HTTP do alike. A subclass adds an SDK and a wire format."""

import asyncio
import json
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, contextmanager, nullcontext
from dataclasses import KW_ONLY, InitVar, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol

from ...application.model import last_reply, up_to_stop
from ...domain.errors import SetupError
from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, LLMRequest, Sampling
from ..shared.closing import Closing
from . import failures, features
from .clients import Clients
from .endpoint import Preset, find_endpoint
from .failures import Failure
from .history import paired
from .names import ToolNames
from .truncation import PromptSizes

_log = logging.getLogger(__name__)

_IDLE_SECONDS = 30
"""How long an unused connection is kept. At the default of five, it is gone before a customer has typed."""


class ReplyReader(Protocol):
    """Builds one reply from a server's JSON. It raises `Failure`, or `ValueError` for an unknown shape."""

    finish_reason: str | None
    """In the server's own words. A stream that ends without one has broken off."""

    def whole(self, body: Json) -> LLMReply: ...

    def feed(self, event: Json) -> Delta: ...

    def reply(self) -> LLMReply: ...


@dataclass(eq=False)
class RemoteLLM(Closing, ABC):
    model: str
    _: KW_ONLY
    preset: InitVar[Preset]
    base_url: InitVar[str | None] = None
    api_key: InitVar[str | None] = None
    headers: InitVar[Mapping[str, str] | None] = None
    timeout: float = 120
    """Seconds to wait for a whole reply, or for each piece of a stream."""
    extra_body: Mapping[str, Json] | None = field(default=None, repr=False)
    http_client: Any = field(default=None, repr=False)
    """It stays its owner's to close."""
    sampling: Sampling = field(default=Sampling(), repr=False)

    _sdk: ClassVar[Any]
    """The SDK's module. Both come from one generator, so their errors and streams have the same names."""
    _path: str = field(init=False, repr=False)

    def __post_init__(
        self, preset: Preset, base_url: str | None, api_key: str | None, headers: Mapping[str, str] | None
    ) -> None:
        self.provider = preset.name
        self._endpoint = find_endpoint(preset, base_url, api_key, headers)
        self._lacks = features.Lacks(preset.lacks)
        self._clients = Clients(self._open_client)
        self._sizes = PromptSizes()
        may_have_a_key = self._endpoint.key or headers or self.http_client
        if preset.hosted and self._endpoint.address == preset.base_url and not may_have_a_key:
            raise SetupError(
                f"{preset.name} needs an API key. Set {preset.key_variables[0]} or pass api_key; "
                "for a server of your own, pass base_url."
            )
        if type(self.timeout) not in (int, float) or not self.timeout > 0:
            raise SetupError(f"timeout is a number of seconds above 0, not {self.timeout!r}.")
        if self.http_client is not None and not hasattr(self.http_client, "aclose"):
            raise SetupError("http_client must be an AsyncClient, such as httpx2.AsyncClient().")

    @abstractmethod
    def _new_client(self, **options: Any) -> Any: ...

    @abstractmethod
    def _wire_request(self, request: LLMRequest, lacks: frozenset[str], *, stream: bool) -> JsonObject:
        """The body to send. A field that is None is left out."""

    @abstractmethod
    def _reader(self, sent: JsonObject) -> ReplyReader: ...

    def _headers(self) -> dict[str, Any]:
        return {}

    async def complete(self, request: LLMRequest) -> LLMReply:
        return await last_reply(self._ask(request, stream=False))

    def stream(self, request: LLMRequest) -> AsyncGenerator[Delta | LLMReply]:
        return self._ask(request, stream=True)

    async def aclose(self) -> None:
        await self._clients.aclose()

    def _open_client(self) -> AbstractAsyncContextManager[Any]:
        key = self._endpoint.key or "unused"  # Given none, the SDK would look for other credentials.
        client = self._new_client(
            api_key=key,
            default_query=self._endpoint.query,
            timeout=self.timeout,
            max_retries=0,
            http_client=self.http_client or self._sdk.DefaultAsyncHttpxClient(**self._http_options),
        )
        return client if self.http_client is None else nullcontext(client)

    @cached_property
    def _http_options(self) -> dict[str, Any]:
        """Made once for all clients, since reading the certificates stops the event loop for some 30 ms."""
        import httpx2  # It comes with either SDK, and the subclass says which extra is missing.

        limits = httpx2.Limits(keepalive_expiry=_IDLE_SECONDS)
        return {"verify": httpx2.create_ssl_context(), "limits": limits}

    async def _ask(self, request: LLMRequest, *, stream: bool) -> AsyncGenerator[Delta | LLMReply]:
        names = ToolNames(request)
        sampling = features.with_defaults(request.sampling, self.sampling)
        request = names.outward(replace(request, messages=paired(request.messages), sampling=sampling))
        try:
            async with aclosing(up_to_stop(self._negotiate(request, stream=stream), request.stop)) as pieces:
                async for piece in pieces:
                    yield names.inward(piece) if isinstance(piece, LLMReply) else piece
        except Failure as failure:
            # Not chained: the SDK's own error may quote the key.
            raise failure.explained(self._endpoint, self.model) from None

    async def _negotiate(self, request: LLMRequest, *, stream: bool) -> AsyncGenerator[Delta | LLMReply]:
        """Send the request, and again without each feature that the server refuses."""
        lacks: frozenset[str] | None = self._lacks.of(request)
        while True:
            started = False
            try:
                async with aclosing(self._exchange(self._body(request, lacks, stream=stream))) as pieces:
                    async for piece in pieces:
                        if not started:
                            self._remember(request, lacks)
                        started = True
                        yield self._finished(request, lacks, piece) if isinstance(piece, LLMReply) else piece
                return
            except Failure as failure:
                lacks = None if started else self._give_way(failure, request, lacks, stream=stream)
                if lacks is None:
                    raise

    def _give_way(
        self, failure: Failure, request: LLMRequest, lacks: frozenset[str], *, stream: bool
    ) -> frozenset[str] | None:
        """What to do without next, or None if nothing would change the request."""
        refused = self._body(request, lacks, stream=stream)
        for feature in features.suspects(failure):
            if self._body(request, lacks | {feature}, stream=stream) != refused:
                return lacks | {feature}
        return None

    def _remember(self, request: LLMRequest, lacks: frozenset[str]) -> None:
        """Note what a request succeeded without. Only that proves what its refusal was about."""
        if news := self._lacks.learn(request, lacks):
            _log.warning("%s refuses %s; doing without.", self.model, ", ".join(sorted(news)))

    def _reduced(self, request: LLMRequest, lacks: frozenset[str]) -> LLMRequest:
        return features.without(lacks, request, self._endpoint.preset)

    def _body(self, request: LLMRequest, lacks: frozenset[str], *, stream: bool) -> JsonObject:
        stream = stream or "whole_reply" in lacks
        body = self._wire_request(self._reduced(request, lacks), lacks, stream=stream)
        body = {"model": self.model, **body, **(self.extra_body or {}), "stream": stream or None}
        return {name: value for name, value in body.items() if value is not None}

    async def _exchange(self, body: JsonObject) -> AsyncGenerator[Delta | LLMReply]:
        """Send one body, and yield the reply: after its deltas, if the body asks for a stream."""
        reader = self._reader(body)
        async with AsyncExitStack() as stack:
            with self._translated(failures.UNREACHABLE, unreadable=failures.NOT_A_REPLY):
                async with asyncio.timeout(self.timeout):
                    answer = await self._post(await stack.enter_async_context(self._clients.borrow()), body)
                if not body.get("stream"):
                    yield reader.whole(answer)
                    return
            with self._translated(failures.BROKEN_STREAM, unreadable=failures.BROKEN_STREAM):
                async with answer as events, aclosing(self._read_stream(events, reader)) as pieces:
                    async for piece in pieces:
                        yield piece

    async def _read_stream(self, events: Any, reader: ReplyReader) -> AsyncGenerator[Delta | LLMReply]:
        if "application/json" in events.response.headers.get("content-type", ""):  # It does not stream.
            async with asyncio.timeout(self.timeout):
                reply = reader.whole(json.loads(await events.response.aread()))
            yield Delta(reply.text, reply.reasoning)
            yield reply
            return
        while (event := await self._next_event(events)) is not None:
            if (delta := reader.feed(event)) != Delta():
                yield delta
        if reader.finish_reason is None:
            raise Failure(failures.BROKEN_STREAM)
        yield reader.reply()

    async def _next_event(self, events: AsyncIterator[Json]) -> Json:
        # Timed here too, since the comments that keep a connection alive reset the SDK's clock.
        async with asyncio.timeout(self.timeout):
            return await anext(events, None)

    async def _post(self, client: Any, body: JsonObject) -> Any:
        """Plain JSON both ways, because compatible servers stray from the SDK's types."""
        return await client.post(
            self._path,
            content=dump_json(body).encode(errors="replace"),
            options={"headers": self._headers()},
            cast_to=object,
            stream=body.get("stream", False),
            stream_cls=self._sdk.AsyncStream[object],
        )

    @contextmanager
    def _translated(self, lost: failures.Cause, *, unreadable: failures.Cause) -> Generator[None]:
        """Raise any error as a `Failure`: `lost` for the connection's, and `unreadable` for the body's."""
        try:
            yield
        except (self._sdk.APITimeoutError, TimeoutError):
            raise Failure(failures.TOO_SLOW, f"timeout is {self.timeout:g} s") from None
        except self._sdk.APIConnectionError as error:
            raise Failure(lost, str(error.__cause__ or "")) from None
        except self._sdk.APIStatusError as error:
            raise failures.reported(error.body, error.status_code, error.response.headers) from None
        except self._sdk.APIError as error:
            raise failures.reported(error.body) from None
        except (ValueError, RecursionError):
            raise Failure(unreadable) from None
        except Failure:
            raise
        except Exception as error:  # While a body is read, the HTTP library's own errors get through.
            raise Failure(lost, repr(error)) from None

    def _finished(self, request: LLMRequest, lacks: frozenset[str], reply: LLMReply) -> LLMReply:
        """The reply as the caller gets it. Warns if the server seems to have cut the prompt."""
        remedy, tokens = self._endpoint.preset.truncates, reply.usage.input_tokens
        if remedy and self._sizes.was_cut(self._reduced(request, lacks), tokens):
            _log.warning(
                "%s read only %d tokens, so the prompt was probably cut. %s", self.model, tokens, remedy
            )
        if reply.finish_reason == "content_filter":  # Nothing is done on a reply that its provider disowns.
            reply = replace(reply, tool_calls=())
        return features.with_demand_noted(lacks, request, reply)
