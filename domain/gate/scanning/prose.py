"""Tell a call from talk about one, by the words around it. Every test here can only prevent a call."""

import re
from collections.abc import Collection

from ...jsonvalue import Json
from ..syntax.markers import marker
from ..syntax.source import Source
from ..values.json import is_object

# A `marker` is compiled when it is first used, which for most of these is never.
_QUOTES = "`\"'“”"
_WORDS_FOLLOW = marker(r" [a-z]|[.,;:)]")
_PROSE_FOLLOWS = marker(r" \w|[.,;)*\u3001-\u9fff，：；）]|:(?:\s|\Z)")
_AFTER_WORD = re.compile(r"[\w,] \Z")
_IN_SENTENCE = re.compile(r"[\w,(*，、（] ?\Z")
_EXAMPLE_FOLLOWS = marker(
    r"(?i)(?:\b(?:looks? like(?: this)?|such as|for example|e\.g\.|would (?:be|write|send))|例如|比如)"
    r"[,:，：]? ?\Z"
)
# An opening quotation mark in a sentence, a block quote, or an indented block that a colon introduces.
_QUOTATION_FOLLOWS = marker(r"""(?:[\w:,] ["“]|[：\u4e00-\u9fff][“「]|(?:\A|\n)> |:\n\n {4})\Z""")


def is_mention(source: Source, found: re.Match[str], *, surely: bool) -> bool:
    """Whether a marker is quoted or stands in a sentence. `surely` asks for clearer signs."""
    text, start = source.text, found.start()
    if start == 0 or text[start - 1] in "\n>":
        return False
    is_quoted = text[start - 1] in _QUOTES
    if not is_quoted and not (_AFTER_WORD if surely else _IN_SENTENCE).search(text, start - 2, start):
        return False
    if (end := found.end()) == len(text):
        source.wait()
    if is_quoted:
        return end < len(text) and text[end] in _QUOTES
    return (_WORDS_FOLLOW if surely else _PROSE_FOLLOWS).match(source, end) is not None


def introduces_example(prose: str) -> bool:
    """Whether the text so far says that what comes next is only shown."""
    recent = prose[-40:]
    if not recent.strip():
        return False
    return bool(_EXAMPLE_FOLLOWS.compiled.search(recent) or _QUOTATION_FOLLOWS.compiled.search(recent))


_TOOL = r"\b(?:function|tool)s?\b"
_NOT = r"(?:\bnot|n't)(?: \w+ly| seem to(?: be)?)?"

# The tool cannot do that.
_DECLINES = marker(
    rf"(?i)\bnone of the(?:se|(?: \w+){{0,2}}) ?(?:{_TOOL}|fits?\b)"
    rf"|\bno (?:\w+ )?{_TOOL} (?:can|is|are|that|to|in|for|available|provided)\b"
    rf"|{_TOOL}(?: \S+)? (?:cannot|can't|can not)\b"
    r"|\b(?:cannot|can't|can not) be (?:\w+ly )?(?:used|answered|called|invoked)"
    rf"|{_NOT} (?:applicable|relevant|related|suitable|appropriate|designed|intended|capable|apply)\b"
    r"|\b(?:irrelevant|unrelated)\b|不需要调用|无法调用"
)
# I am not sending this.
_WITHHOLDS = marker(
    r"(?i)(?:\bnot|(?<!ca)n't|\bnever) (?:going to )?(?:send|runn?|call|execute?|invoke?)(?:ing)?\b|不要调用"
)
# The other tools do not apply. The `unit` parameter is not relevant.
_OF_SOMETHING_ELSE = marker(r"(?i)\b(?:other|remaining|rest of|optional|(?:parameter|argument)s? \w+ not)\b")
# The question lacks a city. That alone often leads to a real call that uses a default.
_DOUBTS = marker(
    rf"(?i)\b(?:lacks?|missing|please provide)\b"
    rf"|{_NOT} (?:have|provide|contain) (?:enough|sufficient|any|the)\b"
    r"|\b(?:cannot|can't|unable to) (?:help|answer|assist|determine)\b"
)
_ILLUSTRATES = marker(r"(?i)\b(?:if (?:you|we|the)|once you|example|for instance|hypothetical\w*)\b")
_SUPPOSES = marker(
    r"(?i)\b(?:if|unless|could|might|such as|instead|not|never|earlier|already)\b|n't\b"
    r"|\b(?:example|instance|e\.g)\b(?!.*[:=]\W*\Z)"
    r"|\bdef\s*\Z|\A\s*(?:#|//)|如果|例如|比如"
)
_OFFERS_ANOTHER = marker(
    r"(?im)\b(?:alternative\w*|if you|example|instead|equivalent|other way|such as)\b|^[^\w\n]*or\b|或者|例如"
)
_TAKES_BACK = marker(r"(?i)\b(?:if|but|would|however|cannot|not|returned|failed)\b|n't\b|但是|不过")

_SENTENCE_END = marker(r"(?<!e\.g)[.!?]\s|[。！？]")
_CONCLUSION = re.compile(r", (?:so|therefore|hence) ")
_LEADS_IN = marker(r"(?:[:：=]|print\(|await|```\w*)\W*(?:\w+\.)*\Z|\A\W*(?:(?:\w+\.)+|and\W*|then\W*)\Z")
_IDENTIFIER = re.compile(r"\w++(?:[.-]\w++)*+")
_LETTER = re.compile(r"[^\W\d_]")
# The rest of a call's line or, if that has no words, the next line that has.
_REMARK = marker(r"[\s`\].]{0,40}[^\n]{0,400}")
_CODE_OR_TURN = re.compile(r"\w\(|[\[{<#]")
_NEW_THOUGHT = marker(r"[.!?]\s|[。！？({#\n]|\A\W*[A-Z][a-z]")


def is_in_sentence(prose: str) -> bool:
    """Whether words come before this place on its line, other than a label or an assignment."""
    line = prose.rpartition("\n")[2]
    return _LETTER.search(line) is not None and not _LEADS_IN.compiled.search(line[-40:])


def is_led_up_to(prose: str, unused: Collection[str], *, follows_call: bool) -> bool:
    """Whether a real call can follow `prose`. `unused` are the tools that it does not call."""
    if _WITHHOLDS.compiled.search(prose) or _declines(prose, unused):
        return False
    if follows_call and _OFFERS_ANOTHER.compiled.search(prose):
        return False
    if (doubt := _DOUBTS.compiled.search(prose)) and _ILLUSTRATES.compiled.search(prose, doubt.end()):
        return False
    sentence = _SENTENCE_END.compiled.split(prose.rpartition("\n")[2])[-1]
    return not _SUPPOSES.compiled.search(_CONCLUSION.split(sentence)[-1])


def is_taken_back(source: Source, end: int, unused: Collection[str], *, in_sentence: bool) -> bool:
    """Whether the words after the call that ends at `end` withdraw it."""
    found = _REMARK.match(source, end)
    remark = found[0] if found else ""
    is_cut = source.ending == "cut" and end + len(remark) == len(source.text)
    if is_cut and in_sentence and "\n" not in remark:
        return True  # How the sentence would have ended is unknown.
    if _TAKES_BACK.compiled.search(_NEW_THOUGHT.compiled.split(remark)[0]):
        return True
    return _declines(_CODE_OR_TURN.split(remark)[0], unused)


def placeholder_in(arguments: Json) -> str | None:
    """The name of an argument that was left for the reader to fill in, as `<city>` or `your_city` is."""
    for key, value in arguments.items() if is_object(arguments) else ():
        if isinstance(value, str) and len(value) < 80:
            text = value.lower()
            if text == f"<{key.lower()}>" or re.fullmatch(r"your_\w+|<(?:your|insert)[ _][\w ]+>", text):
                return key
    return None


def _declines(prose: str, unused: Collection[str]) -> bool:
    """Whether a sentence says that the tools do not fit, and is not about an `unused` one."""
    return any(
        _DECLINES.compiled.search(sentence)
        and not _OF_SOMETHING_ELSE.compiled.search(sentence)
        and not any(name in unused for name in _IDENTIFIER.findall(sentence.replace("\\", "")))
        for sentence in _SENTENCE_END.compiled.split(prose)
    )
