"""The rules in force for one dialect and one set of tools, arranged so that few are ever tried."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...errors import SetupError
from ..dialects import AUTO, COMMON, THINK
from ..dialects.dialect import Dialect, End, Form, Reasoning, Rule, Section
from ..grammars.site import NAME
from ..syntax.markers import Marker, marker, unnamed

_TOOL = "{tool}"
_HEAD = 3
_CODE = ("`", "~~~")
_CUT_TOKENS = (r"<[^<\[\s]{3,40}\Z", r"\[[^<\[\s]{3,40}\Z")


@dataclass(frozen=True, slots=True)
class Entry:
    rule: Rule
    marker: Marker
    is_closer: bool
    """The marker is the rule's `closes`, met where nothing had opened."""
    is_foreign: bool
    """It belongs to another dialect than the chosen one."""
    starts: tuple[str, ...]
    """A match starts with one of these."""


class Lexicon:
    def __init__(self, dialect: Dialect, names: tuple[str, ...]) -> None:
        self.loose = dialect.loose
        self._names = _spellings(names, dialect.loose)
        own = [*dialect.markers, *dialect.lookalikes]
        stops = [End(re.escape(stop)) for stop in dialect.stop if stop.startswith(("<", "["))]
        foreign = [rule for rule in AUTO.markers if rule not in own]
        entries = [
            entry
            for rules, is_foreign in ((own, False), (foreign, True), ([*COMMON, *stops], False))
            for rule in rules
            for entry in self._entries(rule, is_foreign)
        ]
        self._entries_in_order = sorted(entries, key=_precedence)
        self._entries_for = lru_cache(maxsize=512)(self._entries_starting)
        self.cue = _cue(entries, in_code=not dialect.loose)
        """Finds the next place where any rule may apply."""
        self.prefilled = _prefilled(own)
        """The reasoning block that a prompt may have opened."""

    def entries_at(self, text: str, at: int) -> Sequence[Entry]:
        return self._entries_for(text[at : at + _HEAD])

    def _entries_starting(self, head: str) -> Sequence[Entry]:
        return [
            entry
            for entry in self._entries_in_order
            if any(start.startswith(head) or head.startswith(start) for start in entry.starts)
        ]

    def _entries(self, rule: Rule, is_foreign: bool) -> list[Entry]:
        opens = marker(self._filled(rule.opens))
        starts = self._names if rule.opens.startswith(_TOOL) else (opens.prefix,)
        entries = [Entry(rule, opens, False, is_foreign, starts)]
        if isinstance(rule, Section | Reasoning) and rule.closes and marker(rule.closes).prefix:
            closes = marker(rule.closes)
            entries.append(Entry(rule, closes, True, is_foreign, (closes.prefix,)))
        return entries

    def _filled(self, pattern: str) -> str:
        declared = "|".join(map(re.escape, self._names)) or "(?!)"
        pattern = pattern.replace("{name}", f"(?P<name>{NAME})")
        return pattern.replace(_TOOL, f"(?<![A-Za-z0-9_])(?P<name>{declared})")


@lru_cache(maxsize=64)
def lexicon_for(dialect: Dialect, names: tuple[str, ...]) -> Lexicon:
    return Lexicon(dialect, names)


def check_patterns(dialect: Dialect) -> None:
    """A mistake in a user's own dialect should show when the parser is built, not on some later reply."""
    for rule in (*dialect.markers, *dialect.lookalikes):
        closes = rule.closes if isinstance(rule, Form | Section | Reasoning) else None
        for pattern in filter(None, (rule.opens, closes)):
            try:
                re.compile(re.sub(r"\{(?:name|tool)\}", "(?P<name>x)", pattern))
            except re.error as error:
                message = f"In the dialect {dialect.id!r}, {pattern!r} is not a regular expression: {error}."
                raise SetupError(message) from error


def _precedence(entry: Entry) -> tuple[bool, bool]:
    """First what ends a turn after a call. Then calls, whose markers often start with that of a section."""
    rule = entry.rule
    return not (isinstance(rule, End) and rule.after_call), not isinstance(rule, Form)


def _spellings(names: tuple[str, ...], loose: bool) -> tuple[str, ...]:
    spellings = {*names}
    if loose:
        spellings |= {name.replace(".", "_") for name in names}
        spellings |= {name.replace("_", "\\_") for name in spellings}
    return tuple(sorted(spellings, key=lambda name: (-len(name), name)))


def _cue(entries: Sequence[Entry], in_code: bool) -> Marker:
    searched = [entry for entry in entries if getattr(entry.rule, "place", "anywhere") != "start"]
    literals = {start for entry in searched for start in entry.starts if start}
    literals.update(_CODE if in_code else ())
    patterns = [unnamed(entry.marker.pattern) for entry in searched if "" in entry.starts]
    return marker("|".join([*map(re.escape, sorted(literals)), *patterns, *_CUT_TOKENS]))


def _prefilled(own: Sequence[Rule]) -> Reasoning:
    blocks = [rule for rule in own if isinstance(rule, Reasoning)]
    return Reasoning("", "|".join([THINK.closes, *(block.closes for block in blocks if not block.is_label)]))
