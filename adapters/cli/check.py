"""turnplan check: find faults in a bot without holding a conversation."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ...domain.dialogue.checks.mermaid import mermaid
from ...domain.jsonvalue import JsonObject
from ..botfiles.folder import read_unchecked
from ..botfiles.parts import main_file
from ..botfiles.schema import bot_schema
from ..files.faults import FileError, Place
from ..wiring import find_bot
from .options import add_folder, add_json
from .terminal import note, print_json, show


def add_arguments(parser: ArgumentParser) -> None:
    add_folder(parser)
    add = parser.add_argument
    add("--graph", action="store_true", help="print the flows as a Mermaid flowchart")
    add("--schema", action="store_true", help="print the JSON Schema of bot files, and stop")
    assumed = "an action that the host passes to load_bot; may be repeated"
    add("--assume", action="append", default=[], metavar="ACTION", help=assumed)
    add_json(parser)


def run(args: Namespace) -> int:
    if args.schema:
        print_json(bot_schema())
        return 0
    path, graph = main_file(find_bot(args.bot)), None  # A path with no bot is bad usage, not a finding.
    try:
        files = read_unchecked(path)
    except FileError as error:
        rows = [_row(fault.place, "unreadable", "error", fault.message) for fault in error.faults]
    else:
        found = files.findings(args.assume)
        rows = [_row(files.node_of(each).place(), each.code, each.severity, each.message) for each in found]
        graph = mermaid(files.bot) if args.graph else None
    ok = all(row["severity"] != "error" for row in rows)
    if args.json:
        print_json({"ok": ok, "findings": rows} | ({"graph": graph} if args.graph else {}))
    else:
        _show(rows, graph)
    return 0 if ok else 1


def _row(place: Place, code: str, severity: str, message: str) -> JsonObject:
    return place.to_dict() | {"severity": severity, "code": code, "message": message}


def _show(rows: Sequence[JsonObject], graph: str | None) -> None:
    """Beside a graph the findings go to standard error, so that the graph can be piped to a file."""
    report = note if graph else show
    if graph:
        show(graph)
    for row in rows:
        line = f"{Place(row['file'], row['line'])}: {row['severity']}: {row['message']} [{row['code']}]"
        report(line, "red" if row["severity"] == "error" else "yellow")
    report(f"{len(rows)} finding{'' if len(rows) == 1 else 's'}." if rows else "No faults found.")
