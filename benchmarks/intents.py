"""Recognising intents with no language model.

Each set becomes a bot with one knowledge intent per label and ten examples for each, and its open rows go
through `turnplan eval`, rules included. No setting differs between the sets, but the matcher's constants were
chosen with these rows in view, so expect a point or two less on others. The embedding model is
`Xenova/all-MiniLM-L6-v2`. The data is CLINC150 (Larson et al., 2019), BANKING77 (Casanueva et al., 2020) and
CrossWOZ (Zhu et al., 2020), labelled by their authors and crowd workers; CrossWOZ's dialogue acts are mapped
to 20 intents.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import turnplan
from turnplan.application.dialogue.evaluation import recognise

from .common import DATA, Figure, rows

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
RUNS = [  # The set, the embedder, and the targets for best guess, acts on, and right when it acts.
    ("CLINC150", None, (79, 35, 95)),
    ("BANKING77", None, (71, 20, 95)),
    ("CrossWOZ", None, (90, 70, 95)),
    ("CLINC150", EMBEDDER, (91, 70, 96)),
    ("BANKING77", EMBEDDER, (85, 55, 96)),
]
SHARES = {"accuracy": "best guess right", "acts_on": "acts on", "right_when_it_acts": "right when it acts"}


def write_bot(name, folder):
    knowledge = {}
    for row in rows(f"{name.lower()}/train.jsonl"):
        knowledge.setdefault(row["intent"], {"answer": "An answer.", "examples": []})["examples"].append(
            row["text"]
        )
    bot = {"languages": ["zh" if name == "CrossWOZ" else "en"], "knowledge": knowledge}
    Path(folder, "bot.yaml").write_text(json.dumps(bot, ensure_ascii=False, indent=1), encoding="utf-8")


def evaluate(name, folder, embedder):
    command = [sys.executable, "-m", "turnplan", "eval", folder, DATA / name.lower() / "open.jsonl", "--json"]
    options = ["--embedder", embedder] if embedder else []
    return json.loads(subprocess.run(command + options, check=True, stdout=subprocess.PIPE).stdout)


async def share_of_double_requests_kept_whole(folder):
    engine, doubles = turnplan.load_bot(folder), rows("crosswoz/open_multi.jsonl")
    halved = [len((await recognise(engine, row["text"])).acted_on) == 1 for row in doubles]
    return 100 - 100 * sum(halved) / len(doubles)


def measure():
    for name, embedder, targets in RUNS:
        title = f"{name}, {'embeddings' if embedder else 'built in'}"
        with tempfile.TemporaryDirectory() as folder:
            write_bot(name, folder)
            result = evaluate(name, folder, embedder)
            for (key, share), target in zip(SHARES.items(), targets, strict=True):
                yield Figure(f"{title}: {share}", 100 * result[key], "%", at_least=target)
            if (declined := result["out_of_scope_declined"]) is not None:
                yield Figure(f"{title}: out of scope, declined", 100 * declined, "%", at_least=90)
            if name == "CrossWOZ":
                kept = asyncio.run(share_of_double_requests_kept_whole(folder))
                yield Figure(f"{title}: messages with two requests, not taken for one", kept, "%")
