"""Loading a large bot

Bots of 100 and of 1,000 flows are written to a folder. Each flow has its own examples, slot pattern, texts
and action. Loading is `load_bot` and a first message, so it includes reading the files, running actions.py
and training the matcher. Times are CPU seconds, the best of three. The prompt is the first planning request
for that message: the characters of its messages and its schema.
"""

import json
from functools import partial
from pathlib import Path
from random import Random
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import turnplan

from .common import Figure, best_times

FLOW = """\
  task_{number}:
    description: Arrange the {thing}.
    examples: [arrange my {thing}, I need the {thing} sorted, can you do the {thing}]
    slots:
      code: {{pattern: 'C{number}-\\d+'}}
    steps:
      - collect: code
        ask: What is the code of the {thing}?
      - confirm: "Arrange the {thing} for {{{{ code }}}}?"
      - action: act_{number}
      - say: The {thing} is arranged.
"""


def write_bot(folder, size):
    chance = Random(0)
    things = ["".join(chance.choices(ascii_lowercase, k=8)) for _ in range(size)]
    flows = (FLOW.format(number=f"{number:03}", thing=thing) for number, thing in enumerate(things))
    folder.mkdir()
    (folder / "bot.yaml").write_text("flows:\n" + "".join(flows))
    (folder / "actions.py").write_text("".join(f"def act_{n:03}(code: str): ...\n" for n in range(size)))
    return folder, f"please arrange the {things[0]}"


def load_and_answer(folder, text, **options):
    assert turnplan.load_bot(folder, **options).send_sync("c", text).messages


def prompt_size(folder, text):
    llm = turnplan.ScriptedLLM(lambda request: '{"chitchat": {}}')
    load_and_answer(folder, text, llm=llm, planner="llm")
    request = llm.requests[0]
    return sum(len(message.content) for message in request.messages) + len(
        json.dumps(request.response_schema)
    )


def measure():
    with TemporaryDirectory() as folder:
        bots = [write_bot(Path(folder, str(size)), size) for size in (100, 1000)]
        small, large = best_times(*(partial(load_and_answer, *bot) for bot in bots), rounds=3)
        short, long = (prompt_size(*bot) for bot in bots)
    yield Figure("Load 100 flows", small, "s")
    yield Figure("Load 1,000 flows", large, "s")
    yield Figure("Loading, 1,000 flows against 100", large / small, "x", at_most=15)
    yield Figure("Prompt, 1,000 flows against 100", long / short, "x", at_most=1)
