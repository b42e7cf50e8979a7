"""A reply as any provider or framework shapes it, as a dict or an SDK object, made into an `LLMReply`.

What is not known here is an error, because it may hold a call that would be lost without a word.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

from ...errors import InputError
from ...jsonvalue import Json
from ...messages import LLMReply, RawCall
from ..syntax.source import ending_of
from ..values.json import excerpt

_CALL_FIELDS = ("tool_calls", "invalid_tool_calls", "tool_call_chunks", "function_call")
_TEXT_FIELDS = ("content", "text", "refusal")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_FINISH_FIELDS = ("finish_reason", "stop_reason", "done_reason", "status")
_STATUSES = {"completed": "stop", **dict.fromkeys(("in_progress", "queued", "failed", "cancelled"), "abort")}
_MAY_HOLD_CALLS = re.compile(r"(?i)calls?\Z|tool_?uses?\Z|\A(?:parts|delta)\Z")

_OTHER_ROLES = ("user", "system", "developer", "tool", "function")
_TEXT_BLOCKS = (None, "text", "output_text", "refusal")
_REASONING_BLOCKS = ("thinking", "redacted_thinking", "reasoning")
_CALL_BLOCKS = ("function", "function_call", "custom_tool_call", "tool_use")
_LISTED_CALLS = ("tool_call", "invalid_tool_call", "tool_call_chunk")
# Media, and the records of tools that the provider has run itself.
_INERT_BLOCK = re.compile(
    r"(?:output_)?(?:image|audio|video|file)(?:_url)?|document|container_upload|compaction"
    r"|server_tool_\w+|\w+_tool_result|mcp_(?:tool_use|call|list_tools)"
    r"|(?:web_search|file_search|code_interpreter|image_generation)_call"
)


def reply_of(message: object, finish_reason: str | None) -> LLMReply:
    """The reply that a message holds. Raises `InputError` for a shape that it does not know."""
    found = _Reply()
    for part in [None] if message is None else _items(message):
        found.add(part)
    text, reasoning = "".join(found.text), "\n".join(filter(None, found.reasoning))
    finish_reason = finish_reason or found.finish_reason
    listed = {call.id or call.name for call in found.listed}  # LangChain lists the blocks' calls again.
    calls = [*(call for call in found.blocks if (call.id or call.name) not in listed), *found.listed]
    return LLMReply(text, calls, reasoning, finish_reason, provider_data=found.provider_data)


class _Reply:
    """The pieces of a reply, gathered from its parts."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.blocks: list[RawCall] = []
        self.listed: list[RawCall] = []
        self.finish_reason: str | None = None
        self.provider_data: Json = None

    def add(self, part: object) -> None:
        """Take in a whole response, a message, or a block of one."""
        kind, role = _field(part, "type"), _field(part, "role")
        if role in _OTHER_ROLES:
            raise InputError(f"This is a {role} message, whose text must never run. Pass only the reply.")
        if isinstance(kind, str) and _INERT_BLOCK.fullmatch(kind):
            return
        self._note_finish(part)
        if isinstance(part, str):
            self.text.append(part)
        elif kind in _CALL_BLOCKS:
            self.blocks.append(_raw_call(part))
        elif kind in _LISTED_CALLS:
            self.listed.append(_raw_call(part))
        elif kind in _REASONING_BLOCKS:
            self.reasoning += (_text(_field(part, name)) for name in ("summary", "content", kind))
        elif error := _field(part, "error"):
            raise InputError(f"The response is an error: {excerpt(str(error))}. Pass one that holds a reply.")
        elif (inner := _inside(part)) is not None:
            for each in inner:
                self.add(each)
        elif _is_message(part, kind):
            self._add_message(part)
        else:
            raise _unknown(part)

    def _add_message(self, message: object) -> None:
        extra = _field(message, "additional_kwargs")
        self._note_finish(_field(message, "response_metadata"))
        self.reasoning.append(_text(_field(message, *_REASONING_FIELDS) or _field(extra, *_REASONING_FIELDS)))
        self.provider_data = _field(message, "provider_data") or self.provider_data
        for block in _items(_field(message, *_TEXT_FIELDS) or _field(message, "refusal")):
            self.add(block)
        self.listed += _listed_calls(message) or _listed_calls(extra)

    def _note_finish(self, part: object) -> None:
        """Keep the part's finish reason, unless an earlier part has reported a cut."""
        reason = _field(part, *_FINISH_FIELDS)
        if isinstance(reason, str) and ending_of(self.finish_reason) != "cut":
            self.finish_reason = _STATUSES.get(reason, reason)


def _inside(part: object) -> Sequence[object] | None:
    """What a completion, a choice, a response or one of LangChain's envelopes is wrapped around."""
    if (choices := _field(part, "choices")) is not None:
        if (count := len(_items(choices))) != 1:
            raise InputError(f"The completion has {count} choices. Pass one choice at a time.")
        return _items(choices)
    kind = _field(part, "type")
    if kind in ("ai", "constructor", "non_standard") and (held := _field(part, "data", "kwargs", "value")):
        return [held]
    if kind is None and isinstance(output := _field(part, "output"), list):
        return _items(cast(object, output))
    message = _field(part, "message")
    return None if message is None or isinstance(message, str) else [message]


def _is_message(part: object, kind: Json) -> bool:
    """Whether the part is a message or a block of text, with no unknown field that may hold a call."""
    fields = (*_CALL_FIELDS, *_TEXT_FIELDS, *_REASONING_FIELDS)
    if kind not in (*_TEXT_BLOCKS, "message", "ai", "AIMessageChunk") and _field(part, "role") is None:
        return False
    if not isinstance(part, Mapping):
        return any(hasattr(part, name) for name in (fields if kind else ("content", "tool_calls")))
    members = cast(Mapping[object, object], part)
    if any(members[key] and key not in fields and _MAY_HOLD_CALLS.search(str(key)) for key in members):
        return False
    return any(key in members for key in fields) or list(members) == ["role"]


def _listed_calls(message: object) -> list[RawCall]:
    """The calls in a message's fields. LangChain's chunks come first, as its `tool_calls` hide a cut."""
    valid, invalid, chunks, legacy = (_items(_field(message, name)) for name in _CALL_FIELDS)
    return [_raw_call(call) for call in chunks or [*valid, *invalid] or legacy]


def _raw_call(call: object) -> RawCall:
    function = _field(call, "function", "custom") or call
    name, call_id = _field(function, "name", "tool_name"), _field(call, "call_id", "id", "tool_call_id")
    return RawCall(
        name if isinstance(name, str) else "",
        _field(function, "arguments", "args", "input", "parameters"),
        call_id if isinstance(call_id, str) else None,
        _field(call, "provider_data"),
    )


def _unknown(part: Any) -> InputError:
    what = type(part).__name__
    if isinstance(kind := _field(part, "type"), str):
        what += f" of the type {excerpt(kind)!r}"
    elif isinstance(part, Mapping):
        what += f" with the keys {excerpt(str(list(cast(Mapping[object, object], part))))}"
    return InputError(
        "Expected an assistant message, a completion or a response of OpenAI, Anthropic or LangChain, "
        f"but found {what}. Pass it as a message with content and tool_calls."
    )


def _field(holder: Any, *names: str) -> Json:
    """The first of these keys or attributes that is not None."""
    is_mapping = isinstance(cast(object, holder), Mapping)
    values = (holder.get(name) if is_mapping else getattr(holder, name, None) for name in names)
    return next((value for value in values if value is not None), None)


def _items(value: object) -> Sequence[object]:
    if isinstance(value, list | tuple):
        return cast(Sequence[object], value)
    return () if value is None else (value,)


def _text(content: object) -> str:
    """The text of a string, or of a list of parts of which some are text."""
    parts = (part if isinstance(part, str) else _field(part, "text") for part in _items(content))
    return "".join(part for part in parts if isinstance(part, str))
