"""Delete, double, swap or replace one structural token, and the result is the same calls or a refusal."""

import re
from itertools import pairwise, product
from random import Random

import pytest

from support import sampled, scaled
from support.gate import pairs
from turnplan import ToolCallParser
from turnplan.domain import DIALECTS, ToolCall

STRING, INTEGER = {"type": "string"}, {"type": "integer"}
# Open, and with nothing required, so that the schema cannot catch what the reading lets through.
SAVE = {
    "text": STRING,
    "when": {"type": "object", "properties": {"day": STRING, "hour": INTEGER}},
    "folder": STRING,
    "tags": {"type": "array", "items": STRING},
    "count": INTEGER,
}
TOOLS = [{"name": "save_note", "parameters": {"properties": SAVE}}, {"name": "ping", "parameters": {}}]
TURNS = [
    [("save_note", {"text": "Buy milk", "when": {"day": "Monday", "hour": 9}, "folder": "home"})],
    [("save_note", {"tags": ["a", "b"], "count": 12, "text": "x < y"})],
    [("ping", {})],
    [("save_note", {"text": "one"}), ("ping", {}), ("save_note", {"folder": "two", "text": "three"})],
]
TOKEN = re.compile(
    r"\]<\]minimax\[>\[|<!\[CDATA\[|\]\]>|<[^<>\s][^<>]*>|\[[A-Z_]+\]"
    r"|```\w*|Action(?: Input)?:|(?<!to)=|[{}\[\](),:;\"']"
)
NAMES = re.compile("|".join([*SAVE, "save_note", "ping", ' string="\\w+"']))


def mutations(text):
    tokens = list(TOKEN.finditer(text))
    for token in tokens:
        before, after = text[: token.start()], text[token.end() :]
        yield before + after
        yield before + token[0] * 2 + after
        if len(token[0]) > 1 and token[0].endswith(">"):
            yield before + token[0][:-1] + after
            yield before + token[0][1:] + after
    for one, next_one in pairwise(tokens):
        between = text[one.end() : next_one.start()]
        yield text[: one.start()] + next_one[0] + between + one[0] + text[next_one.end() :]


def replacements(text):
    """A mark in place of a tag is only more of a raw value, and one name for another is another call."""
    tokens = list(TOKEN.finditer(text))
    for token, other in product(tokens, dict.fromkeys(token[0] for token in tokens)):
        is_text = len(other) == 1 < len(token[0])
        if other != token[0] and not is_text and NAMES.sub("x", other) != NAMES.sub("x", token[0]):
            yield text[: token.start()] + other + text[token.end() :]


def other_readings(dialect, read_as, mutate):
    parser = ToolCallParser(TOOLS, read_as)
    for calls in TURNS[:-1] if DIALECTS[dialect].separator is None else TURNS:
        expected = pairs(calls)
        text = DIALECTS[dialect].show_calls([ToolCall("abcdefghi", *call) for call in calls])
        assert pairs(parser.parse(text, "stop").calls) == expected
        every = list(mutate(text))
        for mutated in Random(0).sample(every, scaled(len(every))):
            reading = parser.parse(mutated, "stop")
            found = pairs(reading.calls)
            is_refusal = not reading.ok and found == [call for call in expected if call in found]
            if found != expected and not is_refusal:
                yield mutated, found


@pytest.mark.parametrize("dialect", sampled(DIALECTS))
def test_one_damaged_token_gives_the_same_calls_or_a_refusal(dialect):
    assert [*other_readings(dialect, dialect, mutations), *other_readings(dialect, "auto", mutations)] == []


@pytest.mark.parametrize("dialect", sampled(DIALECTS))
def test_one_token_in_place_of_another_gives_the_same_calls_or_a_refusal(dialect):
    assert [*other_readings(dialect, dialect, replacements)] == []
