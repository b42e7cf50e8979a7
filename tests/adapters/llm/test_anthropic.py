import pytest

from support.asking import WEATHER, ask, error_of, streamed
from support.model_server import Events, Whole, block_events, message_events
from turnplan.domain.gate.parsers.tool_calls import ToolCallParser
from turnplan.ports import Delta, LLMRequest, Message, RawCall, ToolCall, Usage

pytest.importorskip("anthropic")

USE = {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}


@pytest.fixture
def claude(served):
    return lambda *script, **options: served(*script, provider="anthropic", **options)


def text(words):
    return {"type": "text", "text": words}


async def test_a_request_has_the_documented_form(claude):
    llm, server = claude("Hi")
    calls = [ToolCall("functions.weather:0", "weather", {"city": "Oslo"}), ToolCall("c2", "weather", {})]
    history = [
        Message("system", "Be brief."),
        Message("user", "Hi"),
        Message("assistant", " ", tool_calls=calls),
        *(Message("tool", "sunny", tool_call_id=call.id) for call in calls),
        Message("system", "Finish now."),
    ]
    await llm.complete(LLMRequest(history, [WEATHER], "required", stop=["\n", "END"]))
    ids = ["functions_weather_0", "c2"]
    uses = [{**USE, "id": ids[0], "input": {"city": "Oslo"}}, {**USE, "id": ids[1]}]
    results = [{"type": "tool_result", "tool_use_id": each, "content": "sunny"} for each in ids]
    assert server.requests[0].path == "/v1/messages"
    assert server.sent == {
        "model": "m1",
        "system": "Be brief.",
        "messages": [
            {"role": "user", "content": [text("Hi")]},
            {"role": "assistant", "content": uses},
            {"role": "user", "content": [*results, text("Finish now.")]},
        ],
        "tools": [{"name": "weather", "description": "Look it up.", "input_schema": WEATHER.parameters}],
        "tool_choice": {"type": "any"},
        "stop_sequences": ["END"],
        "max_tokens": 8192,
        "cache_control": {"type": "ephemeral"},
    }


async def test_null_in_a_blocks_unused_fields_is_no_fault(claude):
    blocks = [{"type": "thinking", "thinking": "Hm", "signature": None}, text("Hi") | {"thinking": None}]
    llm, _ = claude(Whole({"content": blocks, "stop_reason": "end_turn"}))
    reply = await llm.complete(ask())
    assert (reply.reasoning, reply.text) == ("Hm", "Hi")


async def test_a_lone_system_message_is_sent_as_a_turn(claude):
    llm, server = claude("Hi")
    await llm.complete(LLMRequest([Message("system", "Plan this.")]))
    assert server.sent["messages"] == [{"role": "user", "content": [text("Plan this.")]}]


async def test_a_streamed_call_with_no_arguments_has_an_empty_object(claude):
    events = block_events(0, USE, {"type": "input_json_delta", "partial_json": ""})
    llm, _ = claude(Events(message_events(*events, stop_reason="tool_use")))
    assert (await streamed(llm))[-1].tool_calls == (RawCall("weather", "{}", "toolu_1"),)


async def test_a_call_that_the_token_limit_cut_is_not_run(claude):
    llm, _ = claude(Whole({"content": [{**USE, "input": {"city": "Oslo"}}], "stop_reason": "max_tokens"}))
    reading = ToolCallParser([WEATHER]).parse_reply(await llm.complete(ask()))
    assert (reading.calls, reading.ok) == ((), False)


async def test_an_overload_inside_a_stream_is_retried(claude):
    overload = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    broken = Events([message_events()[0], overload])
    llm, _ = claude(broken)
    error = await error_of(streamed(llm))
    assert (error.kind, error.retryable) == ("server", True)
    llm, _ = claude(broken, "Hi", retries=1)
    assert (await streamed(llm))[-1].text == "Hi"


async def test_thinking_goes_back_unchanged(claude):
    hidden = {"type": "redacted_thinking", "data": "xyz"}
    thought = [{"type": "thinking_delta", "thinking": "Hmm."}, {"type": "signature_delta", "signature": "s1"}]
    events = [
        *block_events(0, {"type": "thinking", "thinking": ""}, *thought),
        *block_events(1, hidden),
        *block_events(2, USE),
    ]
    llm, server = claude(Events(message_events(*events, stop_reason="tool_use")), "Hi")
    delta, reply = await streamed(llm)
    said = ToolCallParser([WEATHER]).parse_reply(reply).as_message()
    await llm.complete(
        LLMRequest([Message("user", "Hi"), said, Message("tool", "ok", tool_call_id="toolu_1")])
    )
    assert delta == Delta(reasoning="Hmm.")
    signed = {"type": "thinking", "thinking": "Hmm.", "signature": "s1"}
    assert server.sent["messages"][1]["content"] == [signed, hidden, USE]


async def test_cached_tokens_count_as_input(claude):
    usage = {
        "input_tokens": 2,
        "cache_read_input_tokens": 30,
        "cache_creation_input_tokens": None,
        "output_tokens": 5,
        "output_tokens_details": {"thinking_tokens": 4},
    }
    llm, _ = claude(Whole({"content": [], "stop_reason": "refusal", "usage": usage}))
    reply = await llm.complete(ask())
    assert (reply.usage, reply.finish_reason) == (Usage(32, 5, 1, 30, 4), "content_filter")


async def test_a_schema_is_enforced_in_the_form_that_the_api_takes(claude):
    llm, server = claude("{}")
    await llm.complete(ask(response_schema=WEATHER.parameters))
    strict = {**WEATHER.parameters, "additionalProperties": False}
    assert server.sent["output_config"] == {"format": {"type": "json_schema", "schema": strict}}


@pytest.mark.parametrize(
    "slots", [{"type": "object"}, {"type": "object", "additionalProperties": {}}, {}, True]
)
async def test_a_schema_that_it_would_narrow_is_asked_for_in_words(claude, slots):
    llm, server = claude("{}")
    await llm.complete(ask(response_schema={"type": "object", "properties": {"slots": slots}}))
    assert "output_config" not in server.sent
    assert '"slots"' in server.sent["system"]


async def test_a_model_without_structured_output_is_asked_in_words(claude):
    llm, server = claude(Whole({"error": {"message": "'m1' does not support output format."}}, 400), "{}")
    await llm.complete(ask(response_schema=WEATHER.parameters))
    assert '"city"' in server.sent["system"]
