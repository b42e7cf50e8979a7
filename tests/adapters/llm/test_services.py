"""The habits of each service that imitates OpenAI."""

import logging
from contextlib import suppress

import pytest

from support.asking import WEATHER, ask, error_of, streamed
from support.model_server import DONE, Events, Whole, chunk, completion, refusal
from turnplan import ToolAgent, ToolCallParser, connect
from turnplan.ports import LLMError, LLMReply, LLMRequest, Message, Sampling, Usage

pytest.importorskip("openai")

QUOTA = "You exceeded your current quota, please check your plan and billing details."
CALL = {"index": 0, "id": "c1", "function": {"name": "weather", "arguments": "{}"}}


def gemini(message, code=429, status="RESOURCE_EXHAUSTED", quota="RequestsPerMinutePerProject"):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "34.5s"}] if code == 429 else []
    return Whole([{"error": {"code": code, "message": message, "status": status, "details": details}}], code)


def upstream(raw):
    return refusal("Provider returned error", code=400, metadata={"raw": raw, "provider_name": "Anthropic"})


@pytest.mark.parametrize(
    ("provider", "answer", "retryable", "wait", "remedy"),
    [
        ("openai", refusal(QUOTA, 429, code="insufficient_quota"), False, None, "billing"),
        ("openai", refusal("Add some.", 429, code="credit_balance_exhausted"), False, None, "billing"),
        ("openai", refusal("Reached.", 429, code="project_spend_limit_exceeded"), False, None, "billing"),
        ("openai", refusal("Rate limit reached.", 429, code="rate_limit_exceeded"), True, None, "Wait"),
        ("openai", refusal("You have reached your specified API usage limits."), False, None, "billing"),
        ("qwen", refusal(QUOTA, 429, code="insufficient_quota"), True, None, "Wait"),
        ("qwen", refusal("Access denied.", code="Arrearage"), False, None, "billing"),
        (
            "qwen",
            refusal("Free allocated quota exceeded.", 429, code="insufficient_quota"),
            False,
            None,
            "billing",
        ),
        ("openai", gemini(QUOTA), True, 34.5, "Wait"),
        ("openai", gemini(QUOTA, quota="RequestsPerDayPerProject-FreeTier"), False, None, "today's"),
    ],
)
async def test_a_passing_limit_is_told_from_an_empty_account(
    served, provider, answer, retryable, wait, remedy
):
    llm, _ = served(answer, provider=provider)
    error = await error_of(llm.complete(ask()))
    assert (error.kind, error.retryable, error.retry_after) == ("rate_limit", retryable, wait)
    assert remedy in str(error).partition("(")[0]


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (
            gemini("The input token count (9) exceeds the maximum number of tokens allowed (8).", 400, "X"),
            "context_overflow",
            "(HTTP 400: The input token count",
        ),
        (gemini("models/m1 is not found for API version v1main", 404, "NOT_FOUND"), "unknown_model", "'m1'"),
        (
            refusal("Input length (9 tokens) exceeds the maximum allowed length (8 tokens)."),
            "context_overflow",
            "",
        ),
        (
            upstream('{"error":{"message":"prompt is too long: 9 tokens > 8"}}'),
            "context_overflow",
            "9 tokens",
        ),
        (refusal("No endpoints found for m1.", 404), "unknown_model", "Check the name"),
        (refusal("No endpoints found that support tool use.", 404), "bad_request", "text dialect"),
        (refusal("m1 requires moderation. Your input was flagged.", 403), "bad_request", "content filter"),
        (refusal("Not found", 404, type="not_found_error"), "bad_request", "no such path"),
        (gemini("API key expired.", 400, "INVALID_ARGUMENT"), "auth", "API key"),
        (
            refusal("Request too large for m1 on tokens per min (TPM).", 429, code="rate_limit_exceeded"),
            "context_overflow",
            "Send less",
        ),
        (refusal("m1 is not a valid model ID"), "unknown_model", "Check the name"),
        (
            refusal("The API deployment does not exist.", 404, code="DeploymentNotFound"),
            "unknown_model",
            "name",
        ),
        (refusal("The response was filtered.", code="content_filter"), "bad_request", "content filter"),
    ],
)
async def test_a_cause_is_named_after_one_request(served, answer, kind, words):
    llm, server = served(answer)
    error = await error_of(llm.complete(ask(response_schema=WEATHER.parameters)))
    assert (error.kind, len(server.requests)) == (kind, 1)
    assert words in str(error)


@pytest.mark.parametrize("route", ["", "/", "/chat/completions"])
async def test_an_azure_deployment_keeps_its_query_and_gets_its_header(served, route):
    _, server = served("Hi")
    url = f"{server.url.removesuffix('/v1')}/openai/deployments/d{route}?api-version=2024-10-21"
    async with connect("openai:d", base_url=url, api_key="k1") as llm:
        await llm.complete(ask())
    [request] = server.requests
    assert request.path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == "k1"


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("place", ["api_key", "header", "password", "query"])
async def test_no_key_reaches_any_log(served, caplog, provider, place):
    key = "a-key-that-must-stay-hidden"
    _, server = served("Hi", refusal(f"Bad key {key}", 401), provider=provider)
    options = {
        "api_key": {"base_url": server.url, "api_key": key},
        "header": {"base_url": server.url, "headers": {"X-Gateway-Key": key}},
        "password": {"base_url": server.url.replace("//", f"//me:{key}@")},
        "query": {"base_url": f"{server.url}?token={key}"},
    }[place]
    caplog.set_level(logging.DEBUG)
    async with connect(f"{provider}:m1", **options) as llm:
        await llm.complete(ask())
        with suppress(LLMError):
            await ToolAgent(llm, []).run("Hi")
    assert "401" in caplog.text
    assert key not in caplog.text
    assert place != "password" or server.requests[0].headers["authorization"].startswith("Basic bWU6YS1r")
    assert place != "query" or server.requests[0].path.endswith(key)


async def test_a_tools_name_is_not_taken_for_a_cause(served):
    llm, _ = served(refusal("Invalid schema for function 'set_rate_limit'."))
    assert (await error_of(llm.complete(ask()))).kind == "bad_request"


async def test_a_call_is_asked_for_in_words_where_openrouter_has_no_route_to_force_it(served):
    no_route = refusal("No endpoints found that support the provided 'tool_choice' value.", 404)
    llm, server = served(lambda body: no_route if "tool_choice" in body else "Hi")
    await llm.complete(ask(tools=[WEATHER], tool_choice="weather"))
    assert server.sent["messages"][-1]["content"].endswith("Call weather now.")


async def test_an_address_that_ends_in_responses_chooses_that_api(served):
    _, server = served("Hi")
    async with connect("openai:d", base_url=f"{server.url}/responses?api-version=preview") as llm:
        assert (await llm.complete(ask())).text == "Hi"
    assert server.requests[0].path == "/v1/responses?api-version=preview"


async def test_geminis_filter_fails_a_run_and_its_calls_do_not_run(served):
    llm, _ = served(Whole(completion("content_filter: RECITATION", content="Part", tool_calls=[CALL])))
    reply = await llm.complete(ask())
    assert (reply.finish_reason, reply.tool_calls) == ("content_filter", ())


@pytest.mark.parametrize("details", [{}, {"completion_tokens_details": {"reasoning_tokens": 100}}])
async def test_reasoning_that_is_counted_only_in_the_total_is_output(served, details):
    usage = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 113, **details}
    llm, _ = served(Whole({**completion(content="Hi"), "usage": usage}))
    assert (await llm.complete(ask())).usage == Usage(10, 103, 1, reasoning_tokens=100)


async def sent_back(served, *deltas, provider="openai", then=("Hi",)):
    llm, server = served(
        Events([*deltas, chunk("tool_calls", tool_calls=[CALL]), DONE]), *then, provider=provider
    )
    said = ToolCallParser([WEATHER]).parse_reply((await streamed(llm))[-1]).as_message()
    await llm.complete(LLMRequest([said]))
    return {
        name: value
        for name, value in server.sent["messages"][0].items()
        if "reason" in name or name == "content"
    }


@pytest.mark.parametrize("provider", ["vllm", "ollama"])
@pytest.mark.parametrize("name", ["reasoning", "reasoning_content"])
async def test_reasoning_goes_back_under_the_name_that_it_came_with(served, name, provider):
    assert await sent_back(served, chunk(**{name: "Let "}), chunk(**{name: "me."}), provider=provider) == {
        "content": "",
        name: "Let me.",
    }


async def test_reasoning_that_came_as_a_part_goes_back_as_one(served):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
        {"type": "text", "text": "So."},
    ]
    assert await sent_back(served, *(chunk(content=[part]) for part in parts)) == {"content": parts}


async def test_a_server_that_refuses_its_own_reasoning_is_sent_none(served):
    no = refusal("'messages.0' : property 'reasoning' is unsupported")
    assert await sent_back(served, chunk(reasoning="Hm."), then=(no, "Hi")) == {"content": ""}


async def test_openrouters_fragments_go_back_as_whole_blocks(served):
    def text(index, **fields):
        return {"type": "reasoning.text", "index": index, **fields}

    hidden = [{"type": "reasoning.encrypted", "index": 0, "data": data} for data in "xy"]
    whole = [text(0, text="Let me.", signature="s1"), text(1, text="So.", signature="s2"), *hidden]

    def claude(body):
        details = body["messages"][0].get("reasoning_details", whole)
        return "Hi" if details == whole else upstream("Invalid `signature` in `thinking` block")

    fragments = [text(0, text="Let ", signature=""), text(0, text="me."), text(0, signature="s1"), *whole[1:]]
    sent = await sent_back(served, *(chunk(reasoning_details=[each]) for each in fragments), then=(claude,))
    assert sent["reasoning_details"] == whole
    assert await sent_back(served, chunk(reasoning_details=fragments[:1]), then=(claude,)) == {"content": ""}


async def test_deepseek_gets_reasoning_with_a_reply_that_was_only_text(served):
    def deepseek(body):
        has_all = all("reasoning_content" in each for each in body["messages"] if each["role"] == "assistant")
        return (
            "Hi" if has_all else refusal("The `reasoning_content` in the thinking mode must be passed back.")
        )

    llm, _ = served(deepseek, provider="deepseek")
    assert (
        await llm.complete(LLMRequest([Message("assistant", "Hello"), *ask().messages], [WEATHER]))
    ).text == "Hi"


async def test_zhipu_gets_one_stop_sequence_and_a_demand_in_words(served):
    def zhipu(body):
        fits = len(body["stop"]) == 1 and body.get("tool_choice", "auto") == "auto"
        return "Hi B there" if fits else refusal("API 调用参数有误", code="1210")

    llm, server = served(zhipu, provider="zhipu")
    assert (await llm.complete(ask(tools=[WEATHER], tool_choice="required", stop=[" A", " B"]))).text == "Hi"
    assert server.sent["messages"][0]["content"] == "Hi\n\nReply with a call to one of the tools."


@pytest.mark.parametrize("on_event", [None, lambda event: None])
async def test_a_refusal_fails_the_run(served, on_event):
    pieces = Events([chunk(refusal="I cannot "), chunk(refusal="help."), chunk("stop"), DONE])
    llm, _ = served(pieces if on_event else Whole(completion(content=None, refusal="I cannot help.")))
    assert (await ToolAgent(llm, []).run("Hi", on_event=on_event)).status == "failed"


async def test_no_call_runs_from_a_reply_that_a_filter_stopped(served):
    llm, _ = served(Whole(completion("content_filter", tool_calls=[CALL])))
    assert (await llm.complete(ask())).tool_calls == ()


@pytest.mark.parametrize(
    "counts",
    [
        {"prompt_tokens_details": {"cached_tokens": 7}, "completion_tokens_details": {"reasoning_tokens": 3}},
        {"prompt_cache_hit_tokens": 7, "prompt_tokens_details": None, "reasoning_tokens": 3},
    ],
)
async def test_cached_and_reasoning_tokens_add_up_over_a_run(served, counts):
    usage = {"usage": {"prompt_tokens": 9, "completion_tokens": 4, **counts}}
    llm, _ = served(Whole(completion(content="") | usage), Whole(completion(content="Hi") | usage))
    assert (await ToolAgent(llm, []).run("Hi")).usage == Usage(18, 8, 2, cached_tokens=14, reasoning_tokens=6)


async def test_a_stream_that_ends_with_the_whole_message_says_it_once(served):
    pieces = [
        chunk(content="Hi"),
        chunk(tool_calls=[CALL]),
        completion(content="Hi", tool_calls=[CALL]),
        DONE,
    ]
    llm, _ = served(Events(pieces))
    *_, reply = await streamed(llm)
    assert isinstance(reply, LLMReply)
    assert (reply.text, len(reply.tool_calls)) == ("Hi", 1)


async def test_extra_body_overrides_the_planners_temperature(served):
    llm, server = served("Hi", extra_body={"temperature": 0.6})
    await llm.complete(ask(sampling=Sampling(temperature=0)))
    assert server.sent["temperature"] == 0.6


def read(tokens):
    return LLMReply("Hi", finish_reason="stop", usage=Usage(tokens, 1))


async def test_a_first_prompt_that_ollama_cut_short_is_noticed(served, caplog):
    llm, _ = served(
        read(4096), read(4096), refusal("no user query found in messages", 500), provider="ollama"
    )
    await llm.complete(ask("word " * 4000))
    assert not caplog.text
    await llm.complete(ask("text " * 9000))
    assert "OLLAMA_CONTEXT_LENGTH" in caplog.text
    error = await error_of(llm.complete(ask()))
    assert error.kind == "context_overflow"
    assert "OLLAMA_CONTEXT_LENGTH" in str(error)


async def test_neither_another_chat_nor_dropped_reasoning_is_taken_for_a_cut(served, caplog):
    llm, _ = served(read(500), read(400), read(100), provider="ollama")
    history = [*ask().messages, Message("assistant", "So.", reasoning="Hm. " * 400)]
    for messages in (history, ask("word " * 300).messages, [*history, Message("user", "word " * 50)]):
        await llm.complete(LLMRequest(messages))
    assert not caplog.text
