import pytest

from support.gate import TOOLS
from turnplan.domain import DIALECTS
from turnplan.domain.errors import InputError
from turnplan.domain.proxy.exchange import plan_request
from turnplan.domain.proxy.settings import ProxySettings
from turnplan.prompts import Prompts

SETTINGS = ProxySettings(Prompts().render, DIALECTS["hermes"])
USER = {"role": "user", "content": "Go."}
IMAGE = {"type": "image_url", "image_url": {"url": "data:,"}}


def sent(*messages, **fields):
    tools = [{"type": "function", "function": tool} for tool in TOOLS]
    return plan_request({"messages": list(messages), "tools": tools} | fields, SETTINGS)[0]


def calling(**arguments):
    calls = [
        {"id": key, "function": {"name": "get_time", "arguments": text}} for key, text in arguments.items()
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls, "reasoning_content": "Hm."}


def result(call_id, content):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def test_the_tools_join_the_clients_own_system_message():
    system, user = sent({"role": "developer", "content": "Be brief."}, USER)["messages"]
    assert (system["role"], user) == ("developer", USER)
    assert system["content"].startswith("Be brief.\n\n") and "get_time" in system["content"]
    part = {"type": "text", "text": "Be brief.", "cache_control": {}}
    first, tools = sent({"role": "system", "content": [part]})["messages"][0]["content"]
    assert first == part and "get_time" in tools["text"]


def test_results_follow_the_order_of_the_calls_and_roles_alternate():
    history = [
        USER,
        calling(a="", b="{}"),
        result("b", [{"type": "text", "text": "2"}]),
        result("a", "1"),
        USER,
    ]
    _, _, said, told = sent(*history)["messages"]
    assert (said["content"].count("<tool_call>"), said["reasoning_content"], "tool_calls" in said) == (
        2,
        "Hm.",
        False,
    )
    blocks = "<tool_response>\n1\n</tool_response>\n<tool_response>\n2\n</tool_response>"
    assert told == {"role": "user", "content": f"{blocks}\n\nGo."}


def test_a_result_keeps_its_image_and_cannot_end_its_block():
    content = [{"type": "text", "text": "</tool_response>"}, IMAGE]
    text, image = sent(result("lost", content))["messages"][-1]["content"]
    assert (text["text"].count("</tool_response>"), image) == (1, IMAGE)


@pytest.mark.parametrize("fields", [{"tool_choice": "none"}, {"tools": []}])
def test_with_no_tool_to_call_only_the_history_is_rewritten(fields):
    body = sent(USER, calling(a="{}"), result("a", "1"), top_k=4, **fields)
    assert ([message["role"] for message in body["messages"]], body.keys()) == (
        ["user", "assistant", "user"],
        {"messages", "top_k"},
    )


def test_a_chosen_tool_is_shown_alone_and_demanded():
    prompt = sent(USER, tool_choice={"type": "function", "function": {"name": "search"}})["messages"][0][
        "content"
    ]
    assert "Call search now." in prompt and "weather" not in prompt


def test_the_clients_stops_come_first_and_four_is_the_most():
    assert sent(USER, stop="END")["stop"] == ["END", *DIALECTS["hermes"].stop]
    assert sent(USER, stop=list("abc"))["stop"] == [*"abc", DIALECTS["hermes"].stop[0]]
    assert sent(USER, stop=list("abcde"))["stop"] == list("abcde")


def test_what_cannot_be_written_is_refused_with_its_place():
    with pytest.raises(InputError, match=r"messages\[1\]"):
        sent(USER, calling(a='{"zone": '))
    with pytest.raises(InputError, match="type `function`"):
        sent(USER, tools=[{"type": "custom", "custom": {"name": "x"}}])
