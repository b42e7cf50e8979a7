"""Read a bot's latest conversations, to learn what it misses and how its flows fare."""

import asyncio
import logging
from collections.abc import AsyncIterator

from ...domain.dialogue.bot.definition import lexicon_of
from ...domain.dialogue.conversation.listing import LONGEST_PAGE
from ...domain.dialogue.conversation.statuses import Setback
from ...domain.dialogue.conversation.turn import Turn
from ...domain.dialogue.planning.rules.situation import Guess
from ...domain.dialogue.review.missed import Missed, MissedGroup, MissedTurn, Offered, grouped, missed_in
from ...domain.dialogue.review.report import Report, Tally
from ...domain.errors import InputError, Unreadable
from .dialogue_engine import DialogueEngine, turn_taker_of

_log = logging.getLogger(__name__)

MOST_CONVERSATIONS = 100_000
_MOST_TURNS = 2_000
_MOST_GUESSES = 3


async def missed(engine: DialogueEngine, conversations: int = 500, limit: int = 50) -> Missed:
    """The `limit` largest groups, from the latest `conversations` that have each kind of setback."""
    if limit < 1:
        raise InputError(f"`limit` is at least 1, not {limit}.")
    reader, lexicon = _Reader(engine, conversations), lexicon_of(engine.bot)
    found: list[tuple[Setback, MissedTurn]] = []
    async for turns in reader.histories("misunderstood", "failed"):
        found += missed_in(turns)
    groups = await asyncio.to_thread(grouped, found, lexicon)
    return Missed(
        groups=[await _with_guesses(group, engine) for group in groups[:limit]],
        turns=len(found),
        conversations=len({row.conversation for _, row in found}),
        is_complete=reader.is_complete and len(groups) <= limit,
    )


async def report(engine: DialogueEngine, conversations: int = 1000, language: str = "en") -> Report:
    """On the `conversations` that began last."""
    reader, tally = _Reader(engine, conversations), Tally(engine.bot, turn_taker_of(engine).now())
    async for turns in reader.histories("all"):
        tally.add(turns)
    return tally.report(language, is_complete=reader.is_complete)


async def _with_guesses(group: MissedGroup, engine: DialogueEngine) -> MissedGroup:
    if group.kind == "failed":
        return group
    catalog, ranked = engine.cascade.machine.catalog, await engine.cascade.ranked(group.text)
    owner = catalog.with_example(catalog.lexicon.plain(group.text))
    guesses = [_offered(guess) for guess in ranked[:_MOST_GUESSES]]
    return group.model_copy(update={"guesses": guesses, "known": owner and _offered(owner)})


def _offered(guess: Guess) -> Offered:
    return Offered(kind="flow" if guess.kind == "flow" else "topic", id=guess.name)


class _Reader:
    """Holds one history at a time."""

    def __init__(self, engine: DialogueEngine, most: int) -> None:
        if not 1 <= most <= MOST_CONVERSATIONS:
            raise InputError(f"`conversations` is a number from 1 to {MOST_CONVERSATIONS:,}, not {most}.")
        self._engine, self._most = engine, most
        self.is_complete = True

    async def histories(self, *statuses: str) -> AsyncIterator[list[Turn]]:
        for name in dict.fromkeys([name for status in statuses for name in await self._ids(status)]):
            await asyncio.sleep(0)  # The memory store never waits, and customers must not.
            try:
                turns = await self._engine.history(name, limit=_MOST_TURNS + 1)
            except Unreadable as error:
                _log.warning("The conversation %r was left out. %s", name, error)
                self.is_complete = False
            else:
                self.is_complete &= len(turns) <= _MOST_TURNS
                yield turns[:_MOST_TURNS]

    async def _ids(self, status: str) -> list[str]:
        ids, after = list[str](), None
        while len(ids) < self._most:
            wanted = min(self._most - len(ids), LONGEST_PAGE)
            page = await self._engine.conversations(status=status, after=after, limit=wanted)
            ids += (each.id for each in page)
            if (after := page.next) is None:
                return ids
        self.is_complete = False
        return ids
