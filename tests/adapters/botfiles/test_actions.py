import gc
import importlib
import sys

import pytest

import turnplan
from support.bot_folders import ACTIONS, write_bot
from turnplan.adapters.botfiles.folder import read_bot
from turnplan.adapters.files.faults import FileError
from turnplan.adapters.files.python import load_functions
from turnplan.application.toolbox import Toolbox
from turnplan.ports import Context, ToolCall

BACKEND = """
    from __future__ import annotations
    from dataclasses import dataclass, field

    @dataclass
    class Till:
        paid: list[str] = field(default_factory=list)

    TILL = Till()
"""
USING_THE_BACKEND = """
    from turnplan import tool

    def look_up(item: str):
        return None

    @tool(writes=True)
    def pay(item: str):
        {line}
        TILL.paid.append(item)
        return len(TILL.paid)
"""


async def pay(actions):
    return (await actions.call(ToolCall("1", "pay", {"item": "tea"}), Context())).output


def specs(files):
    return {spec.name: spec for spec in files.actions.known}


@pytest.mark.parametrize(
    "line",
    [
        "from backend import TILL",
        "from .backend import TILL",
        "import backend; TILL = backend.TILL",
        "import shop.books; TILL = shop.books.TILL",
    ],
)
async def test_each_load_has_its_own_data_also_in_sibling_files(tmp_path, line):
    files = {"backend.py": BACKEND, "shop/books.py": "from backend import TILL"}
    write_bot(tmp_path, actions=USING_THE_BACKEND.format(line=line), files=files)
    first = read_bot(tmp_path).actions
    gc.collect()
    second = read_bot(tmp_path).actions
    assert [await pay(first), await pay(first), await pay(second)] == [1, 2, 1]
    assert "backend" not in sys.modules
    assert not list(tmp_path.rglob("__pycache__"))


async def test_a_module_that_the_host_imported_is_shared_with_it(tmp_path, monkeypatch):
    write_bot(
        tmp_path, actions=USING_THE_BACKEND.format(line="from hosts import TILL"), files={"hosts.py": BACKEND}
    )
    monkeypatch.syspath_prepend(tmp_path)
    hosts = importlib.import_module("hosts")
    await pay(read_bot(tmp_path).actions)
    assert hosts.TILL.paid == ["tea"]
    del sys.modules["hosts"]


async def test_an_edit_is_seen_at_once(tmp_path):
    read_bot(write_bot(tmp_path))
    write_bot(tmp_path, actions=ACTIONS.replace("len(PAID)", "str(PAID)"))
    assert await pay(read_bot(tmp_path).actions) == "['tea']"


def test_loads_that_are_no_longer_used_leave_no_modules_behind(tmp_path):
    write_bot(tmp_path)
    counts = []
    for _ in range(5):
        gc.collect()
        read_bot(tmp_path)
        counts.append(len(sys.modules))
    assert counts[-1] <= counts[1]


def test_a_helper_that_no_step_names_is_not_an_action(tmp_path):
    helper = "\n    import socket\n    def connect(sock: socket.socket): ...\n"
    assert set(specs(read_bot(write_bot(tmp_path, actions=ACTIONS + helper)))) == {"look_up", "pay"}


async def test_an_action_may_be_a_partial_or_decorated_and_imports_are_not_offered_as_actions(tmp_path):
    actions = """
        from dataclasses import dataclass
        from functools import cache, partial
        from typing import Annotated, Literal, Optional

        def _pay(till: str, item: Optional[str]): return till
        pay = partial(_pay, "front")

        @cache
        def look_up(item: Literal["tea"]): ...
    """
    files = read_bot(write_bot(tmp_path, actions=actions))
    assert sorted(files.action_names) == ["look_up", "pay"]
    assert await pay(files.actions) == "front"


async def test_a_replacement_for_a_write_is_still_a_write_unless_it_says_otherwise(tmp_path):
    write_bot(tmp_path)
    replaced = read_bot(tmp_path, {"pay": lambda item: "stand-in"})
    assert specs(replaced)["pay"].writes
    assert await pay(replaced.actions) == "stand-in"
    assert not specs(read_bot(tmp_path, {"pay": turnplan.tool(lambda item: 1, writes=False)}))["pay"].writes


async def test_the_host_can_supply_every_action(tmp_path):
    def look_up(item: str): ...

    added = [look_up, turnplan.tool(lambda item: "paid", name="pay")]
    write_bot(tmp_path, actions=None)
    assert await pay(read_bot(tmp_path, added).actions) == "paid"
    assert await pay(read_bot(tmp_path, Toolbox(added)).actions) == "paid"


@pytest.mark.parametrize(
    ("actions", "place", "words"),
    [
        ("x = 1\ndef pay(:", "actions.py:2", "SyntaxError"),
        ("x = 1\nimport not_installed", "actions.py:2", "Install it"),
        ("import json\njson.loads('{')", "actions.py:2", "JSONDecodeError"),
        ("import broken", "broken.py:2", "ZeroDivisionError"),
        ("raise SystemExit(3)", "actions.py:1", "SystemExit"),
        ("import socket\ndef pay(item: socket.socket): ...", "actions.py:2", "turnplan.Context"),
    ],
)
def test_a_fault_in_python_gets_its_file_and_line(tmp_path, actions, place, words):
    with pytest.raises(FileError, match=f"{place}: .*{words}"):
        read_bot(write_bot(tmp_path, actions=actions, files={"broken.py": "x = 1\n1 / 0"}))


WRAPPED = """
from functools import partial
from turnplan import tool

@tool(name="close", needs_approval=True)
def _close(branch: str, account: str): ...

@tool(name="freeze", needs_approval=True)
def _freeze(branch: str, account: str): ...

def _logged(function):
    return lambda *args, **kwargs: function(*args, **kwargs)

north, south = partial(_close, "north"), _logged(partial(_close, branch="south"))
hold = tool(partial(_freeze, branch="north"), writes=True)
"""


def test_wrapped_functions_of_a_file_keep_their_marks_and_stay_apart(tmp_path):
    (tmp_path / "tools.py").write_text(WRAPPED, encoding="utf-8")
    known = Toolbox(load_functions(tmp_path / "tools.py", imported=False).values()).known
    assert [spec.name for spec in known] == ["north", "south", "hold"]
    assert all(spec.needs_approval and list(spec.parameters["properties"]) == ["account"] for spec in known)


UNMARKED = """
import json
from functools import cache, partial

def _lookup(key: str, region: str): ...

lookup = partial(_lookup, region="eu")
cached = cache(partial(_lookup, region="us"))
dumps = partial(json.dumps, indent=2)
"""


def test_a_partial_belongs_to_the_file_of_its_function(tmp_path):
    (tmp_path / "tools.py").write_text(UNMARKED, encoding="utf-8")
    known = Toolbox(load_functions(tmp_path / "tools.py", imported=False).values()).known
    assert [spec.name for spec in known] == ["lookup", "cached"]
    assert all(list(spec.parameters["properties"]) == ["key"] for spec in known)
