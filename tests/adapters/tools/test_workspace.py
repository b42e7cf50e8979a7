import asyncio
import os

import pytest

from turnplan.adapters.tools.workspace import Workspace
from turnplan.domain.errors import SetupError
from turnplan.ports import Context, ToolCall


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def call(folder):
    workspace = Workspace(folder)
    return lambda name, **arguments: workspace.call(ToolCall("c", name, arguments), Context())


async def test_a_file_is_written_edited_read_and_listed(call):
    await call("write_file", path="notes/今天.md", content="one two")
    await call("edit_file", path="notes/今天.md", old="two", new="2")
    assert (await call("read_file", path="notes/今天.md")).output == "one 2"
    assert (await call("list_workspace")).output == "notes/\nnotes/今天.md (5 bytes)"


def test_only_writing_a_whole_file_may_be_repeated(folder):
    writes = {spec.name: spec.idempotent for spec in Workspace(folder).known if spec.writes}
    assert writes == {"write_file": True, "edit_file": False}


@pytest.mark.parametrize(
    "path",
    [
        "../work-2/secret",
        "a/../../work-2/secret",
        "{outside}/secret",
        "file_link",
        "folder_link/secret",
        "folder_link/new",
        "dangling",
        "loop",
        "loop/../folder_link/secret",
        "a\0b",
    ],
)
async def test_no_path_leads_out(call, folder, path):
    outside = folder.with_name("work-2")
    outside.mkdir()
    (outside / "secret").write_text("private")
    links = {
        "file_link": outside / "secret",
        "folder_link": outside,
        "dangling": outside / "new",
        "loop": "loop",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    path = path.format(outside=outside)

    results = [
        await call("read_file", path=path),
        await call("list_workspace", path=path),
        await call("edit_file", path=path, old="private", new="x"),
        await call("write_file", path=path, content="x"),
    ]
    assert [result.status for result in results] == ["refused"] * 4
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"secret": "private"}
    assert "secret" not in (await call("list_workspace")).output


async def test_a_hard_link_is_not_written_through(call, folder, tmp_path):
    (tmp_path / "original").write_text("kept")
    (folder / "twin").hardlink_to(tmp_path / "original")
    assert (await call("write_file", path="twin", content="new")).ok
    assert (tmp_path / "original").read_text() == "kept"


@pytest.mark.parametrize("path", [".", "pipe", "missing", "binary"])
async def test_what_is_no_text_file_is_refused_without_naming_the_folder(call, folder, path):
    os.mkfifo(folder / "pipe")
    (folder / "binary").write_bytes(bytes(range(256)))
    result = await call("read_file", path=path)
    assert result.status == "refused" and str(folder) not in result.text


@pytest.mark.parametrize(("old", "reason"), [("a", "occurs 2 times"), ("z", "not hold"), ("", "not hold")])
async def test_an_edit_must_name_one_passage(call, folder, old, reason):
    (folder / "f").write_text("a b a")
    assert reason in (await call("edit_file", path="f", old=old, new="x")).text
    assert (folder / "f").read_text() == "a b a"


async def test_an_edit_keeps_line_endings_and_permissions(call, folder):
    (folder / "f").write_bytes(b"a\r\nb\r\nc\r\n")
    (folder / "f").chmod(0o750)
    await call("edit_file", path="f", old="a\nb", new="x\ny")
    assert (folder / "f").read_bytes() == b"x\r\ny\r\nc\r\n"
    assert (folder / "f").stat().st_mode & 0o777 == 0o750


async def test_edits_at_the_same_time_all_count(call, folder):
    (folder / "f").write_text("abcdefgh")
    await asyncio.gather(*(call("edit_file", path="f", old=old, new=old.upper()) for old in "abcdefgh"))
    assert (folder / "f").read_text() == "ABCDEFGH"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
async def test_files_from_spreadsheets_are_read(call, folder, encoding):
    (folder / "f.csv").write_bytes("地区,销量\r\n".encode(encoding))
    assert (await call("read_file", path="f.csv")).output == "地区,销量\n"


async def test_a_long_file_is_read_in_pages(call, folder):
    (folder / "f").write_text("x" * 16_000 + "end")
    assert "offset=16000" in (await call("read_file", path="f")).output
    assert (await call("read_file", path="f", offset=16_000)).output == "end"


async def test_a_long_listing_says_that_it_was_cut(call, folder):
    for number in range(150):
        (folder / str(number)).touch()
    lines = (await call("list_workspace")).output.splitlines()
    assert len(lines) == 101 and "There are more" in lines[-1]


def test_a_file_cannot_be_a_workspace(folder):
    folder.touch()
    with pytest.raises(SetupError, match="Name a folder"):
        Workspace(folder)
