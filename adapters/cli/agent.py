"""`turnplan agent`: answer a question with the tools of a Python file, and show the steps as they happen."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...application.tool_agent import ToolAgent
from ...application.toolbox import Toolbox
from ...domain.agent.effects import RunEvent, Wait
from ...domain.agent.run import Run
from ...domain.errors import InputError
from ...domain.jsonvalue import dump_json
from ..files.python import load_functions, toolbox_of
from .options import add_json, add_model, add_store, required_model_of, store_of
from .terminal import console, notes, print_error, print_json, safe

_SHOWN = 300


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("question", nargs="?")
    parser.add_argument(
        "--tools", type=Path, metavar="FILE", help="a Python file whose public functions are the tools"
    )
    parser.add_argument("--dialect", default="native", help="native, subtask, hermes, react, chatglm3, ...")
    parser.add_argument("--instructions", default="", metavar="TEXT", help="the system message")
    parser.add_argument("--max-steps", type=int, default=25, metavar="N")
    parser.add_argument("--ask-human", action="store_true", help="let the model ask you for help")
    parser.add_argument("--resume", metavar="ID", help="go on with a run in the store")
    parser.add_argument("--answer", metavar="TEXT", help="with --resume: the answer that the run waits for")
    add_model(parser)
    add_store(parser)
    add_json(parser)


async def run(args: Namespace) -> int:
    if (args.question is None) == (args.resume is None):
        raise InputError("Give either a question, or --resume ID.")
    tools = read_tools(args.tools) if args.tools else ()
    async with required_model_of(args) as llm, store_of(args) as store:
        agent = ToolAgent(
            llm,
            tools,
            args.dialect,
            store,
            args.max_steps,
            instructions=args.instructions,
            ask_human=args.ask_human,
        )
        if args.resume:
            result = await agent.resume(args.resume, args.answer, on_event=show_event)
        else:
            result = await agent.run(args.question, on_event=show_event)
        while result.waiting and (answer := answer_at_terminal(result.waiting)) is not None:
            result = await agent.resume(result.id, answer, on_event=show_event)
    return report(result, as_json=args.json, is_stored=store is not None)


def read_tools(path: Path) -> Toolbox:
    return Toolbox([toolbox_of(function, path) for function in load_functions(path, imported=False).values()])


def show_event(event: RunEvent) -> None:
    """Steps go to standard error, so that standard output holds only the result."""
    node = event.node
    if event.kind == "call" and node and node.command:
        repaired = f"  (repaired: {', '.join(node.repairs)})" if node.repairs else ""
        _note(f"→ {node.command.name} {dump_json(node.command.arguments)}{repaired}", "cyan")
    elif event.kind == "result" and node:
        _note(f"← {event.text}", "green" if node.status == "ok" else "red")
    elif event.kind == "thought":
        _note(f"· {event.text}", "dim")
    elif event.kind == "repair":
        _note(f"! {event.text}", "yellow")


def answer_at_terminal(wait: Wait) -> str | None:
    """A line of standard input, or None if there is no more."""
    notes.print(f"{safe(wait.question)}{'' if wait.kind == 'question' else ' [y/N]'} ", style="bold", end="")
    line = sys.stdin.readline()
    return line.strip() if line else None


def report(result: Run, *, as_json: bool, is_stored: bool) -> int:
    """Print how a run ended, and give the exit status."""
    if as_json:
        print_json(result.to_dict())
    elif result.output is not None:
        console.print(safe(result.output if isinstance(result.output, str) else dump_json(result.output)))
    if result.status == "waiting":
        remedy = f"Go on with --resume {result.id}." if is_stored else "With --store it could be resumed."
        print_error(f"The run is waiting for an answer. {remedy}")
    elif result.status != "done":
        print_error(f"{result.status}: {result.reason}")
    return 0 if result.status == "done" else 1


def _note(text: str, style: str) -> None:
    notes.print(safe(text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"), style=style)
