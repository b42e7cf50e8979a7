"""Threads for blocking tools. A call never waits for a thread, and the process never waits for a call."""

import asyncio
import contextvars
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeAlias

_Inbox: TypeAlias = SimpleQueue[Callable[[], None]]

MOST_HUNG = 1000
_IDLE_SECONDS = 60

_idle: dict[int, list[_Inbox]] = {}  # By process, as threads do not survive a fork.


class NoThread(Exception):
    """The work was not started."""


class Threads:
    """The threads of one tool. Python cannot stop one, so those that are given up on are counted."""

    def __init__(self) -> None:
        self._hung: set[Future[Any]] = set()

    async def run(self, work: Callable[[], Any]) -> Any:
        if len(self._hung) >= MOST_HUNG:
            raise NoThread(f"{MOST_HUNG:,} of its earlier calls still hang")
        future: Future[Any] = Future()
        variables = contextvars.copy_context()
        _start(lambda: variables.run(_settle, future, work))
        try:
            return await asyncio.wrap_future(future)
        finally:
            if not future.done():
                self._hung.add(future)
                future.add_done_callback(self._hung.discard)


def _settle(future: Future[Any], work: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except StopIteration:  # An asyncio future cannot carry this one, and would never finish.
            future.set_exception(RuntimeError("the tool raised StopIteration"))
        except BaseException as error:
            future.set_exception(error)


def _start(job: Callable[[], None]) -> None:
    """The standard pool will not do: it makes calls queue, and is joined at exit."""
    idle = _idle.setdefault(os.getpid(), [])
    try:
        inbox = idle.pop()
    except IndexError:
        inbox = _Inbox()
        try:
            Thread(target=_serve, args=(inbox, idle), name="turnplan-tool", daemon=True).start()
        except RuntimeError as error:
            raise NoThread("the system has no thread for it") from error
    inbox.put(job)


def _serve(inbox: _Inbox, idle: list[_Inbox]) -> None:
    while True:
        try:
            inbox.get(timeout=_IDLE_SECONDS)()
            idle.append(inbox)
        except Empty:
            with suppress(ValueError):  # A caller has just taken this thread, and its job is on the way.
                idle.remove(inbox)
                return
