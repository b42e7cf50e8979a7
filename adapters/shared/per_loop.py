"""One client for each event loop."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager
from typing import Generic, TypeVar

T = TypeVar("T")


class PerLoop(Generic[T]):
    """Pooled connections belong to the loop that opened them, and one adapter may serve several loops:
    `run_sync` has its own, and so has each `asyncio.run`."""

    def __init__(self, open_client: Callable[[], AbstractAsyncContextManager[T]]) -> None:
        self._open_client = open_client
        self._clients: dict[asyncio.AbstractEventLoop, tuple[T, AsyncGenerator[T]]] = {}

    async def get(self) -> T:
        loop = asyncio.get_running_loop()
        if loop not in self._clients:
            holder = self._hold(loop)
            self._clients[loop] = await anext(holder), holder
        return self._clients[loop][0]

    async def aclose(self) -> None:
        for loop, (_, holder) in list(self._clients.items()):
            if loop is asyncio.get_running_loop():
                await holder.aclose()
            elif loop.is_running():
                asyncio.run_coroutine_threadsafe(holder.aclose(), loop)

    async def _hold(self, loop: asyncio.AbstractEventLoop) -> AsyncGenerator[T]:
        """A generator, because a loop closes its generators before it ends."""
        async with self._open_client() as client:
            try:
                yield client
            finally:
                self._clients.pop(loop, None)
