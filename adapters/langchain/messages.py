"""Messages to LangChain's, and its replies back."""

from typing import Any

from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)

from ...domain.gate.syntax.source import ending_of
from ...domain.gate.values.json import is_object
from ...domain.jsonvalue import Json, JsonObject
from ...domain.messages import Delta, LLMReply, Message, RawCall, Usage
from ..llm.history import own_data

_CALL_BLOCKS = ("tool_use", "function_call", "tool_call", "invalid_tool_call", "tool_call_chunk")
_CALL_FIELDS = ("tool_calls", "function_call")
_FINISH_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_FILTERED = ("content_filter", "content_filtered", "refusal", "guardrail_intervened", "safety", "recitation")
_TOO_LONG = ("length", "max_tokens", "incomplete", "model_length", "model_context_window_exceeded")


def outward(message: Message, provider: str) -> BaseMessage:
    match message.role:
        case "system":
            return SystemMessage(message.content)
        case "user":
            return HumanMessage(message.content)
        case "tool":
            status = "error" if message.failed else "success"
            return ToolMessage(
                message.content, tool_call_id=message.tool_call_id, name=message.name, status=status
            )
        case "assistant":
            calls = [
                {"name": call.name, "args": call.arguments, "id": call.id} for call in message.tool_calls
            ]
            kept: JsonObject = {"content": message.content} | own_data(message.provider_data, provider)
            if isinstance(kept["content"], list):
                kept["content"] = _with_passed_calls(
                    kept["content"], {call.id for call in message.tool_calls}
                )
            return AIMessage(**kept, tool_calls=calls)


def _with_passed_calls(blocks: Any, ids: set[str]) -> list[Json]:
    """The block of a call that the gate refused would have no result."""
    return [
        block
        for block in blocks
        if not is_object(block)
        or block.get("type") not in _CALL_BLOCKS
        or block.get("call_id", block.get("id")) in ids
    ]


def delta_of(message: AIMessage) -> Delta:
    thoughts = [
        block.get("reasoning", "") for block in message.content_blocks if block["type"] == "reasoning"
    ]
    return Delta(str(message.text), "".join(thoughts))


def reply_of(message: AIMessage, provider: str) -> LLMReply:
    said, kept = delta_of(message), _to_hand_back(message)
    data = {provider: kept} if kept else None
    return LLMReply(
        said.text, _calls(message), said.reasoning, _finish_reason(message), _usage(message), data
    )


def _calls(message: AIMessage) -> list[RawCall]:
    """As the model wrote them, if that is known: LangChain closes a cut call and sets a broken one apart."""
    if isinstance(message, AIMessageChunk) and message.tool_call_chunks:
        return [
            RawCall(call["name"] or "", call["args"] or "", call["id"]) for call in message.tool_call_chunks
        ]
    written: list[JsonObject] = _fields(message)["additional_kwargs"].get("tool_calls") or []
    if written and all(is_object(call.get("function")) for call in written):
        return [
            RawCall(c["function"].get("name") or "", c["function"].get("arguments"), c.get("id"))
            for c in written
        ]
    parsed = (*message.tool_calls, *message.invalid_tool_calls)
    return [RawCall(call["name"] or "", call["args"], call["id"]) for call in parsed]


def _finish_reason(message: AIMessage) -> str | None:
    fields = _fields(message)
    about: JsonObject = fields["response_metadata"]
    reason = next((str(about[name]).lower() for name in _FINISH_FIELDS if about.get(name)), "")
    if reason in _FILTERED or fields["additional_kwargs"].get("refusal"):
        return "content_filter"
    if reason in _TOO_LONG:
        return "length"
    if reason == "completed" or ending_of(reason) == "stop":
        return "stop"
    return "tool_calls" if reason == "tool_use" else reason or None


def _usage(message: AIMessage) -> Usage:
    if (used := message.usage_metadata) is None:
        return Usage()
    cached = used.get("input_token_details", {}).get("cache_read") or 0
    reasoning = used.get("output_token_details", {}).get("reasoning") or 0
    return Usage(
        used["input_tokens"], used["output_tokens"], cached_tokens=cached, reasoning_tokens=reasoning
    )


def _to_hand_back(message: AIMessage) -> JsonObject:
    """Signed reasoning stands in the blocks or the extra fields, and the metadata says how to read those."""
    fields = _fields(message)
    content, kwargs, about = (fields[name] for name in ("content", "additional_kwargs", "response_metadata"))
    extra = {key: value for key, value in kwargs.items() if value and key not in _CALL_FIELDS}
    blocks: list[Json] = [] if isinstance(content, str) else content
    if not extra and not any(map(_is_opaque, blocks)):
        return {}
    how = {key: about[key] for key in ("model_provider", "output_version") if key in about}
    return {"additional_kwargs": extra, "response_metadata": how} | ({"content": blocks} if blocks else {})


def _is_opaque(block: Json) -> bool:
    return is_object(block) and ("extras" in block or block.get("type") not in ("text", *_CALL_BLOCKS))


def _fields(message: AIMessage) -> JsonObject:
    """LangChain leaves these without types."""
    return vars(message)
