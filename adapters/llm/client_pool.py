"""Spread many requests at once over several HTTP clients."""

from collections import Counter
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from itertools import count
from typing import Generic, TypeVar

from ..shared.per_loop import PerLoop

T = TypeVar("T")

_REQUESTS_PER_CLIENT = 64


class ClientPool(Generic[T]):
    """A client's pool scans every connection for each request, which is most of the work at 500 of them."""

    def __init__(self, open_client: Callable[[], AbstractAsyncContextManager[T]]) -> None:
        self._open_client = open_client
        self._clients: dict[int, PerLoop[T]] = {}
        self._busy: Counter[int] = Counter()

    @asynccontextmanager
    async def client(self) -> AsyncGenerator[T]:
        number = next(number for number in count() if self._busy[number] < _REQUESTS_PER_CLIENT)
        self._busy[number] += 1
        try:
            yield await self._clients.setdefault(number, PerLoop(self._open_client)).get()
        finally:
            self._busy[number] -= 1

    async def aclose(self) -> None:
        for clients in list(self._clients.values()):
            await clients.aclose()
