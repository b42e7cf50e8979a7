"""Reading OpenAI's JSON. Servers leave out, null and add fields freely, so a wrong shape counts as empty."""

from ..gate.values.json import is_array, is_object
from ..jsonvalue import Json, JsonObject
from ..messages import LLMReply, RawCall


def object_in(holder: JsonObject, key: str) -> JsonObject:
    return value if is_object(value := holder.get(key)) else {}


def objects_in(holder: JsonObject, key: str) -> list[JsonObject]:
    return [item for item in value if is_object(item)] if is_array(value := holder.get(key)) else []


def text_in(holder: JsonObject, key: str) -> str:
    return value if isinstance(value := holder.get(key), str) else ""


def without(holder: JsonObject, *keys: str) -> JsonObject:
    return {key: value for key, value in holder.items() if key not in keys}


def is_function(entry: JsonObject) -> bool:
    """Whether a tool or a call is a function. Other kinds have no schema, and are not the gate's business."""
    return entry.get("type") in ("function", "", None)


def reasoning_key(message: JsonObject) -> str:
    return "reasoning" if text_in(message, "reasoning") else "reasoning_content"


def reply_of(choice: JsonObject) -> LLMReply:
    """Each call carries the server's own entry, so that its other fields can be passed on."""
    message = object_in(choice, "message")
    calls = [_raw_call(entry) for entry in objects_in(message, "tool_calls") if is_function(entry)]
    reasoning = text_in(message, reasoning_key(message))
    finish_reason = "refusal" if text_in(message, "refusal") else text_in(choice, "finish_reason")
    return LLMReply(text_in(message, "content"), calls, reasoning, finish_reason or None)


def _raw_call(entry: JsonObject) -> RawCall:
    function = object_in(entry, "function")
    return RawCall(text_in(function, "name"), function.get("arguments"), text_in(entry, "id"), entry)


def with_usage(holder: JsonObject, more: Json) -> JsonObject:
    """A completion or chunk that reports usage, with what further requests cost added to it."""
    return holder | {"usage": add_usage(holder["usage"], more)} if more and holder.get("usage") else holder


def add_usage(usage: Json, more: Json) -> Json:
    if is_object(usage) and is_object(more):
        return more | {key: add_usage(value, more.get(key)) for key, value in usage.items()}
    if type(usage) in (int, float) and type(more) in (int, float):
        return usage + more
    return more if usage is None else usage
