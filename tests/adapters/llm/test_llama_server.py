"""The OpenAI adapter against a real server. The model is weak, so only the form of its replies is checked."""

import json

import pytest

from support.asking import ask, error_of, streamed
from support.llama import llama_server
from turnplan.adapters.wiring import connect
from turnplan.ports import LLMRequest, Message, Sampling, ToolCall, ToolSpec

pytest.importorskip("openai")


@pytest.fixture(params=["chat", "responses"])
async def llm(llama_url, request):
    async with connect(
        "llamacpp:smollm2", base_url=llama_url, mode=request.param, max_tokens=16, temperature=0, timeout=280
    ) as llm:
        yield llm


async def test_it_answers_whole_and_in_pieces(llm):
    reply = await llm.complete(ask("Tell me a long story."))
    *deltas, last = await streamed(llm, ask("Tell me a long story."))
    assert (reply.finish_reason, reply.usage.output_tokens) == ("length", 16)
    assert len(deltas) > 1
    assert "".join(delta.text for delta in deltas) == last.text
    assert last.usage.total_tokens == reply.usage.total_tokens
    assert 0 < last.usage.cached_tokens < last.usage.input_tokens


@pytest.mark.parametrize("llm", ["chat"], indirect=True)  # Its Responses API ignores a schema.
async def test_it_enforces_a_schema(llm):
    schema = {
        "type": "object",
        "properties": {"a": {"enum": ["x"]}},
        "required": ["a"],
        "additionalProperties": False,
    }
    reply = await llm.complete(ask(response_schema=schema, sampling=Sampling(max_tokens=40)))
    assert json.loads(reply.text) == {"a": "x"}


async def test_it_takes_tools_and_past_calls(llm):
    call = Message("assistant", tool_calls=[ToolCall("a1b2c3d4e", "clock.now", {})])
    history = [Message("user", "Time?"), call, Message("tool", "noon", tool_call_id="a1b2c3d4e")]
    reply = await llm.complete(LLMRequest(history, tools=[ToolSpec("clock.now")]))
    assert reply.usage.output_tokens > 0


async def test_it_continues_a_raw_prompt_up_to_a_stop(llama_url):
    async with connect(
        "llamacpp:smollm2", base_url=llama_url, mode="completion", temperature=0, timeout=280
    ) as llm:
        request = ask("1, 2, 3, 4,", stop=["7"], sampling=Sampling(max_tokens=20))
        assert (await llm.complete(request)).text.strip() == "5, 6,"
        assert (await streamed(llm, request))[-1].text.strip() == "5, 6,"


async def test_an_overflow_is_told_from_other_refusals(llm):
    for work in (llm.complete(ask("word " * 9000)), streamed(llm, ask("word " * 9000))):
        assert (await error_of(work)).kind == "context_overflow"


async def test_a_wrong_key_and_a_server_that_stops():
    with llama_server("--api-key", "the-right-key", context=512) as url:
        async with connect("llamacpp:smollm2", base_url=url, api_key="a-wrong-key") as llm:
            assert (await error_of(llm.complete(ask()))).kind == "auth"
    async with connect("llamacpp:smollm2", base_url=url, retries=0) as llm:
        assert (await error_of(llm.complete(ask()))).kind == "connection"
