"""`turnplan parse --tools FILE`: what the gate makes of the text on standard input."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...domain.calls.limits import MAX_CHARACTERS
from ...domain.calls.parser import ToolCallParser
from ...domain.calls.reading import Reading
from ...domain.calls.syntax.literals import LiteralReader
from ...domain.calls.syntax.source import Source, Unreadable
from ...domain.calls.values import is_array, is_object
from ...domain.errors import SetupError
from ...domain.functions import ToolLike
from ...domain.jsonvalue import Json, JsonObject, dump_json
from ..files.faults import file_error
from ..files.python import load_functions
from ..files.text import read_text
from ..files.yaml import read_yaml
from .options import add_json
from .terminal import console, print_json, safe


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tools",
        type=Path,
        required=True,
        metavar="FILE",
        help="a JSON or YAML list of {name, description, parameters}, or a Python file of functions",
    )
    parser.add_argument("--dialect", default="auto", metavar="ID", help="auto (the default), loose, or an id")
    parser.add_argument("--finish-reason", metavar="REASON", help="what the server said: stop or length")
    parser.add_argument(
        "--starts-in-reasoning", action="store_true", help="the prompt opened a reasoning block"
    )
    add_json(parser)


def run(args: Namespace) -> int:
    ToolCallParser([], args.dialect)  # So that an unknown dialect is not blamed on the file.
    tools = _read_tools(args.tools)
    try:
        parser = ToolCallParser(tools, args.dialect, starts_in_reasoning=args.starts_in_reasoning)
    except SetupError as error:
        raise file_error(args.tools, None, str(error)) from error
    reading = parser.parse(sys.stdin.read(MAX_CHARACTERS + 1).removeprefix("\ufeff"), args.finish_reason)
    if args.json:
        print_json(_as_json(reading))
    else:
        _show(reading)
    return 0 if reading.ok else 1


def _read_tools(path: Path) -> list[ToolLike]:
    if path.suffix == ".py":
        return list(load_functions(path, imported=False).values())
    tools: list[ToolLike] = []
    for value in [read_yaml(path).value] if path.suffix.lower() in (".yaml", ".yml") else _json_values(path):
        listed = value.get("tools", [value]) if is_object(value) else value
        tools += listed if is_array(listed) else [listed]
    if not tools:
        raise file_error(path, None, "The file holds no tools. List each as {name, description, parameters}.")
    return tools


def _json_values(path: Path) -> list[Json]:
    """One value, or one on each line."""
    text = read_text(path)
    reader, values = LiteralReader(Source(text)), list[Json]()
    try:
        while reader.peek():
            values.append(reader.value())
    except Unreadable as error:
        cause = "The file ends inside a value." if error.code == "truncated" else error.message
        raise file_error(path, text.count("\n", 0, error.at) + 1, f"This is not JSON. {cause}") from error
    return values


def _as_json(reading: Reading) -> JsonObject:
    calls = [
        {"id": call.id, "name": call.name, "arguments": call.arguments, "repairs": call.repairs}
        for call in reading.calls
    ]
    return {
        "ok": reading.ok,
        "calls": calls,
        "problems": reading.problems,
        "text": reading.text,
        "reasoning": reading.reasoning,
    }


def _show(reading: Reading) -> None:
    if reading.reasoning:
        console.print(safe(f"reasoning  {reading.reasoning}"), style="dim")
    if reading.text:
        console.print(safe(f"text       {reading.text}"))
    for call in reading.calls:
        console.print(safe(f"call       {call.name} {dump_json(call.arguments)}"), style="green")
        if call.repairs:
            console.print(f"repairs    {', '.join(call.repairs)}", style="yellow")
    for problem in reading.problems:
        subject = f"{problem.name}: " if problem.name else ""
        console.print(safe(f"refused    {subject}{problem.message} [{problem.code}]"), style="red")
