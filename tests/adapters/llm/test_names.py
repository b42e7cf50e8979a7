import re

from hypothesis import example, given
from hypothesis import strategies as st

from support.asking import ask
from turnplan.adapters.llm.names import ToolNames
from turnplan.ports import LLMReply, RawCall, ToolSpec


def sent_for(names):
    request = ask(tools=[ToolSpec(name) for name in names])
    mapping = ToolNames(request)
    return mapping, [tool.name for tool in mapping.outward(request).tools]


@given(st.lists(st.text("a._ 1天", min_size=1, max_size=4) | st.text(min_size=1, max_size=90), unique=True))
@example(["a.b", "a_b", "a b", "x" * 70 + "1", "x" * 70 + "2", "天气", "时间", "ok\n"])
def test_any_names_become_accepted_distinct_ones_and_come_back(names):
    mapping, sent = sent_for(names)
    assert all(re.fullmatch("[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in sent)
    reply = mapping.inward(LLMReply(tool_calls=[RawCall(name) for name in sent]))
    assert [call.name for call in reply.tool_calls] == names


def test_an_accepted_name_is_kept_and_a_dotted_one_stays_readable():
    assert sent_for(["a_b", "get-time", "math.add"])[1] == ["a_b", "get-time", "math_add"]


def test_a_name_is_restored_in_a_call_left_in_the_text_but_not_in_prose():
    mapping, _ = sent_for(["math.add"])
    reply = mapping.inward(LLMReply('I use math_add. <tool_call>{"name": "math_add"}</tool_call>'))
    assert reply.text == 'I use math_add. <tool_call>{"name": "math.add"}</tool_call>'
