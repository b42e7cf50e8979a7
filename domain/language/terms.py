"""Cut text into terms. Each Chinese character counts as a word, so no tokenizer is needed."""

import math
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from .text import HAN

_UNSPACED = f"\u3040-\u30ff{HAN}\uf900-\ufaff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_DIGITS = re.compile(r"\d+")

# A handful of examples cannot show that these words say little, so they are known beforehand.
FUNCTION_WORDS = frozenset(
    """
    a about am an and any are as at be been but by can could did do does for from get had has have hello hey
    hi i id if im in is it its ive just know like me my need of on or our please should so some tell that
    the there this to us want was we were will with would you your
    我 你 您 们 他 她 它 的 了 吗 呢 吧 啊 呀 嘛 哦 是 这 那 个 一 下 请 帮 给 把 想 要 就 也 都 和
    """.split()  # noqa: SIM905
)
_FUNCTION_WEIGHT = 0.8
_WORD_WEIGHT = 0.7
_STEM = 4


def normalized(text: str) -> str:
    """One form for full-width and upper-case characters, and for apostrophes.

    Unlike `fold` it may change the length, which suits terms, as they have no offsets.
    """
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def words(text: str) -> list[str]:
    return _WORD.findall(normalized(text).replace("'", ""))


def is_unspaced(text: str) -> bool:
    """Whether the text has a script that is written without spaces."""
    return _IS_UNSPACED.search(text) is not None


def telling_stems(text: str) -> set[str]:
    """The starts of the words that say what a text is about."""
    return {word[:_STEM].removesuffix("s") for word in words(text) if word not in FUNCTION_WORDS}


def ngrams(text: str) -> dict[str, float]:
    """Words, the letter n-grams inside them, and pairs of neighbours, each with a weight."""
    found = words(_DIGITS.sub("0", text))
    weights: dict[str, float] = {}
    for word in found:
        weights.update(_word_ngrams(word))
    for first, second in pairwise(found):
        empty = first in FUNCTION_WORDS and second in FUNCTION_WORDS
        weights[f"{first[:_STEM]} {second[:_STEM]}"] = _WORD_WEIGHT * (_FUNCTION_WEIGHT if empty else 1)
    return weights


@lru_cache(maxsize=4096)
def _word_ngrams(word: str) -> dict[str, float]:
    weights: dict[str, float] = {f"={word}": _WORD_WEIGHT}
    if not is_unspaced(word):
        padded = f"<{word[:30]}>"
        pieces = [padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1)]
        weights |= dict.fromkeys(pieces, math.pow(len(pieces), -0.25))  # Long words must not drown the short.
        weights[f"~{word[:_STEM]}"] = _WORD_WEIGHT
    scale = _FUNCTION_WEIGHT if word in FUNCTION_WORDS else 1
    return {term: weight * scale for term, weight in weights.items()}
