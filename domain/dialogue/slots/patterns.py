"""A bot's own regular expressions, matched in any letter case and width, and within a time limit."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Protocol, TypeAlias, cast

import regex
from pydantic import AfterValidator

from ...language.text import narrow
from .base import Mention

_SECONDS = 0.25  # A pattern that backtracks without end must not stop the bot.
_ANCHORS = re.compile(r"^(?:\^|\\A|\\b)|(?<!\\)(?:\$|\\[Zzb])$")
_FLAGS = re.compile(r"^\(\?[aimsux]+\)")
_SPACED = re.compile(r"(?<![A-Za-z0-9])(?:[A-Za-z]{1,3}[ -]|\(\d+\) ?)?\d+(?:[ -]\d+){0,5}(?![A-Za-z0-9])")
_EDGE = r"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))"
_SEPARATOR = re.compile(r"[\s()-]")


class _TimedPattern(Protocol):
    """The part of `regex` that `re` lacks: matching with a time limit."""

    def finditer(self, string: str, *, timeout: float) -> Iterator[re.Match[str]]: ...
    def fullmatch(self, string: str, *, timeout: float) -> re.Match[str] | None: ...


@cache
def _compiled(pattern: str, flags: int = 0) -> _TimedPattern:
    return cast("_TimedPattern", regex.compile(pattern, flags))


def _compiles(pattern: str) -> str:
    try:
        _compiled(pattern)
    except regex.error as error:
        raise ValueError(f"This is not a regular expression: {error}.") from None
    return pattern


Pattern: TypeAlias = Annotated[str, AfterValidator(_compiles)]


@cache
def _searcher(pattern: str) -> _TimedPattern:
    """The pattern as found inside a sentence. `\\w` is ASCII, or it would run on into the Chinese."""
    body = _ANCHORS.sub("", _FLAGS.sub("", pattern))
    return _compiled(f"{_EDGE}(?:{body}){_EDGE}", regex.IGNORECASE | regex.ASCII)


def matches_of(pattern: str | None, text: str) -> list[Mention]:
    """The parts of a text that have the pattern's form."""
    if pattern is None:
        return []
    plain = narrow(text)
    try:
        spans = [each.span() for each in _searcher(pattern).finditer(plain, timeout=_SECONDS)]
    except (TimeoutError, regex.error):  # Not every pattern can stand inside another.
        return []
    # A full stop ends the sentence, even where the pattern would take it.
    spans = [(start, start + len(plain[start:end].rstrip("."))) for start, end in spans]
    spans = spans or [each.span() for each in _SPACED.finditer(plain)]
    forms = {each: in_form(pattern, each) for each in {plain[start:end] for start, end in spans}}
    return [Mention(start, end, form) for start, end in spans if (form := forms[plain[start:end]])]


def in_form(pattern: str, text: str) -> str | None:
    """The text in the letter case and spacing that the pattern wants, if there is one."""
    try:
        for spaced in dict.fromkeys((text, _SEPARATOR.sub("", text))):
            for form in dict.fromkeys((spaced, spaced.upper(), spaced.lower(), spaced.title())):
                if _compiled(pattern).fullmatch(form, timeout=_SECONDS):
                    return form
        return text if _compiled(pattern, regex.IGNORECASE).fullmatch(text, timeout=_SECONDS) else None
    except TimeoutError:
        return None
