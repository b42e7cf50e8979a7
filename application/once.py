"""Do costly async set-up once, however many tasks need it at the same moment."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Once(Generic[T]):
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._value: T | None = None

    async def get(self, make: Callable[[], Awaitable[T]]) -> T:
        """The value, made on the first call. If that fails, the next call tries again."""
        if self._value is None:
            async with self._lock:
                if self._value is None:
                    self._value = await make()
        return self._value
