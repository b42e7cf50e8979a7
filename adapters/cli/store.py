"""turnplan store"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import timedelta

from ...application.dialogue.conversation_log import ConversationLog, key_of
from ...domain.errors import NotFound, SetupError
from ...ports import ManagedStore
from ..storage.database import ping
from .options import add_json, add_store, store_of
from .terminal import print_json, show

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def add_arguments(parser: ArgumentParser) -> None:
    tasks = parser.add_subparsers(required=True, metavar="TASK")
    for name, task in {"migrate": _migrate, "export": _export, "delete": _delete, "expire": _expire}.items():
        options = tasks.add_parser(name, help=task.__doc__, description=task.__doc__)
        options.set_defaults(task=task)
        if task in (_export, _delete):
            options.add_argument("id", metavar="ID", help="the conversation's id")
        if task is _expire:
            example = "such as 90m, 12h or 30d"
            options.add_argument("--older-than", type=_age, required=True, metavar="AGE", help=example)
        add_store(options)
        add_json(options)


async def run(args: Namespace) -> int:
    async with store_of(args) as store:
        if store is None:
            raise SetupError("This needs a store. Give --store URL, or set TURNPLAN_STORE.")
        await args.task(store, args)
    return 0


async def _migrate(store: ManagedStore, args: Namespace) -> None:
    """Create or upgrade the tables."""
    await ping(store)
    _report(args, "The store is up to date.", migrated=True)


async def _export(store: ManagedStore, args: Namespace) -> None:
    """Print a conversation's state and turns as JSON."""
    print_json(await ConversationLog(store).export(args.id))


async def _delete(store: ManagedStore, args: Namespace) -> None:
    """Delete a conversation."""
    if await store.load(key_of(args.id)) is None:
        raise NotFound(f"No conversation has the id {args.id!r}.")
    await ConversationLog(store).delete(args.id)
    _report(args, f"Deleted {args.id}.", deleted=args.id)


async def _expire(store: ManagedStore, args: Namespace) -> None:
    """Delete the conversations and runs that have been idle for too long."""
    count = await store.expire(args.older_than)
    _report(args, f"Conversations and runs deleted: {count}.", expired=count)


def _report(args: Namespace, sentence: str, **facts: object) -> None:
    if args.json:
        print_json(facts)
    else:
        show(sentence)


def _age(text: str) -> timedelta:
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([a-z]+)", text.strip())
    unit = found and _UNITS.get(found[2][0])
    if not (found and unit and unit.startswith(found[2])):
        raise ArgumentTypeError(f"{text!r} is not a number with one of the units {', '.join(_UNITS)}")
    return timedelta(**{unit: float(found[1])})
