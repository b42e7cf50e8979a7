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
# An opening quotation mark in a sentence, a block quote, or an indented block that a colon introduces.
_QUOTATION_FOLLOWS = re.compile(r"""(?:[\w:,] ["“]|[：\u4e00-\u9fff][“「]|(?:\A|\n)> |:\n\n {4})\Z""")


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
    """Whether the text so far says that what comes next is only shown."""
    recent = prose[-40:]
    return bool(recent and (_EXAMPLE_FOLLOWS.search(recent) or _QUOTATION_FOLLOWS.search(recent)))
