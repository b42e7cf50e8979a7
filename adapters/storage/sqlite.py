"""A store in one file, shared by the processes of one machine."""

import re
import sqlite3
from collections.abc import Callable, Mapping
from functools import cache, partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from ...domain.errors import SetupError
from . import sql
from .batcher import Batcher
from .database import Change, Row
from .leased import TIMEOUT_SECONDS, LeasedStore

_LARGEST_BATCH = 256
_PARAMETER = re.compile(r":(\w+)")
_APPEND = "INSERT INTO turnplan_events (namespace, key, seq, id, body) VALUES (?, ?, ?, ?, ?)"


class SqliteStore(LeasedStore):
    """`sqlite:///bot.db` is relative to the working directory, and `sqlite:////srv/bot.db` is absolute."""

    def __init__(self, url: str | Path, namespace: str = "default", **limits: Any) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            found = sqlite3.sqlite_version
            raise SetupError(f"The store needs SQLite 3.35 or later; this Python has {found}.")
        timeout = limits.get("timeout", TIMEOUT_SECONDS)
        self._sqlite = _Sqlite(Batcher(partial(_connect, _path_of(str(url)), timeout), timeout), namespace)
        super().__init__(self._sqlite, str(url), connections=_LARGEST_BATCH, **limits)

    def _acquire_at_once(self, name: str, holder: str, seconds: float, event_id: str) -> Row | None:
        return self._sqlite.acquire_at_once(key=name, holder=holder, seconds=seconds, id=event_id)


def _path_of(url: str) -> str:
    path = url.removeprefix("sqlite:").removeprefix("//").removeprefix("/") if "://" in url else url
    path = path.removeprefix("sqlite:")
    if not path:
        raise SetupError(f"{url!r} names no file. Write it like sqlite:///bot.db.")
    return path if path == ":memory:" else str(Path(path).expanduser().absolute())


def _connect(path: str, timeout: float) -> sqlite3.Connection:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)
    try:
        if _migration(connection):
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                for statement in _migration(connection):  # Again: another worker may have been first.
                    connection.execute(statement)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")
    except BaseException:
        connection.close()
        raise
    return connection


def _migration(connection: sqlite3.Connection) -> list[str]:
    exists = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'turnplan_schema'").fetchall()
    return sql.migration_from(*connection.execute(sql.READ_SCHEMA).fetchall()[0] if exists else ())


@cache
def _in_dialect(statement: str) -> tuple[str, Callable[[Mapping[str, object]], tuple[object, ...]]]:
    """The statement with `?` for each parameter, and a function that puts their values in order.

    sqlite3 lets go of the GIL for each named parameter, and a busy event loop is slow to give it back.
    """
    filled = statement.format(now="((julianday('now') - 2440587.5) * 86400)", lazily="TRUE")
    return _PARAMETER.sub("?", filled), itemgetter(*_PARAMETER.findall(filled))


class _Sqlite(sql.SqlDatabase):
    errors: tuple[type[Exception], ...] = (sqlite3.Error, OSError)

    def __init__(self, batcher: Batcher, namespace: str) -> None:
        super().__init__(namespace)
        self._batcher = batcher

    def may_pass(self, error: Exception) -> bool:
        return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))

    def acquire_at_once(self, **values: object) -> Row | None:
        rows = self._batcher.run_at_once(partial(self._execute, statement=sql.ACQUIRE, values=values))
        return Row(*rows[0]) if rows else None

    async def clear(self, key: str, holder: str) -> bool:
        def clear(connection: sqlite3.Connection) -> sql.Rows:
            if rows := self._execute(connection, sql.CLEAR, {"key": key, "holder": holder}):
                self._execute(connection, sql.DELETE_EVENTS, {"key": key})
            return rows

        return bool(await self._batcher.run(clear, sql.CLEAR))

    async def close(self) -> None:
        await self._batcher.close()

    async def _query(self, statement: str, **values: object) -> sql.Rows:
        return await self._batcher.run(partial(self._execute, statement=statement, values=values), statement)

    async def _save(self, statement: str, change: Change, **values: object) -> bool:
        def save(connection: sqlite3.Connection) -> sql.Rows:
            if rows := self._execute(connection, statement, values):
                numbered = enumerate(change.events, rows[0][0] - len(change.events) + 1)
                events = [(self._namespace, values["key"], seq, *event) for seq, event in numbered]
                connection.executemany(_APPEND, events)
            return rows

        return bool(await self._batcher.run(save, statement))

    def _execute(self, connection: sqlite3.Connection, statement: str, values: dict[str, object]) -> sql.Rows:
        text, in_order = _in_dialect(statement)
        return connection.execute(text, in_order({"namespace": self._namespace, **values})).fetchall()
