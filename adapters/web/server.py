"""Run an ASGI app in one process or several, until SIGTERM or Ctrl-C."""

import asyncio
import gc
import logging
import multiprocessing
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from multiprocessing.process import BaseProcess
from typing import TypeAlias

from starlette.types import ASGIApp

from ...domain.errors import SetupError, TurnplanError
from ..shared.extras import needs_extra

with needs_extra("web"):
    import uvicorn

_log = logging.getLogger(__name__)

OpenApp: TypeAlias = Callable[[], AbstractAsyncContextManager[ASGIApp]]
"""Called in each worker, so with several it must be picklable."""

_BACKLOG = 2048
_KEEP_ALIVE_SECONDS = 75  # Longer than the minute for which load balancers reuse a connection.
_MOST_FAILURES = 5
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, OverflowError) as error:
        raise SetupError(f"Cannot listen on {host} port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(open_app: OpenApp, listener: socket.socket, workers: int) -> None:
    """Return once the requests in flight are answered."""
    _allow_many_connections()
    if workers == 1:
        _work(open_app, listener)
    else:
        _supervise(open_app, listener, workers)


def _work(open_app: OpenApp, listener: socket.socket) -> None:
    stop = _stop_on_signals()  # uvicorn raises the signal again when it is done, before the app is closed.

    async def work() -> None:
        async with open_app() as app:
            config = uvicorn.Config(
                app,
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                backlog=_BACKLOG,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            )
            server = uvicorn.Server(config)
            threading.Thread(target=_end_with_parent, args=[server], daemon=True).start()
            _collect_garbage_less_often()
            if not stop.is_set():
                await server.serve([listener])

    asyncio.run(work())


def _end_with_parent(server: uvicorn.Server) -> None:
    """Otherwise the workers of a killed supervisor would keep its port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        server.should_exit = True


def _supervise(open_app: OpenApp, listener: socket.socket, count: int) -> None:
    """uvicorn's own supervisor takes an app by import string, and its workers outlive it if it is killed."""

    def start() -> BaseProcess:
        worker = multiprocessing.get_context("spawn").Process(target=_work, args=(open_app, listener))
        worker.start()
        return worker

    stop, failures = _stop_on_signals(), 0
    workers = [start() for _ in range(count)]
    while not stop.is_set() and failures < _MOST_FAILURES:
        for place, worker in enumerate(workers):
            if (status := worker.exitcode) is not None:
                _log.warning("Worker %s ended with status %s. Starting another.", worker.pid, status)
                failures += status > 0  # Below zero, something else killed it.
                workers[place] = start()
        time.sleep(0.25)
    listener.close()
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join()
    if not stop.is_set():
        raise TurnplanError(f"Workers have failed {failures} times, so the server has stopped.")


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda _number, _frame: stop.set())
    return stop


def _collect_garbage_less_often() -> None:
    """It would spend a tenth of the time on the bot, which lasts, and on turns that are about to end."""
    gc.freeze()
    gc.set_threshold(20_000)


def _allow_many_connections() -> None:
    """The usual limit of 256 or 1,024 open files would be reached before the app could answer 503."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
