"""Run one function as a tool, to its very end."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import AsyncContextDecorator, ContextDecorator
from dataclasses import replace
from functools import partial
from types import FunctionType, MethodType
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from ..domain.functions import Function, FunctionTool
from ..domain.tools import Context, ToolCall, ToolResult
from ..ports.closing import close
from .threads import NoThread, Threads

T = TypeVar("T")

MOST_YIELDED = 100_000
_NEVER_RUN = (FunctionType, MethodType, partial, ContextDecorator, AsyncContextDecorator)


class FunctionRunner(FunctionTool):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._threads = Threads()

    async def call(self, call: ToolCall, context: Context) -> ToolResult:
        try:
            args, keywords = self.bind(call.arguments, context)
        except ValidationError as error:
            first = error.errors()[0]
            place = [str(part) for part in first["loc"]]
            reason = f"{'.'.join(place)}: {first['msg']}"
            return ToolResult(reason, "refused", next(iter(place), None), unfit=True)
        work = partial(self.function, *args, **keywords)
        try:
            return ToolResult(await (work() if self.is_async else self._threads.run(partial(_drain, work))))
        except NoThread as reason:
            return ToolResult(f"{call.name} was not run, because {reason}.", "refused", unfit=True)


async def finished(result: ToolResult) -> ToolResult:
    """Do the work that a tool only handed back: await it, or make a list of what it yields."""
    output: Any = result.output
    if isinstance(output, ToolResult):
        return await finished(output)
    if isinstance(output, _NEVER_RUN):
        raise TypeError("The tool gave a function or a context manager, not a result. Check its decorators.")
    if inspect.isawaitable(output):
        output = await output
    elif isinstance(output, Future):
        output = await asyncio.wrap_future(cast(Future[Any], output))
    elif isinstance(output, AsyncIterator):
        output = await _streamed(cast(AsyncIterator[Any], output))
    elif isinstance(output, Iterator):
        output = _listed(cast(Iterator[Any], output))
    else:
        return result
    return await finished(replace(result, output=output))


async def within(seconds: float | None, work: Awaitable[T]) -> T | None:
    """None if the time ran out."""
    if seconds is None:
        return await work
    limit = asyncio.timeout(seconds)
    try:
        async with limit:
            return await work
    except TimeoutError:
        if limit.expired():
            return None
        raise


def _drain(work: Callable[[], Any]) -> Any:
    """A generator's body blocks too, and what it reads from may belong to this thread."""
    output = work()
    if inspect.isawaitable(output) or not isinstance(output, Iterator):
        return output
    return _listed(cast(Iterator[Any], output))


def _listed(iterator: Iterator[Any]) -> list[Any]:
    items: list[Any] = []
    for item in iterator:
        _keep(items, item)
    return items


async def _streamed(stream: AsyncIterator[Any]) -> list[Any]:
    items: list[Any] = []
    try:
        async for item in stream:
            _keep(items, item)
            await asyncio.sleep(0)  # One that never waits would keep out its timeout and all other work.
    finally:
        await close(stream)
    return items


def _keep(items: list[Any], item: Any) -> None:
    if len(items) == MOST_YIELDED:
        raise OverflowError(f"The tool yielded more than the limit of {MOST_YIELDED:,} items.")
    items.append(item)
