"""Rank texts for a query by BM25, in English and Chinese."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from .terms import FUNCTION_WORDS, fold, is_unspaced, words

_SATURATION, _LENGTH_PENALTY = 1.2, 0.75
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_DOUBLED = re.compile(r"(\w)\1$")
_ASKING = re.compile(
    r"\b(?:what'?s?|which|who|when|where|why|how(?: long| much| many)?)\b"
    r"|为什么|什么|怎么样?|怎样|如何|多少|多久|多长时间|哪[里些儿个]?|可不可以|可以|能不能|有没有|是否|[请想]问|[几谁啥能有会]"
)
# A few short documents lack most everyday verbs, which does not make a question's subject strange to them.
_EVERYDAY = """
    allow allowed ask bring buy come find give go going happen keep let look make mean paid pay possible put
    see take tell think use work yet 出 带 做 用 来 去 拿 弄 办 说 看 问 行 算 需 知 道
"""
_EVERYDAY_WEIGHT = 0.4


@dataclass(frozen=True, slots=True)
class Hit:
    index: int
    score: float
    coverage: float
    """How much of the query the text has, from 0 to 1, with rare words counting for more."""


class SearchIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        counts = [Counter(_terms(text)) for text in texts]
        usual = sum(count.total() for count in counts) / max(len(counts), 1)
        self._size = len(texts)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, count in enumerate(counts):
            for term, times in count.items():
                length = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * count.total() / usual
                self._postings[term].append(
                    (index, times * (_SATURATION + 1) / (times + _SATURATION * length))
                )

    def rank(self, query: str) -> list[Hit]:
        """The texts that share a term with the query, best first."""
        scores: dict[int, float] = defaultdict(float)
        covered: dict[int, float] = defaultdict(float)
        whole = 0.0
        for term in dict.fromkeys(_terms(query)):
            postings = self._postings.get(term, ())
            rarity = math.log(1 + (self._size + 1) / (len(postings) + 0.5))
            rarity *= _EVERYDAY_WEIGHT if term in _everyday_terms() else 1
            # Two characters that no text has side by side may just be the ends of two words.
            whole += rarity if postings or not _is_pair(term) else 0
            for index, weight in postings:
                scores[index] += rarity * weight
                covered[index] += rarity
        hits = [Hit(index, score, covered[index] / whole) for index, score in scores.items()]
        return sorted(hits, key=lambda hit: (-hit.score, hit.index))


def _terms(text: str) -> list[str]:
    """Stems, and for Chinese the characters and their pairs, without the words that any question has."""
    terms: list[str] = []
    previous = ""
    for word in words(_ASKING.sub(" a ", fold(text))):
        if word in FUNCTION_WORDS:
            previous = ""
        elif is_unspaced(word):
            terms += [word, previous + word] if previous else [word]
            previous = word
        else:
            terms.append(_DOUBLED.sub(r"\1", _ENDING.sub("", word)))
            previous = ""
    return terms


@cache
def _everyday_terms() -> frozenset[str]:
    return frozenset(term for word in _EVERYDAY.split() for term in _terms(word))


def _is_pair(term: str) -> bool:
    return len(term) == 2 and is_unspaced(term)
