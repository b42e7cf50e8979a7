import asyncio

import pytest

from turnplan.adapters.tools.shell import python_tool, shell_tool
from turnplan.application.toolbox import Toolbox
from turnplan.domain.functions import spec_of
from turnplan.ports import Context, ToolCall


@pytest.mark.parametrize("make", [python_tool, shell_tool])
def test_code_needs_approval_unless_that_is_turned_off(make):
    assert spec_of(make()).needs_approval and not spec_of(make(needs_approval=False)).needs_approval
    assert spec_of(make()).writes and not spec_of(make()).idempotent


async def test_python_runs_in_the_folder(tmp_path):
    (tmp_path / "n").write_text("二十四")
    assert (await python_tool(tmp_path)("print(open('n').read())")).output == "二十四"


async def test_a_failure_shows_the_end_of_a_long_output(tmp_path):
    result = await python_tool(tmp_path)("print('x' * 100_000, flush=True); 1 / 0")
    assert result.status == "error" and len(result.text) < 17_000
    assert result.text.endswith("ZeroDivisionError: division by zero\n(exit status 1)")


async def test_keys_in_the_environment_are_not_passed_on(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    result = await shell_tool(tmp_path, env={"GIVEN": "yes"})('echo "$SOME_API_KEY$GIVEN"')
    assert result.output == "yes"


async def test_endless_output_is_stopped(tmp_path):
    result = await python_tool(tmp_path)("while True: print('x' * 1000)")
    assert result.status == "error" and "stopped after" in result.text


async def test_a_timeout_ends_what_the_command_started(tmp_path):
    call = ToolCall("c", "run_shell", {"command": "(sleep 1; touch late) & sleep 30"})
    result = await Toolbox(shell_tool(tmp_path, timeout=0.2)).call(call, Context())
    await asyncio.sleep(1.2)
    assert result.status == "timeout" and not (tmp_path / "late").exists()


def test_the_model_is_told_which_packages_it_can_import(monkeypatch):
    monkeypatch.setattr("turnplan.adapters.tools.shell._OFTEN_WANTED", ("pytest", "no_such_package"))
    assert spec_of(python_tool()).description.endswith(", pytest. Not installed: no_such_package.")
