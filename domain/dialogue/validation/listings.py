"""Lists that a text writes out after a colon, so that code can count them again."""

import re
from collections.abc import Iterator

from ...language.lexicon import Lexicon
from ...language.spans import Mention, between

_COLON = re.compile(r":(?![\d/])\**|(?<!\d):(?=\d)")
_SENTENCE_END = re.compile(r"[\n。!?]|\.(?!\S)")
_BULLET = re.compile(r"([ \t]*)(?:[-*•] |\(?\d\d?[.)、])")
_REMARK = re.compile(r"\([^()]*\)")
_COMMA = re.compile(r"、|,(?!\d{3}\b)")
_LONGEST_LEAD = 200
_LONGEST_LIST = 2000


def listings_in(folded: str, lexicon: Lexicon) -> Iterator[Mention]:
    """Each sentence that leads up to a list, with the number of its items."""
    done = 0
    for colon in _COLON.finditer(folded):
        if colon.start() < done:
            continue
        rest = folded[colon.end() : colon.end() + _LONGEST_LIST]
        line, *below = rest.split("\n")
        items = _SENTENCE_END.split(line)[0]
        done = colon.end() + len(items)
        if (count := _in_a_row(items, lexicon) if items.strip() else _bullets(below)) > 1:
            lead = _SENTENCE_END.split(folded[max(0, colon.start() - _LONGEST_LEAD) : colon.start()])[-1]
            yield Mention(colon.start() - len(lead), colon.start(), count)


def _in_a_row(items: str, lexicon: Lexicon) -> int:
    """An "and" parts only the last two."""
    items = _REMARK.sub("", items)
    *first, last = items.split(";") if ";" in items else _COMMA.split(items)
    joined = [each for each in between(last, lexicon.words.listing.spans(last)[-1:]) if each.strip()]
    return len(first) + len(joined)


def _bullets(lines: list[str]) -> int:
    """Those of the outermost level, up to the next paragraph."""
    indents: list[int] = []
    for line in filter(str.strip, lines):
        if bullet := _BULLET.match(line):
            indents.append(len(bullet[1]))
        elif not line[0].isspace():
            break
    return indents.count(indents[0]) if indents else 0
