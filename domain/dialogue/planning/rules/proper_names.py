"""Find a person or a place in an English sentence, by the preposition before it and by its capitals."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ....language.phrases import Phrases, plain_words
from ....language.text import fold, narrow
from ....language.words import values as words
from ...slots.base import MOST_MENTIONS, Mention
from .situation import OpenSlots

_WORD = r"(?!I\b)(?:(?:St|Mt|Ft|Dr|Mrs?|Ms)\.|(?:[A-Z]\.){2,}|[A-ZÀ-Þ][A-Za-zÀ-ÿ'’-]*(?![\d@]))(?![A-Za-z])"
_RUN = rf"{_WORD}(?: (?:(?:of|de|del|la|on|upon|the|&) )?{_WORD})*"
_NAME = re.compile(rf" +({_RUN})")
_REGION = re.compile(rf", {_RUN}(?=[.!?]|$)")
_HOUSE_NUMBER = re.compile(rf" +(\d+[A-Za-z]?(?: \d+(?:st|nd|rd|th))? {_RUN}(?: ?# ?\w+)?)")


def proper_names(text: str, name: str, form: OpenSlots, others: Sequence[Mention]) -> list[Mention]:
    """The values for one slot. A name ends where one of the `others`, such as a date, begins."""
    prepositions = _prepositions(name)
    if prepositions is None or text.isupper() or text.istitle():
        return []
    if name != form.asked and sum(_prepositions(each) is prepositions for each in form.slots) > 1:
        return []
    folded, cased = fold(text), narrow(text)
    taken = [*((each.start, each.end) for each in others), *words.NO_NAME.spans(folded)]
    spans = (_name_after(cased, end, taken) for _, end in prepositions.spans(folded)[:MOST_MENTIONS])
    return [Mention(*span, text[span[0] : span[1]]) for span in spans if span]


@lru_cache(maxsize=4096)
def _prepositions(name: str) -> Phrases | None:
    return next((before for keys, before in words.NAMED_AFTER if keys.found_in(plain_words(name))), None)


def _name_after(text: str, place: int, taken: list[tuple[int, int]]) -> tuple[int, int] | None:
    if (address := _HOUSE_NUMBER.match(text, place)) and words.ADDRESS.opening(plain_words(address[1])):
        return address.span(1)
    limit = min((start for start, end in taken if end > place), default=len(text))
    found = _NAME.match(text, place, max(limit, place))
    if found is None:
        return None
    region = _REGION.match(text, found.end())
    is_region = region and region.end() <= limit and words.AROUND.removed_from(plain_words(region[0]))
    return found.start(1), region.end() if region and is_region else found.end()
