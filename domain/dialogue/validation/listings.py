"""Lists that a text writes out after a colon, so that code can count them again."""

import re
from collections.abc import Iterator

from ...language.lexicon import Lexicon
from ...language.spans import Mention, between

_COLON = re.compile(r":(?![\d/])\**|(?<!\d):(?=\d)")
_SENTENCE_END = re.compile(r"[\n。!?]|\.(?!\S)")
_MARKER = r"(?:[-*•] |\(?\d\d?[.)、])"
_BULLET = re.compile(rf"^([ \t]*){_MARKER}", re.MULTILINE)
_BULLETS = re.compile(rf"[ \t]*(?:\n+(?:[ \t]|{_MARKER}).*)+")
_REMARK = re.compile(r"\([^()]*\)")
_COMMA = re.compile(r"、|,(?!\d{3}\b)")
_LONGEST_LEAD = 200


def listings_in(folded: str, lexicon: Lexicon) -> Iterator[Mention]:
    """Each sentence that leads up to a list, with the number of its outermost items."""
    done = 0
    for colon in _COLON.finditer(folded):
        if colon.start() < done:
            continue
        if bullets := _BULLETS.match(folded, colon.end()):
            indents = _BULLET.findall(bullets[0])
            done, count = bullets.end(), indents.count(indents[0]) if indents else 0
        else:
            stop = _SENTENCE_END.search(folded, colon.end())
            done = stop.start() if stop else len(folded)
            count = _in_a_row(folded[colon.end() : done], lexicon)
        if count > 1:
            lead = _SENTENCE_END.split(folded[max(0, colon.start() - _LONGEST_LEAD) : colon.start()])[-1]
            yield Mention(colon.start() - len(lead), colon.start(), count)


def _in_a_row(items: str, lexicon: Lexicon) -> int:
    """How many items a list in one sentence has. An "and" parts only the last two."""
    items = _REMARK.sub("", items)
    *first, last = items.split(";") if ";" in items else _COMMA.split(items)
    joined = [each for each in between(last, lexicon.words.listing.spans(last)[-1:]) if each.strip()]
    return len(first) + len(joined)
