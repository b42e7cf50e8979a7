"""What a database has to do for `LeasedStore`, and whether a store answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ...ports import Store
from .codec import EventRow


class Row(NamedTuple):
    version: int
    """0 while a key is held but has no state."""
    state: str
    stamp: str
    """The `Change.stamp` of the last commit."""
    lacks_event: bool = False
    """True only if the log certainly has no event with the id that `acquire` was given."""


@dataclass(frozen=True, slots=True)
class Change:
    expected_version: int
    state: str
    events: Sequence[EventRow]
    stamp: str
    """Unique to this commit, so that it can be recognised if its answer is lost."""
    holder: str | None
    """If given, the change is made only while the lease is still this holder's."""
    releases: bool
    """Whether the lease ends with it."""


class Database(Protocol):
    """Each method is atomic and safe to repeat. It connects when needed, and raises its driver's errors."""

    errors: tuple[type[Exception], ...]

    def may_pass(self, error: Exception) -> bool:
        """Whether this is an outage, which is worth waiting out."""
        ...

    async def acquire(self, key: str, holder: str, seconds: float, event_id: str) -> Row | None:
        """Take the lease and read the row; None while someone else has a live lease."""
        ...

    async def renew(self, key: str, holder: str, seconds: float) -> None:
        """Extend the lease, even a lapsed one, unless someone else has taken it since."""
        ...

    async def release(self, key: str, holder: str) -> None: ...

    async def read(self, key: str) -> Row | None: ...

    async def write(self, key: str, change: Change) -> bool: ...

    async def events(self, key: str, after: int, limit: int) -> Sequence[tuple[int, str]]: ...

    async def find(self, key: str, event_id: str) -> tuple[int, str] | None: ...

    async def clear(self, key: str, holder: str) -> bool:
        """Remove the state and the log but keep the lease, if it is still this holder's."""
        ...

    async def delete(self, key: str) -> None:
        """Remove everything, the lease too, so that its holder cannot commit to a successor of the key."""
        ...

    async def expire(self, seconds: float, limit: int) -> int:
        """Delete up to `limit` keys that nobody holds and that have had no commit for this long."""
        ...

    async def close(self) -> None: ...


async def ping(store: Store) -> None:
    """Raise `StoreError` unless it answers. Like any first use, this creates or upgrades its tables."""
    await store.load("ping")
