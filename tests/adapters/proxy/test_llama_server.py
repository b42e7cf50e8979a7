"""The official client, the proxy and a real server, whose model has no function calling."""

import json

import pytest

from support.gate import closed
from support.proxying import proxied

openai = pytest.importorskip("openai")

TOOL = {
    "name": "get_temperature",
    "description": "Get the current temperature of a city.",
    "parameters": closed(["city"], city="string"),
}
LIMA = {
    "id": "a",
    "type": "function",
    "function": {"name": "get_temperature", "arguments": '{"city": "Lima"}'},
}
REQUEST = {"model": "smollm2", "temperature": 0, "tools": [{"type": "function", "function": TOOL}]}
# Without one such turn, a model this small calls the tool again instead of answering.
CHAT = [
    {"role": "user", "content": "What is the temperature in Lima?"},
    {"role": "assistant", "tool_calls": [LIMA]},
    {"role": "tool", "tool_call_id": "a", "content": "24 degrees Celsius"},
    {"role": "assistant", "content": "It is 24 degrees Celsius in Lima."},
    {"role": "user", "content": "What is the temperature in Oslo?"},
]
CALLING = REQUEST | {"messages": CHAT, "tool_choice": "required"}


@pytest.fixture(scope="module")
def client(llama_url):
    with (
        proxied(llama_url, "--dialect", "hermes", "--max-retries", "1") as proxy,
        openai.OpenAI(base_url=proxy.url, api_key="none", max_retries=0, timeout=280) as client,
    ):
        yield client


# In this order the server has most of each prompt in its cache.
def test_a_call_is_streamed_with_its_usage(client):
    options = {"max_tokens": 64, "stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = client.chat.completions.create(**CALLING, **options)
    [call] = [call for chunk in chunks for call in chunk.choices[0].delta.tool_calls or ()]
    assert json.loads(call.function.arguments) == {"city": "Oslo"}
    assert chunks[-1].choices[0].finish_reason == "tool_calls" and last.usage.completion_tokens > 0


def test_a_call_that_the_token_limit_cuts_is_an_error(client):
    with pytest.raises(openai.APIError) as caught:
        list(client.chat.completions.create(**CALLING, max_tokens=8, stream=True))
    assert (caught.value.type, caught.value.code) == ("invalid_tool_call", "truncated")


def test_a_call_is_made_whole_and_its_result_is_answered_in_a_stream(client):
    first = client.chat.completions.create(**CALLING, max_tokens=64)
    [call] = first.choices[0].message.tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("get_temperature", {"city": "Oslo"})
    assert first.usage.completion_tokens > 0 and first.timings
    result = {"role": "tool", "tool_call_id": call.id, "content": "17 degrees Celsius"}
    messages = [*CHAT, first.choices[0].message, result]
    chunks = client.chat.completions.create(**REQUEST, messages=messages, max_tokens=24, stream=True)
    pieces = [piece for chunk in chunks if (piece := chunk.choices[0].delta.content)]
    assert len(pieces) > 1 and "17" in "".join(pieces)


def test_models_and_errors_pass(client):
    assert len(client.models.list().data) == 1
    with pytest.raises(openai.BadRequestError, match="context"):
        client.chat.completions.create(**REQUEST, messages=[{"role": "user", "content": "word " * 5000}])
