"""Helpers that several test files share."""

import os
from pathlib import Path

TESTS = Path(__file__).parents[1]
ROOT = TESTS.parent
SAMPLES = TESTS / "samples"


def scaled(in_ci):
    """The size of a dear sweep, such as its number of seeds: the whole in CI, and a third elsewhere."""
    return in_ci if os.environ.get("CI") else in_ci // 3


def sampled(cases):
    """The cases of a dear sweep: all in CI, and every third elsewhere."""
    return [*cases][:: 1 if os.environ.get("CI") else 3]
