"""turnplan chat: talk to a bot."""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from importlib import import_module
from itertools import count
from pathlib import Path
from uuid import uuid4

from ...application.dialogue.dialogue_engine import DialogueEngine
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import Turn
from ...domain.errors import InputError, SetupError, WrongUser
from ..wiring import SHOP, find_bot
from .chat_input import HELP, Command, Message, Notice, read_line
from .chat_output import show_banner, show_explanation, show_message, show_messages, show_turn
from .options import add_bot, add_json, engine_of
from .terminal import notes, print_error, print_json, safe


def add_arguments(parser: ArgumentParser) -> None:
    add_bot(parser)
    parser.add_argument(
        "--conversation",
        "--conversation-id",
        "--id",
        default="terminal",
        metavar="ID",
        help="with --store, the conversation to go on with (default: terminal)",
    )
    parser.add_argument("--user", metavar="ID", help="the customer's id, as actions see it")
    parser.add_argument("--explain", action="store_true", help="show each plan and its verdict")
    parser.add_argument("--save", type=Path, metavar="FILE", help="at the end, save the chat as a test")
    add_json(parser)


def run(args: Namespace) -> int:
    if args.save:
        _check_unused(args.save)
    # The loop runs only during a turn, so that Ctrl-C reaches a prompt that is waiting for a line.
    with asyncio.Runner() as runner:
        resources = AsyncExitStack()
        try:
            chat = _Chat(runner.run(resources.enter_async_context(engine_of(args))), args)
            runner.run(chat.begin())
            for line in _lines(prompt=sys.stdin.isatty() and not args.json):
                if not runner.run(chat.take(line)):
                    break
            if args.save:
                runner.run(chat.save(args.save))
        finally:
            runner.run(resources.aclose())
    return 0


class _Chat:
    def __init__(self, engine: DialogueEngine, args: Namespace) -> None:
        self._engine, self._args = engine, args
        self._id: str = args.conversation
        self._explain: bool = args.explain
        self._state: DialogueState | None = None

    async def begin(self) -> None:
        self._state = await self._engine.state(self._id)
        if self._state and self._state.user != self._args.user:
            raise WrongUser(
                f"The conversation {self._id!r} is another user's. Change --user or --conversation."
            )
        show_banner(self._engine, self._args.model, as_note=self._args.json)
        if self._state and not self._args.json:
            notes.print(
                safe(f"Going on with the conversation {self._id!r}. /new starts another."), style="dim"
            )
            show_messages(self._state.last_reply, self._state, self._engine.bot)

    async def take(self, line: str) -> bool:
        """Act on one line. False once the chat is over."""
        match read_line(line, self._state, self._engine.bot):
            case Command("quit"):
                return False
            case Command(name, argument):
                try:
                    await self._obey(name, argument)
                except (SetupError, InputError, OSError) as error:
                    print_error(str(error))
            case Notice(text) if not self._args.json:
                notes.print(safe(text), style="yellow")
            case Notice():  # A program that reads the output counts on a turn for each message.
                await self._send(Message(line))
            case Message() as message:
                await self._send(message)
        return True

    async def save(self, path: Path) -> None:
        from ..conversation_tests.recording import as_test

        turns = await self._engine.history(self._id)
        if not turns:
            raise InputError("Nothing has been said yet, so there is nothing to save.")
        _check_unused(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(as_test(turns, path.stem), encoding="utf-8")
        notes.print(safe(f"Saved {path}."), style="dim")

    async def _send(self, message: Message) -> None:
        args, shown, seen = self._args, 0, self._state and self._state.turns
        # Buttons are numbered by the turn's end, and an explanation comes before what it explains.
        is_live = not (args.json or self._explain)
        async for event in self._engine.stream(
            self._id, message.text, focus=message.card, user=args.user, reply_to=seen
        ):
            if event.kind == "end":
                self._show(event.data, shown)
            elif is_live := is_live and not event.data.buttons:
                show_message(event.data)
                shown += 1

    def _show(self, turn: Turn, shown: int) -> None:
        self._state = turn.state
        if self._args.json:
            print_json(turn.to_dict())
            return
        if self._explain:
            show_explanation(turn)
        show_turn(turn, self._engine.bot, shown)

    async def _obey(self, command: str, argument: str) -> None:
        match command:
            case "explain":
                self._explain = not self._explain
                notes.print(f"Plans are {'shown' if self._explain else 'hidden'}.", style="dim")
            case "new":
                self._id, self._state = uuid4().hex[:8], None
                notes.print(f"This is a new conversation, {self._id}.", style="dim")
            case "release":
                self._state = (await self._engine.release(self._id)).state
                notes.print("The bot has the conversation.", style="dim")
            case "save":
                await self.save(Path(argument).expanduser() if argument else self._next_test_file())
            case _:
                notes.print(HELP)

    def _next_test_file(self) -> Path:
        bot = find_bot(self._args.bot).resolve()
        folder = bot if bot.is_dir() else bot.parent
        tests = Path() if folder.parent == SHOP.parent.resolve() else folder / "tests"
        return next(path for number in count(1) if not (path := tests / f"chat-{number}.yaml").exists())


def _check_unused(path: Path) -> None:
    if path.exists():
        raise SetupError(f"{path} exists, and was left as it is. Save the chat under another name.")


def _lines(*, prompt: bool) -> Iterator[str]:
    if not prompt:
        yield from (line.lstrip("\ufeff").rstrip("\r\n") for line in sys.stdin)
        return
    with suppress(ImportError):  # It gives `input` editing and history. Windows' console has its own.
        import_module("readline")
    try:
        while True:
            if line := input("you> ").strip():
                yield line
    except (EOFError, KeyboardInterrupt):
        print()
