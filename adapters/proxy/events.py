"""Server-sent events, as far as chat completions use them."""

import json
from collections.abc import Iterable, Iterator

from ...domain.jsonvalue import JsonObject

DONE = b"data: [DONE]\n\n"
COMMENT = b": waiting\n\n"

_ENCODER = json.JSONEncoder(separators=(",", ":"))  # ASCII, so half a surrogate pair passes as it came.


def encoded(value: JsonObject) -> bytes:
    return _ENCODER.encode(value).encode()


def as_events(chunks: Iterable[JsonObject]) -> bytes:
    return b"".join([b"data: %b\n\n" % encoded(chunk) for chunk in chunks])


class EventReader:
    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []

    def feed(self, piece: bytes) -> Iterator[bytes]:
        """The data of each event that this piece completes."""
        *lines, rest = piece.split(b"\n")
        if lines:
            lines[0], self._line = b"".join([*self._line, lines[0]]), []
        self._line.append(rest)
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[5:])
            elif line in (b"", b"\r"):
                data, self._data = b"\n".join(self._data).strip(), []
                yield from filter(None, [data])
