"""Run async code for callers that block."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

from ..domain.errors import SetupError

T = TypeVar("T")
_starting = threading.Lock()


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work`, also where a loop is already running, as in a notebook.

    All blocking calls share one background loop: pools and clients belong to the loop that opened them.
    """
    with _starting:
        loop, thread = _background_loop(os.getpid())
    if threading.current_thread() is thread:
        work.close()
        raise SetupError("An async tool or model cannot make a blocking call. Use await there.")
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl-C the work must not go on unseen.


@cache
def _background_loop(_pid: int) -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
    """One per process: a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="turnplan", daemon=True)
    thread.start()
    return loop, thread
