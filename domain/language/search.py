"""Rank texts for a query by BM25, in English and Chinese."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from .terms import FUNCTION_WORDS, is_unspaced, normalized, words

_SATURATION, _LENGTH_PENALTY = 1.2, 0.75
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|ys|(?<!s)s|e|y)$")
_DOUBLED = re.compile(r"(\w)\1$")
_ASKING = re.compile(
    r"\b(?:what'?s?|which|who|when|where|why|how)\b"
    r"|为什么|什么|怎么样?|怎样|如何|多少|多久|多长时间|哪[里些儿个]?|可不可以|可以|能不能|有没有|是否|[请想]问|[几谁啥能有会]"
)
# A few short documents lack most everyday words, which does not make a question's subject strange to them.
_EVERYDAY = """
    able actually again allow already also anything ask back before bring buy come curious else even ever
    exactly expect find give go going good happen here hm hmm keep kind let long look lot make many may
    maybe mean might more much must normally not now oh ok okay one out paid pay possible put question quick
    really right roughly say see something soon sorry still sure take than thank them then they thing think
    typically uh um until up use usually wait way well wonder work yeah yet
    到 出 带 做 用 来 去 拿 弄 办 说 看 问 行 算 需 知 道 般 通 常 大 概 还 才 再 在 好 嗯 哈 啦 亲 麻
    烦 对 如 果 话 些 样 得 过 着 被 没 不
"""
_EVERYDAY_WEIGHT = 0.25


@dataclass(frozen=True, slots=True)
class Hit:
    index: int
    score: float
    coverage: float
    """How much of the query the text has, from 0 to 1, with everyday words counting for less."""


class SearchIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        counts = [Counter(_terms(text)) for text in texts]
        usual = sum(count.total() for count in counts) / max(len(counts), 1)
        self._size = len(texts)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, count in enumerate(counts):
            length = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * count.total() / (usual or 1)
            for term, times in count.items():
                weight = times * (_SATURATION + 1) / (times + _SATURATION * length)
                self._postings[term].append((index, weight))

    def rank(self, query: str) -> list[Hit]:
        """The texts that share a term with the query, best first."""
        scores: dict[int, float] = defaultdict(float)
        covered: dict[int, float] = defaultdict(float)
        whole = 0.0
        for term in dict.fromkeys(_terms(query)):
            postings = self._postings.get(term, ())
            rarity = math.log(1 + (self._size + 1) / (len(postings) + 0.5))
            share = _EVERYDAY_WEIGHT if term in _everyday_terms() else 1
            # A pair of characters helps to rank, but both have been counted on their own.
            part = 0 if _is_pair(term) else share
            whole += part
            for index, weight in postings:
                scores[index] += share * rarity * weight
                covered[index] += part
        hits = [Hit(index, score, covered[index] / whole) for index, score in scores.items()]
        return sorted(hits, key=lambda hit: (-hit.score, hit.index))


def _terms(text: str) -> list[str]:
    """Stems, and for Chinese the characters and their pairs, without the words that any question has."""
    terms: list[str] = []
    previous = ""
    for word in words(_ASKING.sub(" a ", normalized(text))):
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
