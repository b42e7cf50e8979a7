"""OpenAI's Responses API, against a mock that checks reasoning items as current models do."""

import pytest
from pydantic import BaseModel

from support.asking import WEATHER, ask, error_of, streamed
from support.model_server import Events, output_message, refusal, response
from support.strict_models import Gpt, in_turn, solving
from turnplan import TaskSolver, ToolAgent, ToolCallParser, connect
from turnplan.ports import Delta, LLMRequest, Message, RawCall, Sampling, ToolCall, Usage

pytest.importorskip("openai")

ADD = [("add", {"a": 1, "b": 2})]
CALL = {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": '{"city": "Oslo"}'}
both_ways = pytest.mark.parametrize("on_event", [None, lambda event: None])


def add(a: int, b: int = 0) -> int:
    """Add."""
    return a + b


class Address(BaseModel):
    city: str


class Person(BaseModel):
    name: str
    home: Address | None


def kinds(body):
    return [item.get("type", item.get("role")) for item in body["input"]]


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ({}, "/v1/responses"),
        ({"base_url": "https://eu.api.openai.com/v1/"}, "/v1/responses"),
        ({"extra_body": {"reasoning": {"effort": "low"}}}, "/v1/responses"),
        ({"extra_body": {"reasoning_effort": "none"}}, "/v1/chat/completions"),
        ({"extra_body": {"stream_options": {"include_usage": True}}}, "/v1/chat/completions"),
        ({"seed": 0}, "/v1/chat/completions"),
        ({"mode": "chat"}, "/v1/chat/completions"),
        ({"base_url": "http://mock.test/v1"}, "/v1/chat/completions"),
    ],
)
async def test_it_is_the_default_at_openais_own_address(options, path):
    httpx2 = pytest.importorskip("httpx2")
    paths = []

    def in_this_process(request):
        paths.append(request.url.path)
        return httpx2.Response(401)

    async with httpx2.AsyncClient(transport=httpx2.MockTransport(in_this_process), trust_env=False) as client:
        await error_of(connect("openai:m1", api_key="k", http_client=client, **options).complete(ask()))
    assert paths == [path]


async def test_a_request_has_the_documented_form(served):
    llm, server = served("Hi", mode="responses")
    history = [
        Message("system", "Be brief."),
        Message("assistant", tool_calls=[ToolCall("c1", "weather", {"city": "Oslo"})]),
        Message("tool", "sunny", tool_call_id="c1"),
    ]
    await llm.complete(
        LLMRequest(history, [WEATHER], "weather", WEATHER.parameters, ["END"], Sampling(0, 1, 9, 1))
    )
    function = {"name": "weather", "description": "Look it up.", "parameters": WEATHER.parameters}
    assert server.sent == {
        "model": "m1",
        "input": [
            {"role": "system", "content": "Be brief."},
            CALL,
            {"type": "function_call_output", "call_id": "c1", "output": "sunny"},
        ],
        "tools": [{"type": "function", "strict": False, **function}],
        "tool_choice": {"type": "function", "name": "weather"},
        "text": {
            "format": {"type": "json_schema", "name": "reply", "schema": WEATHER.parameters, "strict": False}
        },
        "max_output_tokens": 16,
        "temperature": 0,
        "top_p": 1,
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }


@both_ways
async def test_reasoning_goes_back_with_the_items_that_followed_it(served, on_event):
    model = Gpt(in_turn(ADD * 2, "3", "Welcome."))
    llm, server = served(model, mode="responses", temperature=0)
    agent = ToolAgent(llm, [add])
    run = await agent.run("Sum.", on_event=on_event)
    assert (await agent.run("Thanks.", parent=run.steps[-1], on_event=on_event)).output == "Welcome."
    assert (run.output, run.steps[0].reasoning, len(model.refusals)) == ("3", "Hm.", 1)
    work = ["function_call"] * 2 + ["function_call_output"] * 2
    assert kinds(server.sent) == ["user", "reasoning", *work, "reasoning", "message", "user"]
    assert server.sent["input"][-2]["phase"] == "final_answer"


async def test_reasoning_is_left_out_when_its_call_is_gone(served):
    model = Gpt(in_turn(ADD, "3"))
    llm, server = served(model, mode="responses")
    said = Message("assistant", "Hm?", provider_data=(await llm.complete(ask())).provider_data)
    await llm.complete(LLMRequest([said, *ask().messages]))
    assert (kinds(server.sent), model.refusals) == (["assistant", "user"], [])


async def test_reasoning_that_another_account_encrypted_is_left_out(served):
    say = in_turn(ADD, "3")
    llm, server = served(Gpt(say), Gpt(say, key="k2"), mode="responses")
    assert (await ToolAgent(llm, [add]).run("Sum.")).output == "3"
    assert ["reasoning" in kinds(each.body) for each in server.requests] == [False, True, False]


async def test_reasoning_that_is_not_encrypted_is_not_referred_to(served):
    model = Gpt(in_turn(ADD, "3"))
    llm, _ = served(refusal("Encrypted content is not supported with this model."), model, mode="responses")
    assert ((await ToolAgent(llm, [add]).run("Sum.")).output, model.refusals) == ("3", [])


async def test_a_history_may_change_between_the_two_apis(served):
    model = Gpt(in_turn("3", "Welcome."))
    llm, _ = served(model, mode="responses")
    chat, server = served(model, mode="chat")
    said = Message("assistant", "3", provider_data=(await llm.complete(ask())).provider_data)
    await chat.complete(LLMRequest([said]))
    assert server.sent["messages"] == [{"role": "assistant", "content": "3"}]


async def test_a_chat_takes_tools_with_reasoning_off(served, caplog):
    llm, server = served(Gpt(in_turn(ADD, "3", "Hi")), mode="chat")
    assert (await ToolAgent(llm, [add]).run("Sum.")).output == "3"
    await llm.complete(ask())
    assert [each.body.get("reasoning_effort") for each in server.requests] == [None, "none", "none", None]
    assert "reasoning_with_tools" in caplog.text


async def test_a_model_that_cannot_stop_reasoning_names_the_mode_to_use(served):
    no_none = refusal("Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
    llm, _ = served(Gpt(in_turn()), no_none, mode="chat")
    assert "mode='responses'" in str(await error_of(llm.complete(ask(tools=[WEATHER]))))


@pytest.mark.parametrize("mode", ["responses", "chat"])
async def test_a_schema_is_strict_where_that_forbids_no_right_answer(served, mode):
    model = Gpt(in_turn(*["{}"] * 3))
    llm, server = served(model, mode=mode)
    free = {"type": "object", "properties": {"a": {"type": "object"}}, "required": ["a"]}
    for schema in (Person.model_json_schema(), WEATHER.parameters, free):
        await llm.complete(ask(response_schema=schema))
    assert ["'strict': True" in str(each.body) for each in server.requests] == [True, False, False]


@pytest.mark.parametrize("arguments", ["", '{"city": "Os'])
@pytest.mark.parametrize("reason", ["max_output_tokens", "reasoning_deadline_exceeded", None])
async def test_an_incomplete_reply_is_a_cut(served, arguments, reason):
    def cut(body):
        output = [CALL | {"arguments": arguments}]
        return response(output, body.get("stream"), "incomplete", incomplete_details={"reason": reason})

    llm, _ = served(cut, mode="responses")
    for reply in (await llm.complete(ask()), (await streamed(llm))[-1]):
        assert (reply.finish_reason, ToolCallParser([WEATHER]).parse_reply(reply).calls) == ("length", ())


@both_ways
async def test_a_refusal_fails_the_run(served, on_event):
    no = output_message("") | {"content": [{"type": "refusal", "refusal": "I cannot help."}]}
    llm, _ = served(lambda body: response([no], body.get("stream")), mode="responses")
    assert (await ToolAgent(llm, []).run("Hi", on_event=on_event)).status == "failed"


async def test_a_failure_after_the_start_has_its_kind(served):
    failed = {"status": "failed", "error": {"code": "rate_limit_exceeded", "message": "Slow down."}}
    event = {"type": "error", "code": "context_length_exceeded", "message": "Too much."}
    llm, _ = served(response([], **failed), response([], True, **failed), Events([event]), mode="responses")
    errors = [await error_of(work) for work in (llm.complete(ask()), streamed(llm), streamed(llm))]
    assert [error.kind for error in errors] == ["rate_limit", "rate_limit", "context_overflow"]


@pytest.mark.parametrize("left_out", ["", "done", "delta", "added"])
async def test_a_stream_whose_end_does_not_repeat_the_output_is_read_from_its_events(served, left_out):
    *events, end = response([output_message("Hello"), CALL], stream=True).events
    events = [event for event in events if event["type"].rpartition(".")[2] != left_out]
    llm, _ = served(Events([*events, end | {"response": {"output": []}}]), mode="responses")
    *_, reply = await streamed(llm)
    assert (reply.text, reply.tool_calls) == ("Hello", (RawCall("weather", CALL["arguments"], "c1"),))


async def test_a_stream_without_its_end_is_broken(served):
    llm, _ = served(Events(response([CALL], stream=True).events[:-1]), mode="responses")
    assert (await error_of(streamed(llm))).kind == "broken_stream"


async def test_nothing_past_a_stop_sequence_is_streamed(served):
    llm, _ = served("One Obs two\nObservation: made up", mode="responses")
    *deltas, reply = await streamed(llm, ask(stop=["\nObservation:"]))
    assert "".join(delta.text for delta in deltas) == reply.text == "One Obs two"
    assert (await streamed(llm, ask(stop=["up!"])))[-2] == Delta("up")


async def test_cached_and_reasoning_tokens_are_reported(served):
    details = {"input_tokens_details": {"cached_tokens": 7}, "output_tokens_details": {"reasoning_tokens": 3}}
    llm, _ = served(response([], usage={"input_tokens": 9, "output_tokens": 4, **details}), mode="responses")
    assert (await llm.complete(ask())).usage == Usage(9, 4, 1, cached_tokens=7, reasoning_tokens=3)


async def test_the_solver_runs_with_no_refusal(served):
    model = Gpt(solving(ADD, ADD))
    llm, server = served(model, mode="responses")
    assert ((await TaskSolver(llm, [add]).run("Sum.")).status, model.refusals) == ("done", [])
    assert max(kinds(each.body).count("reasoning") for each in server.requests) == 2


async def test_remarks_on_the_way_are_not_the_answer_but_go_back(served):
    said = [output_message("Let me see.", phase="commentary"), output_message("42", phase="final_answer")]
    llm, server = served(response(said), mode="responses")
    agent = ToolAgent(llm, [])
    run = await agent.run("How many?")
    await agent.run("Sure?", parent=run.steps[-1])
    assert (run.output, server.sent["input"][1:3]) == ("42", said)
