"""Server-sent events, as far as chat completions use them."""

import json
from collections.abc import Iterable
from contextlib import suppress

from ...domain.gate.values.json import excerpt, is_object
from ...domain.jsonvalue import JsonObject

DONE = b"data: [DONE]\n\n"
COMMENT = b": waiting\n\n"
EVENTS = "text/event-stream"

_ENCODER = json.JSONEncoder(separators=(",", ":"))  # ASCII, so half a surrogate pair passes as it came.


def encoded(value: JsonObject) -> bytes:
    return _ENCODER.encode(value).encode()


def as_event(data: bytes) -> bytes:
    return b"data: %b\n\n" % data


def as_events(chunks: Iterable[JsonObject]) -> bytes:
    return b"".join([as_event(encoded(chunk)) for chunk in chunks])


def error_in(said: bytes) -> JsonObject:
    """What a server said of a failure, as a chunk. Within a stream, clients know an error only by its key."""
    with suppress(ValueError, RecursionError):
        if is_object(body := json.loads(said)) and body:
            return body if body.get("error") else {"error": body}
    message = f"The server failed: {excerpt(said.decode(errors='replace'), 500)}"
    return error_body(message, "upstream_error", "server")


def error_body(message: str, kind: str, code: str | None) -> JsonObject:
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


class EventReader:
    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []
        self._is_error = False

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
                elif line in (b"", b"\r"):
                    if data := b" ".join(self._data).strip():
                        events.append(encoded(error_in(data)) if self._is_error else data)
                    self._data, self._is_error = [], False
                elif line.startswith(b"error:"):  # No such field exists, but llama-server long wrote it.
                    self._data, self._is_error = [line[6:]], True
                elif line.split() in ([b"event:", b"error"], [b"event:error"]):
                    self._is_error = True
        return events
