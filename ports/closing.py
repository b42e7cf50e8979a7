"""Closing, which is optional for every adapter."""

from typing import Protocol


class Closable(Protocol):
    async def aclose(self) -> None: ...


async def close(resource: Closable | object) -> None:
    """Close an adapter, or the iterator that it streams with, if it can be closed."""
    if (aclose := getattr(resource, "aclose", None)) is not None:
        await aclose()
