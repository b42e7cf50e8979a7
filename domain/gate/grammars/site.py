"""What a grammar is given, and what it must do."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from ...jsonvalue import JsonObject
from ..calls.checker import CallChecker, WrittenCall
from ..syntax.markers import Marker, marker
from ..syntax.markup import CANDIDATE, is_markup
from ..syntax.source import ParseFailure, Source

NAME = r"\w(?:[\w.-]|\\_){0,127}+"
"""A tool's name. Hyphens, dots and Chinese all occur, and so do underscores escaped for Markdown."""

_NEXT_MARKER = marker(r"<[|｜/](?!(?:message|start)\|)|\[TOOL_|\[e~\[")


@dataclass(slots=True)
class CallSite:
    """The place where a call has opened. A grammar moves `at` past what it reads, and adds to `calls`."""

    source: Source
    at: int
    tools: CallChecker
    opens: Marker
    closes: Marker | None
    name: str | None
    """From the opening marker. Without it, the calls in the body name themselves."""
    marked: bool
    loose: bool
    calls: list[WrittenCall]
    closed_at: int | None = None
    """Where the closing marker starts, once it has been found."""

    def at_closer(self) -> bool:
        return (self.closes or _NEXT_MARKER).match_whole(self.source, self.at) is not None

    def markup_after_end(self, given: Collection[str], *, in_block: bool) -> tuple[str, re.Match[str]] | None:
        """The first markup beyond the marker that ends the call, and the text between the two.

        That marker may stand in place of an argument's tag, and then the rest of the argument follows it.
        None if all arguments are `given`. After a closing marker, a stream waits only for the block's end.
        """
        if set(given).issuperset(self.tools.parameters(self.name)):
            return None
        text, opens = self.source.text, self.opens.compiled
        closer = self.closes and self.closes.match_whole(self.source, self.at)
        end = closer or opens.match(text, self.at) or CANDIDATE.match(text, self.at)
        start = end.end() if end else self.at
        next_call = opens.search(text, start)
        candidates = CANDIDATE.finditer(text, start, next_call.end() if next_call else len(text))
        found = next(filter(is_markup, candidates), None)
        if not (found or next_call or (closer and not in_block)):
            self.source.wait()
        return (text[start : found.start()], found) if found else None

    def require_end_of_call(self) -> None:
        """Refuse a text that ends after a tool's name, unless nothing can have been lost."""
        name = self.name or ""
        may_go_on = self.tools.parameters(name) or self.tools.find(name) is None
        may_go_on = may_go_on or any(other != name and other.startswith(name) for other in self.tools.names)
        if self.source.ending != "stop" and (may_go_on or self.source.ending != "unknown"):
            raise self.source.cut_off("before the arguments")


def ended_early(at: int) -> ParseFailure:
    return ParseFailure("syntax", "Arguments stand after the end of the call. Move them inside it.", at)


class Grammar(Protocol):
    """How the arguments of a call are spelled."""

    def read(self, site: CallSite) -> bool:
        """False if the text is not in this grammar. Raises `ParseFailure` if it is, but is damaged or cut."""
        ...

    def write(self, arguments: JsonObject) -> str: ...
