"""`turnplan eval BOT FILE`: accuracy on labelled lines."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError
from rich.progress import track

from ...application.dialogue.evaluation import recognise, summarise
from ...domain.jsonvalue import JsonObject
from ..files.faults import file_error
from ..files.text import read_lines
from ..wiring import load_bot
from .options import add_json, add_model, add_planner, model_of
from .terminal import notes, print_error, print_json, show

_MOST_BYTES = 100_000_000
_SHARES = {
    "accuracy": "Best guess right",
    "acts_on": "Acts on",
    "right_when_it_acts": "Right when it acts",
    "out_of_scope_declined": "Out of scope, declined",
    "sent_to_model": "Sent to the model",
}


class _Row(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    text: str
    intent: str | None


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bot", metavar="BOT", help="a bot's folder")
    lines = 'lines of {"text": ..., "intent": ...}; an intent that the bot lacks is out of scope'
    parser.add_argument("file", type=Path, metavar="FILE", help=lines)
    add_model(parser)
    add_planner(parser)
    add_json(parser)


async def run(args: Namespace) -> int:
    rows = _read_rows(args.file)
    async with model_of(args) as llm:
        engine = load_bot(args.bot, llm, embedder=args.embedder, planner=args.planner, compact=args.compact)
        known = {*engine.flows, *engine.knowledge_intents}
        if not any(row.intent in known for row in rows):
            raise file_error(args.file, None, "No line has an `intent` that is a flow or topic of this bot.")
        progress = track(rows, "Evaluating", console=notes, transient=True, disable=not notes.is_terminal)
        results = [(row.intent or "", await recognise(engine, row.text)) for row in progress]
    summary = summarise(results, known)
    (print_json if args.json else _show)(summary)
    if failures := [seen.failure for _, seen in results if seen.failure]:
        print_error(f"The model gave no plan for {len(failures)} of the lines. The first time: {failures[0]}")
    return 1 if len(failures) == len(rows) else 0


def _read_rows(path: Path) -> list[_Row]:
    rows: list[_Row] = []
    for number, line in read_lines(path, _MOST_BYTES):
        try:
            rows.append(_Row.model_validate_json(line))
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"]), first["msg"].replace(" line 1 ", " ")])
            remedy = 'Write one {"text": "...", "intent": "..."} on each line.'
            raise file_error(path, number, f"{cause}. {remedy}") from error
    return rows


def _show(summary: JsonObject) -> None:
    show(f"{summary['rows']} lines, {summary['in_scope']} of them in scope", "bold")
    for key, title in _SHARES.items():
        if summary[key] is not None:
            show(f"{title:<24}{summary[key]:7.1%}")
    if summary["confusions"]:
        show("\nCommonest confusions", "bold")
    for confusion in summary["confusions"]:
        show(f"{confusion['count']:5}  {confusion['intent']} taken for {confusion['guess']}")
