"""Score labels by how near a text's n-grams are to the sum of each label's examples.

This needs no training loop, so loading stays linear in the number of examples.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from ...language.lexicon import Lexicon
from ...language.terms import ngrams
from ...language.text import is_unspaced

_Vector: TypeAlias = dict[str, float]

# Below 1, a term that one example has counts for more beside those that all have.
_DAMPING = 0.62


class Prototypes:
    """`labels[i]` is the number of the label that `texts[i]` is an example of."""

    stray_score = 0.22

    def __init__(self, texts: Sequence[str], labels: Sequence[int], lexicon: Lexicon) -> None:
        self._size = max(labels, default=-1) + 1
        self._labels, self._lexicon = labels, lexicon
        grams = [ngrams(text, lexicon) for text in texts]
        self._rarity, self._unseen = _rarities(grams, labels, self._size)
        self._vectors = [self._weighed(terms) for terms in grams]
        # A label has one prototype per script, or its Chinese examples would dilute its English ones.
        groups: dict[tuple[int, bool], list[int]] = defaultdict(list)
        for index, text in enumerate(texts):
            groups[labels[index], is_unspaced(text)].append(index)
        self._group_of = {index: group for group in groups.values() for index in group}
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for (label, unspaced), group in groups.items():
            for term, weight in self._prototype(group).items():
                self._postings[term].append((2 * label + unspaced, weight))

    def scores(self, text: str) -> list[float]:
        """A cosine for each label."""
        return self._scores(self._weighed(ngrams(text, self._lexicon)))

    def scores_without(self, example: int) -> list[float]:
        """The scores that an example would get if it were not one."""
        vector = self._vectors[example]
        others = self._prototype(index for index in self._group_of[example] if index != example)
        scores = self._scores(vector)
        scores[self._labels[example]] = sum(weight * others.get(term, 0) for term, weight in vector.items())
        return scores

    def _scores(self, vector: _Vector) -> list[float]:
        totals = [0.0] * (2 * self._size)
        for term, weight in vector.items():
            for prototype, share in self._postings.get(term, ()):
                totals[prototype] += weight * share
        return list(map(max, totals[::2], totals[1::2]))

    def _weighed(self, terms: _Vector) -> _Vector:
        # Unseen terms stay in the norm: the more of a message is strange, the lower every score.
        return _unit({term: weight * self._rarity.get(term, self._unseen) for term, weight in terms.items()})

    def _prototype(self, examples: Iterable[int]) -> _Vector:
        total: _Vector = defaultdict(float)
        for index in examples:
            for term, weight in self._vectors[index].items():
                total[term] += weight
        return _unit({term: weight**_DAMPING for term, weight in total.items()})


def _rarities(grams: Sequence[_Vector], labels: Sequence[int], size: int) -> tuple[_Vector, float]:
    """A term weighs more the fewer labels use it. Also gives the weight of a term that none uses."""
    used = {(term, label) for terms, label in zip(grams, labels, strict=True) for term in terms}

    def rarity(users: int) -> float:
        return (math.log((size + 2) / (users + 1)) + 1) ** 0.8

    return {term: rarity(users) for term, users in Counter(term for term, _ in used).items()}, rarity(1)


def _unit(vector: _Vector) -> _Vector:
    norm = math.hypot(*vector.values())
    return {term: weight / norm for term, weight in vector.items()}
