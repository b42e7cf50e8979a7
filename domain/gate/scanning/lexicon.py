"""The rules in force for one dialect and one set of tools, arranged so that few are ever tried."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from ...errors import SetupError
from ..dialects import AUTO, COMMON
from ..dialects.dialect import Dialect, End, Form, Reasoning, Rule, Section
from ..grammars.site import NAME
from ..syntax.markers import Marker, marker, unnamed

_TOOL = "{tool}"
_HEAD = re.compile(r"<[^ \n>=]{0,40}+[>=]?|.{0,3}", re.S)
"""The characters that choose the rules to try: a few or, as many tags start alike, a tag's whole name."""
_NO_START = "\0"
"""Stands for every character that no marker starts with."""
_CODE = ("`", "~~~")
_CUT_TOKENS = (r"<[^<\[\s]{3,40}\Z", r"\[[^<\[\s]{3,40}\Z")
_TOKEN_STARTS = ("<|", "<｜", "]<]")
"""So rare in an answer that the search may stop at each, and need not know the many tokens that start so."""
_TAG_STARTS = ("<", "</")


@dataclass(frozen=True, slots=True)
class Entry:
    """One marker of a rule."""

    rule: Rule
    marker: Marker
    is_closer: bool
    """The marker is the rule's `closes`, met where nothing had opened."""
    is_foreign: bool
    """It belongs to another dialect than the chosen one."""
    starts: tuple[str, ...]
    """A match starts with one of these."""

    @property
    def is_searched(self) -> bool:
        """Whether it may stand in the middle of text."""
        return self.is_closer or getattr(self.rule, "place", "anywhere") != "start"

    @property
    def opens_call(self) -> bool:
        rule = self.rule
        return not self.is_closer and (isinstance(rule, Section) or (isinstance(rule, Form) and rule.marked))


class Lexicon:
    def __init__(self, dialect: Dialect, names: tuple[str, ...]) -> None:
        self.loose = dialect.loose
        spellings = _spellings(names, dialect.loose)
        declared = f"(?<![A-Za-z0-9_])(?P<name>{'|'.join(map(re.escape, spellings)) or '(?!)'})"
        self._entries = [_with_tools(entry, spellings, declared) for entry in _entries_of(dialect)]
        self._entries_for = lru_cache(maxsize=1024)(self._entries_starting)
        self.cue = _cue(self._entries, in_code=not dialect.loose)
        """Finds the next place where any rule may apply."""
        self.prefilled = _prefilled([*dialect.markers, *dialect.lookalikes])
        """The reasoning block that a prompt may have opened."""
        closers = (entry for entry in self._entries if entry.is_closer and isinstance(entry.rule, Reasoning))
        self.reasoning_end = "|".join(entry.marker.pattern for entry in closers)
        """Any marker that shows, by itself, that what came before it was reasoning."""
        self._first_characters = {start[:1] for entry in self._entries for start in entry.starts}

    def entries_at(self, text: str, at: int, at_start: bool = True) -> Sequence[Entry]:
        """The entries whose markers may match at `at`, in the order in which to try them."""
        head = text[at : at + 1] in self._first_characters and _HEAD.match(text, at)
        return self._entries_for(head[0] if head else _NO_START, at_start)

    def _entries_starting(self, head: str, at_start: bool) -> Sequence[Entry]:
        return [
            entry
            for entry in (self._entries_for(head[0], at_start) if len(head) > 1 else self._entries)
            if (at_start or entry.is_searched)
            and any(start.startswith(head) or head.startswith(start) for start in entry.starts)
        ]


@lru_cache(maxsize=64)
def _entries_of(dialect: Dialect) -> list[Entry]:
    """The dialect's entries and all others, in the order to try them. A `{tool}` is still to be filled in."""
    own = dict.fromkeys([*dialect.markers, *dialect.lookalikes])
    stops = [End(re.escape(stop)) for stop in dialect.stop if stop.startswith(("<", "["))]
    foreign = [rule for rule in AUTO.markers if rule not in own]
    entries: list[Entry] = []
    for rules, is_foreign in ((own, False), (foreign, True), ([*COMMON, *stops], False)):
        for rule in rules:
            opens = marker(rule.opens.replace("{name}", f"(?P<name>{NAME})"))
            entries.append(Entry(rule, opens, False, is_foreign, (opens.prefix,)))
            if (
                isinstance(rule, Section | Reasoning)
                and rule.closes
                and (closes := marker(rule.closes)).prefix
            ):
                entries.append(Entry(rule, closes, True, is_foreign, (closes.prefix,)))
    return sorted(entries, key=_precedence)


def _with_tools(entry: Entry, names: tuple[str, ...], declared: str) -> Entry:
    """The entry with the pattern `declared`, which fits any of `names`, in place of its `{tool}`."""
    pattern = entry.marker.pattern
    if _TOOL not in pattern:
        return entry
    opens = marker(pattern.replace(_TOOL, declared))
    rests = names if pattern.startswith(opens.prefix + _TOOL) else ("",)
    return replace(entry, marker=opens, starts=tuple(opens.prefix + rest for rest in rests))


@lru_cache(maxsize=64)
def lexicon_for(dialect: Dialect, names: tuple[str, ...]) -> Lexicon:
    return Lexicon(dialect, names)


def check_patterns(dialect: Dialect) -> None:
    """Raise `SetupError` for a malformed marker, which would otherwise show only on some later reply."""
    for rule in (*dialect.markers, *dialect.lookalikes):
        closes = rule.closes if isinstance(rule, Form | Section | Reasoning) else None
        for pattern in filter(None, (rule.opens, closes)):
            try:
                re.compile(re.sub(r"\{(?:name|tool)\}", "(?P<name>x)", pattern))
            except re.error as error:
                message = f"In the dialect {dialect.id!r}, {pattern!r} is not a regular expression: {error}."
                raise SetupError(message) from error


def _precedence(entry: Entry) -> tuple[bool, bool]:
    """Sorts first what ends a turn after a call, then forms, whose markers often start with a section's."""
    rule = entry.rule
    return not (isinstance(rule, End) and rule.after_call), not isinstance(rule, Form)


def _spellings(names: tuple[str, ...], loose: bool) -> tuple[str, ...]:
    spellings = {*names}
    if loose:
        spellings |= {name.replace(".", "_") for name in names}
        spellings |= {name.replace("_", "\\_") for name in spellings}
    return tuple(sorted(spellings, key=lambda name: (-len(name), name)))


def _cue(entries: Sequence[Entry], in_code: bool) -> Marker:
    """A marker that finds, at least, every place in running text where one of the entries matches."""
    literals = {*_TOKEN_STARTS, *(_CODE if in_code else ())}
    patterns = [*_CUT_TOKENS]
    for entry in (entry for entry in entries if entry.is_searched):
        starts = (entry.marker.prefix,) if entry.marker.prefix else entry.starts
        if starts and starts[0] in ("", *_TAG_STARTS):
            patterns.append(unnamed(entry.marker.pattern))
        else:
            literals.update(starts)
    return marker("|".join([_branching(sorted(literals)), *dict.fromkeys(patterns)]))


def _branching(words: Sequence[str]) -> str:
    """A pattern for any of these sorted words, in which each first character is tried once."""
    branches: list[str] = []
    for first, group in groupby(words, key=lambda word: word[0]):
        rests: list[str] = []
        for word in group:
            if not rests or not word.startswith(rests[-1], 1):
                rests.append(word[1:])
        branches.append(f"{re.escape(first)}(?:{'|'.join(map(re.escape, rests))})")
    return "|".join(branches)


def _prefilled(own: Sequence[Rule]) -> Reasoning:
    blocks = [rule for rule in (*COMMON, *own) if isinstance(rule, Reasoning) and not rule.is_label]
    return Reasoning("", "|".join(block.closes for block in blocks))
