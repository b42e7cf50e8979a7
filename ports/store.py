"""Where conversations and runs are kept."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from datetime import timedelta
from types import TracebackType
from typing import Protocol, Self, cast

from ..domain.jsonvalue import Json
from ..domain.records import Event, Record


class Store(Protocol):
    """All that the engine and the agents need. A failure is a `StoreError`."""

    def hold(self, key: str) -> AbstractAsyncContextManager[None]:
        """Wait to be the key's only holder, across processes. A holder that dies lets go."""
        ...

    async def load(self, key: str) -> Record | None: ...

    async def commit(self, key: str, expected_version: int, state: Json, events: Sequence[Event]) -> int:
        """Replace the state and append the events, all or nothing, and return the new version.

        `expected_version` is 0 for a new key. Any other than the stored one raises `StaleVersion`.
        """
        ...

    async def events(self, key: str, after: int, limit: int) -> Sequence[Event]:
        """The first `limit` events whose `seq` is above `after`, oldest first."""
        ...

    async def delete(self, key: str) -> None: ...


class FindingStore(Store, Protocol):
    async def find(self, key: str, event_id: str) -> Event | None:
        """The event with this id, in a time that does not grow with the log."""
        ...


class AppendingStore(Store, Protocol):
    def hold_to_append(self, key: str, event_id: str | None = None) -> AbstractAsyncContextManager[None]:
        """`hold`, for a caller that will look for this event, and is done once it has committed events.

        To save round trips, the store may fetch the event along with the hold, and let go with that commit.
        """
        ...


class ManagedStore(FindingStore, Protocol):
    """What the built-in stores add. Given a plain `Store`, the application makes up for what it needs."""

    async def expire(self, older_than: timedelta) -> int:
        """Delete every key whose last commit is older than this, and return how many there were."""
        ...

    async def aclose(self) -> None: ...

    async def __aenter__(self) -> Self: ...

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None: ...


def finder_of(store: Store) -> FindingStore | None:
    return cast(FindingStore, store) if hasattr(store, "find") else None


def appender_of(store: Store) -> AppendingStore | None:
    return cast(AppendingStore, store) if hasattr(store, "hold_to_append") else None
