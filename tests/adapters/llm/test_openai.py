import re

import pytest

from support.asking import WEATHER, ask, error_of, streamed
from support.model_server import DONE, HANG_UP, Events, Whole, chunk, completion, refusal
from turnplan.domain.gate.parsers.tool_calls import ToolCallParser
from turnplan.ports import Delta, LLMReply, LLMRequest, Message, RawCall, Sampling, ToolCall, Usage

pytest.importorskip("openai")

SCHEMA = {"type": "object", "properties": {"label": {"type": "string"}}}


def call(name=None, arguments=None, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


def formats(server):
    return [request.body.get("response_format", {}).get("type") for request in server.requests]


async def calls_from(served, *pieces):
    llm, _ = served(Events([*(chunk(tool_calls=[piece]) for piece in pieces), chunk("tool_calls"), DONE]))
    return [(each.name, each.arguments) for each in (await streamed(llm))[-1].tool_calls]


async def test_a_request_has_the_documented_form(served):
    llm, server = served("Hi")
    history = [
        Message("system", "Be brief."),
        Message("assistant", tool_calls=[ToolCall("c1", "weather", {"city": "北京"})]),
        Message("tool", "sunny", tool_call_id="c1", name="weather"),
    ]
    await llm.complete(LLMRequest(history, [WEATHER], "weather", SCHEMA, ["END"], Sampling(0, 0.5, 9, 1)))
    sent_call = {"id": "c1", "type": "function", **call("weather", '{"city": "北京"}')}
    function = {"name": "weather", "description": "Look it up.", "parameters": WEATHER.parameters}
    assert server.requests[0].path == "/v1/chat/completions"
    assert server.sent == {
        "model": "m1",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "assistant", "content": "", "tool_calls": [sent_call]},
            {"role": "tool", "content": "sunny", "tool_call_id": "c1"},
        ],
        "tools": [{"type": "function", "function": function}],
        "tool_choice": {"type": "function", "function": {"name": "weather"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": SCHEMA}},
        "stop": ["END"],
        "temperature": 0,
        "top_p": 0.5,
        "max_tokens": 9,
        "seed": 1,
    }


async def test_nothing_is_sent_that_was_not_asked_for(served):
    llm, server = served("Hi")
    await llm.complete(ask(tool_choice="auto"))
    assert server.sent.keys() == {"model", "messages"}


A, B = ("a", '{"x": 1}'), ("b", '{"y": 2}')


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        pytest.param(
            [call("a", '{"x"', id="1"), call(None, ": 1}"), call(*B, id="2")], [A, B], id="no index"
        ),
        pytest.param([call(*A, id=""), call(*A, id="")], [A, A], id="no index and no id"),
        pytest.param(
            [call("a", "", id="1", index=0), call(None, A[1], index=0), call(*B, id="2", index=0)],
            [A, B],
            id="every index is 0",
        ),
        pytest.param(
            [
                call("a", id="1", index=0),
                call("b", id="2", index=1),
                call(None, A[1], index=0),
                call(None, B[1], index=1),
            ],
            [A, B],
            id="interleaved",
        ),
        pytest.param([call(*A, id="1", index=0), call(*B, id="1", index=1)], [A, B], id="one id for all"),
        pytest.param([call(*A, id="1"), call(*B, id="1")], [A, B], id="one id for all and no index"),
        pytest.param(
            [call("a", '{"x"', id="1", index=0), call("a", ": 1}", id="1", index=0)], [A], id="name repeated"
        ),
        pytest.param(
            [call("a", '{"x"', id="1", index=0), call(None, ": 1}", id="2", index=0)],
            [A],
            id="an id for each piece",
        ),
        pytest.param([call("a", {"x": 1}, index=0)], [A], id="arguments as an object"),
        pytest.param([call("a", "", index=0)], [("a", "{}")], id="no arguments"),
    ],
)
async def test_streamed_calls_are_neither_fused_nor_split(served, pieces, expected):
    assert await calls_from(served, *pieces) == expected


async def test_arguments_may_be_an_object_or_absent(served):
    llm, _ = served(Whole(completion("tool_calls", tool_calls=[call("a", {"x": 1}), call("b")])))
    assert (await llm.complete(ask())).tool_calls == (RawCall(*A), RawCall("b", "{}"))


async def test_a_call_cut_before_its_arguments_is_not_run(served):
    llm, _ = served(Whole(completion("length", tool_calls=[call("weather", "")])))
    assert not ToolCallParser([WEATHER]).parse_reply(await llm.complete(ask())).calls


async def test_chunks_without_choices_are_allowed(served):
    usage = {"usage": {"prompt_tokens": 3, "completion_tokens": 1}}
    llm, server = served(
        Events([{"choices": [], "prompt_filter_results": []}, chunk("stop", content="Hi"), usage])
    )
    assert await streamed(llm) == [Delta("Hi"), LLMReply("Hi", finish_reason="stop", usage=Usage(3, 1, 1))]
    assert server.sent["stream_options"] == {"include_usage": True}


async def test_events_are_split_only_at_cr_and_lf(served):
    llm, _ = served("a\u2028b\u2029c\x85d")
    assert (await streamed(llm))[-1].text == "a\u2028b\u2029c\x85d"


async def test_a_call_left_in_the_text_is_found_and_given_an_id_that_mistral_takes(served):
    llm, _ = served('<tool_call>{"name": "weather", "arguments": {"city": "Oslo"}}</tool_call>')
    [found] = ToolCallParser([WEATHER]).parse_reply((await streamed(llm))[-1]).calls
    assert found.arguments == {"city": "Oslo"}
    assert re.fullmatch("[A-Za-z0-9]{9}", found.id)


async def test_broken_arguments_are_never_sent_back_as_a_call(served):
    llm, server = served(Whole(completion("tool_calls", tool_calls=[call("weather", '{"city": ]', id="c1")])))
    reading = ToolCallParser([WEATHER]).parse_reply(await llm.complete(ask()))
    await llm.complete(LLMRequest([reading.as_message(), Message("user", reading.feedback())]))
    assert reading.problems
    assert not any("tool_calls" in message for message in server.sent["messages"])


async def test_an_error_in_a_successful_response_is_an_error(served):
    body = {"choices": None, "error": {"message": "Provider returned error", "code": 429}}
    llm, _ = served(Whole(body), Whole(body), Events([chunk(content="H"), body]))
    errors = [await error_of(work) for work in (llm.complete(ask()), streamed(llm), streamed(llm))]
    assert [error.kind for error in errors] == ["rate_limit"] * 3


async def test_a_reply_that_the_server_gave_up_on_is_an_error(served):
    llm, _ = served(Whole(completion("insufficient_system_resource", content="Half")))
    assert (await error_of(llm.complete(ask()))).retryable


@pytest.mark.parametrize("ending", [[HANG_UP], []])
async def test_a_stream_that_stops_halfway_is_not_sent_again(served, ending):
    llm, server = served(Events([chunk(content="Half"), *ending]), retries=2)
    assert (await error_of(streamed(llm))).kind == "broken_stream"
    assert len(server.requests) == 1


async def test_a_server_that_does_not_stream_still_answers(served):
    llm, _ = served(Whole(completion(content=[{"type": "text", "text": "Hi"}])))
    assert [piece.text for piece in await streamed(llm)] == ["Hi", "Hi"]


async def test_reasoning_and_signatures_go_back_to_their_own_provider_only(served):
    signature = {"extra_content": {"google": {"thought_signature": "s1"}}}
    pieces = [chunk(reasoning_content="Let me "), chunk(reasoning_content="see.")]
    ending = chunk("tool_calls", tool_calls=[call("weather", "{}", id="c1", **signature)])
    llm, server = served(Events([*pieces, ending]), "Hi")
    *deltas, reply = await streamed(llm)
    said = ToolCallParser([WEATHER]).parse_reply(reply).as_message()
    request = LLMRequest([said, Message("tool", "sunny", tool_call_id="c1")])
    await llm.complete(request)
    assert deltas == [Delta(reasoning="Let me "), Delta(reasoning="see.")]
    assert server.sent["messages"][0]["reasoning_content"] == "Let me see."
    assert server.sent["messages"][0]["tool_calls"][0]["extra_content"] == signature["extra_content"]

    other, other_server = served("Hi", provider="vllm")
    await other.complete(request)
    assert "_content" not in str(other_server.sent)


async def test_deepseek_gets_reasoning_with_a_call_that_another_model_made(served):
    llm, server = served("Hi", provider="deepseek")
    await llm.complete(LLMRequest([Message("assistant", tool_calls=[ToolCall("c1", "weather", {})])]))
    assert server.sent["messages"][0]["reasoning_content"] == ""


@pytest.mark.parametrize("words", ["This response_format type is unavailable now", "参数有误"])
async def test_a_refused_format_is_asked_for_in_words_from_then_on(served, words):
    llm, server = served(lambda body: refusal(words) if "response_format" in body else "{}")
    for _ in range(2):
        await llm.complete(ask(response_schema=SCHEMA))
    assert formats(server) == ["json_schema", "json_object", None, None]
    assert '"label"' in server.sent["messages"][0]["content"]


async def test_one_odd_schema_costs_no_other_its_enforcement(served):
    llm, server = served(refusal("Invalid schema for response_format"), "{}", "{}", "{}")
    odd = SCHEMA | {"description": "odd"}
    for schema in odd, SCHEMA, odd:
        await llm.complete(ask(response_schema=schema))
    assert formats(server) == ["json_schema", "json_object", "json_schema", "json_object"]


async def test_a_server_that_refuses_every_schema_is_soon_sent_none(served):
    llm, server = served(lambda body: refusal("No.") if "json_schema" in body["response_format"] else "{}")
    for number in range(4):
        await llm.complete(ask(response_schema=SCHEMA | {"description": str(number)}))
    assert formats(server) == ["json_schema", "json_object"] * 3 + ["json_object"]


async def test_a_refusal_for_another_reason_is_not_held_against_the_format(served):
    llm, server = served(*[refusal("Unsafe content")] * 3, "{}")
    assert "Unsafe content" in str(await error_of(llm.complete(ask(response_schema=SCHEMA))))
    await llm.complete(ask(response_schema=SCHEMA))
    assert formats(server)[-1] == "json_schema"


@pytest.mark.parametrize("provider", ["deepseek", "zhipu"])
async def test_a_provider_known_to_lack_schemas_starts_in_json_mode(served, provider):
    llm, server = served("{}", provider=provider)
    await llm.complete(ask(response_schema=SCHEMA))
    await llm.complete(ask(response_schema={"type": "array"}))
    assert formats(server) == ["json_object", None]


async def test_a_reasoning_model_gets_its_own_name_for_the_token_limit_and_no_stop(served):
    llm, server = served(
        refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        refusal("Unsupported parameter: 'stop' is not supported with this model."),
        "Hi END more",
        max_tokens=9,
    )
    assert (await llm.complete(ask(stop=[" END"]))).text == "Hi"
    assert server.sent.keys() == {"model", "messages", "max_completion_tokens"}


async def test_a_model_that_only_streams_can_still_complete(served):
    only = refusal("This model only support stream mode, please enable the stream parameter")
    llm, _ = served(lambda body: "Hello" if body.get("stream") else only, provider="qwen")
    assert (await llm.complete(ask())).text == "Hello"


async def test_completion_mode_sends_one_text(served):
    ending = {"choices": [{"text": " Paris", "finish_reason": "stop"}]}
    llm, server = served(Whole(ending), Events([ending, DONE]), mode="completion")
    assert (await llm.complete(ask("The capital is"))).text == " Paris"
    assert server.sent == {"model": "m1", "prompt": "The capital is", "max_tokens": 1024}
    chat = [Message("user", "Hi"), Message("assistant", "Hello"), Message("user", "Capital?")]
    assert (await streamed(llm, LLMRequest(chat)))[0] == Delta(" Paris")
    assert server.sent["prompt"] == "User: Hi\n\nAssistant: Hello\n\nUser: Capital?\n\nAssistant:"
    assert server.sent["stop"] == ["\nUser:"]
    assert (server.requests[0].path, llm.capabilities.tools) == ("/v1/completions", False)


async def test_a_transcript_stops_at_the_users_turn_however_many_stops_it_has(served):
    llm, server = served(Whole({"choices": [{"text": "abcd", "finish_reason": "stop"}]}), mode="completion")
    chat = [Message("user", "Hi"), Message("assistant", "Hello"), Message("user", "Spell it")]
    assert (await llm.complete(LLMRequest(chat, stop=["x", "y", "z", "c"]))).text == "ab"
    assert server.sent["stop"] == ["\nUser:", "x", "y", "z"]


async def test_completion_mode_takes_a_prompt_format(served):
    llm, server = served("Hi", mode="completion", render_prompt=lambda chat: f"<|user|>{chat[0].content}")
    await llm.complete(ask())
    assert server.sent["prompt"] == "<|user|>Hi"


async def test_a_crash_on_a_schema_gives_way_but_another_crash_does_not(served):
    llm, server = served(
        refusal("Failed to parse grammar", 500), "{}", refusal("The worker had to stop", 500)
    )
    await llm.complete(ask(response_schema=SCHEMA))
    assert (await error_of(llm.complete(ask(stop=["END"])))).kind == "server"
    assert formats(server) == ["json_schema", "json_object", None]
