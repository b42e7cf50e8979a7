from turnplan.adapters.llm.history import paired
from turnplan.ports import Message, ToolCall

CALLS = Message("assistant", tool_calls=[ToolCall("c1", "f", {}), ToolCall("c2", "g", {})])
FIRST, SECOND = (Message("tool", "ok", tool_call_id=call.id, name=call.name) for call in CALLS.tool_calls)
USER = Message("user", "Hi")


def test_a_whole_history_is_unchanged():
    history = [USER, CALLS, FIRST, SECOND, CALLS, FIRST, SECOND, Message("assistant", "Done."), USER]
    assert paired(history) == history


def test_nothing_comes_between_a_call_and_its_result():
    assert paired([CALLS, USER, SECOND, FIRST]) == [CALLS, FIRST, SECOND, USER]


def test_a_call_whose_result_was_trimmed_is_told_so():
    assert paired([CALLS, FIRST, USER])[2] == Message("tool", "This call has no result.", (), "c2", "g")


def test_a_result_whose_call_was_trimmed_is_kept_as_text():
    assert paired([FIRST, USER]) == [Message("user", "Result of f: ok"), USER]
