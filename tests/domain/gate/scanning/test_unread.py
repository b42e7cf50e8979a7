"""What is meant as a call never passes as an answer, and an answer is never taken for a call."""

import pytest

from support.gate import OSLO, pairs, parser_for
from turnplan import RepairPolicy, ToolCallParser
from turnplan.domain import AskAgain, Problem

CITY = '{"city": "Oslo"}'
CALL = '{"name": "weather", "arguments": {"city": "Oslo"}}'
HERMES = f"<tool_call>{CALL}</tool_call>"
KIMI = f"<|tool_call_begin|>functions.weather:0<|tool_call_argument_begin|>{CITY}<|tool_call_end|>"
FUNCTION = "<function=weather>\n<parameter=city>\nOslo\n</parameter>\n</function>"
UNKNOWN = [
    f"<|use|>weather{CITY}<|done|>",
    f"<|use|>Weather {CITY}<|done|>",
    f"我来查<｜调用｜>weather{CITY}",
    'Sure <|use|> weather(city="Oslo")',
    f"Let me look.\n<tool_use><name>weather</name><input>{CITY}</input></tool_use>",
    f"Let me look.<acmeCall>{CALL}",
    '<acme:run name="weather"><city>Oslo</city></acme:run>',
    '<execute>weather(city="Oslo")</execute>',
    "<weather><city>Oslo</city></weather>",
    '<weather city="Oslo"/>',
    f"[TOOL_REQUEST]{CALL}[END_TOOL_REQUEST]",
    f"✿FUNCTION✿: weather\n✿ARGS✿: {CITY}",
    "weather<arg_key>city</arg_key><arg_value>Oslo</arg_value>",
    "<tool_use>\nname: weather\ncity: Oslo",
    "<tool_use> weather city=Oslo",
    '<weather city="Oslo">',
    '<call:weather city="Oslo" />',
    "<weather>Oslo</weather>",
    f"<weather>{CITY}",
    f"<api>\n{CALL}\n</api>",
    f"[unused3][{CALL}][unused4]",
    "<|use|>`weather` Oslo<|done|>",
]


@pytest.mark.parametrize("dialect", ["auto", "hermes", "glm47"])
@pytest.mark.parametrize("text", UNKNOWN)
def test_unknown_markup_that_names_a_tool_is_a_problem(dialect, text):
    parser = parser_for(dialect)
    reading, stream = parser.parse(text, "stop"), parser.stream()
    [problem] = reading.problems
    assert (reading.calls, problem.code, problem.name, problem.raw) == ((), "unknown_markup", "weather", text)
    assert "markup" in problem.message and isinstance(RepairPolicy().decide(reading), AskAgain)
    events = [event for char in text for event in stream.feed(char)] + stream.flush("stop")
    assert [event for event in events if isinstance(event, Problem)] == [problem]


@pytest.mark.parametrize("text", UNKNOWN)
def test_it_is_text_in_code_in_reasoning_or_where_no_such_tool_is_offered(text):
    assert parser_for("auto").parse(f"They write:\n```\n{text}\n```", "stop").ok
    assert parser_for("auto").parse(f"Hm. {text}</think>No.", "stop").ok
    assert ToolCallParser([{"name": "other"}]).parse(text, "stop").ok


@pytest.mark.parametrize(
    "text",
    [
        'Use the <b>search</b> box, <code>weather("Oslo")</code> or <a href="/weather">weather</a>.',
        '<form action="save"><input name="search"><span class="tooltip">Go</span></form>',
        "Usage: search <args>",
        "It is a List<Tool> with search in it.",
        "The token <|im_sep|> splits turns, and weather is a tool.",
        "It is written `<acme_call>weather</acme_call>`.",
        "A call looks like this: <acme_call>weather</acme_call>",
        "<final_thought>Check the weather.</final_thought>",
        "[NOTE] weather is down.",
        "<|begin_of_box|>42<|end_of_box|>",
        "Usage: search <query> [OPTIONS] [ARGS]",
        "[ACTION] Ask about the weather.",
        '<search><form action="/find"></form></search>',
        "<report><get_time>noon</get_time></report>",
        '<script>search("x")</script><label>search(query)</label>',
        '<html><h1>search</h1><param name="movie" value="a"></html>',
        '<?xml version="1.0"?>\n<tools><tool name="search"/></tools>',
        '/// <param name="query">What to search for.</param>\nvoid Find(string query);',
        "Add this:\n\n    <function>search</function>\n\nThen restart.",
        "<plugin>\n<artifactId>search</artifactId>\n</plugin>",
        "The token <|im_end|> ends a turn.",
        "```python\nprint('<|im_end|>')\n```\nThat is all.",
        "- weather(city)\n- search(query)",
        "[weather, search]",
        "`search` (query)",
        '```json\n{"name": "weather", "arguments": {...}}\n```',
    ],
)
def test_prose_and_code_that_mention_a_tool_stay_text(text):
    reading = parser_for("auto").parse(text, "stop")
    assert (reading.calls, reading.problems, reading.text) == ((), (), text)


def test_markup_that_a_server_has_read_and_left_in_the_text_is_no_problem():
    message = {"content": UNKNOWN[0], "tool_calls": [{"name": "weather", "arguments": CITY}]}
    assert parser_for("auto").parse_message(message).ok
    message["content"] = "<|use|>search{}<|done|>"
    assert [problem.name for problem in parser_for("auto").parse_message(message).problems] == ["search"]


def test_an_unknown_wrapper_does_not_spoil_a_known_call():
    reading = parser_for("auto").parse(f"I use weather.<acme_call>{FUNCTION}</acme_call>I used weather.")
    assert (pairs(reading.calls), reading.problems) == (pairs([OSLO]), ())


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>\n<function=NAME\nSorry, again:\n<tool_call>\n{FUNCTION}\n</tool_call>",
        f'<tool_call>\n{{"name": "wea\nThat\'s wrong.\n{HERMES}',
        f"<tool_call>weather\nOops.\n{HERMES}",
        f"<tool_call>weather\n## Again, as in http://a/b\n{HERMES}",
        f"<|tool_call_begin|>functions.wea{KIMI}",
        f"[TOOL_CALLS]wea sorry [TOOL_CALLS]weather[ARGS]{CITY}",
    ],
)
def test_a_false_start_is_refused_without_the_call_after_it(text):
    reading = parser_for("auto").parse(text, "stop")
    assert (pairs(reading.calls), len(reading.problems), reading.text) == (pairs([OSLO]), 1, "")


@pytest.mark.parametrize("comment", ["{/* ", "{// ", "{# ", "/* "])
def test_a_call_inside_the_comment_of_a_false_start_is_not_run(comment):
    reading = parser_for("auto").parse(f"<tool_call>{comment}" * 3 + HERMES.replace("\n", ""), "stop")
    assert (reading.calls, len(reading.problems)) == ((), 1)


@pytest.mark.parametrize(
    "start",
    [
        "<tool_call>\n<function=save\n<parameter=text>\n",
        "<tool_call>\n<function=save>\n<parameter=text>\n",
        '<tool_call>{"name": "save", "arguments": {"text": so ',
    ],
)
def test_a_call_inside_the_value_of_a_damaged_one_is_no_fresh_start(start):
    reading = parser_for("auto").parse(start + HERMES, "stop")
    assert (reading.calls, reading.ok) == ((), False)


def test_a_call_that_a_cut_value_quotes_never_runs():
    text = '<invoke name="save"><parameter name="text">Write <invoke name="get_time"></invoke> to'
    reading = parser_for("auto").parse(text, "length")
    assert (reading.calls, [problem.code for problem in reading.problems]) == ((), ["truncated"])


@pytest.mark.parametrize(
    "section",
    ["<|tool_calls_section_begin|><|tool_calls_section_end|>", "<minimax:tool_call>\n</minimax:tool_call>"],
)
def test_an_empty_section_is_no_cut(section):
    reading = parser_for("auto").parse(f"Hi.{section}", "stop")
    assert ([problem.code for problem in reading.problems], reading.text) == (["syntax"], "Hi.")
