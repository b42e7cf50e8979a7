import subprocess
import sys

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.gate import closed
from turnplan import ToolCallParser
from turnplan.adapters.testing import arguments_for, schemas
from turnplan.domain import DIALECTS, Problem, ToolCall
from turnplan.domain.errors import SetupError
from turnplan.domain.gate.calls.arguments import meaning_of
from turnplan.domain.gate.schema.quick import quick_test
from turnplan.domain.gate.values.json import canonical

INTEGER, STRING, NULL = ({"type": name} for name in ("integer", "string", "null"))
COUNT = {"$ref": "#/$defs/Count"}
TREE = {
    "anyOf": [
        INTEGER,
        *(closed(["of", "op"], of={"$ref": "#/$defs/Tree"}, op={"const": op}) for op in ("not", "neg")),
    ]
}


def parser_of(schema, required=("x",)):
    parameters = closed(required, x=schema) | {"$defs": {"Count": INTEGER, "Tree": TREE}}
    return ToolCallParser([{"name": "f", "parameters": parameters}])


@pytest.mark.parametrize(
    ("schema", "given", "expected"),
    [
        (INTEGER, "7312984410057720833", 7312984410057720833),
        (INTEGER, 3.0, 3),
        (COUNT, "-3", -3),
        ({"allOf": [COUNT]}, "3.0", 3),
        ({"anyOf": [COUNT, NULL]}, "None", None),
        ({"oneOf": [INTEGER, STRING]}, "007", "007"),
        ({"type": ["integer", "string"]}, "7", "7"),
        ({"type": "boolean"}, "True", True),
        (STRING, 731, "731"),
        (STRING, " a\n", " a\n"),
        ({"type": "array", "items": COUNT}, "['1', 2]", [1, 2]),
        ({"type": "array", "prefixItems": [INTEGER, STRING]}, ["1", "2"], [1, "2"]),
        ({"type": "array", "items": [INTEGER, STRING]}, ["1", "2"], [1, "2"]),
        ({"type": "object", "additionalProperties": INTEGER}, {"a": "1"}, {"a": 1}),
        ({"enum": ["dark_blue", "red"]}, "Dark-Blue", "dark_blue"),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "string", "nullable": True}, None, None),
        ({"type": "number", "multipleOf": 0.01}, 19.99, 19.99),
        ({"type": "string", "format": "date-time"}, "2030-01-31T14:30:00", "2030-01-31T14:30:00"),
        ({"$ref": "#/$defs/Tree"}, {"of": "1", "op": "NEG"}, {"of": 1, "op": "neg"}),
    ],
)
def test_a_value_is_repaired_by_its_schema_and_only_once(schema, given, expected):
    parser = parser_of(schema)
    call = parser.check("f", {"x": given})
    assert canonical(call.arguments) == canonical({"x": expected})
    assert parser.check("f", call.arguments, call.id) == ToolCall(call.id, "f", call.arguments)


@pytest.mark.parametrize(
    ("schema", "given", "said"),
    [
        (INTEGER, True, "`x` must be of type integer, but is true."),
        (INTEGER, "007", "integer"),
        (INTEGER, "1,250", "integer"),
        (INTEGER, 7312984410057720833.0, "lost digits"),
        (INTEGER, None, "integer"),
        ({"type": "number"}, "NaN", "number"),
        ({"type": "boolean"}, 1, "boolean"),
        (STRING, 1.10, "string"),
        ({"type": "array"}, "a", "array"),
        ({"enum": ["Ab", "aB"]}, "ab", "one of"),
        ({"enum": ["15", "A"]}, "1.5", "one of"),
        ({"enum": ["15", "A"]}, "A-", "one of"),
        ({"anyOf": [INTEGER, NULL]}, "a", "integer; null"),
        ({"anyOf": [closed(["a"], a=INTEGER), NULL]}, {"a": "b"}, "`x.a` must be of type integer"),
        (closed(["order_id"], order_id=STRING), {"orderId": "1"}, "Did you mean it by `orderId`?"),
        ({"type": "string", "format": "date"}, "2030-02-30", "like 2030-01-31"),
        ({"type": "string", "format": "email"}, "nobody", "email"),
        ({"pattern": r"^\d+$"}, "12\n", "pattern"),
        ({"pattern": r"^[\d]+$"}, "１２", "pattern"),
        ({"pattern": r"^(a|aa)+$"}, "a" * 80 + "!", "too long"),
        ({"patternProperties": {"^(a|aa)+$": INTEGER}}, {"a" * 80 + "!": 1}, "too long"),
        ({"uniqueItems": True}, [{"a": 1}, {"a": 1.0}], "repeat"),
        ({"$ref": "file:///no/such/schema.json"}, 1, "never fetched"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_with_the_reason(schema, given, said):
    problem = parser_of(schema).check("f", {"x": given})
    assert isinstance(problem, Problem) and said in problem.message


@pytest.mark.parametrize(
    ("schema", "raw", "expected"),
    [
        ({"type": ["string", "null"]}, "None", None),
        ({"type": ["string", "null"]}, "none", "none"),
        ({"anyOf": [{"enum": ["None", "all"]}, NULL]}, "None", "None"),
        ({"anyOf": [STRING, INTEGER]}, "42", 42),
        ({"anyOf": [STRING, INTEGER]}, "0042", "0042"),
        ({"anyOf": [STRING, INTEGER]}, "1.50", "1.50"),
        ({}, "[1]", [1]),
        ({}, "a b", "a b"),
    ],
)
def test_text_between_tags_takes_its_type_from_the_schema(schema, raw, expected):
    [call] = parser_of(schema).parse(f"<function=f><parameter=x>{raw}</parameter></function>").calls
    assert (call.arguments["x"], type(call.arguments["x"]), call.repairs) == (expected, type(expected), ())


def test_null_is_dropped_only_for_an_optional_field_that_rejects_it():
    assert parser_of(INTEGER, required=()).check("f", {"x": None}).arguments == {}
    assert parser_of({"anyOf": [INTEGER, NULL]}, required=()).check("f", {"x": None}).arguments == {"x": None}


def test_a_deep_recursive_union_is_checked_without_blowing_up():
    value = "bad"
    for _ in range(40):
        value = {"of": value, "op": "neg"}
    assert parser_of({"$ref": "#/$defs/Tree"}).check("f", {"x": value}).code == "invalid_argument"


@pytest.mark.parametrize("schema", [{"type": "dict"}, {"minimum": "1"}, {"pattern": "("}, {"required": True}])
def test_a_malformed_schema_is_reported_when_the_parser_is_built(schema):
    with pytest.raises(SetupError, match="the tool 'f'"):
        parser_of(schema)


@given(schemas(), schemas().flatmap(arguments_for), st.data())
def test_the_quick_test_and_every_call_agree_with_jsonschema(schema, other, data):
    assert quick_test(schema)(data.draw(arguments_for(schema)))
    assert not quick_test(schema)(other) or jsonschema.Draft202012Validator(schema).is_valid(other)
    outcome = ToolCallParser([{"name": "f", "parameters": schema}]).check("f", other)
    assert isinstance(outcome, Problem) or jsonschema.Draft202012Validator(schema).is_valid(outcome.arguments)


def test_a_good_call_to_a_plain_tool_imports_nothing_heavy():
    program = """
import sys, turnplan
parser = turnplan.ToolCallParser([{"name": "f", "parameters": {"properties": {"a": {"type": "integer"}}}}])
assert parser.parse('<tool_call>{"name": "f", "arguments": {"a": 1}}</tool_call>').calls
assert not {"jsonschema", "regex"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def fits(schema, value):
    return isinstance(parser_of(schema).check("f", {"x": value}), ToolCall)


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^\w+$", "zoe_1", "zoë"),
        (r"^[\w-.]+$", "a-b.c", "a/ë"),
        (r"^[.-\w]+$", "a-b.c", "/"),
        (r"^\W$", "ë", "e"),
        (r"^[^\W_]+$", "a1", "ë"),
        (r"^[\D]$", "５", "5"),
        (r"^\s+$", "\ufeff\u3000\t", "\x1c"),
        (r"^\S$", "\x85", "\ufeff"),
        (r"^[\s\S]$", "\n", "ab"),
        (r"\bcaf\b", "café", "cafe"),
        (r"caf\B", "cafe", "café"),
        (r"^a.b$", "a.b", "a\rb"),
        (r"^[^]$", "\n", ""),
        (r"^\cI[\cj]$", "\t\n", "cIj"),
        (r"^\u{1F336}\p{Letter}$", "🌶ë", "🌶1"),
        (r"^\ud83c\udf36$", "🌶", "x"),
        (r"^(?<q>['/])a\k<q>$", "'a'", "'a/"),
        (r"^\\w[$.]\.$", r"\w$.", "a$."),
    ],
)
def test_a_pattern_means_what_it_does_in_ecmascript(pattern, good, bad):
    assert (fits({"pattern": pattern}, good), fits({"pattern": pattern}, bad)) == (True, False)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        (
            "email",
            ["a.b+c@x.org", '"a b"@x.org', "a@[192.0.2.1]", "a@[IPv6:::1]"],
            ["a..b@x.org", ".a@x.org", "a@x,org", "a@b@x.org", "a@x.org, b@x.org", "a@[300.0.0.1]", "@x.org"],
        ),
        (
            "uri",
            ["https://u:p@x.org:80/a%20b?q=1/2#top", "mailto:a@x.org", "http://[::1]/", "file:///a"],
            [
                "https://x.org/{id}",
                "https://x.org/%zz",
                "http://x:port/",
                "a:b#c#d",
                "//x.org",
                "http://a\\b",
            ],
        ),
        (
            "duration",
            ["P1Y30DT2H", "-PT0.5S", "P2W"],
            ["P3D2Y", "P1D1D", "P", "P1DT", "P1Y2W", "P1.5DT1H", "P.D"],
        ),
        ("time", ["23:59:60Z", "01:29:60+01:30", "08:00:00"], ["12:00:60Z", "23:59:60+01:00", "24:00:00"]),
        ("ipv6", ["::1"], ["fe80::1%eth0"]),
    ],
)
def test_a_format_is_held_to_its_standard(name, good, bad):
    assert [text for text in (*good, *bad) if fits({"format": name}, text)] == good


@pytest.mark.parametrize("draft", [{}, {"$schema": "https://json-schema.org/draft/2020-12/schema"}])
@pytest.mark.parametrize("needs", [["end"], {"required": ["end"]}])
def test_dependencies_hold_in_any_draft(draft, needs):
    parser = ToolCallParser([{"name": "f", "parameters": {"dependencies": {"start": needs}} | draft}])
    assert "end" in parser.check("f", {"start": "May"}).message
    assert isinstance(parser.check("f", {"start": "May", "end": "June"}), ToolCall)


@pytest.mark.parametrize(
    ("link", "length", "value", "fitting"),
    [
        (lambda ref: {"properties": {"a": {"anyOf": [ref, NULL]}}}, 400, {"a": {"a": None}}, True),
        (lambda ref: ref, 200, 1, True),
        (lambda ref: ref, 200, "a", False),
        (lambda ref: {"anyOf": [ref]}, 600, 1, False),
    ],
)
def test_a_long_chain_of_references_never_overflows(link, length, value, fitting):
    chain = {f"D{n}": link({"$ref": f"#/$defs/D{n + 1}"}) for n in range(length)} | {f"D{length}": INTEGER}
    parser = ToolCallParser(
        [{"name": "f", "parameters": closed(x={"$ref": "#/$defs/D0"}) | {"$defs": chain}}]
    )
    assert isinstance(parser.check("f", {"x": value}), ToolCall) == fitting


def test_a_schema_too_deep_to_load_is_reported():
    schema = INTEGER
    for _ in range(1500):
        schema = {"items": schema}
    with pytest.raises(SetupError, match="nests too deeply"):
        parser_of(schema)


SHELF = {"shelf": "B2"}


@pytest.mark.parametrize(
    ("given", "more", "expected"),
    [
        ({"input": '{"shelf": "B2"}'}, {}, SHELF),
        ({"arguments": {"input": SHELF}}, {}, SHELF),
        ({"input": "B2"}, {}, None),
        ({"input": '{"shelf": "B'}, {}, None),
        ({"args": [SHELF]}, {}, None),
        ({"input": SHELF, "why": "asked"}, {}, None),
        ({"payload": '{"shelf": "B2"}'}, {}, None),
        ({"f": SHELF}, {}, None),
        ({"request": {"arguments": SHELF}}, {}, None),
        ({"raw": '{"shelf": "B'}, {}, None),
        (SHELF | {"extra": {"shelf": "C1"}}, {}, SHELF | {"extra": {"shelf": "C1"}}),
        ({"extra": SHELF}, {"additionalProperties": {"type": "object"}}, {"extra": SHELF}),
        ({"input": "{}"}, {"properties": {"input": STRING}}, {"input": "{}"}),
    ],
)
def test_wrapped_arguments_never_pass_as_an_unknown_key(given, more, expected):
    parser = ToolCallParser([{"name": "f", "parameters": {"properties": {"shelf": STRING}} | more}])
    assert getattr(parser.check("f", given), "arguments", None) == expected


@pytest.mark.parametrize(
    "fault",
    [
        {"description": None},
        {"examples": "3"},
        {"required": ["x", "x"]},
        {"$schema": "http://json-schema.org/draft-04/schema#", "required": []},
        {"$defs": {"Unused": {"pattern": "("}}},
    ],
)
def test_a_harmless_fault_in_a_plain_schema_does_not_surface_on_a_wrong_call(fault):
    parser = ToolCallParser([{"name": "f", "parameters": closed(x=INTEGER) | fault}])
    assert parser.check("f", {"x": "3"}).arguments == {"x": 3}
    assert parser.check("f", {"x": "three"}).code == "invalid_argument"


def test_a_type_that_does_not_exist_refuses_only_the_values_that_need_it():
    schema = closed(x=COUNT, y=STRING) | {"$defs": {"Count": {"type": "int"}}}
    parser = ToolCallParser([{"name": "f", "parameters": schema}])
    assert 'its schema names the type "int"' in parser.check("f", {"x": 3}).message
    assert isinstance(parser.check("f", {"y": "a"}), ToolCall)


@pytest.mark.parametrize("fault", [{"required": True}, {"properties": ["a"]}, {"anyOf": 1}])
def test_a_malformed_definition_refuses_only_the_values_that_need_it(fault):
    schema = closed(x=COUNT, y=STRING) | {"$defs": {"Count": fault}}
    parser = ToolCallParser([{"name": "f", "parameters": schema}])
    assert "its schema has the malformed part" in parser.check("f", {"x": {"a": 1}}).message
    assert isinstance(parser.check("f", {"y": "a"}), ToolCall)


def test_a_reference_to_something_other_than_a_schema_is_a_mistake_in_the_setup():
    with pytest.raises(SetupError, match="'#/required' does not point to a schema"):
        parser_of({"$ref": "#/required"})


@pytest.mark.parametrize("keyword", ["prefixItems", "items"])
def test_elements_take_their_types_from_a_tuple_of_either_draft(keyword):
    parser = parser_of({"type": "array", keyword: [STRING, {"type": "array"}]})
    text = DIALECTS["minimax_m3"].show_calls([ToolCall("a", "f", {"x": ["", []]})])
    assert parser.parse(text).calls[0].arguments == {"x": ["", []]}


@pytest.mark.parametrize("sign", ["", "-"])
@pytest.mark.parametrize("comma", ["", ","])
def test_the_limit_on_digits_is_the_same_in_clean_and_in_repaired_json(sign, comma):
    fits, too_long = (parser_of(INTEGER).check("f", f'{{"x": {sign}{"9" * n}{comma}}}') for n in (4300, 4301))
    assert isinstance(fits, ToolCall)
    assert too_long.code == "too_large"


def test_a_decimal_with_too_many_digits_for_an_integer_still_has_a_meaning():
    [spec] = parser_of({"anyOf": [{"type": "number"}, STRING]}).tools
    assert meaning_of(spec, {"x": "1" * 5000}) != meaning_of(spec, {"x": "2" * 5000})


@pytest.mark.parametrize("dialect", ["hermes", "qwen3_coder", "minimax_m3"])
def test_an_argument_takes_its_type_from_the_pattern_that_its_key_matches(dialect):
    schema = {
        "patternProperties": {"^n_": INTEGER, "^s_": STRING},
        "additionalProperties": {"type": "boolean"},
    }
    arguments = {"n_a": 3, "s_a": "3", "other": True}
    text = DIALECTS[dialect].show_calls([ToolCall("a", "f", arguments)])
    [call] = ToolCallParser([{"name": "f", "parameters": schema}], dialect).parse(text).calls
    assert canonical(call.arguments) == canonical(arguments)
