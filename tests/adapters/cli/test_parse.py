import io
import json

import pytest

from support.gate import TOOLS
from turnplan.adapters.cli.main import main

CALL = "<tool_call>{'name': 'weather', 'arguments': {'city': 'Oslo'}}</tool_call>"


@pytest.fixture
def parse(tmp_path, monkeypatch, capsys):
    def run(text, *options, name="tools.json", tools=None):
        (tmp_path / name).write_text(json.dumps(TOOLS) if tools is None else tools)
        monkeypatch.setattr("sys.stdin", io.StringIO(text))
        status = main(["parse", "--tools", str(tmp_path / name), *options])
        return status, "".join(capsys.readouterr())

    return run


def test_calls_repairs_and_refusals_are_shown(parse):
    status, shown = parse(f"\x1b[2J{CALL}{CALL[:45]}")
    assert status == 1 and "\x1b" not in shown
    assert all(part in shown for part in ('weather {"city": "Oslo"}', "json5", "[truncated]"))


@pytest.mark.parametrize(
    ("name", "tools"),
    [
        ("tools.json", json.dumps({"tools": [{"type": "function", "function": TOOLS[0]}]})),
        ("tools.json", json.dumps({"functions": [TOOLS[0] | {"description": "天气 🌦"}]}, indent="\t")),
        ("tools.json5", "// Ours\n[{name: 'weather', parameters: {type: 'object'},},]"),
        ("tools.jsonl", "\n".join(map(json.dumps, TOOLS))),
        ("tools.yaml", "- name: weather\n  parameters: {type: object}\n"),
        ("tools.py", "def weather(city: str): ...\n"),
        ("TOOLS.PY", "assert __file__.endswith('TOOLS.PY')\ndef weather(city: str): ...\n"),
    ],
)
def test_tools_come_from_json_yaml_or_python(parse, name, tools):
    status, shown = parse(CALL, "--json", name=name, tools=tools)
    assert (status, json.loads(shown)["calls"][0]["arguments"]) == (0, {"city": "Oslo"})


@pytest.mark.parametrize(
    ("options", "tools", "said"),
    [
        ([], "[\n{oops}]", "tools.json:2"),
        ([], "", "No function schema"),
        ([], "[3]", "tools.json"),
        (["--dialect", "x"], None, "hermes"),
    ],
)
def test_bad_input_is_named(parse, options, tools, said):
    status, shown = parse(CALL, *options, tools=tools)
    assert status == 2 and said in shown


def test_a_bad_line_of_json_lines_is_named(parse):
    status, shown = parse(CALL, name="tools.jsonl", tools=json.dumps(TOOLS[0]) + "\n{oops}")
    assert status == 2 and "tools.jsonl:2" in shown
