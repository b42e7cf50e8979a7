"""Streams as different servers write them."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.gate import OSLO, ROME, TIME, TOOLS, pairs
from support.model_server import chunk
from turnplan.adapters.testing import chunkings, damaged, rendered_calls
from turnplan.domain.proxy.chunks import ChunkFilter
from turnplan.domain.proxy.exchange import Exchange, plan_request
from turnplan.domain.proxy.settings import ProxySettings


def relayed(chunks, tools=TOOLS, **options):
    """The choices of the chunks that a client gets, for a reply that needs no retry."""
    chosen = ProxySettings(str, **options)
    body, offer = plan_request({"messages": [], "tools": tools}, chosen)
    passing = ChunkFilter(offer.parser)
    sent = [passed for each in chunks for passed in passing.feed(each)] + list(passing.flush())
    machine = Exchange(body, offer, chosen, "seed", Counter()).settle(
        passing.assembly.completion(saw_done=True)
    )
    with pytest.raises(StopIteration) as end:
        next(machine)
    return [choice for each in (*sent, *passing.close(end.value.value, None)) for choice in each["choices"]]


def entries(choices):
    return [call for choice in choices for call in choice["delta"].get("tool_calls", ())]


def calls(choices):
    return [
        (call["function"]["name"], json.loads(call["function"]["arguments"])) for call in entries(choices)
    ]


def joined(choices, key):
    return "".join(choice["delta"].get(key) or "" for choice in choices)


def piece(name=None, arguments=None, finish_reason=None, **entry):
    return chunk(finish_reason, tool_calls=[entry | {"function": {"name": name, "arguments": arguments}}])


A, B = json.dumps(OSLO[1]), json.dumps(ROME[1])
SERVERS = {
    "interleaved": [
        piece("weather", A[:4], index=0),
        piece("weather", B, index=1),
        piece(None, A[4:], index=0),
    ],
    "one index": [piece("weather", A, index=0, id="a"), piece("weather", B, index=0, id="b")],
    "one index, no id": [piece("weather", A, index=0, id=""), piece("weather", B, index=0, id="")],
    "one index, objects": [piece("weather", OSLO[1], index=0), piece("weather", ROME[1], index=0)],
    "said twice": [*[piece("weather", OSLO[1], index=0)] * 2, piece("weather", B, index=1)],
    "no index": [piece("weather", A[:4]), piece(None, A[4:]), piece("weather", B)],
    "repeats": [piece("weather", text, index=i, id=str(i)) for i, text in [(0, A[:4]), (0, A[4:]), (1, B)]],
    "split name": [piece("wea", index=0), piece("ther", A, index=0), piece("weather", B, index=1)],
    "objects": [
        piece("weather", "", index=0),
        piece(None, OSLO[1], index=0),
        piece("weather", ROME[1], index=1),
    ],
    "one id": [piece("weather", A, index=0, id="a"), piece("weather", B, index=1, id="a")],
    "finishes twice": [piece("weather", A, "tool_calls", index=0), piece("weather", B, "stop", index=1)],
}


@pytest.mark.parametrize("server", SERVERS)
def test_calls_are_put_together_and_the_finish_comes_after_them(server):
    choices = relayed(SERVERS[server])
    assert calls(choices) == [OSLO, ROME]
    assert [call["index"] for call in entries(choices)] == [0, 1]
    assert len({call["id"] for call in entries(choices)}) == 2
    first_finish = next(at for at, choice in enumerate(choices) if choice["finish_reason"])
    assert not entries(choices[first_finish:]) and choices[-1]["finish_reason"] == "tool_calls"


def test_a_call_keeps_the_servers_other_fields():
    [entry] = entries(relayed([piece("get_time", "{}", index=0, extra_content={"signature": "s"})]))
    assert entry["extra_content"] == {"signature": "s"}


def test_a_custom_call_is_passed_on_whole():
    pieces = [
        {"id": "c", "type": "custom", "custom": {"name": "sh", "input": "l"}},
        {"custom": {"input": "s"}},
    ]
    [entry] = entries(relayed([chunk(tool_calls=[each | {"index": 0}]) for each in pieces]))
    assert entry == {"index": 0, "id": "c", "type": "custom", "custom": {"name": "sh", "input": "ls"}}


def test_text_and_finish_in_one_chunk_are_parted():
    choices = relayed([chunk("stop", role="assistant", content="Wait. <tool_call>get_time</tool_call>")])
    assert (joined(choices, "content"), calls(choices)) == ("Wait.", [TIME])
    assert [choice["finish_reason"] for choice in choices] == [None, None, "tool_calls"]


def test_reasoning_that_the_token_limit_cut_is_no_error():
    choices = relayed([chunk(content="<think>So"), chunk("length")])
    assert (joined(choices, "reasoning_content"), joined(choices, "content")) == ("So", "")
    assert choices[-1]["finish_reason"] == "length"


@pytest.mark.parametrize("first", [{"content": "Hm.</think>"}, {"reasoning_content": "Hm."}])
def test_reasoning_that_the_prompt_opened_is_not_text(first):
    choices = relayed([chunk(**first), chunk(content="Fine."), chunk("stop")], starts_in_reasoning=True)
    assert (joined(choices, "reasoning_content"), joined(choices, "content")) == ("Hm.", "Fine.")


@settings(max_examples=40)
@given(rendered_calls().flatmap(damaged), st.data())
def test_any_dialect_in_any_chunks_gives_its_calls_and_no_markup(rendered, data):
    tools = [{"name": tool.name, "parameters": tool.parameters} for tool in rendered.tools]
    chunks = [chunk(content=text) for text in data.draw(chunkings(rendered.text))]
    choices = relayed([*chunks, chunk("stop")], tools, dialect=rendered.dialect)
    assert (pairs(calls(choices)), joined(choices, "content")) == (pairs(rendered.calls), "")
