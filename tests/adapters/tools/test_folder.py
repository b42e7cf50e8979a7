import json
from datetime import date
from types import ModuleType

import pytest
from pydantic import BaseModel

from turnplan import ScriptedLLM, ToolAgent, open_store
from turnplan.adapters.testing.registry_contract import check_tool_registry
from turnplan.adapters.tools import ToolFolder
from turnplan.application.toolbox import Toolbox
from turnplan.domain.errors import SetupError
from turnplan.domain.functions import spec_of, tool
from turnplan.ports import Context, RawCall, ToolCall

BOOK = """\
name: book
description: 订一张桌子。
parameters:
  type: object
  properties:
    day: {type: string, format: date}
  required: [day]
writes: true
"""


def book(day: date, context: Context):
    return f"{context.user} on {day:%A}"


def folder(path, **files):
    for name, text in files.items():
        (path / f"{name}.yaml").write_text(text, encoding="utf-8")
    return path


def call_book(registry):
    return registry.call(ToolCall("c1", "book", {"day": "2025-01-31"}), Context(user="ann"))


async def test_it_keeps_the_contract(tmp_path):
    def over(functions):
        specs = [{"name": spec.name, "parameters": spec.parameters} for spec in map(spec_of, functions)]
        return ToolFolder(folder(tmp_path, all=json.dumps(specs)), functions)

    await check_tool_registry(over)


async def test_functions_come_from_a_list_a_mapping_or_a_module(tmp_path):
    module = ModuleType("tools")
    module.book = book
    for functions in ([book], {"book": book, "unused": print}, module):
        registry = Toolbox([ToolFolder(folder(tmp_path, book=BOOK), functions)])
        [spec] = await registry.specs()
        assert (spec.description, spec.writes) == ("订一张桌子。", True)
        assert (await call_book(registry)).output == "ann on Friday"


def test_a_precaution_on_the_function_is_kept(tmp_path):
    [spec] = ToolFolder(folder(tmp_path, book=BOOK), [tool(book, needs_approval=True)]).known
    assert (spec.writes, spec.needs_approval) == (True, True)


REFUND = """\
name: refund
needs_approval: true
parameters:
  type: object
  properties:
    amount: &number {type: integer, default: 5}
    fee: *number
    lines: {type: array, items: {$ref: "#/$defs/line"}}
    note: {type: string, default: none}
  $defs:
    line:
      type: object
      properties:
        count: {type: integer}
        parts: {type: array, items: {$ref: "#/$defs/line"}}
"""


class Line(BaseModel):
    count: int = 1
    parts: list["Line"] = []


async def test_an_approval_shows_the_defaults_that_are_sent_even_after_a_redeploy(tmp_path):
    def deployed(default, reply):
        def refund(lines: list[Line], amount: int = default, fee: int = 2, **more):
            return {"lines": [line.model_dump() for line in lines], "amount": amount, "fee": fee, **more}

        return ToolAgent(ScriptedLLM([reply]), ToolFolder(tmp_path, [refund]), store=store)

    store = open_store("memory://")
    folder(tmp_path, refund=REFUND)
    expected = {"lines": [{"count": 1, "parts": []}], "amount": 10, "fee": 2}
    run = await deployed(10, RawCall("refund", {"lines": [{}]})).run("Refund it.")
    assert run.reason == f"Allow refund({json.dumps(expected)})?"
    run = await deployed(1000, "Done.").resume(run.id, True, reply_to=run.waiting.id)
    assert run.steps[0].output == expected
    assert ToolFolder(tmp_path).known[0].parameters["properties"]["amount"]["default"] == 5


async def test_without_functions_the_schemas_are_there_and_calls_are_refused(tmp_path):
    registry = ToolFolder(folder(tmp_path, book=BOOK))
    assert [spec.name for spec in registry.known] == ["book"]
    assert (await call_book(registry)).status == "refused"


def test_the_usual_layouts_are_read(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "e.YML").write_text("name: e")
    (tmp_path / "._a.yaml").write_bytes(b"\x00\x05")
    files = {
        "a": "- name: a\n- {type: function, function: {name: b, strict: true}, needs_approval: true}",
        "c": "functions:\n  - name: c",
        "d": "function: {name: d}\nfunction_prompt: ignored",
        "empty": "# nothing yet",
    }
    specs = ToolFolder(folder(tmp_path, **files)).known
    assert [spec.name for spec in specs] == list("abcde")
    assert [spec.name for spec in specs if spec.needs_approval] == ["b"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (BOOK + "needs_aproval: true", "book.yaml:9: needs_aproval"),
        (BOOK.replace("name: book\n", ""), "book.yaml:1: name"),
        (BOOK.replace("type: string", "type: 7"), "book.yaml:3: "),
        (BOOK.replace("book", "reserve"), "book.yaml:1: No function is named 'reserve'"),
        (BOOK.replace("day", "when"), "needs 'day' and does not take 'when'"),
        ("- name: book\n- name: book", "book.yaml:2: The tool 'book' is already at .*book.yaml:1"),
        ("just words", "book.yaml:1: This is not a function schema"),
        ("name: [", "book.yaml:1: "),
        ("", "No function schema"),
    ],
)
def test_a_fault_is_reported_with_its_place(tmp_path, text, problem):
    with pytest.raises(SetupError, match=problem):
        ToolFolder(folder(tmp_path, book=text), [book])


def test_json5_is_read_by_its_ending(tmp_path):
    text = r"{name: 'a', description: '\ud83c\udf26', /* any */ parameters: {pattern: '\\d',}} // the end"
    (tmp_path / "a.json5").write_text(text)
    [spec] = ToolFolder(tmp_path).known
    assert (spec.name, spec.description, spec.parameters) == ("a", "🌦", {"pattern": r"\d"})


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{\nname: 'a' b}", r"a\.json5:2: This is not valid JSON5"),
        ("{name: 'a', name: 'b'}", "Duplicate key"),
        ("{name: 'a', timeout: NaN}", "not valid JSON5"),
        ("[{name: 'a'}, {name: 'b', writs: true}]", r"a\.json5: writs: .* in the tool 'b'"),
        ("[" * 2000, "nested too deep"),
        (" " * 500_001, "limit of 500,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_in_json5_is_reported(tmp_path, text, problem):
    (tmp_path / "a.json5").write_text(text)
    with pytest.raises(SetupError, match=problem):
        ToolFolder(tmp_path)


def test_a_missing_folder_is_reported(tmp_path):
    with pytest.raises(SetupError, match="Name a folder"):
        ToolFolder(tmp_path / "nowhere")
