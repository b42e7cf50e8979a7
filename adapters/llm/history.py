"""A history in the form that providers insist on."""

from collections.abc import Iterator, Sequence
from typing import cast

from ...domain.jsonvalue import Json, JsonObject
from ...domain.messages import Message


def own_data(provider_data: Json, provider: str) -> JsonObject:
    """What `filed` has put under this provider's name."""
    return cast(JsonObject, provider_data).get(provider, {}) if isinstance(provider_data, dict) else {}


def filed(own: JsonObject, provider: str) -> Json:
    """What a provider wants back, as `provider_data`: under its name, so that no fallback is sent it."""
    return {provider: own} if own else None


def as_one_text(messages: Sequence[Message]) -> str:
    """A prompt for a base model: the texts as they are, or a transcript once it has a turn of its own."""
    if all(message.role != "assistant" for message in messages):
        return "\n\n".join(message.content for message in messages)
    turns = [f"{message.role.title()}: {message.content}" for message in messages]
    return "\n\n".join([*turns, "Assistant:"])


def paired(messages: Sequence[Message]) -> list[Message]:
    """The messages with each call's result right after it.

    One without the other gets a request refused, so a missing result is filled in, and a stray one made text.
    """
    turns: list[list[Message]] = []
    for message in messages:
        if message.role == "assistant" or not turns:
            turns.append([])
        turns[-1].append(message)
    return [message for turn in turns for message in _paired_turn(turn)]


def _paired_turn(turn: list[Message]) -> Iterator[Message]:
    first, *rest = turn
    yield _stray_as_text(first)
    for call in first.tool_calls:
        result = next((message for message in rest if message.tool_call_id == call.id), None)
        if result is None:
            yield Message("tool", "This call has no result.", tool_call_id=call.id, name=call.name)
        else:
            rest.remove(result)
            yield result
    yield from map(_stray_as_text, rest)


def _stray_as_text(message: Message) -> Message:
    if message.role != "tool":
        return message
    return Message("user", f"Result of {message.name or 'an earlier call'}: {message.content}")
