"""The wheel, and what importing it costs."""

import ast
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHIPPED = ["adapters", "application", "domain", "examples", "ports", "prompts"]
AT_THE_TOP = ["__init__.py", "__init__.pyi", "__main__.py", "py.typed"]


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], check=True, capture_output=True, text=True, **options
    ).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_template_and_example_and_nothing_else(wheel):
    files = [path for folder in SHIPPED for path in (ROOT / folder).rglob("*") if path.is_file()]
    names = [path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts]
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {f"turnplan/{name}" for name in names + AT_THE_TOP}


def test_the_shop_runs_from_the_wheel(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    assert python("-c", "import turnplan; print(turnplan.__file__)", cwd=tmp_path).startswith(str(tmp_path))
    said = "I want a refund\nA1001\nit arrived cracked\nyes\n"
    last = python("-m", "turnplan", "chat", "--json", input=said, cwd=tmp_path).splitlines()[-1]
    assert "submit_refund" in [action["name"] for action in json.loads(last)["actions"]]


@pytest.mark.parametrize(
    "program",
    [
        "turnplan",
        "turnplan.ToolAgent(type('Model', (), {'complete': print})(), [])",
        "turnplan.ToolCallParser([])",
    ],
)
def test_importing_loads_no_adapter_sdk_or_terminal_library(program):
    loaded = python("-c", f"import sys, turnplan; {program}; print(*sys.modules)", cwd=ROOT / "tests").split()
    heavy = ("turnplan.adapters", "rich", "ruamel", "openai", "anthropic", "httpx", "starlette", "numpy")
    assert "turnplan" in loaded
    assert [name for name in loaded if name.startswith(heavy)] == []


def test_the_public_subpackages_need_no_import_of_their_own():
    program = "import turnplan; print(turnplan.ports.LLM.__name__, turnplan.domain.Usage.__name__)"
    assert python("-c", program, cwd=ROOT / "tests").split() == ["LLM", "Usage"]


def test_the_domain_calls_no_clock_file_or_evaluator():
    """import-linter sees imports; these need none, or come with `datetime`."""
    banned = {"open", "print", "input", "eval", "exec", "datetime.now", "datetime.utcnow", "date.today"}
    calls = [
        f"{path.name}:{node.lineno}"
        for path in (ROOT / "domain").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and ".".join(ast.unparse(node.func).split(".")[-2:]) in banned
    ]
    assert calls == []
