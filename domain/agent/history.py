"""Earlier messages: reading a caller's, and cutting them only between turns."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import TypeAlias, cast

from ..errors import InputError
from ..gate.calls.checker import make_call_id
from ..jsonvalue import Json, JsonObject, dump_json
from ..machine.node import ToolNode
from ..messages import Message
from ..tools import ToolCall

MessageLike: TypeAlias = Message | Mapping[str, Json] | tuple[str, str]

_ROLES = ("system", "user", "assistant", "tool")
_SYNONYMS = {"developer": "system", "human": "user", "ai": "assistant"}


def read_messages(given: Iterable[MessageLike]) -> tuple[Message, ...]:
    """Take messages, OpenAI-style dicts or `(role, text)` pairs."""
    messages: list[Message] = []
    for index, item in enumerate(given):
        try:
            messages.append(item if isinstance(item, Message) else _message(item, index))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"Message {index} cannot be read: {cause}. "
                "Give a Message, or a dict with a role and content in OpenAI's form."
            ) from error
    return tuple(messages)


def _message(item: Json, index: int) -> Message:
    if isinstance(item, tuple | list):
        role, content = cast(tuple[str, str], item)
        item = {"role": role, "content": content}
    fields = dict(item.model_dump() if hasattr(item, "model_dump") else item.items())
    if (role := _SYNONYMS.get(fields["role"], fields["role"])) not in _ROLES:
        raise ValueError(f"its role is {fields['role']!r}, not system, user, assistant or tool")
    calls = enumerate(fields.get("tool_calls") or ())
    return Message(
        role=cast(Json, role),
        content=_text(fields.get("content")),
        tool_calls=tuple(_call(call, make_call_id(index, place)) for place, call in calls),
        tool_call_id=fields.get("tool_call_id"),
        name=fields.get("name"),
        reasoning=fields.get("reasoning") or fields.get("reasoning_content") or "",
        provider_data=fields.get("provider_data"),
        failed=bool(fields.get("failed")),
    )


def _text(content: Json) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else "" if content is None else dump_json(content)
    return "\n".join(part["text"] for part in cast(list[JsonObject], content))


def _call(call: JsonObject, spare_id: str) -> ToolCall:
    function = call.get("function", call)
    arguments: Json = function.get("arguments") or {}
    if isinstance(arguments, str):
        arguments = json.loads(arguments)
    call_id = call.get("id") or spare_id
    return ToolCall(call_id, function["name"], dict(arguments), provider_data=call.get("provider_data"))


def split_turns(messages: Iterable[Message]) -> list[list[Message]]:
    """A turn begins with a user message. A call or a result that lacks its other half is left out."""
    turns: list[list[Message]] = []
    for message in _paired(list(messages)):
        if message.role == "user" or not turns:
            turns.append([])
        turns[-1].append(message)
    return turns


def last_turns(messages: Sequence[Message], count: int | None) -> Sequence[Message]:
    """A window of `count` turns. System messages stay."""
    if count is None:
        return messages
    turns = split_turns(message for message in messages if message.role != "system")
    kept = chain.from_iterable(turns[max(len(turns) - count, 0) :])
    return (*(message for message in messages if message.role == "system"), *kept)


def _paired(messages: Sequence[Message]) -> Iterable[Message]:
    for index, message in enumerate(messages):
        if message.tool_calls:
            results = _results_from(messages, index + 1)
            calls = tuple(call for call in message.tool_calls if call.id in results)
            if calls or message.content:
                yield replace(message, tool_calls=calls)
            yield from (replace(results[call.id], name=call.name) for call in calls)
        elif message.role != "tool":
            yield message


def _results_from(messages: Sequence[Message], start: int) -> dict[str | None, Message]:
    end = start
    while end < len(messages) and messages[end].role == "tool":
        end += 1
    return {result.tool_call_id: result for result in messages[start:end]}


def split_replies(nodes: Iterable[ToolNode]) -> list[list[ToolNode]]:
    """The nodes of each reply."""
    replies: list[list[ToolNode]] = []
    for node in nodes:
        if node.place == 0:
            replies.append([])
        replies[-1].append(node)
    return replies


def chat_up_to(node: ToolNode, turns: int | None) -> Sequence[Message]:
    """The chat that led to a step, as the history for a further question: all, or its last `turns`."""
    earlier: Sequence[Message] = ()
    asked: list[list[ToolNode]] = []
    for _, group in groupby(node.path(), key=lambda step: id(step.task)):
        steps = list(group)
        if not steps[0].task.follows_on:
            earlier, asked = steps[0].task.history, []
        asked.append(steps)
    if turns is not None:
        earlier, asked = last_turns(earlier, max(turns - len(asked), 0)), asked[max(len(asked) - turns, 0) :]
    return [*earlier, *chain.from_iterable(map(_turn, asked))]


def _turn(steps: Sequence[ToolNode]) -> list[Message]:
    work = chain.from_iterable(map(messages_of, split_replies(steps)))
    return joined([Message("user", steps[0].task.question), *work])


def joined(messages: Iterable[Message]) -> list[Message]:
    """Many chat templates refuse two user messages in a row."""
    chat: list[Message] = []
    for message in messages:
        if message.role == "user" and chat and chat[-1].role == "user":
            message = Message("user", f"{chat.pop().content}\n\n{message.content}")
        chat.append(message)
    return chat


def messages_of(reply: Sequence[ToolNode]) -> list[Message]:
    """What the model said, followed by what it was told."""
    first = reply[0]
    calls = tuple(node.command for node in reply if node.command)
    said = Message("assistant", first.content, calls, None, None, first.reasoning, first.provider_data)
    messages = [*first.preface, said]
    for node in reply:
        if node.command:
            call, failed = node.command, node.status != "ok"
            told = _interrupted(node) if node.status == "pending" else node.observation
            messages.append(Message("tool", told, (), call.id, call.name, failed=failed))
        elif node.observation:
            messages.append(Message("user", node.observation))
    return messages


def _interrupted(node: ToolNode) -> str:
    """An empty result would pass for success."""
    return f"[interrupted] {unfinished_work(node.substeps) if node.substeps else 'This call was not run.'}"


def unfinished_work(steps: Sequence[ToolNode], reason: str = "") -> str:
    """Of an agent that is a tool. Its caller must know what was done, or it would have that done again."""
    lines = [f"The agent did not finish. {reason}".strip()]
    for call, step in calls_in(steps):
        lines.append(f"It had called {call.name}({dump_json(call.arguments)}): {step.status}")
    return "\n".join(lines)


def calls_in(steps: Sequence[ToolNode]) -> Iterator[tuple[ToolCall, ToolNode]]:
    """In order, with those of the agents that were called as tools."""
    for step in steps:
        if step.command:
            yield step.command, step
        yield from calls_in(step.substeps)
