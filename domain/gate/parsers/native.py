"""Calls that a server has already extracted, from whatever shape of message holds them."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from ...errors import InputError
from ...jsonvalue import Json, dump_json
from ...messages import LLMReply, RawCall
from ..values.json import is_plain


def reply_of(message: object, finish_reason: str | None) -> LLMReply:
    """Takes OpenAI's assistant message, as a dict or an SDK object, and our own `Message` or `LLMReply`."""
    if isinstance(message, str):
        return LLMReply(message, finish_reason=finish_reason)
    has_fields = hasattr(message, "tool_calls") or hasattr(message, "content")
    if not has_fields and not isinstance(message, Mapping):
        kind = type(message).__name__
        raise InputError(f"Expected an assistant message with content or tool_calls, not {kind}.")
    entry = cast(object, message)
    calls = _items(_field(entry, "tool_calls")) or _items(_field(entry, "function_call"))
    return LLMReply(
        _text(_field(entry, "content", "text", "refusal")),
        [_raw_call(call) for call in calls],
        _text(_field(entry, "reasoning_content", "reasoning")),
        finish_reason or _field(entry, "finish_reason"),
        provider_data=_field(entry, "provider_data"),
    )


def as_text(call: RawCall) -> str:
    """The arguments as the model wrote them, or as near to that as the server lets us come."""
    if isinstance(call.arguments, str):
        return call.arguments
    return dump_json(call.arguments) if is_plain(call.arguments) else "(not JSON)"


def _raw_call(call: object) -> RawCall:
    function = _field(call, "function") or call
    name, call_id = _field(function, "name"), _field(call, "id")
    return RawCall(
        name if isinstance(name, str) else "",
        _field(function, "arguments", "args", "input", "parameters"),
        call_id if isinstance(call_id, str) else None,
        _field(call, "provider_data"),
    )


def _field(holder: Any, *names: str) -> Json:
    is_mapping = isinstance(cast(object, holder), Mapping)
    values = (holder.get(name) if is_mapping else getattr(holder, name, None) for name in names)
    return next((value for value in values if value is not None), None)


def _items(value: object) -> Sequence[object]:
    if isinstance(value, list | tuple):
        return cast(Sequence[object], value)
    return () if value is None else (value,)


def _text(content: object) -> str:
    """Content is a string, or a list of parts of which some are text."""
    parts = (part if isinstance(part, str) else _field(part, "text") for part in _items(content))
    return "".join(part for part in parts if isinstance(part, str))
