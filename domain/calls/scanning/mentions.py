"""Tell talk about a marker or a call from the use of one. Every test here can only prevent a call."""

import re

from ..syntax.markers import marker
from ..syntax.source import Source

_QUOTES = "`\"'“”"
_WORDS_FOLLOW = marker(r" [a-z]|[.,;:)]")
_PROSE_FOLLOWS = marker(r" \w|[.,;:)*\u3001-\u9fff，：；）]")
_AFTER_WORD = re.compile(r"[\w,] \Z")
_IN_SENTENCE = re.compile(r"[\w,(*，、（] ?\Z")
_REST_OF_LINE = marker(r"[^\n]{0,200}")

_DECLINES = re.compile(
    r"\bnone of the(?:se| \w+)? ?(?:functions?|tools?|fits?)\b"
    r"|\bno (?:\w+ )?(?:function|tool)s? (?:can|is|are|that|to)\b"
    r"|\b(?:cannot|can't|can not) be (?:used|answered|called)"
    r"|\bnot (?:applicable|relevant|related|suitable)\b"
    r"|(?:\bnot|n't|\bnever) (?:going to )?(?:send|runn?|call|execute?|invoke?)(?:ing)?\b"
    r"|不要调用|不需要调用|无法调用",
    re.I,
)
_SUPPOSES = re.compile(
    r"\b(?:if|unless|could|might|such as|instead|not|never|earlier|already)\b|n't\b"
    r"|\b(?:example|instance|e\.g)\b(?!.*[:=]\W*\Z)"
    r"|\bdef\s*\Z|\A\s*(?:#|//)|如果|例如|比如",
    re.I,
)
_TAKES_BACK = re.compile(r"\b(?:if|but|would|however|cannot|not|returned|failed)\b|n't\b|但是|不过", re.I)
_OFFERS_ANOTHER = re.compile(
    r"\b(?:alternative\w*|if you|example|instead|equivalent|other way|such as)\b|^\W*or\b|或者|例如",
    re.I | re.M,
)
_EXAMPLE_FOLLOWS = re.compile(
    r"(?:\b(?:looks? like(?: this)?|such as|for example|e\.g\.|would (?:be|write|send))|例如|比如)"
    r"[,:，：]? ?\Z",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?]\s|[。！？]")
_LEADS_IN = re.compile(r"(?:[:：=]|print\(|await|```\w*)\W*(?:\w+\.)*\Z|\A\W*(?:\w+\.)+\Z")
_UNRELATED = re.compile(r"[.!?]\s|[。！？({#]")
_LETTER = re.compile(r"[^\W\d_]")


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


def is_in_sentence(prose: str) -> bool:
    """Whether words come before this place on its line, other than a label or an assignment."""
    line = prose.rpartition("\n")[2]
    return _LETTER.search(line) is not None and not _LEADS_IN.search(line[-40:])


def is_meant(prose: str, source: Source, end: int, *, follows_call: bool) -> bool:
    """Whether a chat model is making the call that ends at `end`, after `prose`, or only showing one."""
    if _DECLINES.search(prose) or (follows_call and _OFFERS_ANOTHER.search(prose)):
        return False
    line = prose.rpartition("\n")[2]
    if _SUPPOSES.search(_SENTENCE_END.split(line)[-1]):
        return False
    rest = _REST_OF_LINE.match(source, end)
    return rest is None or not _TAKES_BACK.search(_UNRELATED.split(rest[0])[0])
