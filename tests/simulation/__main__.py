"""Print the trace of one schedule."""

import argparse

from . import SCENARIOS, play

parser = argparse.ArgumentParser(prog="python -m simulation", description=__doc__)
parser.add_argument("scenario", choices=SCENARIOS)
parser.add_argument("seed", type=int)
args = parser.parse_args()
print(*play(args.scenario, args.seed), sep="\n")
