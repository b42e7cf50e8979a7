"""The words by which a customer may speak of a flow while answering it."""

import re
from functools import lru_cache

from ...language.lexicon import Lexicon
from ...language.phrases import Phrases
from ...language.text import UNSPACED
from ...language.utterance import read

_WORD = re.compile(f"[{UNSPACED}]|[^\\W{UNSPACED}]+")
_CAMEL = re.compile("(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def words_of_names(titles: tuple[str, ...], lexicon: Lexicon) -> Phrases:
    """Each word or character, as the "return" of "return the lamp". A name with a denial gives none."""
    names = (read(_CAMEL.sub(" ", title), lexicon) for title in titles)
    words = (word for name in names if not name.denies for word in _WORD.findall(name.plain))
    return Phrases.of(word for word in words if not (lexicon.is_function_word(word) or word.isdigit()))


@lru_cache(maxsize=4096)
def subject_of_names(titles: tuple[str, ...], lexicon: Lexicon) -> Phrases:
    """What the flow acts on: the last of several words, as the "invoice" of "pay an invoice"."""
    names = (lexicon.plain(_CAMEL.sub(" ", title)).split() for title in titles)
    return Phrases.of(words[-1] for words in names if len(words) > 1)
