"""The tag grammars' shortcut for a *plain* call: one that is closed, and has no angle bracket in any value.

No tag can hide in such a value, so one pattern reads an argument. Any other call is left to its grammar's
full reader. A property in `test_shortcuts.py` holds the two together.
"""

import re

from ..syntax.markers import Marker, unnamed
from .site import CallSite

PLAIN_VALUE = r"(?P<plain_value>[^<>\ud800-\udfff]*)"
_END_OF_BLOCK = r"</[\w|]{1,40}_calls>"


class PlainReader:
    """The pattern `argument` has the group `key` and a `PLAIN_VALUE`; `outer` fits the tags around calls."""

    def __init__(self, argument: str, outer: str, opens: Marker, closes: Marker) -> None:
        self._argument = re.compile(rf"\s*+{argument}")
        self.groups = frozenset(self._argument.groupindex)
        # Anything else after the call could be an argument that a misplaced closing tag has shut out.
        nothing_left = rf"(?:\s*+(?:{outer}|{_END_OF_BLOCK}))*+\s*+(?:\Z|{unnamed(opens.pattern)})"
        self._closer = re.compile(rf"\s*+((?>{closes.pattern}))(?={nothing_left})")

    def read(self, site: CallSite) -> dict[str, re.Match[str]]:
        """The match of each argument by its key, with `site` closed. Empty if the call is not plain."""
        if site.source.ending == "open":
            return {}
        text, at = site.source.text, site.at
        arguments: dict[str, re.Match[str]] = {}
        while found := self._argument.match(text, at):
            key, at = found["key"], found.end()
            if key in arguments or not key.isidentifier():
                return {}
            arguments[key] = found
        if not (arguments and (closer := self._closer.match(text, at))):
            return {}
        site.closed_at, site.at = closer.span(1)
        return arguments
