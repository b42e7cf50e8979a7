"""turnplan test: run a bot's conversation tests, or search for a conversation that goes wrong."""

import asyncio
import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from contextlib import nullcontext
from pathlib import Path

from ...domain.errors import SetupError
from ...domain.jsonvalue import JsonObject
from ..botfiles import BotFiles, read_unchecked
from ..botfiles.parts import MAIN_NAMES, has_bot
from ..conversation_tests.recording import transcript
from ..conversation_tests.suite import ConversationTest, Outcome, steps_by_place, tests_of
from ..files.faults import Place
from ..wiring import find_bot, open_embedder
from .options import add_folder, add_json, add_model, add_planner, model_of
from .terminal import console, notes, print_json, safe

_MOST_MISSED_SHOWN = 15


def add_arguments(parser: ArgumentParser) -> None:
    add_folder(parser)
    parser.add_argument("files", nargs="*", metavar="FILE", help="test files or folders (default: BOT/tests)")
    parser.add_argument("-k", default="", metavar="TEXT", help="run only the tests whose name contains this")
    parser.add_argument(
        "--explore", action="store_true", help="let Hypothesis play the customer; actions really run"
    )
    parser.add_argument("--conversations", type=int, default=300, metavar="N", help="how many to explore")
    parser.add_argument("--seed", type=int, default=0, help="explore other conversations")
    add_model(parser)
    add_planner(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    if bot := _bot_around(Path(args.bot)):
        args.bot, args.files = str(bot), [args.bot, *args.files]
    files = read_unchecked(find_bot(args.bot))
    # Failures are provoked here, and those that matter are in the report.
    logging.disable(logging.NOTSET if args.verbose else logging.WARNING)
    try:
        return _explore(files, args) if args.explore else asyncio.run(_run_tests(files, args))
    finally:
        logging.disable(logging.NOTSET)


def _bot_around(path: Path) -> Path | None:
    """The bot whose tests/ folder this path is, or is in."""
    for folder in (path, *path.parents, *path.resolve().parents) if path.name not in MAIN_NAMES else ():
        if has_bot(folder):
            return folder if path.resolve().is_relative_to(folder.resolve() / "tests") else None
    return None


async def _run_tests(files: BotFiles, args: Namespace) -> int:
    async with model_of(args) as llm:
        found = tests_of(
            files, args.files, llm=llm, embedder=open_embedder(args.embedder), planner=args.planner
        )
        tests = [test for test in found if args.k.lower() in str(test).lower()]
        if not tests:
            raise SetupError(
                f"No test has {args.k!r} in its name."
                if found
                else f"There are no tests in {', '.join(args.files) or files.folder / 'tests'}. "
                "Write one, or save a chat there with /save."
            )
        outcomes = [(test, await test.play()) for test in tests]
    failed = sum(1 for _, outcome in outcomes if outcome.failures)
    coverage = _coverage(
        files, {step for _, outcome in outcomes for turn in outcome.turns for step in turn.steps}
    )
    if args.json:
        rows = [_row(test, outcome) for test, outcome in outcomes]
        print_json(
            {
                "ok": not failed,
                "passed": len(tests) - failed,
                "failed": failed,
                "tests": rows,
                "coverage": coverage,
            }
        )
    else:
        for test, outcome in outcomes:
            verdict, style = ("FAILED", "red") if outcome.failures else ("passed", "green")
            console.print(safe(f"{verdict}  {test.node.source.path.name}: {test}"), style=style)
            if outcome.failures:
                console.print(safe(str(outcome)))
        _show_coverage(coverage)
        console.print(f"{len(tests) - failed} passed, {failed} failed.", style="red" if failed else "green")
    return 1 if failed else 0


def _row(test: ConversationTest, outcome: Outcome) -> JsonObject:
    failures = [_where(fault.place) | {"message": fault.message} for fault in outcome.failures]
    return {"name": str(test), **_where(test.node.place()), "ok": not failures, "failures": failures}


def _explore(files: BotFiles, args: Namespace) -> int:
    from ..testing.exploring.search import explore, leaving_no_caches

    if args.conversations < 1:
        raise SetupError("--conversations must be at least 1.")
    spinner = notes.status("Exploring...") if notes.is_terminal else nullcontext()
    with leaving_no_caches(), spinner:
        found = explore(files, args.conversations, args.seed)
    coverage = _coverage(files, found.steps)
    if args.json:
        problems = [
            {
                "kind": each.kind,
                "message": each.message,
                "transcript": transcript(each.turns),
                "test": each.test,
            }
            for each in found.problems
        ]
        print_json(
            {
                "ok": not problems,
                "conversations": found.conversations,
                "problems": problems,
                "coverage": coverage,
            }
        )
    else:
        for problem in found.problems:
            heading, _, conversation = safe(str(problem)).partition("\n")
            console.print(heading, style="red")
            console.print(f"{conversation}\n")
        _show_coverage(coverage)
        count = len(found.problems)
        console.print(
            f"{count or 'No'} problem{'' if count == 1 else 's'} in {found.conversations} conversations."
        )
    return 1 if found.problems else 0


def _coverage(files: BotFiles, reached: Collection[str]) -> JsonObject:
    steps = steps_by_place(files)
    missed = [{"step": step, **_where(place)} for step, place in steps.items() if step not in reached]
    return {"steps": len(steps), "reached": len(steps) - len(missed), "missed": missed}


def _show_coverage(coverage: JsonObject) -> None:
    steps, reached, missed = coverage["steps"], coverage["reached"], coverage["missed"]
    if steps:
        console.print(f"Step coverage: {reached} of {steps} ({reached * 100 // steps}%).")
    for each in missed[:_MOST_MISSED_SHOWN]:
        console.print(safe(f"  {each['file']}:{each['line']}: not reached: {each['step']}"), style="dim")
    if len(missed) > _MOST_MISSED_SHOWN:
        console.print(f"  ... and {len(missed) - _MOST_MISSED_SHOWN} more; --json lists all.", style="dim")


def _where(place: Place) -> JsonObject:
    return {"file": str(place.file), "line": place.line}
