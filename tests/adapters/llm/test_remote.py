"""What holds for both of the wire formats."""

import asyncio
import threading
import traceback
from contextlib import asynccontextmanager
from email.utils import formatdate
from time import time

import pytest

from support.asking import WEATHER, ask, error_of, streamed
from support.model_server import HANG_UP, Events, ModelServer, Whole, refusal
from support.processes import free_port
from turnplan.adapters.testing.llm_contract import check_llm
from turnplan.adapters.wiring import connect
from turnplan.application.blocking import run_blocking
from turnplan.ports import LLMError, LLMReply, LLMRequest, Message, RawCall, Sampling, ToolCall, ToolSpec

KEY = "sk-a-key-that-must-stay-hidden"


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    pytest.importorskip(request.param)
    return request.param


@pytest.mark.parametrize(
    ("provider", "mode"), [("openai", "chat"), ("openai", "responses"), ("anthropic", None)]
)
async def test_it_keeps_the_contract(provider, mode):
    pytest.importorskip(provider)
    sent = []

    @asynccontextmanager
    async def over(script):
        with ModelServer(*(lambda body, line=line: sent.append(body) or line for line in script)) as server:
            async with connect(f"{provider}:m1", base_url=server.url, mode=mode, retries=0) as llm:
                yield llm

    await check_llm(over, sent=sent)


@pytest.mark.parametrize(
    ("answer", "kind", "retryable", "remedy"),
    [
        (refusal("Incorrect API key provided", 401), "auth", False, "_API_KEY"),
        (refusal("API key not valid. Please pass a valid API key."), "auth", False, "api_key"),
        (refusal("The model `m1` does not exist", 404), "unknown_model", False, "Check the name"),
        (
            refusal('model "m1" not found, try pulling it first', 404),
            "unknown_model",
            False,
            "load the model",
        ),
        (refusal("model: m1", 404, type="not_found_error"), "unknown_model", False, "'m1'"),
        (refusal("Model Not Exist"), "unknown_model", False, "Check the name"),
        (refusal("模型不存在，请检查模型代码。", code="1211"), "unknown_model", False, "Check the name"),
        (Whole("404 page not found", 404), "bad_request", False, "ends in /v1"),
        (refusal("Slow down", 429), "rate_limit", True, "Wait"),
        (refusal("You exceeded your current quota", 429), "rate_limit", False, "billing"),
        (refusal("Insufficient Balance", 402), "rate_limit", False, "billing"),
        (refusal("x", code="context_length_exceeded"), "context_overflow", False, "less history"),
        (refusal("This model's maximum context length is 4096"), "context_overflow", False, "less history"),
        (refusal("Context size has been exceeded.", 500), "context_overflow", False, "larger context"),
        (refusal("Range of input length should be [1, 30720]"), "context_overflow", False, "less history"),
        (refusal("prompt is too long: 9 tokens > 8"), "context_overflow", False, "less history"),
        (refusal("m1 does not support tools"), "bad_request", False, "text dialect"),
        (refusal("Unknown field frob"), "bad_request", False, "Unknown field frob"),
        (Whole("<h1>Bad gateway</h1>", 502), "server", True, "Try again"),
        (HANG_UP, "connection", True, "running"),
    ],
)
async def test_a_failure_has_a_kind_and_a_remedy(served, provider, answer, kind, retryable, remedy):
    llm, server = served(answer, provider=provider)
    for error in (await error_of(llm.complete(ask())), await error_of(streamed(llm))):
        assert (error.kind, error.retryable) == (kind, retryable)
        assert remedy in str(error)
    assert len(server.requests) == 2  # The SDK tried nothing again by itself.


async def test_a_refused_connection_names_the_address_but_not_its_password(provider):
    port = free_port()
    async with connect(f"{provider}:m1", base_url=f"http://me:hunter22@127.0.0.1:{port}", retries=0) as llm:
        error = await error_of(llm.complete(ask()))
    assert error.kind == "connection"
    assert f"http://127.0.0.1:{port}" in str(error)
    assert "hunter22" not in str(error)


@pytest.mark.parametrize("body", ["<html>Welcome</html>", {"hello": 1}, [], {"choices": 7, "content": 7}])
async def test_a_page_that_is_no_reply_points_to_the_address(served, provider, body):
    llm, _ = served(Whole(body), provider=provider)
    assert "Check base_url" in str(await error_of(llm.complete(ask())))


async def test_a_key_that_the_server_quotes_is_hidden(served, provider):
    llm, _ = served(refusal(f"Bad key {KEY} \x1b[2J", 401), provider=provider, api_key=KEY)
    error = await error_of(llm.complete(ask()))
    shown = "".join(traceback.format_exception(error)) + repr(llm) + repr(llm.llm)
    assert "[hidden]" in shown
    assert KEY not in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after-ms": "250"}, 0.25),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "Fri, 31 Dec 99999 23:59:59 GMT"}, None),
        ({}, None),
    ],
)
async def test_the_servers_wait_is_passed_on(served, provider, headers, seconds):
    llm, _ = served(refusal("Slow down", 429, headers), provider=provider)
    assert (await error_of(llm.complete(ask()))).retry_after == seconds


async def test_the_wait_may_be_a_date(served):
    llm, _ = served(
        lambda _: refusal("Slow down", 429, {"retry-after": formatdate(time() + 600, usegmt=True)})
    )
    assert 500 < (await error_of(llm.complete(ask()))).retry_after <= 600


async def test_words_that_lie_far_apart_in_a_quoted_prompt_are_no_cause(served):
    llm, _ = served(refusal(f"Invalid input: {'request too large for ' * 2000}{'x' * 400} per min", 400))
    assert (await error_of(llm.complete(ask()))).kind == "bad_request"


async def test_connect_retries_every_provider_in_the_same_way(served, provider):
    busy = LLMError("", kind="rate_limit", retry_after=0)
    llm, server = served(busy, busy, "Hi", busy, provider=provider, retries=None)
    assert (await llm.complete(ask())).text == "Hi"
    assert (await error_of(llm.complete(ask()))).kind == "rate_limit"
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "idle", [Events([b": wait\n\n", 0.05] * 400), Events([b" ", 0.05] * 400, "application/json")]
)
async def test_a_server_that_only_keeps_the_line_alive_times_out(served, provider, idle):
    llm, _ = served(idle, provider=provider, timeout=0.3)
    assert (await error_of(llm.complete(ask()))).kind == "timeout"
    assert (await error_of(streamed(llm))).kind == "timeout"


@pytest.mark.parametrize("events", [[b": hi\n\n", HANG_UP], [], [b"event: message_start\ndata: {oops\n\n"]])
async def test_a_stream_that_breaks_is_never_taken_for_a_reply(served, provider, events):
    llm, _ = served(Events(events), provider=provider)
    assert (await error_of(streamed(llm))).kind == "broken_stream"


async def test_headers_and_extra_fields_are_sent(served, provider):
    llm, server = served("Hi", provider=provider, headers={"X-Team": "a"}, extra_body={"top_k": 3})
    await llm.complete(ask())
    assert (server.requests[0].headers["x-team"], server.sent["top_k"], server.sent["model"]) == (
        "a",
        3,
        "m1",
    )
    assert server.requests[0].headers["content-type"] == "application/json"


async def test_a_callers_http_client_is_used_and_left_open(served, provider):
    httpx2 = pytest.importorskip("httpx2")
    async with httpx2.AsyncClient(headers={"X-Mine": "yes"}) as client:
        llm, server = served("Hi", provider=provider, http_client=client)
        await llm.complete(ask())
        await llm.aclose()
        assert (server.requests[0].headers["x-mine"], client.is_closed) == ("yes", False)


async def test_half_a_character_in_the_history_does_not_block_the_conversation(served, provider):
    llm, _ = served("Hi", provider=provider)
    assert (await llm.complete(ask("file\udcff.txt"))).text == "Hi"


async def test_refused_names_are_mapped_there_and_back(served, provider):
    reply = LLMReply(tool_calls=[RawCall("math_add", "{}", "c2")], finish_reason="tool_calls")
    llm, server = served(reply, provider=provider)
    history = [
        Message("user", "Hi"),
        Message("assistant", tool_calls=[ToolCall("c1", "old.tool", {})]),
        Message("tool", "1", tool_call_id="c1", name="old.tool"),
    ]
    request = LLMRequest(history, tools=[ToolSpec("math.add")], tool_choice="math.add")
    assert (await llm.complete(request)).tool_calls[0].name == "math.add"
    assert (await streamed(llm, request))[-1].tool_calls[0].name == "math.add"
    assert "math.add" not in str(server.sent)
    assert "old.tool" not in str(server.sent)


async def test_a_refused_setting_is_left_out_from_then_on(served, provider, caplog):
    def picky(body):
        refused = next((name for name in ("temperature", "tool_choice") if name in body), None)
        return refusal(f"`{refused}` is not supported with this model") if refused else "Hi"

    llm, server = served(picky, provider=provider)
    request = ask(tools=[WEATHER, ToolSpec("other")], tool_choice="weather", sampling=Sampling(temperature=0))
    assert [(await llm.complete(request)).text for _ in range(2)] == ["Hi", "Hi"]
    assert len(server.requests) == 4
    assert ("other" in str(server.sent["tools"])) == (provider == "anthropic")  # It signs the tools.
    assert "Call weather now." in str(server.sent["messages"][-1])
    assert "temperature, tool_choice" in caplog.text


async def test_500_requests_are_under_way_at_once(served, provider):
    everyone = threading.Barrier(500, timeout=120)
    llm, _ = served(lambda _: str(everyone.wait()), provider=provider)
    replies = await asyncio.gather(*(llm.complete(ask()) for _ in range(500)))
    assert len({reply.text for reply in replies}) == 500


async def test_a_request_can_be_cancelled(served, provider):
    llm, server = served(Events([30]), "Hi", provider=provider)
    request = asyncio.create_task(llm.complete(ask()))
    while not server.requests:
        await asyncio.sleep(0.01)
    request.cancel()
    with pytest.raises(asyncio.CancelledError):
        await request
    assert (await llm.complete(ask())).text == "Hi"


def test_one_adapter_serves_one_event_loop_after_another(provider):
    with ModelServer("Hi") as server:
        llm = connect(f"{provider}:m1", base_url=server.url, retries=0)
        for run in (asyncio.run, run_blocking, asyncio.run, run_blocking):
            assert run(llm.complete(ask())).text == "Hi"
        asyncio.run(llm.aclose())
