"""Each fast path of the gate gives what the full path gives."""

import json
import re
from functools import partial
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from support import scaled
from turnplan import RepairPolicy, ToolCall, ToolCallParser
from turnplan.adapters.testing import damaged_json, rendered_calls, strings
from turnplan.domain import DIALECTS, Dialect, Form, Tags
from turnplan.domain.gate.grammars.elements import Elements
from turnplan.domain.gate.grammars.plain import PlainReader
from turnplan.domain.gate.parsers import tool_calls
from turnplan.domain.gate.scanning.scanner import clean_call
from turnplan.domain.gate.schema import check
from turnplan.domain.gate.schema.quick import quick_test
from turnplan.domain.gate.schema.walk import subschemas
from turnplan.domain.gate.syntax.literals import LiteralReader
from turnplan.domain.gate.values.json import canonical

# Few and close together, so that values often land on a bound or equal a choice.
NUMBERS = [-1, 0, 1, 2, 0.5]
SCALARS = [None, True, False, *NUMBERS, "", "a", "ab", "🌶", "1"]
VALUES = [
    *SCALARS,
    1.0,
    *([], [1], ["a"], *([first, 1] for first in (None, True, "a", [], {})), [1, "a"]),
    *({}, {"a": 1}, {"b": "a"}, {"a": None, "b": [1]}, {"a": {"a": True}}),
]
TYPES = st.sampled_from(["string", "integer", "number", "boolean", "null", "array", "object"])
KEYS = st.sampled_from("ab")
DEFINITIONS = {"$defs": {"Count": {"type": "integer", "minimum": 0}}, "definitions": {"No": False}}


def settings_by_keyword(child):
    bounds = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
    return {
        "type": TYPES | st.lists(TYPES, min_size=1, max_size=3, unique=True),
        **dict.fromkeys(bounds, st.sampled_from(NUMBERS)),
        **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), st.integers(0, 2)),
        "const": st.sampled_from(VALUES),
        "enum": st.lists(st.sampled_from(VALUES), min_size=1, max_size=3),
        "items": child,
        "anyOf": st.lists(child, min_size=1, max_size=2),
        "$ref": st.sampled_from(["#/$defs/Count", "#/definitions/No"]),
        "properties": st.dictionaries(KEYS, child),
        "required": st.lists(KEYS, unique=True),
        "additionalProperties": child,
    }


KEYWORDS = list(settings_by_keyword(st.nothing()))


@st.composite
def schemas_with(draw, *keywords, depth=2):
    child = st.builds(dict, type=TYPES) | st.booleans()
    if depth:
        child |= schemas_with(depth=depth - 1)
    table = settings_by_keyword(child)
    others = draw(st.lists(st.sampled_from(KEYWORDS), max_size=2))
    return {keyword: draw(table[keyword]) for keyword in (*keywords, *others)}


def disagreements(compile_test, schema):
    """The quick test may pass on only what it cannot compare exactly: 1.0, and a list or map as a choice."""
    schema = schema | DEFINITIONS
    quick, full = compile_test(schema), Draft202012Validator(schema).is_valid
    choices = [each for part in subschemas(schema) for each in (part.get("const"), *part.get("enum", ()))]
    is_exact = all(canonical(choice) in map(canonical, SCALARS) for choice in choices)
    return [
        value
        for value in VALUES
        if quick(value) != full(value) and (quick(value) or (is_exact and canonical(value) != "1.0"))
    ]


@pytest.mark.parametrize("keyword", KEYWORDS)
@settings(max_examples=40)
@given(data=st.data())
def test_the_quick_test_agrees_with_jsonschema(keyword, data):
    assert disagreements(quick_test, data.draw(schemas_with(keyword))) == []


@pytest.mark.parametrize("keyword", KEYWORDS)
def test_that_property_fails_for_a_quick_test_that_ignores_a_keyword(keyword):
    def ignoring(schema):
        return quick_test({name: setting for name, setting in schema.items() if name != keyword})

    search = settings(max_examples=40, phases=[Phase.generate])
    assert keyword in find(schemas_with(keyword), partial(disagreements, ignoring), settings=search)


def test_that_property_draws_every_keyword_that_the_quick_test_knows():
    tried = [*VALUES, "string", [{}], "#/$defs/Count"]
    known = {
        keyword
        for keyword in Draft202012Validator.VALIDATORS
        if any(quick_test({keyword: setting} | DEFINITIONS) for setting in tried)
    }
    assert known == set(KEYWORDS)


def parsers_of(schema):
    """One as it is, and one that always asks jsonschema."""
    tools = [{"name": "f", "parameters": {"type": "object", "properties": {"x": schema}} | DEFINITIONS}]
    with patch.object(check, "quick_test", return_value=None):
        full = ToolCallParser(tools)
    return ToolCallParser(tools), full


@given(schemas_with("type"))
def test_a_value_is_checked_and_typed_as_it_is_without_the_quick_test(schema):
    quick, full = parsers_of(schema)
    for value in VALUES:
        assert repr(quick.check("f", {"x": value})) == repr(full.check("f", {"x": value}))
    for raw in (
        "",
        "a",
        "0",
        "1",
        "-1",
        "-0",
        "01",
        "1.0",
        " 1",
        "true",
        "True",
        "null",
        "[1]",
        "[1,]",
        '{"a": 1}',
    ):
        text = f"<function=f><parameter=x>{raw}</parameter></function>"
        assert repr(quick.parse(text)) == repr(full.parse(text))


@st.composite
def nearly_clean_calls(draw):
    """One call in Hermes form. Any of its parts may be unusual, and mostly none or one is."""
    rendered = draw(rendered_calls("hermes"))
    call = rendered.calls[0]
    arguments, space = json.dumps(call.arguments, ensure_ascii=draw(st.booleans())), st.text(" \n\t\u3000")
    parts = [
        ("", space | strings()),
        ("<tool_call>\n", space.map("<tool_call>{}".format)),
        ('{"name": "', st.just('{"name":"')),
        (call.name, st.sampled_from([call.name.upper(), f"functions.{call.name}", "other", "FinalAnswer"])),
        ('", "arguments": ', st.just('","arguments":')),
        (arguments, damaged_json(call.arguments) | strings().map(lambda text: json.dumps({"city": text}))),
        ("}", st.sampled_from(["", "}}", ', "id": "a1b2c3d4e"}'])),
        ("\n</tool_call>", space | space.map("{}</tool_call>".format)),
        ("", space | strings() | st.just(rendered.text)),
    ]
    unusual = draw(st.sets(st.sampled_from(range(len(parts))), max_size=2))
    text = "".join(draw(other) if at in unusual else usual for at, (usual, other) in enumerate(parts))
    return rendered.tools, text, not unusual and "\\" not in arguments


@settings(max_examples=scaled(300))
@given(
    nearly_clean_calls(),
    st.sampled_from(["hermes", "auto", "loose"]),
    st.sampled_from([None, "stop", "length"]),
    st.sampled_from([RepairPolicy(), RepairPolicy(repairs=())]),
    st.sampled_from([False, False, True]),
)
def test_the_shortcut_for_one_clean_call_agrees_with_the_scanner(
    drawn, dialect, finish, policy, in_reasoning
):
    tools, text, is_clean = drawn
    parser = ToolCallParser(tools, dialect, policy, in_reasoning)
    with patch.object(tool_calls, "clean_call", return_value=None):
        scanned = parser.parse(text, finish)
    assert repr(parser.parse(text, finish)) == repr(scanned)
    assert clean_call(text) or not is_clean


WITH_TAGS = [name for name, each in DIALECTS.items() if isinstance(each.forms[0].grammar, Tags | Elements)]
TYPED = {"a": "string", "b": "integer", "c": "boolean", "d": "array", "e": ["string", "null"]}
TYPED_TOOL = {"name": "f", "parameters": {"properties": {key: {"type": kind} for key, kind in TYPED.items()}}}
TEXTS = ["", " ", "\n", "\nx\n", "\r\nx\r\n", "x", "1", "null", "[1]", "x]]>", ">\nx", "</a>", "\ud83c\udf36"]
TAG = re.compile(r"(?:\]<\]minimax\[>\[)?<[^<>]+>")


def nearly_plain_calls(dialect, random):
    """One or two calls: as they are, with a tag put in a second place, cut, and with a key repeated."""
    values = [*TEXTS, 1, True, None, []]
    keys = random.sample([*TYPED, "other", " a"], random.randint(1, 3))
    call = ToolCall("abcdefghi", "f", {key: random.choice(values) for key in keys})
    text = DIALECTS[dialect].show_calls([call] * random.randint(1, 2))
    tags = list(TAG.finditer(text))
    at = random.choice(tags).end()
    repeated = text[:at] + random.choice(tags)[0] + text[at:]
    return text, repeated, text[:at], f"{text}x{tags[-3][0]}", re.sub(r"\b[b-e]\b", "a", text)


@pytest.mark.parametrize("dialect", WITH_TAGS)
def test_the_shortcut_for_plain_tags_agrees_with_the_full_reader(dialect):
    parser, random = ToolCallParser([TYPED_TOOL], dialect), Random(0)
    texts = [text for _ in range(scaled(90)) for text in nearly_plain_calls(dialect, random)]
    replies = [(text, random.choice([None, "stop", "length"])) for text in texts]
    with patch.object(PlainReader, "close", return_value=False):
        in_full = [repr(parser.parse(*reply)) for reply in replies]
    assert [repr(parser.parse(*reply)) for reply in replies] == in_full


@pytest.mark.parametrize("dialect", WITH_TAGS)
def test_a_clean_call_in_tags_takes_the_shortcut(dialect):
    call = ToolCall("abcdefghi", "f", {"a": "x y", "b": 1})
    with patch.object(LiteralReader, "put") as step_of_a_full_reader:
        reading = ToolCallParser([TYPED_TOOL], dialect).parse(DIALECTS[dialect].show_calls([call]))
    assert reading.calls[0].arguments == call.arguments
    assert not step_of_a_full_reader.called


def test_a_tag_without_angle_brackets_does_not_hide_in_a_plain_value():
    tags = Tags(r"@(?P<key>\w+):", ";", "@$key:$value;")
    parser = ToolCallParser([TYPED_TOOL], Dialect("mine", [Form("<go {name}>", tags, "</go>")], call=""))
    assert parser.parse("<go f>@a:x;@b:1;</go>").calls[0].arguments == {"a": "x", "b": 1}


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("qwen3_coder", "<function=f>\n<parameter=a>>\nx\n</parameter>\n</function>"),
        ("minicpm5", '<function name="f"><param name="a">x]]></param></function>'),
    ],
)
def test_the_end_of_a_damaged_tag_does_not_pass_as_a_plain_value(dialect, text):
    assert [problem.code for problem in ToolCallParser([TYPED_TOOL], dialect).parse(text).problems] == [
        "ambiguous"
    ]
