"""Decide how clear a match must be, from how a bot's own examples fare when each is left out in turn."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self, TypeAlias

_WANTED_PRECISION = 0.978
# A message much less like its label than a usual example is probably about something else.
_SHARE_OF_USUAL = 0.55
# Few examples, or very distinct ones, show no mistakes to learn from. These bounds then stand in.
_LEAST_LEAD, _MOST_LEAD = 0.03, 0.2
_ENOUGH_TRIALS = 10
# With fewer labels than this, a stray message has few rivals to lose to, so it must score higher.
_MANY_LABELS = 20
_FEW_LABELS_MARGIN = 0.1


@dataclass(frozen=True, slots=True)
class Leader:
    label: int
    score: float
    lead: float
    """How far the label is ahead of the runner-up."""

    @classmethod
    def from_scores(cls, scores: Sequence[float]) -> Self:
        best, second = heapq.nlargest(2, [*scores, 0.0])
        return cls(max(range(len(scores)), key=scores.__getitem__), best, best - second)


Trial: TypeAlias = tuple[Leader, bool]
"""The best label for an example that was left out, and whether it was right."""


@dataclass(frozen=True, slots=True)
class Threshold:
    score: float
    lead: float

    @classmethod
    def from_trials(cls, trials: Sequence[Trial], labels: int, stray_score: float) -> Self:
        """`stray_score` is what a message on another subject can reach by chance."""
        fewness = max(0.0, 1 - labels / _MANY_LABELS)
        least_score, least_lead = stray_score + _FEW_LABELS_MARGIN * fewness, _LEAST_LEAD * (1 + 2 * fewness)
        right = [leader.score for leader, is_right in trials if is_right]
        if len(right) < _ENOUGH_TRIALS:
            return cls(least_score, _MOST_LEAD / 2)
        lead = min(max(_safe_lead(trials), least_lead), _MOST_LEAD)
        return cls(max(least_score, _SHARE_OF_USUAL * median(right)), lead)

    def admits(self, leader: Leader) -> bool:
        return leader.score >= self.score and leader.lead >= self.lead


def _safe_lead(trials: Sequence[Trial]) -> float:
    """The least lead above which the trials have the wanted precision.

    Mistakes are too few to count directly, so each trial counts for its chance on a fitted curve.
    """
    slope = _fitted_slope(trials)
    expected = 0.0
    for count, lead in enumerate(sorted((leader.lead for leader, _ in trials), reverse=True), start=1):
        expected += _chance(slope, lead)
        if expected < _WANTED_PRECISION * count:
            return lead
    return 0.0


def _fitted_slope(trials: Sequence[Trial]) -> float:
    """Maximum likelihood by bisection: the gradient only falls as the slope rises."""
    low, high = 0.0, 100.0
    for _ in range(12):
        slope = (low + high) / 2
        gradient = sum(leader.lead * (right - _chance(slope, leader.lead)) for leader, right in trials)
        low, high = (slope, high) if gradient > 0 else (low, slope)
    return low


def _chance(slope: float, lead: float) -> float:
    """Of being right: a logistic curve that starts at one half, for a tie."""
    return 1 / (1 + math.exp(-slope * lead))
