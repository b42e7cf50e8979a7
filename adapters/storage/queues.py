"""First come, first served, for tasks on any thread or event loop."""

import asyncio
import threading
from collections import OrderedDict
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass


@dataclass(slots=True)
class _Queue:
    inside: int
    waiting: OrderedDict[asyncio.Future[None], int]
    """The ticket of each waiting task, and the id of its thread."""


class Queues:
    """One queue per key, which lets `width` tasks in at a time. An idle key takes no memory.

    asyncio's locks belong to one loop, and a store is shared by `send` and `send_sync`, which use two.
    """

    def __init__(self, width: int = 1) -> None:
        self._width = width
        self._queues: dict[str, _Queue] = {}
        self._guard = threading.Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._queues

    def place(self, key: str = "") -> AbstractAsyncContextManager[None]:
        return _Place(self, key)

    async def enter(self, key: str) -> None:
        with self._guard:
            if (queue := self._queues.get(key)) is None:
                queue = self._queues[key] = _Queue(0, OrderedDict())
            if queue.inside < self._width:
                queue.inside += 1
                return
            ticket = asyncio.Future[None]()
            queue.waiting[ticket] = threading.get_ident()
        try:
            await ticket
        except BaseException:
            with self._guard:
                was_let_in = queue.waiting.pop(ticket, None) is None
            if was_let_in:  # Just as it gave up.
                self.leave(key)
            raise

    def leave(self, key: str) -> None:
        with self._guard:
            queue = self._queues[key]
            if not queue.waiting:
                queue.inside -= 1
                if not queue.inside:
                    del self._queues[key]
                return
            ticket, thread = queue.waiting.popitem(last=False)
        with suppress(RuntimeError):  # Its loop is closed. The task leaves when it is collected.
            if thread == threading.get_ident():
                _let_in(ticket)
            else:
                ticket.get_loop().call_soon_threadsafe(_let_in, ticket)


def _let_in(ticket: asyncio.Future[None]) -> None:
    if not ticket.cancelled():
        ticket.set_result(None)


@dataclass(slots=True)
class _Place:
    """Not a generator, since the event loop keeps track of each of those, and a turn takes several places."""

    queues: Queues
    key: str

    async def __aenter__(self) -> None:
        await self.queues.enter(self.key)

    async def __aexit__(self, *_: object) -> None:
        self.queues.leave(self.key)
