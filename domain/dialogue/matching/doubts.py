"""The wordings on which resemblance misleads: "don't cancel" looks like "cancel", and so does half of
"cancel this and refund that"."""

import re

from ...language.terms import normalized

_WANTING = (
    r"(?:want|wanna|need|wish|mean|meant|ask|look|try|interested|going|gonna|plan|intend|like|request"
    r"|say|said|tell|told|here|after|about)"
)
_DECLINING = re.compile(
    rf"""
      (?:n'?t|\bnot|\bnever|\bno\ longer)\ (?:\w+ly\ |even\ |be\ )?{_WANTING}(?:s|ed|ing)?\b
    | (?:^|[,.;!?]|\b(?:please|pls|but|just|so|and|actually|wait))\ *(?:do\ ?n[o']?t|never|not|no(?=\ +\w))\b
    | \b(?:rather\ not|not\ to|no\ need|instead\ of|rather\ than|never\ ?mind|won'?t\ be|shouldn'?t)\b
    | (?<!要)不(?:太|再)?要(?!紧) | (?<!想)不(?:太|再)?想 | (?<!是)不是 | (?<!用)不用 | (?<!需)不需
    | 不必 | 不打算 | 不准备 | 不[^\W错过]{{1,2}}了 | [先暂]时?不 | 无需
    | 勿 | 甭 | 没有?(?:说|想|要|打算|让|必要)
    | (?<![特区分类级性告个识差辨派])别(?![的人处家墅])
    """,
    re.VERBOSE,
)
_NEGATION = re.compile(
    r"""
      \b(?:no|not|never|cannot|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|would|could)n'?t)\b
    | (?P<asked>(\w)[不没]\2) | (?P<pleased>不错|不好意思|没错|没问题|没关系|差不多|不[低高超少多]于?)
    | [不没未](?=\w)
    """,
    re.VERBOSE,
)
_BETWEEN_CLAUSES = re.compile(
    r"[,;?!。、\n]|\.(?!\d)|\b(?:and|also|then|plus|but|as well as)\b"
    r"|以及|还有(?![哪什啥没别其])|然后|另外|顺便|同时|并且|[和与跟及并再]"
)
_COURTESY = re.compile(
    r"h(?:i|ello|ey)(?: there)?|ok(?:ay)?|please|great|sorry|(?:many )?thank(?:s| you)(?: a lot| \w+ much)?"
    r"|(?:[你您]好|好的?|太好|嗯+|可以|不错|(?:非常|十分)?[谢感多]谢[你您]?|麻烦[你您]?)[了啊呀啦哦吧]?"
)


def declines(text: str) -> bool:
    """Whether the text says that something is not wanted."""
    return _DECLINING.search(normalized(text)) is not None


def is_negated(text: str) -> bool:
    """Whether the text declines, or denies anything at all, as a complaint does ("it has not arrived")."""
    negations = _NEGATION.finditer(normalized(text))
    return declines(text) or any(not (found["asked"] or found["pleased"]) for found in negations)


def clauses(text: str) -> list[str]:
    """The parts that could each be a request, in folded form."""
    parts = (part.strip() for part in _BETWEEN_CLAUSES.split(normalized(text)))
    return [part for part in parts if len(part) > 1 and not _COURTESY.fullmatch(part)]
