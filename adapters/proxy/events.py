"""Server-sent events, as far as chat completions use them."""

import json
from collections.abc import Iterable

from ...domain.jsonvalue import JsonObject

DONE = b"data: [DONE]\n\n"
COMMENT = b": waiting\n\n"

_ENCODER = json.JSONEncoder(separators=(",", ":"))  # ASCII, so half a surrogate pair passes as it came.


def encoded(value: JsonObject) -> bytes:
    return _ENCODER.encode(value).encode()


def as_event(data: bytes) -> bytes:
    return b"data: %b\n\n" % data


def as_events(chunks: Iterable[JsonObject]) -> bytes:
    return b"".join([as_event(encoded(chunk)) for chunk in chunks])


class EventReader:
    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []

    def feed(self, piece: bytes) -> list[bytes]:
        """The data of each event that this piece completes, on one line."""
        events: list[bytes] = []
        lines = piece.split(b"\n")
        self._line.append(lines[0])
        if len(lines) > 1:
            lines[0], self._line = b"".join(self._line), [lines.pop()]
            for line in lines:
                if line.startswith(b"data:"):
                    self._data.append(line[5:].strip())
                elif line in (b"", b"\r") and any(self._data):
                    events.append(b" ".join(self._data).strip())
                    self._data = []
        return events
