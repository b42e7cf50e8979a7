"""turnplan init: write a small working bot."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...domain.errors import SetupError
from ..botfiles.parts import MAIN_NAMES
from ..botfiles.schema import bot_schema, schema_for_editors
from ..conversation_tests.script import TestFile
from ..wiring import SHOP
from .options import add_json
from .terminal import print_json, show

_STARTER = SHOP.with_name("starter")
_FOR_EDITORS = "# yaml-language-server: $schema={}\n"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to write it; nothing is overwritten")
    add_json(parser)


def run(args: Namespace) -> int:
    folder: Path = args.folder
    files = _files()
    if folder.exists() and not folder.is_dir():
        raise SetupError(f"{folder} is a file. Name a folder.")
    if taken := [name for name in (*MAIN_NAMES, *files) if (folder / name).exists()]:
        raise SetupError(f"{folder / taken[0]} exists, so nothing was written. Choose another folder.")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    if args.json:
        print_json({"folder": str(folder), "files": list(files)})
    else:
        show(f"Wrote {', '.join(files)} in {folder}. Try:")
        for command in ("chat", "check", "test"):
            show(f"  turnplan {command} {shlex.quote(str(folder))}")
    return 0


def _files() -> dict[str, str]:
    names = ("bot.yaml", "actions.py", "knowledge/restaurant.md", "tests/booking.yaml")
    files = {name: (_STARTER / name).read_text(encoding="utf-8") for name in names}
    for name, link, schema in (
        ("bot.yaml", "bot.schema.json", bot_schema()),
        ("tests/booking.yaml", "test.schema.json", schema_for_editors(TestFile)),
    ):
        files[name] = _FOR_EDITORS.format(link) + files[name]
        files[Path(name).with_name(link).as_posix()] = json.dumps(schema, ensure_ascii=False, indent=1) + "\n"
    return files
