"""What the contract suites share. They are plain coroutines, so any test runner can use them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def expect(condition: object, otherwise: str) -> None:
    """Like `assert`, but it still checks under `python -O`."""
    if not condition:
        raise AssertionError(otherwise)


async def check_rules(
    port: str, rules: Iterable[Callable[[T], Awaitable[None]]], subject: T, *, seconds: float = 60
) -> None:
    """Try every rule, and report all the broken ones at once. A rule's docstring states it."""
    broken: list[tuple[str, Exception]] = []
    for rule in rules:
        try:
            async with asyncio.timeout(seconds):
                await rule(subject)
        except Exception as error:
            broken.append((f"- {rule.__doc__ or rule.__name__}\n  {_describe(error)}", error))
    if broken:
        report = "\n".join(line for line, _ in broken)
        raise AssertionError(f"The adapter breaks the {port} contract:\n{report}") from broken[0][1]


def _describe(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "It did not finish in time."
    return str(error) if isinstance(error, AssertionError) else f"It raised {error!r}."
