"""The tag grammars' shortcut for a *plain* call: one that is closed, and has no tag in any value.

Then one pattern reads an argument. Any other call is left to its grammar's full reader. A property in
`test_shortcuts.py` holds the two together.
"""

import re

from ..syntax.markers import Marker, unnamed
from ..values.json import has_surrogate
from .site import CallSite

_END_OF_BLOCK = r"</[\w|]{1,40}_calls>"


def plain_value(tag_start: str) -> str:
    """A pattern for a value that ends before `tag_start`, the character that every tag starts with."""
    return f"(?P<plain_value>[^{re.escape(tag_start)}]*+)"


class PlainReader:
    """The pattern `argument` has the group `key` and a `plain_value`; `outer` fits the tags around calls."""

    def __init__(self, argument: str, outer: str, opens: Marker, closes: Marker) -> None:
        self._argument = re.compile(rf"\s*+{argument}")
        self.groups = frozenset(self._argument.groupindex)
        nothing_left = rf"(?:\s*+(?:{outer}|{_END_OF_BLOCK}))*+\s*+(?:\Z|{unnamed(opens.pattern)})"
        self._closer = re.compile(rf"\s*+((?>{closes.pattern}))(?={nothing_left})")

    def read(self, site: CallSite) -> dict[str, re.Match[str]]:
        """The match of each argument by its key, with `site` closed. Empty if the call is not plain."""
        if site.source.ending == "open":
            return {}
        text, at = site.source.text, site.at
        arguments: dict[str, re.Match[str]] = {}
        while found := self._argument.match(text, at):
            key, value, at = found["key"], found["plain_value"], found.end()
            if key in arguments or not key.isidentifier() or ">" in value or has_surrogate(value):
                return {}
            arguments[key] = found
        return arguments if arguments and self.close(site, at) else {}

    def close(self, site: CallSite, at: int) -> bool:
        """Close `site` with the marker at `at`, if only outer tags follow until the next call or the end.

        Anything else there could be an argument that a misplaced closing tag has shut out.
        """
        closer = site.source.ending != "open" and self._closer.match(site.source.text, at)
        if closer:
            site.closed_at, site.at = closer.span(1)
        return bool(closer)
