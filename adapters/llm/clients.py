"""The SDK clients of one adapter."""

from collections import Counter
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from itertools import count
from typing import Generic, TypeVar

from ..shared.per_loop import PerLoop

T = TypeVar("T")

REQUESTS_PER_CLIENT = 16


class Clients(Generic[T]):
    """Opens another client whenever those that it has are busy.

    An HTTP client looks at each of its connections twice for every request. If one client had 500 of them,
    that would be most of the work.
    """

    def __init__(self, open_client: Callable[[], AbstractAsyncContextManager[T]]) -> None:
        self._open_client = open_client
        self._clients: dict[int, PerLoop[T]] = {}
        self._requests = Counter[int]()

    @asynccontextmanager
    async def borrow(self) -> AsyncGenerator[T]:
        """A client for one request, until its reply has been read to the end."""
        number = next(number for number in count() if self._requests[number] < REQUESTS_PER_CLIENT)
        self._requests[number] += 1
        try:
            yield await self._clients.setdefault(number, PerLoop(self._open_client)).get()
        finally:
            self._requests[number] -= 1

    async def aclose(self) -> None:
        for client in list(self._clients.values()):
            await client.aclose()
