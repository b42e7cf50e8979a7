"""What a model's markup looks like, whichever family it comes from."""

import re

SPECIAL_TOKEN = (
    r"<[|｜][^\s<>]{1,60}>|<\w{1,40}[|｜]>|<(?:(?:start|end)_of_\w{1,20}|(?:ctrl|unused)\d{1,4})>"
    r"|\]<\]\w{1,20}\[>\[|◁/?\w{1,30}▷|✿\w{1,30}✿|\[unused\d{1,4}\]"
)
_TAG = r"<(?P<closes>/?)(?P<tag>[\w｜][\w:.|｜▁-]{0,60}+)(?:[ =/][^<>\n]{0,200}+)?>"
_IN_BRACKETS = r"\[(?P<capitals>/?[A-Z][A-Z_]{2,40}+)\](?!\()"
CANDIDATE = re.compile(f"{SPECIAL_TOKEN}|{_TAG}|{_IN_BRACKETS}")
"""A special token, any tag, or capitals in square brackets. `is_markup` tells which are a model's."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_OF_CALLS = re.compile(
    r"(?:tool|function|func|fn)?(?:call|use)s?(?<!\Ause)|(?:tool|function|action|arg|argument|param|parameter)s?"
    r"|func|fn|invoke",
    re.I,
)


def is_markup(candidate: re.Match[str]) -> bool:
    """Whether it is a special token, or is named like a part of a call: `<tool_use>`, but not `<tooltip>`."""
    name = candidate["tag"] or candidate["capitals"]
    return name is None or "｜" in name or any(map(_OF_CALLS.fullmatch, _WORD.findall(name)))


def may_have_markup(text: str) -> bool:
    """False for the many answers that surely have none. Far quicker than a search."""
    return "<" in text or "[" in text or "◁" in text or "✿" in text


def has_markup(text: str) -> bool:
    return any(map(is_markup, CANDIDATE.finditer(text)))
