"""The BOT argument of the commands that work on a bot's files."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..botfiles.parts import MAIN_NAMES, main_file
from ..wiring import SHOP, find_bot


def add_folder(parser: ArgumentParser) -> None:
    summary = "a bot's folder (default: this one if it has a bot.yaml, else the shop)"
    here = any(Path(name).is_file() for name in MAIN_NAMES)
    parser.add_argument("bot", nargs="?", default="." if here else str(SHOP), metavar="BOT", help=summary)


def folder_of(args: Namespace) -> Path:
    """The bot's main file. A path with no bot is bad usage, and not a fault of a bot."""
    return main_file(find_bot(args.bot))
