"""Read a reply while it is being written."""

import re
from collections.abc import Callable

from ..scanning.output import StreamEvent
from ..scanning.scanner import Scanner
from ..syntax.source import Source, ending_of
from ..values.json import MAX_CHARACTERS
from ..values.reading import Reading

_LOOK_BEHIND = 32
_SHORT = 256
_MAY_END_A_CALL = re.compile(r"[>}\])`\n]")
_CLOSING_MARKER = re.compile(r"(?:calls?|function|invoke|end|sep|ACTION|suffix|message|plamo)[|｜]?>|```")

# An unfinished call is read again from its start, which would be quadratic if every chunk caused it. So
# each character that arrives pays for reading this many, and a closing marker may also spend the reserve.
_READS_PER_CHARACTER = 12
_RESERVE = 3
_OPENING_CREDIT = 8192


class CallStream:
    """Text and reasoning are released as they arrive, and a call only once it is whole and has passed.

    A later chunk can show that a released call was only a draft, or was closed before its last argument.
    So run the calls of `finish`.
    """

    def __init__(self, scanner: Scanner, parse: Callable[[str, str | None], Reading]) -> None:
        self._scanner, self._parse = scanner, parse
        self._chunks: list[str] = []
        self._size = 0
        self._undecided: list[str] = []
        self._undecided_size = 0
        self._tail = ""
        self._credit = _OPENING_CREDIT

    def feed(self, chunk: str | None) -> list[StreamEvent]:
        """The events that this chunk completes: a `Delta` of text or reasoning, a `ToolCall`, a `Problem`."""
        if not chunk or self._size > MAX_CHARACTERS:
            return []
        self._chunks.append(chunk)
        self._size += len(chunk)
        if self._scanner.is_done:
            return []
        self._undecided.append(chunk)
        self._undecided_size += len(chunk)
        self._credit += _READS_PER_CHARACTER * len(chunk)
        if not self._is_worth_reading(chunk):
            return []
        source = Source("".join(self._undecided), "open")
        self._scanner.advance(source)
        dropped = max(0, self._scanner.at - _LOOK_BEHIND)
        self._scanner.at -= dropped
        self._undecided = [source.text[dropped:]]
        self._undecided_size = len(source.text) - dropped
        return self._scanner.out.take_events()

    def flush(self, finish_reason: str | None = None) -> list[StreamEvent]:
        """The last events: what was held back in case more would follow. Call it after the last chunk."""
        if self._size <= MAX_CHARACTERS:
            self._scanner.scan(Source("".join(self._undecided), ending_of(finish_reason)))
        return self._scanner.out.take_events()

    def finish(self, finish_reason: str | None = None) -> Reading:
        """The reading of the whole text, however it was cut into chunks."""
        return self._parse("".join(self._chunks), finish_reason)

    def _is_worth_reading(self, chunk: str) -> bool:
        """Whether to read the undecided text again now. If so, that is paid for from the credit."""
        size = self._undecided_size
        recent = self._tail + chunk
        self._tail = recent[-12:]
        if size <= _SHORT:
            return True
        if not _MAY_END_A_CALL.search(chunk) and self._credit < size * _READS_PER_CHARACTER * 2:
            return False
        if self._credit < size * (1 if _CLOSING_MARKER.search(recent) else 1 + _RESERVE):
            return False
        self._credit -= size
        return True
