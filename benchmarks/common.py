"""What the benchmarks share: figures, the evaluation data, peers and timing.

The data is public and is not kept here. `TURNPLAN_DATA` names a folder with one subfolder per set:

    clinc150, banking77, crosswoz   train.jsonl and open.jsonl of {text, intent}; crosswoz/open_multi.jsonl
    bfcl                            one file per category, of {id, messages, tools, answers}
    bfcl_outputs_2025               questions.jsonl, and replies/MODEL.jsonl of {id, text, bfcl_valid}
    recognizers                     open.jsonl of {language, type, now, text, values}, from Recognizers-Text
    json5                           cases.jsonl of {name, text, valid}, from json5/json5-tests
    sgd                             schema.json, and open.jsonl of dialogues with their labels
    tau_retail                      users.json, orders.json, products.json and open_tasks.jsonl
"""

import json
import os
import subprocess
import sys
import time
import venv
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("TURNPLAN_DATA", ROOT.parent / "shared" / "data"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "turnplan"

sys.path.append(str(ROOT / "tests"))  # Benchmarks start servers as the tests do, with `support`.


@dataclass(frozen=True)
class Figure:
    """One row of the results. A share is given from 0 to 100, with the unit `%`."""

    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self):
        """Whether the target holds, or None if there is none."""
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most


def rows(name):
    """The lines of a JSONL file in the evaluation data."""
    with (DATA / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def peer_python(name, requirements):
    """The interpreter of an environment that holds just these requirements, and no pip. Made once."""
    folder = CACHE / "peers" / name
    python, stamp = folder / "bin" / "python", folder / "requirements.json"
    if not stamp.exists() or json.loads(stamp.read_text()) != list(requirements):
        venv.create(folder, clear=True)
        install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", *requirements]
        done = subprocess.run(install, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"The peer {name} could not be installed:\n{done.stderr[-2000:]}")
        stamp.write_text(json.dumps(list(requirements)))
    return python


def best_times(*functions, rounds=5, repeat=1):
    """The least CPU seconds per call of each function. They take turns, so that noise falls on all alike."""
    best = [float("inf")] * len(functions)
    for _ in range(rounds):
        for index, function in enumerate(functions):
            start = time.process_time()
            for _ in range(repeat):
                function()
            best[index] = min(best[index], (time.process_time() - start) / repeat)
    return best
