"""A regular expression that can also tell when a stream has not yet said enough to decide."""

import re
from functools import cached_property, lru_cache
from typing import Any

from .source import Source

_LITERAL_START = re.compile(r"(?:(?:[^\\.^$*+?{}\[\]|()]|\\\W)(?![?*{]))*")
_STRUCTURE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|[()|]", re.S)
_NAMED_GROUP = re.compile(r"\(\?P<\w+>")
_LONGEST = 256
"""How many characters of a marker that is searched for may be split across chunks."""


class Marker:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        body = pattern.removeprefix("(?=")
        start = found[0] if (found := _LITERAL_START.match(body)) and not _has_alternatives(body) else ""
        self.prefix = re.sub(r"\\(\W)", r"\1", start)
        """The text that every match starts with. It saves compiling or trying most patterns."""
        self._is_literal = start == pattern

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def match(self, source: Source, at: int) -> re.Match[str] | None:
        """The match at `at`. In a stream, it waits until no further text could change the answer."""
        if source.ending == "open" and self.runs_out(source.text, at):
            source.wait()
        return self.compiled.match(source.text, at) if source.text.startswith(self.prefix, at) else None

    def match_whole(self, source: Source, at: int) -> re.Match[str] | None:
        """Like `match`, for a closing marker: once it is whole, there is nothing to wait for."""
        return self.compiled.match(source.text, at) or self.match(source, at)

    def runs_out(self, text: str, at: int) -> bool:
        """Whether matching at `at` reaches the end of the text while it could still go on."""
        head = text[at : at + len(self.prefix)]
        if head != self.prefix:
            return self.prefix.startswith(head)
        return not self._is_literal and self._unfinished.match(text, at, partial=True) is not None

    def find(self, source: Source, at: int) -> int:
        """Where the next match starts or, in a stream, may yet start; otherwise the end of the text."""
        found = self.compiled.search(source.text, at)
        start = found.start() if found else len(source.text)
        if source.ending == "open":
            begun = self._unfinished.search(source.text, max(at, len(source.text) - _LONGEST), partial=True)
            start = min(start, begun.start()) if begun else start
        return start

    @cached_property
    def _unfinished(self) -> Any:
        import regex  # Only streams need partial matches, which `re` cannot make.

        # The last class matches nothing, so the only way to match is to run out of text.
        return regex.compile(rf"(?:{self.pattern})[^\x00-\U0010ffff]")


@lru_cache(maxsize=2048)
def marker(pattern: str) -> Marker:
    return Marker(pattern)


def unnamed(pattern: str) -> str:
    """The pattern without group names, so that it can be joined to others."""
    return _NAMED_GROUP.sub("(?:", pattern)


def any_of(patterns: dict[str, str]) -> re.Pattern[str]:
    """A pattern for any of these, in whose matches `lastgroup` is the key of the one that fits."""
    # With each group after its pattern, `re` sees how they start, and skips the text between them.
    return marker("|".join(f"(?:{pattern})(?P<{key}>)" for key, pattern in patterns.items())).compiled


def _has_alternatives(pattern: str) -> bool:
    depth = 0
    for token in _STRUCTURE.findall(pattern):
        depth += (token == "(") - (token == ")")
        if token == "|" and depth <= 0:
            return True
    return False
