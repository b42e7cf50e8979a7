import io
import json

import pytest

pytest.importorskip("openai")

from support.model_server import ModelServer
from support.solving import operate, reflect, split, submit
from turnplan.adapters.cli.main import main
from turnplan.ports import LLMReply, RawCall

CODE = RawCall("run_python", {"code": "open('made', 'w')"})


def as_sent(line):
    if isinstance(line, str):
        return line
    return LLMReply(tool_calls=[RawCall(line.name, json.dumps(line.arguments))], finish_reason="tool_calls")


@pytest.fixture
def solve(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def solve(script, *words, typed="", workspace="work"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with ModelServer(*map(as_sent, script)) as server:
            model = ["--model", "openai:any", "--base-url", server.url]
            status = main(["solve", *words, *model, "--workspace", str(tmp_path / workspace)])
        return status, *capsys.readouterr()

    return solve


def test_the_plan_and_its_edits_are_shown_and_the_answer_is_printed(solve, tmp_path):
    write = RawCall("write_file", {"path": "out.txt", "content": "hello"})
    first = [split("try\x1b[2J"), submit("no luck", False), reflect(False), operate("split", "1.1", "again")]
    status, out, err = solve([*first, write, submit(), reflect(), "It is written."], "Write hello")
    assert (status, out) == (0, "It is written.\n")
    for line in (
        "  1.1 [failed] try",
        "Plan edit: split 1.1: again",
        "    1.1.1 [todo] again",
        "1 [done] Write",
    ):
        assert line in err
    assert "\x1b[2J" not in err
    assert [file.name for file in (tmp_path / "work").iterdir()] == ["out.txt"]


def test_a_failed_run_exits_with_1(solve):
    status, out, _ = solve(
        [split("a"), submit("no", False), reflect(), operate("exit"), "Sorry."], "go", "--json"
    )
    assert (status, json.loads(out)["details"]["plan"]["status"]) == (1, "failed")


def test_code_waits_for_approval_and_a_later_process_resumes(solve, tmp_path):
    status, _, err = solve([split("a"), CODE], "go", "--python", "--run-id", "r1")
    assert status == 1 and "--resume r1" in err and not (tmp_path / "work" / "made").exists()

    status, _, err = solve([""], "--resume", "r1", "--python", workspace="elsewhere")
    assert status == 2 and "--workspace" in err

    status, out, _ = solve([submit(), reflect(), "Made."], "--resume", "r1", "--python", typed="y\n")
    assert (status, out) == (0, "Made.\n") and (tmp_path / "work" / "made").exists()


@pytest.mark.parametrize(("flags", "made"), [([], False), (["--python"], True)])
def test_there_is_no_python_tool_unless_it_is_asked_for(solve, tmp_path, flags, made):
    solve([split("a"), CODE, submit(), reflect(), "Made."], "go", "--no-approval", *flags)
    assert (tmp_path / "work" / "made").exists() == made


def test_a_goal_or_an_id_is_needed(solve):
    status, _, err = solve([""])
    assert status == 2 and "Give a goal" in err


def test_what_a_tool_prints_stays_out_of_the_json(solve, tmp_path):
    (tmp_path / "tools.py").write_text("def shout():\n    print('noise')\n")
    script = [split("a"), RawCall("shout", {}), submit(), reflect(), "Done."]
    _, out, err = solve(script, "Go", "--json", "--tools", str(tmp_path / "tools.py"))
    assert json.loads(out)["output"] == "Done."
    assert "noise" in err
