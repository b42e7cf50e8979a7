import pytest
from hypothesis import given

from support.gate import closed
from turnplan import RepairPolicy
from turnplan.adapters.testing import strings
from turnplan.domain import ValueParser
from turnplan.domain.gate.dialects.dialect import Dialect, Form, Reasoning

SCHEMA = closed(["n"], n="integer", note="string")
PARSER = ValueParser(SCHEMA)


@pytest.mark.parametrize(
    "text",
    [
        '{"n": 1}',
        '[THINK]{"n": 2}[/THINK]{"n": 1}',
        'Sure [1], with {braces}:\n```json\n{n: "1",}\n```\nDone.',
        '<think>{"n": 2}</think>{"n": 1}',
        'Maybe {"n": "2\n</think>\n{"n": 1}',
        '{"n": 1} That is, {"n": 1}.',
        'The form is {"n": ...}, so: {"n": 1}',
        '"{\\"n\\": 1}"',
    ],
)
def test_the_one_value_is_found(text):
    reading = PARSER.parse(text)
    assert (reading.value, reading.problems) == ({"n": 1}, ())


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{"n": 1} or {"n": 2}', "ambiguous"),
        ('{"n": 1}, sorry: {"n": "two"}', "ambiguous"),
        ('{"n": 1}, sorry: {"n": 2', "truncated"),
        ('{"outer": oops, "inner": {"n": 1}}', "not_literal"),
        ('<think>{"n": 1}', "no_value"),
        ("I cannot say.", "no_value"),
        ("{}", "missing_argument"),
    ],
)
def test_anything_else_is_refused(text, code):
    assert [problem.code for problem in PARSER.parse(text).problems] == [code]


def test_tags_inside_a_string_stay_text():
    assert PARSER.parse('{"n": 1, "note": "<think>a</think>"}').value["note"] == "<think>a</think>"


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        ({"enum": ["refund", "other"]}, "<think>Hm.</think> Refund\n", "refund"),
        ({"type": "string"}, '"a [1]"', "a [1]"),
        ({"type": "integer"}, "```\n42\n```", 42),
        ({"type": "array", "items": {"type": "string"}}, 'As [the list] says: ["a"]', ["a"]),
    ],
)
def test_the_value_may_be_of_any_type(schema, text, value):
    assert ValueParser(schema).parse(text).value == value


def test_a_bare_value_that_may_be_cut_is_refused():
    assert ValueParser({"type": "integer"}).parse("42", "length").problems[0].code == "truncated"


def test_a_dialect_adds_its_reasoning_markers():
    mine = Dialect("mine", [Form("@"), Reasoning("<hm>", "</hm>")], call="")
    assert ValueParser(SCHEMA, dialect=mine).parse('<hm>{"n": 2}</hm>{"n": 1}').value == {"n": 1}


def test_the_policy_applies():
    assert PARSER.check({"n": "1"}).repairs == ("coerce_types",)
    assert not ValueParser(SCHEMA, RepairPolicy(repairs=())).check({"n": "1"}).ok


@given(strings(), strings())
def test_no_text_raises(before, after):
    reading = PARSER.parse(f'{before}{{"n": 1}}{after}')
    assert not reading.ok or reading.value == {"n": 1}


def test_prose_in_place_of_an_object_is_refused():
    assert not ValueParser({"type": "object"}).parse("fine").ok


@pytest.mark.parametrize("text", ["```json\r\n3\r\n```", "```json \n3\n```", "\ufeff3"])
def test_line_ends_and_a_byte_order_mark_are_no_part_of_a_scalar(text):
    assert ValueParser({"type": "string"}).parse(text).value == "3"


def test_a_reply_without_content_holds_no_value():
    assert [problem.code for problem in PARSER.parse(None).problems] == ["no_value"]


def test_blocks_of_reasoning_stay_apart():
    assert PARSER.parse('<think>One</think><think>two</think>{"n": 1}').reasoning == "One\ntwo"
