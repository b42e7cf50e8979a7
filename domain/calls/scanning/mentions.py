"""Tell talk about a marker from the use of one. Every test here can only prevent a call."""

import re

from ..syntax.markers import marker
from ..syntax.source import Source

_QUOTES = "`\"'“”"
_WORDS_FOLLOW = marker(r" [a-z]|[.,;:)]")
_PROSE_FOLLOWS = marker(r" \w|[.,;:)*\u3001-\u9fff，：；）]")
_AFTER_WORD = re.compile(r"[\w,] \Z")
_IN_SENTENCE = re.compile(r"[\w,(*，、（] ?\Z")
_EXAMPLE_FOLLOWS = re.compile(
    r"(?:\b(?:looks? like(?: this)?|such as|for example|e\.g\.|would (?:be|write|send))|例如|比如)"
    r"[,:，：]? ?\Z",
    re.I,
)


def is_mention(source: Source, found: re.Match[str], *, surely: bool) -> bool:
    """Whether a marker is quoted or stands in a sentence. `surely` asks for clearer signs."""
    text, start, end = source.text, found.start(), found.end()
    before = text[max(0, start - 2) : start]
    is_quoted = bool(before) and before[-1] in _QUOTES
    if not is_quoted and not (_AFTER_WORD if surely else _IN_SENTENCE).search(before):
        return False
    if end == len(text):
        source.wait()
    if is_quoted:
        return end < len(text) and text[end] in _QUOTES
    return (_WORDS_FOLLOW if surely else _PROSE_FOLLOWS).match(source, end) is not None


def introduces_example(prose: str) -> bool:
    """Whether the sentence so far says that what comes next in it is only shown."""
    return _EXAMPLE_FOLLOWS.search(prose[-40:]) is not None
