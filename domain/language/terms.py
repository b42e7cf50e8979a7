"""Cut text into terms. Each Chinese character counts as a word, so no tokenizer is needed."""

import math
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from .lexicon import Lexicon
from .text import UNSPACED, is_unspaced

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_DIGITS = re.compile(r"\d+")

# A handful of examples cannot show that function words say little, so a language tells which they are.
_FUNCTION_WEIGHT = 0.8
_WORD_WEIGHT = 0.7
_START = 4


def normalized(text: str, lexicon: Lexicon) -> str:
    """One form for full-width and upper-case characters, and for apostrophes.

    Unlike `fold` it may change the length, which suits terms, as they have no offsets.
    """
    return lexicon.respelled(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def terms_in(text: str, lexicon: Lexicon) -> list[str]:
    return _WORD.findall(normalized(text, lexicon).replace("'", ""))


def telling_starts(text: str, lexicon: Lexicon) -> set[str]:
    """The first letters of the words that say what a text is about."""
    telling = (word for word in terms_in(text, lexicon) if not lexicon.is_function_word(word))
    return {word[:_START].removesuffix("s") for word in telling}


def ngrams(text: str, lexicon: Lexicon) -> dict[str, float]:
    """Words, the letter n-grams inside them, and pairs of neighbours, each with a weight."""
    found, says_little = terms_in(_DIGITS.sub("0", text), lexicon), lexicon.is_function_word
    weights: dict[str, float] = {}
    for word in found:
        weights.update(_word_ngrams(word, _FUNCTION_WEIGHT if says_little(word) else 1))
    for first, second in pairwise(found):
        scale = _FUNCTION_WEIGHT if says_little(first) and says_little(second) else 1
        weights[f"{first[:_START]} {second[:_START]}"] = _WORD_WEIGHT * scale
    return weights


@lru_cache(maxsize=4096)
def _word_ngrams(word: str, scale: float) -> dict[str, float]:
    weights: dict[str, float] = {f"={word}": _WORD_WEIGHT}
    if not is_unspaced(word):
        padded = f"<{word[:30]}>"
        pieces = [padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1)]
        weights |= dict.fromkeys(pieces, math.pow(len(pieces), -0.25))  # Long words must not drown the short.
        weights[f"~{word[:_START]}"] = _WORD_WEIGHT
    return {term: weight * scale for term, weight in weights.items()}
