"""A request in Anthropic's wire format. A field that is None is not sent."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ...domain.jsonvalue import JsonObject
from ...domain.messages import LLMRequest, Message
from ...domain.tools import ToolSpec
from .history import own_data

_MAX_TOKENS = 8192  # The API has no default.
_TOOL_CHOICES = {"auto": "auto", "required": "any", "none": "none"}


def messages_request(request: LLMRequest, provider: str) -> JsonObject:
    # A request needs a turn, so a system message that stands alone is sent as one.
    system = list(takewhile(lambda message: message.role == "system", request.messages[:-1]))
    return {
        "system": "\n\n".join(message.content for message in system) or None,
        "messages": _turns(request.messages[len(system) :], provider),
        "tools": [_tool(tool) for tool in request.tools] or None,
        "tool_choice": _tool_choice(request.tool_choice) if request.tools and request.tool_choice else None,
        "stop_sequences": [stop for stop in request.stop if stop.strip()] or None,
        "max_tokens": request.sampling.max_tokens or _MAX_TOKENS,
        "temperature": request.sampling.temperature,
        "top_p": request.sampling.top_p,
    }


def _turns(messages: Sequence[Message], provider: str) -> list[JsonObject]:
    """There are two roles, and the results of parallel calls must share one turn."""
    turns: list[JsonObject] = []
    for message in messages:
        role = "assistant" if message.role == "assistant" else "user"
        blocks = list(_blocks(message, provider))
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Message, provider: str) -> Iterator[JsonObject]:
    if message.role == "tool":
        yield {"type": "tool_result", "tool_use_id": _id(message.tool_call_id), "content": message.content}
        return
    yield from own_data(message.provider_data, provider).get("thinking", ())
    if message.content.strip():  # A blank text block is refused.
        yield {"type": "text", "text": message.content}
    for call in message.tool_calls:
        yield {"type": "tool_use", "id": _id(call.id), "name": call.name, "input": call.arguments}


def _id(call_id: str | None) -> str:
    """Another provider's ids may hold characters that this one refuses."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id or "")


def _tool(tool: ToolSpec) -> JsonObject:
    schema = {"type": "object", **tool.parameters}
    return {"name": tool.name, "description": tool.description, "input_schema": schema}


def _tool_choice(choice: str) -> JsonObject:
    return {"type": _TOOL_CHOICES[choice]} if choice in _TOOL_CHOICES else {"type": "tool", "name": choice}
