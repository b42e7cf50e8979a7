"""Carry one request to the server and its answer back, doing what the exchange asks for on the way."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import TypeAlias

from ...domain.jsonvalue import JsonObject
from ...domain.proxy.assembly import Assembly
from ...domain.proxy.chunks import ChunkFilter
from ...domain.proxy.exchange import AskServer, Exchange, Settled
from ...domain.proxy.wire import with_usage
from .client import Client
from .events import DONE, EVENTS, as_event, as_events, encoded
from .upstream import Answer, ServerRefused, object_of, unless_error

Ask: TypeAlias = Callable[[bytes | None], AbstractAsyncContextManager[Answer]]


async def pass_through(ask: Ask, body: bytes | None, client: Client) -> None:
    async with ask(body) as answer:
        if answer.media_type != EVENTS:
            await client.answer(answer.status, answer.headers, await answer.whole())
            return
        await client.start(answer.status, answer.headers)
        while piece := await answer.piece():
            client.takes_events = False
            await client.write(piece)
            client.takes_events = piece.endswith((b"\n\n", b"\r\n\r\n"))
    await client.end()


@dataclass(frozen=True, slots=True)
class GatedRelay:
    _ask: Ask
    _exchange: Exchange
    _wants_stream: bool

    async def run(self, body: bytes, client: Client) -> None:
        async with self._ask(body) as answer:
            await _raise_for_status(answer)
            if self._is_stream(answer):
                await self._stream(answer, client)
                return
            raw = await answer.whole()
        completion = object_of(raw)
        choices = [each.choice for each in await self._settle(completion)]
        if choices and (choices != completion["choices"] or self._exchange.retry_usage):
            raw = encoded(with_usage(completion | {"choices": choices}, self._exchange.retry_usage))
        await client.answer(answer.status, answer.headers, raw)

    async def _stream(self, answer: Answer, client: Client) -> None:
        chunks = ChunkFilter(self._exchange.offer.parser)
        headers = [header for header in answer.headers if header[0] != b"content-type"]
        await client.start(answer.status, [*headers, (b"content-type", EVENTS.encode())])
        client.takes_events = True
        while events := await answer.events():
            await _forward(events, chunks, client)
        completion = chunks.assembly.completion(saw_done=answer.saw_done)
        await client.write(as_events(chunks.flush()))
        settled = await self._settle(completion)
        await client.end(as_events(chunks.close(settled, self._exchange.retry_usage)) + DONE)

    async def _settle(self, completion: JsonObject) -> list[Settled]:
        machine, outcome = self._exchange.settle(completion), None
        while True:
            try:
                effect = machine.send(outcome)
            except StopIteration as end:
                return end.value
            outcome = await self._completion(effect.body) if isinstance(effect, AskServer) else None

    async def _completion(self, body: JsonObject) -> JsonObject:
        async with self._ask(encoded(body)) as answer:
            await _raise_for_status(answer)
            if not self._is_stream(answer):
                return unless_error(await answer.whole())
            assembly = Assembly()
            while events := await answer.events():
                for data in events:
                    assembly.add(unless_error(data))
            return assembly.completion(saw_done=answer.saw_done)

    def _is_stream(self, answer: Answer) -> bool:
        """Some servers ignore `stream`, and some send events as plain text."""
        return answer.media_type == EVENTS or (self._wants_stream and answer.media_type != "application/json")


async def _forward(events: list[bytes], chunks: ChunkFilter, client: Client) -> None:
    """Events that arrived together go on in one write."""
    passed: list[bytes] = []
    try:
        for data in events:
            chunk = unless_error(data)
            passed += [as_event(data if each is chunk else encoded(each)) for each in chunks.feed(chunk)]
    finally:
        await client.write(b"".join(passed))


async def _raise_for_status(answer: Answer) -> None:
    if answer.status >= 300:
        raise ServerRefused(answer.status, answer.headers, await answer.whole())
