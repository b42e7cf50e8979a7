"""What a store keeps under one key: the current state, and a log that only grows."""

from dataclasses import dataclass

from .errors import NewerFormat, Unreadable
from .jsonvalue import Json


@dataclass(frozen=True, slots=True)
class Record:
    version: int
    """The number of commits so far."""
    state: Json


@dataclass(frozen=True, slots=True)
class Event:
    """One entry of a key's log."""

    kind: str
    data: Json = None
    id: str | None = None
    """An optional name, unique within the key, by which the event can be found again."""
    format: int = 1
    seq: int = 0
    """The place in the log, counted from 1. The store sets it."""


def check_format(found: object, newest: int, what: str) -> None:
    """Refuse a stored value that this release cannot read."""
    if not isinstance(found, int):
        raise Unreadable(f"The stored {what} has no format version, so turnplan did not write it.")
    if found > newest:
        raise NewerFormat(
            f"The stored {what} has format {found}, and this release reads up to {newest}. "
            "Upgrade turnplan; nothing was changed."
        )
