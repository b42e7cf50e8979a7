"""Using one SQLite connection from event loops, without making them wait for the disk or for a lock."""

import asyncio
import sqlite3
import threading
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple, TypeAlias

from .sql import Rows

Work: TypeAlias = Callable[[sqlite3.Connection], Rows]

_AT_ONCE = "PRAGMA synchronous = NORMAL; PRAGMA busy_timeout = 0; PRAGMA wal_autocheckpoint = 0"
_ON_THE_THREAD = "PRAGMA synchronous = {}; PRAGMA busy_timeout = {:.0f}; PRAGMA wal_autocheckpoint = 1000"


class _Job(NamedTuple):
    work: Work
    statement: str
    result: asyncio.Future[Rows]


_Outcome: TypeAlias = tuple[_Job, Rows | Exception]


class Batcher:
    """Runs all waiting jobs as one transaction on its own thread, so they share one wait for the disk."""

    def __init__(self, connect: Callable[[], sqlite3.Connection], timeout: float) -> None:
        self._connect = connect
        self._durable, self._lazy = (
            _ON_THE_THREAD.format(sync, timeout * 1000) for sync in ("FULL", "NORMAL")
        )
        self._connection: sqlite3.Connection | None = None
        self._in_use = threading.Lock()
        self._jobs = deque[_Job]()
        self._thread: _Thread | None = None

    async def run(self, work: Work, statement: str) -> Rows:
        loop = asyncio.get_running_loop()
        job = _Job(work, statement, loop.create_future())
        self._jobs.append(job)
        # Woken at once, the thread would run this job alone, though other tasks are about to add theirs.
        loop.call_soon(self._wake)
        return await job.result

    def run_at_once(self, work: Work) -> Rows | None:
        """For one short statement that need not reach the disk. It takes less than waking the thread would.

        None if anything is in its way, and then it has not run.
        """
        if self._jobs or not self._in_use.acquire(blocking=False):
            return None
        try:
            if self._connection is None:
                return None
            self._connection.executescript(_AT_ONCE)
            return work(self._connection)
        except sqlite3.Error:
            return None
        finally:
            self._in_use.release()

    async def close(self) -> None:
        await asyncio.to_thread(self._disconnect)

    def _wake(self) -> None:
        if self._jobs:
            self._thread = thread = self._thread or _Thread()
            thread.call_soon(self._run_waiting)

    def _run_waiting(self) -> None:
        with self._in_use:
            waiting = [self._jobs.popleft() for _ in range(len(self._jobs))]
            jobs = [job for job in waiting if not job.result.cancelled()]
            outcomes = self._outcomes_of(jobs) if jobs else ()
        for loop in {job.result.get_loop() for job in jobs}:
            with suppress(RuntimeError):  # The loop is closed, so nobody is waiting.
                loop.call_soon_threadsafe(_deliver, loop, outcomes)

    def _outcomes_of(self, jobs: list[_Job]) -> Sequence[_Outcome]:
        try:
            return list(zip(jobs, self._transact(jobs), strict=True))
        except Exception as error:
            if len(jobs) == 1 or isinstance(error, sqlite3.OperationalError):
                return [(job, error) for job in jobs]
            # It may be one job's fault.
            return [outcome for job in jobs for outcome in self._outcomes_of([job])]

    def _transact(self, jobs: list[_Job]) -> list[Rows]:
        connection = self._connection = self._connection or self._connect()
        writes = [job.statement for job in jobs if not job.statement.startswith("SELECT")]
        settings = self._lazy if all("{lazily}" in statement for statement in writes) else self._durable
        with connection:
            connection.executescript(f"{settings}; BEGIN {'IMMEDIATE' if writes else ''}")
            return [job.work(connection) for job in jobs]

    def _disconnect(self) -> None:
        self._thread = None
        self._run_waiting()
        with self._in_use:
            if self._connection:
                self._connection.close()
                self._connection = None


def _deliver(loop: asyncio.AbstractEventLoop, outcomes: Sequence[_Outcome]) -> None:
    for job, outcome in outcomes:
        if job.result.get_loop() is not loop or job.result.cancelled():
            continue
        if isinstance(outcome, Exception):
            job.result.set_exception(outcome)
        else:
            job.result.set_result(outcome)


class _Thread:
    """Lives as long as it is referred to. Unlike an executor, it makes no future for each call."""

    def __init__(self) -> None:
        self._calls = SimpleQueue[Callable[[], None] | None]()
        weakref.finalize(self, self._calls.put, None)
        threading.Thread(target=_make_calls, args=[self._calls], name="turnplan-sqlite", daemon=True).start()

    def call_soon(self, call: Callable[[], None]) -> None:
        """Does nothing if a call is already waiting to be made."""
        if self._calls.empty():
            self._calls.put(call)


def _make_calls(calls: SimpleQueue[Callable[[], None] | None]) -> None:
    while call := calls.get():
        call()
        del call  # It refers to the thread's owner.
