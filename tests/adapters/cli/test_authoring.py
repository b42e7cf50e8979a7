import json
import subprocess
import sys

import jsonschema
import pytest

from support.bot_folders import BUYING, write_bot
from turnplan.adapters.cli.main import main
from turnplan.adapters.files.yaml import read_yaml
from turnplan.adapters.wiring import SHOP

UNCONFIRMED = BUYING.replace("- confirm:", "- say:")
ONE_TEST = "tests:\n- name: asks\n  turns:\n  - user: buy\n    bot: {}"


@pytest.fixture
def run(capsys):
    def command(*words, status=0):
        assert main(list(map(str, words))) == status
        output = capsys.readouterr()
        return json.loads(output.out) if "--json" in words else output

    return command


def test_init_gives_a_bot_that_passes_its_checks_and_its_tests(run, tmp_path, monkeypatch):
    run("init", tmp_path / "new bot")
    monkeypatch.chdir(tmp_path / "new bot")
    assert run("check", "--json") == {"ok": True, "findings": []}
    report = run("test", "--json")
    assert (report["passed"], report["coverage"]["missed"]) == (3, [])


def test_init_points_editors_at_schemas_that_take_its_files(run, tmp_path):
    run("init", tmp_path)
    for path in (tmp_path / "bot.yaml", tmp_path / "tests" / "booking.yaml"):
        link = path.read_text(encoding="utf-8").split("\n")[0].partition("$schema=")[2]
        jsonschema.validate(
            read_yaml(path).value, json.loads(path.with_name(link).read_text(encoding="utf-8"))
        )
    assert "flows" in json.loads(run("check", "--schema").out)["properties"]


def test_init_overwrites_nothing(run, tmp_path):
    (tmp_path / "actions.py").write_text("mine")
    assert "nothing was written" in run("init", tmp_path, status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["actions.py"]


def test_the_shop_has_no_findings(run):
    assert run("check", SHOP, "--json")["findings"] == []


def test_check_gives_file_and_line(run, tmp_path):
    write_bot(
        tmp_path, UNCONFIRMED, files={"faq.yaml": "knowledge:\n k:\n  answer: A\n  examples:\n  - a\n  - Buy"}
    )
    output = run("check", tmp_path, status=1).out
    assert "bot.yaml:12: error: The write 'pay'" in output
    assert "faq.yaml:6: error: The example 'Buy'" in output


def test_check_reports_a_file_that_cannot_be_read_and_refuses_a_path_with_no_bot(run, tmp_path):
    run("check", tmp_path, status=2)
    [finding] = run("check", write_bot(tmp_path, "flows:\n\tbuy: 1"), "--json", status=1)["findings"]
    assert (finding["line"], finding["code"]) == (2, "unreadable")


def test_a_finding_can_be_allowed_and_an_action_assumed(run, tmp_path):
    run("check", write_bot(tmp_path / "a", UNCONFIRMED.replace(": pay", ": pay # allow: unconfirmed_write")))
    run("check", write_bot(tmp_path / "b", actions=None), "--assume", "pay", status=1)
    run("check", tmp_path / "b", "--assume", "pay", "--assume", "look_up")


def test_only_the_graph_goes_to_standard_output(run, tmp_path):
    output = run("check", write_bot(tmp_path), "--graph")
    assert output.out.startswith("flowchart TD\n")
    assert output.out.endswith("  end\n")
    assert output.err == "No faults found.\n"


def test_a_failed_test_gives_its_line_and_the_steps_that_were_missed(run, tmp_path):
    output = run("test", write_bot(tmp_path, files={"tests/a.yaml": ONE_TEST.format("Bye")}), status=1).out
    assert "a.yaml:5: The reply does not contain 'Bye'" in output
    assert "Step coverage: 1 of 5 (20%)" in output
    assert "bot.yaml:9: not reached" in output


def test_tests_can_be_chosen_by_file_and_by_name(run, tmp_path):
    write_bot(
        tmp_path, files={"tests/a.yaml": ONE_TEST.format("drink"), "tests/b.yaml": ONE_TEST.format("Bye")}
    )
    run("test", tmp_path / "tests" / "a.yaml")
    run("test", tmp_path, tmp_path / "tests" / "a.yaml", "-k", "ASK")
    run("test", tmp_path / "tests", status=1)
    assert "No test has" in run("test", tmp_path, "-k", "other", status=2).err


def test_having_no_tests_is_not_a_pass(run, tmp_path):
    assert "There are no tests" in run("test", write_bot(tmp_path), status=2).err


def test_explore_prints_the_shortest_conversation(run, tmp_path):
    pytest.importorskip("hypothesis")
    output = run("test", write_bot(tmp_path, UNCONFIRMED), "--explore", "--conversations", 20, status=1).out
    assert output.startswith("unconfirmed write: pay")
    assert output.count("you>") == 2


@pytest.mark.parametrize(("words", "status", "text"), [([], 0, "1 passed"), (["--explore"], 2, "[testing]")])
def test_only_exploring_needs_the_extra(tmp_path, words, status, text):
    write_bot(tmp_path, files={"tests/a.yaml": ONE_TEST.format("drink")})
    program = (
        "import sys; sys.modules.update(hypothesis=None, pytest=None)\n"
        "from turnplan.adapters.cli.main import main; sys.exit(main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "test", tmp_path, *words], capture_output=True, text=True
    )
    assert done.returncode == status
    assert text in done.stdout + done.stderr
