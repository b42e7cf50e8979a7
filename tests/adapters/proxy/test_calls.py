"""What becomes of calls, as the official client sees it."""

import pytest

from support.gate import OSLO, ROME, TIME
from support.model_server import DONE, HANG_UP, Events, Whole, chunk, completion
from turnplan.domain import DIALECTS
from turnplan.ports import LLMError, LLMReply, RawCall, ToolCall, Usage

openai = pytest.importorskip("openai")


def written(*calls, text="", dialect="hermes"):
    return DIALECTS[dialect].show_calls([ToolCall("abcdefghi", *call) for call in calls], text)


def extracted(name, arguments, finish_reason="tool_calls"):
    return LLMReply(tool_calls=[RawCall(name, arguments, "call_1")], finish_reason=finish_reason)


def named(name):
    return {"type": "function", "function": {"name": name}}


NO_CITY = ("weather", {"days": 2})


@pytest.mark.parametrize("dialect", ["hermes", "qwen3_coder", "mistral", "pythonic", "harmony"])
def test_calls_left_in_the_text_become_tool_calls(proxy, stream, dialect):
    proxy.script(written(OSLO, ROME, text="One moment.", dialect=dialect))
    assert proxy.said(stream) == ("One moment.", [OSLO, ROME])
    assert len(proxy.server.requests) == 1


def test_the_same_call_gets_a_new_id_each_time(proxy, stream):
    proxy.script(written(OSLO, ROME))
    choices = [proxy.complete(stream).choices[0] for _ in range(2)]
    assert len({call.id for choice in choices for call in choice.message.tool_calls}) == 4
    assert {choice.finish_reason for choice in choices} == {"tool_calls"}


def test_a_damaged_call_is_repaired_and_keeps_its_id(proxy, stream):
    proxy.script(extracted("functions.weather", "{city: 'Rome', days: '2',}"))
    [call] = proxy.complete(stream).choices[0].message.tool_calls
    assert (call.id, call.function.name) == ("call_1", "weather")
    assert call.function.arguments == '{"city": "Rome", "days": 2}'


def test_a_draft_is_reasoning_and_never_a_call(proxy, stream):
    proxy.script(f"<think>{written(ROME)} No.</think>{written(OSLO)}")
    assert proxy.said(stream) == ("", [OSLO])
    assert proxy.complete(stream).choices[0].message.reasoning_content == f"{written(ROME)} No."
    proxy.script(f"{written(ROME)}\nNo.\n</think>\n{written(OSLO)}")
    assert proxy.said(stream)[1] == [OSLO]


def test_a_refused_call_is_sent_back_and_the_usage_adds_up(proxy, stream):
    first, second = written(NO_CITY, text="Let me see."), written(ROME, text="Let me see.")
    proxy.script(*(LLMReply(text, finish_reason="stop", usage=Usage(10, 3)) for text in (first, second)))
    options = {"stream_options": {"include_usage": True}} if stream else {}
    done = proxy.complete(stream, **options)
    assert (done.choices[0].message.content, len(done.choices[0].message.tool_calls)) == ("Let me see.", 1)
    assert (done.usage.prompt_tokens, done.usage.completion_tokens) == (20, 6)
    _, echo, request = proxy.server.sent["messages"]
    assert (echo["content"], "`city` (string) is required" in request["content"]) == (first, True)
    assert proxy.server.requests[-1].headers["authorization"] == "Bearer sk-test"


@pytest.mark.parametrize(
    "again",
    [
        written(OSLO, ROME),
        written(ROME),
        '{"city": "Rome", "days": 2}',
        'weather({"city": "Rome", "days": 2})',
    ],
)
def test_a_valid_call_beside_a_refused_one_arrives_once(proxy, stream, again):
    proxy.script(written(OSLO, NO_CITY), again)
    assert proxy.said(stream) == ("", [OSLO, ROME])


def test_so_does_one_beside_a_call_to_a_tool_that_does_not_exist(proxy, stream):
    proxy.script(written(OSLO, ("clock", {})), written(TIME))
    assert proxy.said(stream) == ("", [OSLO, TIME])


def test_the_model_may_answer_a_refusal_in_words_but_not_with_nothing(proxy, stream):
    proxy.script(extracted("weather", "{}"), "", "Which city?")
    choice = proxy.complete(stream).choices[0]
    assert (choice.message.content, choice.message.tool_calls, choice.finish_reason) == (
        "Which city?",
        None,
        "stop",
    )


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (written(OSLO, NO_CITY), "missing_argument"),
        (written(("book", {})), "unknown_tool"),
        (LLMReply(written(ROME)[:-20], finish_reason="length"), "truncated"),
        (extracted("weather", '{"city": "Ro'), "truncated"),
        (extracted("get_time", "", "length"), "truncated"),
        (extracted("", "", "length"), "truncated"),
        (extracted("weather", '{"city": "Ro"}', "length"), "truncated"),
    ],
)
def test_after_the_retries_a_refusal_is_an_error_and_no_call_has_passed(proxy, stream, reply, code):
    proxy.script(reply)
    seen = []
    with pytest.raises(openai.APIError) as caught:
        seen.extend(proxy.create(stream=stream))
    assert (caught.value.type, caught.value.code, len(proxy.server.requests)) == (
        "invalid_tool_call",
        code,
        3,
    )
    assert not any(
        choice.delta.tool_calls or choice.finish_reason for each in seen for choice in each.choices
    )
    assert len(proxy.server.sent["messages"]) == 3


def test_only_the_last_call_of_a_cut_reply_is_in_doubt(proxy, stream):
    calls = [RawCall("get_time", "{}", "a"), RawCall("weather", '{"city": "Ro"}', "b")]
    proxy.script(LLMReply(tool_calls=calls, finish_reason="length"), written(ROME))
    assert proxy.said(stream) == ("", [TIME, ROME])


@pytest.mark.parametrize("before", [[], [written(NO_CITY)]], ids=["first", "repair"])
@pytest.mark.parametrize(("reason", "refusal"), [("stop", "I cannot."), ("content_filter", None)])
def test_a_server_that_declines_is_not_asked_again(proxy, stream, before, reason, refusal):
    events = Events([chunk(role="assistant", refusal=refusal), chunk(reason), DONE])
    proxy.script(*before, events if stream else Whole(completion(reason, refusal=refusal)))
    answer = proxy.create(stream=stream, tool_choice="required")
    choices = [choice for each in (answer if stream else [answer]) for choice in each.choices]
    said = "".join((each.delta if stream else each.message).refusal or "" for each in choices)
    assert (said or None, choices[-1].finish_reason) == (refusal, reason)
    assert len(proxy.server.requests) == len(before) + 1


@pytest.mark.parametrize("echoed", ["", "Well: "])
def test_a_prefill_and_its_refused_reply_go_back_as_one_turn(proxy, echoed):
    proxy.script(echoed + written(NO_CITY), written(OSLO))
    messages = [*proxy.request["messages"], {"role": "assistant", "content": "Well: "}]
    assert proxy.said(False, messages=messages, extra_body={"continue_final_message": True}) == ("", [OSLO])
    _, echo, _ = proxy.server.sent["messages"]
    assert echo["content"] == f"Well: {written(NO_CITY)}"
    assert "continue_final_message" not in proxy.server.sent


def test_a_server_may_answer_a_streamed_repair_request_whole(proxy):
    proxy.script(
        written(NO_CITY, text="Wait."), Whole({"choices": [{"message": {"content": "Which city?"}}]})
    )
    assert proxy.said(stream=True) == ("Wait.\n\nWhich city?", [])


def test_the_client_does_not_multiply_the_retries(proxy):
    proxy.script(written(NO_CITY))
    with pytest.raises(openai.InternalServerError):
        proxy.client.with_options(max_retries=2).chat.completions.create(**proxy.request)
    assert len(proxy.server.requests) == 3


@pytest.mark.parametrize(
    "failure",
    [LLMError("", kind="rate_limit"), Whole("Slow down.", 429), Whole({"error": {"message": "Slow down."}})],
)
def test_a_failure_of_the_repair_request_reaches_the_client(proxy, stream, failure):
    proxy.script(written(NO_CITY), failure)
    with pytest.raises(openai.APIError) as caught:
        proxy.complete(stream)
    assert "Slow down." in str(caught.value.body)


@pytest.mark.parametrize(
    "choice",
    [
        named("weather"),
        {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [named("weather")]}},
    ],
)
def test_a_chosen_tool_is_insisted_on(proxy, stream, choice):
    proxy.script(written(TIME), "Sunny.", written(OSLO))
    assert proxy.said(stream, tool_choice=choice) == ("", [OSLO])
    assert proxy.server.sent["tool_choice"] == choice


def test_required_takes_any_call_and_none_reads_no_call(proxy, stream):
    proxy.script("", written(TIME))
    assert proxy.said(stream, tool_choice="required") == ("", [TIME])
    assert proxy.said(stream, tool_choice="none") == (written(TIME), [])


def test_without_parallel_calls_the_first_is_kept(proxy, stream):
    proxy.script(written(OSLO, ROME))
    assert proxy.said(stream, parallel_tool_calls=False) == ("", [OSLO])


def test_without_parallel_calls_a_repaired_call_is_not_overtaken(proxy, stream):
    proxy.script(written(NO_CITY, ROME), written(OSLO))
    assert proxy.said(stream, parallel_tool_calls=False) == ("", [OSLO])


def test_each_of_several_choices_is_settled_by_itself(proxy, stream):
    texts = [written(OSLO), "Sunny.", written(NO_CITY)]

    def at(index, body):
        return body["choices"][0] | {"index": index}

    whole = Whole({"choices": [at(index, completion(content=text)) for index, text in enumerate(texts)]})
    pieces = [
        {"choices": [at(i, chunk(content=text[start : start + 5])) for i, text in enumerate(texts)]}
        for start in range(0, 100, 5)
    ]
    events = Events([*pieces, *({"choices": [at(index, chunk("stop"))]} for index in (1, 0, 2)), DONE])
    proxy.script(events if stream else whole, written(TIME))
    choices = proxy.complete(stream, n=3).choices
    names = [[call.function.name for call in choice.message.tool_calls or ()] for choice in choices]
    assert names == [["weather"], [], ["get_time"]]
    assert [(each.index, each.finish_reason) for each in choices] == [
        (0, "tool_calls"),
        (1, "stop"),
        (2, "tool_calls"),
    ]
    assert "n" not in proxy.server.sent


@pytest.mark.parametrize(
    "end",
    [[HANG_UP], [], [b"data: {broken\n\n", chunk("stop"), DONE], [{"error": {"message": "No memory."}}]],
)
def test_a_stream_that_breaks_off_is_an_error_and_gives_no_call(proxy, end):
    proxy.script(Events([chunk(content=written(OSLO, text="Wait.")), 0.05, *end]))
    seen = []
    with pytest.raises(openai.APIError) as caught:
        seen.extend(each.choices[0].delta for each in proxy.create(stream=True))
    assert caught.value.body["message"]
    assert [(delta.content, delta.tool_calls) for delta in seen] == [("Wait.", None)]


@pytest.mark.parametrize(
    "event",
    [
        b'error: {"message": "No memory."}',
        b'event: error\ndata: {"message": "No memory."}',
        b'event:error\r\ndata: {"error": {"message": "No memory."}}',
        b"event: error\ndata: No memory.",
    ],
)
def test_an_error_in_a_stream_is_passed_on_however_it_is_written(proxy, event):
    proxy.script(Events([chunk(content="Wait."), event + b"\n\n", DONE]))
    with pytest.raises(openai.APIError, match="No memory"):
        proxy.complete(stream=True)


def test_with_a_dialect_tools_and_history_become_text(started, stream):
    proxy = started("--dialect", "react", "--max-retries", "0", "--timeout", "2")
    proxy.script(written(OSLO, dialect="react"), "Final Answer: It is mild.")
    call = proxy.complete(stream).choices[0].message.tool_calls[0]
    entry = {"id": call.id, "type": "function", "function": call.function.model_dump()}
    history = [
        {"role": "assistant", "tool_calls": [entry]},
        {"role": "tool", "tool_call_id": call.id, "content": "9"},
    ]
    assert proxy.said(stream, messages=proxy.request["messages"] + history) == ("It is mild.", [])
    system, _, said, told = proxy.server.sent["messages"]
    assert "tools" not in proxy.server.sent and '"name": "weather"' in system["content"]
    assert (said["content"], told) == (
        written(OSLO, dialect="react"),
        {"role": "user", "content": "Observation: 9"},
    )


def test_a_silent_server_times_out(started):
    proxy = started("--dialect", "react", "--max-retries", "0", "--timeout", "2")
    proxy.script(Events([chunk(content="Hm"), 30]))
    with pytest.raises(openai.APIError, match="did not answer in time"):
        proxy.complete(stream=True)
