"""Sending a turn's messages as they come."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ...domain.machine.effects import RunEvent

EVENT_STREAM = "text/event-stream"


class EventStream(Response):
    """Unlike Starlette's own, it goes on when the client leaves, so that no write is cut short.

    `first` has been awaited already, so that a request which is refused gets its status.
    """

    media_type = EVENT_STREAM

    def __init__(
        self, first: RunEvent, rest: AsyncGenerator[RunEvent], write: Callable[[RunEvent | Exception], bytes]
    ) -> None:
        self._first, self._rest, self._write = first, rest, write
        self.status_code, self.background = 200, None
        self.init_headers({"x-accel-buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def put(each: RunEvent | Exception) -> None:
            with suppress(OSError):
                await send({"type": "http.response.body", "body": self._write(each), "more_body": True})

        async with aclosing(self._rest) as events:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await put(self._first)
            try:
                async for event in events:
                    await put(event)
            except Exception as error:
                await put(error)
                raise
        with suppress(OSError):
            await send({"type": "http.response.body"})
