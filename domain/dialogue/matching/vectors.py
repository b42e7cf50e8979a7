"""Sharpen the n-gram scores with sentence embeddings.

The labels are shortlisted by their centres. Kernel ridge regression on the examples of just those labels then
tells them apart, which is as accurate as fitting all of them and small enough for plain Python.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import mul
from typing import TypeAlias

Vector: TypeAlias = tuple[float, ...]

_SHORTLIST = 6
_PER_LABEL = 10
_RIDGE = 0.1
_NGRAM_SHARE = 0.5


def unit(vector: Iterable[float]) -> Vector:
    values = [float(value) for value in vector]
    norm = math.hypot(*values) or 1.0
    return tuple(value / norm for value in values)


def cosine(first: Vector, second: Vector) -> float:
    """Of two unit vectors. `math.dist` runs in C, and a dot product would not."""
    return 1 - math.dist(first, second) ** 2 / 2


class Neighbourhoods:
    """`labels[i]` is the number of the label that `vectors[i]` is an example of."""

    stray_score = 0.38

    def __init__(self, vectors: Sequence[Sequence[float]], labels: Sequence[int]) -> None:
        self._vectors = [unit(vector) for vector in vectors]
        self._labels = labels
        self._members: dict[int, list[int]] = defaultdict(list)
        for index, label in enumerate(labels):
            self._members[label].append(index)
        self._centres = [self._centre(self._members[label]) for label in range(len(self._members))]

    def scores(self, vector: Sequence[float], ngram_scores: Sequence[float]) -> list[float]:
        return self._scores(unit(vector), ngram_scores, self._centres, None)

    def scores_without(self, example: int, ngram_scores: Sequence[float]) -> list[float]:
        """The scores that an example would get if it were not one."""
        label, centres = self._labels[example], list(self._centres)
        centres[label] = self._centre([index for index in self._members[label] if index != example])
        return self._scores(self._vectors[example], ngram_scores, centres, example)

    def _scores(
        self, query: Vector, ngram_scores: Sequence[float], centres: Sequence[Vector], skip: int | None
    ) -> list[float]:
        scores = [
            cosine(query, centre) + _NGRAM_SHARE * score
            for centre, score in zip(centres, ngram_scores, strict=True)
        ]
        shortlist = heapq.nlargest(_SHORTLIST, range(len(scores)), key=scores.__getitem__)
        near = [index for label in shortlist for index in self._nearest(query, label, skip)]
        for index, weight in zip(near, _ridge([self._vectors[i] for i in near], query), strict=True):
            scores[self._labels[index]] += weight
        return [score / (2 + _NGRAM_SHARE) for score in scores]  # Back to the range of a cosine.

    def _nearest(self, query: Vector, label: int, skip: int | None) -> list[int]:
        members = (index for index in self._members[label] if index != skip)
        return heapq.nsmallest(_PER_LABEL, members, key=lambda index: math.dist(query, self._vectors[index]))

    def _centre(self, members: Sequence[int]) -> Vector:
        return unit(map(sum, zip(*(self._vectors[index] for index in members), strict=True)))


def _ridge(points: Sequence[Vector], query: Vector) -> list[float]:
    """The weights with which the points best explain the query, by Cholesky decomposition."""
    lower: list[list[float]] = []
    for point in points:
        row = _forward(lower, point, points)
        lower.append([*row, math.sqrt(1 + _RIDGE - sum(map(mul, row, row)))])
    weights = _forward(lower, query, points)
    for i in reversed(range(len(points))):
        weights[i] /= lower[i][i]
        for j in range(i):
            weights[j] -= lower[i][j] * weights[i]
    return weights


def _forward(lower: Sequence[Sequence[float]], target: Vector, points: Sequence[Vector]) -> list[float]:
    """Solve `lower · x = kernel(points, target)`, for as many points as `lower` has rows."""
    solved: list[float] = []
    for row, point in zip(lower, points, strict=False):
        kernel = math.exp(cosine(target, point) - 1)
        solved.append((kernel - sum(map(mul, row, solved))) / row[-1])
    return solved
