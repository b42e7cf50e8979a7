"""A bot of 500 flows and 5,000 documents, against a tenth of that

The flows are those of `bot_loading`. All documents are in one topic, and each has 60 words drawn by Zipf's
law. Loading is `load_bot` and a first question, which builds the index. A conversation is a request, a value,
a question, a yes and nonsense. A model, if any, plans every turn and answers at once. Times are CPU; for a
turn, the best of four rounds of ten conversations, in which the two bots take turns.
"""

import asyncio
import json
from functools import partial
from itertools import accumulate, count
from pathlib import Path
from random import Random
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import turnplan

from .bot_loading import write_bot
from .common import Figure, best_times

TOPIC = """\
knowledge:
  help:
    examples: [how does it work, how does that work, what are the rules]
    documents: help
"""
VOCABULARY, WORDS, MESSAGES = 20_000, 60, 5


class Sized:
    """A bot in a folder, and its customers."""

    def __init__(self, folder, flows):
        self.folder, _ = write_bot(folder, flows)
        with (folder / "bot.yaml").open("a") as file:
            file.write(TOPIC)
        self.documents = _write_documents(folder / "help", 10 * flows)

    def load(self, with_model):
        self.numbers = count()
        options = {"llm": turnplan.ScriptedLLM(self._reply), "planner": "llm"} if with_model else {}
        self.engine = turnplan.load_bot(self.folder, **options)
        asyncio.run(self._ask("first", 0))

    async def talk(self):
        number = next(self.numbers)
        flow, code, customer = f"task_{number:03}", f"C{number:03}-7", str(number)
        thing = self.engine.flows[flow].examples[0].split()[-1]
        await self._say(customer, f"please arrange the {thing}", {"command": "start_flow", "flow": flow})
        await self._say(customer, code, {"command": "set_slots", "slots": {"code": code}})
        await self._ask(customer, number)
        turn = await self._say(customer, "yes", {"command": "confirm", "answer": True})
        assert turn.messages[0].text == f"The {thing} is arranged.", turn.messages
        turn = await self._say(customer, f"zqx{'v' * number} wjk")
        assert turn.clarify_reason, turn.messages

    async def _ask(self, customer, number):
        title, self.passage = self.documents[number]
        self.plan = {"knowledge": {"intents": ["help"]}}
        turn = await self.engine.send(customer, f"how does {title} work?")
        assert self.passage in turn.messages[0].text, turn.messages

    async def _say(self, customer, text, command=None):
        self.plan, self.passage = {"task": command and {"commands": [command]}}, "Which do you mean?"
        return await self.engine.send(customer, text)

    def _reply(self, request):
        return json.dumps(self.plan) if request.response_schema else self.passage


def _write_documents(folder, size):
    chance = Random(1)
    words = ["".join(chance.choices(ascii_lowercase, k=7)) for _ in range(VOCABULARY + size)]
    draw = partial(
        chance.choices, words[:VOCABULARY], cum_weights=[*accumulate(1 / n for n in range(1, VOCABULARY + 1))]
    )
    # A title has a word of its own and two of the text's, so that a question has common words too.
    texts = [draw(k=WORDS) for _ in range(size)]
    documents = [
        (" ".join([own, *text[:2]]), " ".join(text) + ".")
        for own, text in zip(words[VOCABULARY:], texts, strict=True)
    ]
    folder.mkdir()
    for number, (title, text) in enumerate(documents):
        (folder / f"{number}.md").write_text(f"# {title}\n\n{text}\n")
    return documents


def measure():
    with TemporaryDirectory() as folder, asyncio.Runner() as runner:
        warm_up, *bots = (Sized(Path(folder, str(flows)), flows) for flows in (3, 50, 500))
        warm_up.load(with_model=True)
        # Only once, since a second time would find all words of the small bot in the caches.
        small, large = best_times(*(partial(bot.load, with_model=True) for bot in bots), rounds=1)
        yield Figure("Load the large bot", large, "s")
        yield Figure("Loading, large over small", large / small, "×", at_most=15)
        yield from _turns(bots, runner, "with a model")
        for bot in bots:
            bot.load(with_model=False)
        yield from _turns(bots, runner, "no model")


def _turns(bots, runner, how):
    small, large = best_times(*(lambda bot=bot: runner.run(bot.talk()) for bot in bots), rounds=4, repeat=10)
    yield Figure(f"Turn of the large bot, {how}", large / MESSAGES * 1e3, "ms")
    yield Figure(f"Turn, large over small, {how}", large / small, "×", at_most=2)
