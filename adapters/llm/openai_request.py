"""A request in OpenAI's wire format. A field that is None is not sent."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import LLMRequest, Message
from ...domain.tools import ToolCall, ToolSpec
from .features import with_schema_in_prompt
from .history import as_one_text, own_data
from .presets import Preset

_MOST_STOPS = 4  # Any others are applied to the reply.
_COMPLETION_TOKENS = 1024  # Left unsaid, this endpoint stops after 16.


def chat_request(request: LLMRequest, preset: Preset, lacks: frozenset[str]) -> JsonObject:
    schema = request.response_schema
    if schema is not None and "json_schema" in lacks:
        request = with_schema_in_prompt(request, schema)
    body: JsonObject = {
        "messages": [_message(message, preset) for message in request.messages],
        "tools": [_tool(tool) for tool in request.tools] or None,
        "tool_choice": _tool_choice(request.tool_choice) if request.tools else None,
        "response_format": None if schema is None else _response_format(schema, lacks),
        "stop": list(request.stop[:_MOST_STOPS]) or None,
        **asdict(request.sampling),
    }
    if "max_tokens" in lacks:
        body["max_completion_tokens"] = body.pop("max_tokens")
    return body


def completion_request(request: LLMRequest, render: Callable[[Sequence[Message]], str] | None) -> JsonObject:
    prompt = (render or as_one_text)(request.messages)
    # Left alone, a base model writes the user's next turn too.
    stop = [*request.stop, "\nUser:"] if prompt.endswith("\nAssistant:") else list(request.stop)
    return {
        "prompt": prompt,
        "stop": stop[:_MOST_STOPS] or None,
        **asdict(request.sampling),
        "max_tokens": request.sampling.max_tokens or _COMPLETION_TOKENS,
    }


def _message(message: Message, preset: Preset) -> JsonObject:
    sent: JsonObject = {"role": message.role, "content": message.content}
    if message.role == "tool":
        sent["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        sent["tool_calls"] = [_call(call, preset) for call in message.tool_calls]
        if preset.wants_reasoning:
            sent["reasoning_content"] = message.reasoning
    return {**sent, **own_data(message.provider_data, preset.name)}


def _call(call: ToolCall, preset: Preset) -> JsonObject:
    function = {"name": call.name, "arguments": dump_json(call.arguments)}
    return {
        "id": call.id,
        "type": "function",
        "function": function,
        **own_data(call.provider_data, preset.name),
    }


def _tool(tool: ToolSpec) -> JsonObject:
    parameters: JsonObject = {"type": "object", "properties": {}, **tool.parameters}
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def _tool_choice(choice: str | None) -> Json:
    if choice in (None, "auto", "required", "none"):
        return choice
    return {"type": "function", "function": {"name": choice}}


def _response_format(schema: JsonObject, lacks: frozenset[str]) -> JsonObject | None:
    if "json_schema" not in lacks:
        return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    if "json_object" not in lacks and schema.get("type", "object") == "object":
        return {"type": "json_object"}
    return None
