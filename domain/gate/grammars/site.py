"""What a grammar is given, and what it must do."""

from dataclasses import dataclass, field
from typing import Protocol

from ...jsonvalue import JsonObject
from ..calls.checker import CallChecker, WrittenCall
from ..syntax.markers import Marker, marker
from ..syntax.source import Source

NAME = r"\w(?:[\w.-]|\\_){0,127}+"
"""A tool's name. Hyphens, dots and Chinese all occur, and so do underscores escaped for Markdown."""

NEXT_MARKER = marker(r"<[|｜/](?!(?:message|start)\|)|\[TOOL_|\[e~\[")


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
    calls: list[WrittenCall] = field(default_factory=list[WrittenCall])

    def at_closer(self) -> bool:
        return (self.closes or NEXT_MARKER).match_whole(self.source, self.at) is not None

    def require_end_of_call(self) -> None:
        """The text ends after a tool's name. That is a whole call only if nothing can have been lost."""
        name = self.name or ""
        may_go_on = self.tools.parameters(name) or self.tools.find(name) is None
        may_go_on = may_go_on or any(other != name and other.startswith(name) for other in self.tools.names)
        if self.source.ending != "stop" and (may_go_on or self.source.ending != "unknown"):
            raise self.source.cut_off("before the arguments")


class Grammar(Protocol):
    """How the arguments of a call are spelled."""

    def read(self, site: CallSite) -> bool:
        """False if the text is not in this grammar. Raises `ParseFailure` if it is, but is damaged or cut."""
        ...

    def write(self, arguments: JsonObject) -> str: ...
