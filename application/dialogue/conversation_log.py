"""Conversations in a store: the state under one key, and one event for each turn."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import cast

from pydantic import ValidationError

from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import Turn
from ...domain.errors import NotFound, Unreadable
from ...domain.jsonvalue import JsonObject
from ...domain.records import Event, check_format
from ...ports.store import Store, appender_of, finder_of

FORMAT = 1
_PAGE = 200
_MOST_REMEMBERED = 256


def key_of(conversation_id: str) -> str:
    return f"conversation:{conversation_id}"


@dataclass(slots=True)
class Conversation:
    """A state, and what is needed to commit it."""

    state: DialogueState
    version: int = 0
    replies: dict[str, int] = field(default_factory=dict[str, int])
    """The turns of the latest message ids. It stays empty with a store that can `find` them."""


class ConversationLog:
    """Turns are the only events, so a turn's id is its place in the log."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._finder = finder_of(store)

    def hold(self, conversation_id: str, message_id: str | None = None) -> AbstractAsyncContextManager[None]:
        """The built-in stores save two round trips when told what the holder is about to do."""
        key, appender = key_of(conversation_id), appender_of(self._store)
        return appender.hold_to_append(key, message_id) if appender is not None else self._store.hold(key)

    async def load(self, conversation_id: str) -> Conversation | None:
        record = await self._store.load(key_of(conversation_id))
        if record is None:
            return None
        stored = _as_object(record.state)
        check_format(stored.get("format"), FORMAT, "conversation")
        try:
            return Conversation(
                DialogueState.from_dict(stored["state"]), record.version, dict(stored["replies"])
            )
        except (ValidationError, KeyError) as error:
            raise Unreadable(
                f"The stored conversation {conversation_id!r} is damaged. Delete it to go on."
            ) from error

    async def require(self, conversation_id: str) -> Conversation:
        conversation = await self.load(conversation_id)
        if conversation is None:
            raise NotFound(f"No conversation has the id {conversation_id!r}.")
        return conversation

    async def saved_turn(self, conversation: Conversation, message_id: str) -> Turn | None:
        """The turn that a message with this id has already had."""
        key = key_of(conversation.state.conversation_id)
        if message_id in conversation.replies:
            return _turn_in((await self._store.events(key, conversation.replies[message_id] - 1, 1))[0])
        event = (
            await self._finder.find(key, message_id) if self._finder and conversation.state.turns else None
        )
        return _turn_in(event) if event else None

    async def checkpoint(self, conversation: Conversation) -> None:
        """Commit the state in the middle of a turn."""
        await self._commit(conversation, conversation.state.to_dict(), ())

    async def append(self, conversation: Conversation, turn: Turn) -> None:
        """Commit a turn and the state it left, together."""
        if turn.message_id is not None and self._finder is None:
            remembered = [*conversation.replies.items(), (turn.message_id, turn.id)]
            # A store need not keep the order of an object's keys.
            conversation.replies = dict(sorted(remembered, key=lambda each: each[1])[-_MOST_REMEMBERED:])
        data = turn.to_dict()
        await self._commit(conversation, data["state"], (Event("turn", data, turn.message_id, FORMAT),))

    async def turns(self, conversation_id: str, after: int = 0, limit: int | None = None) -> list[Turn]:
        found: list[Turn] = []
        while wanted := _PAGE if limit is None else min(_PAGE, limit - len(found)):
            page = await self._store.events(key_of(conversation_id), after + len(found), wanted)
            found += map(_turn_in, page)
            if len(page) < wanted:
                break
        return found

    async def export(self, conversation_id: str) -> JsonObject:
        """Everything that is stored about a conversation, as JSON."""
        state = (await self.require(conversation_id)).state
        turns = await self.turns(conversation_id, limit=state.turns)
        return {
            "format": FORMAT,
            "id": conversation_id,
            "state": state.to_dict(),
            "turns": [turn.to_dict() for turn in turns],
        }

    async def delete(self, conversation_id: str) -> None:
        async with self.hold(conversation_id):
            await self._store.delete(key_of(conversation_id))

    async def _commit(self, conversation: Conversation, state: JsonObject, events: tuple[Event, ...]) -> None:
        stored = {"format": FORMAT, "state": state, "replies": conversation.replies}
        key = key_of(conversation.state.conversation_id)
        conversation.version = await self._store.commit(key, conversation.version, stored, events)


def _as_object(stored: object) -> JsonObject:
    return cast(JsonObject, stored) if isinstance(stored, dict) else {}


def _turn_in(event: Event) -> Turn:
    check_format(event.format, FORMAT, "turn")
    return Turn.from_dict(event.data)
