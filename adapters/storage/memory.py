"""A store that lasts as long as the object does."""

import threading
import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import timedelta

from ...domain.jsonvalue import Json
from ...domain.records import Event, Record
from ..shared.closing import Closing
from .codec import read_event, read_json, stale, write_event, write_json, write_name
from .queues import Queues


@dataclass(slots=True)
class _Entry:
    version: int = 0
    state: str = ""
    committed_at: float = 0.0
    log: list[str] = field(default_factory=list[str])
    seq_by_id: dict[str, int] = field(default_factory=dict[str, int])


class MemoryStore(Closing):
    """Keeps JSON text, as the databases do, so that what works here works there.

    Two of them share nothing, so the URL and the namespace make no difference.
    """

    def __init__(self, url: str = "memory:", namespace: str = "default") -> None:
        self._entries: dict[str, _Entry] = {}
        self._holders = Queues()
        self._guard = threading.Lock()

    def hold(self, key: str) -> AbstractAsyncContextManager[None]:
        return self._holders.place(key)

    async def load(self, key: str) -> Record | None:
        with self._guard:
            entry = self._entries.get(key)
            return entry and Record(entry.version, read_json(entry.state))

    async def commit(self, key: str, expected_version: int, state: Json, events: Sequence[Event]) -> int:
        text, rows = write_json(state), [write_event(event) for event in events]
        with self._guard:
            entry = self._entries.get(key) or _Entry()
            if entry.version != expected_version:
                raise stale(key)
            entry.version, entry.state, entry.committed_at = expected_version + 1, text, time.time()
            for row in rows:
                entry.log.append(row.body)
                if row.id is not None:
                    entry.seq_by_id[row.id] = len(entry.log)
            self._entries[key] = entry
            return entry.version

    async def events(self, key: str, after: int, limit: int) -> Sequence[Event]:
        entry, after = self._entries.get(key), max(after, 0)
        bodies = entry.log[after : after + max(limit, 0)] if entry else []
        return [read_event(seq, body) for seq, body in enumerate(bodies, after + 1)]

    async def find(self, key: str, event_id: str) -> Event | None:
        entry = self._entries.get(key)
        if entry and (seq := entry.seq_by_id.get(write_name(event_id))):
            return read_event(seq, entry.log[seq - 1])
        return None

    async def delete(self, key: str) -> None:
        with self._guard:
            self._entries.pop(key, None)

    async def expire(self, older_than: timedelta) -> int:
        cutoff = time.time() - older_than.total_seconds()
        with self._guard:
            idle = (key for key, entry in self._entries.items() if entry.committed_at <= cutoff)
            old = [key for key in idle if key not in self._holders]
            for key in old:
                del self._entries[key]
        return len(old)
