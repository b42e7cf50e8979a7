"""Anthropic's Messages API, on the official SDK."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, cast

from pydantic import BaseModel

from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, LLMRequest, Message, RawCall, Usage
from ...domain.tools import ToolSpec
from ...ports.llm import Capabilities
from ..shared.extras import needs_extra
from .failures import NOT_A_REPLY, Failure, reported
from .features import with_schema_in_prompt
from .history import own_data
from .remote import RemoteLLM, ReplyReader

with needs_extra("anthropic"):
    import anthropic

_MAX_TOKENS = 8192  # The API has no default.
_TOOL_CHOICES = {"auto": "auto", "required": "any", "none": "none"}

_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_SIGNED = {"thinking": {"type", "thinking", "signature"}, "redacted_thinking": {"type", "data"}}


@dataclass(eq=False, kw_only=True)
class AnthropicLLM(RemoteLLM):
    capabilities = Capabilities(tools=True, response_schema=True, stop=True)
    _sdk = anthropic
    _path = "/v1/messages"

    def _new_client(self, **options: Any) -> Any:
        return anthropic.AsyncAnthropic(base_url=self._endpoint.url.removesuffix("/v1"), **options)

    def _wire_request(self, request: LLMRequest, lacks: frozenset[str], *, stream: bool) -> JsonObject:
        schema = request.response_schema
        if schema is None:
            return _messages_request(request, self.provider)
        strict = None if "json_schema" in lacks else _strict(schema)
        if strict is None:
            return _messages_request(with_schema_in_prompt(request, schema), self.provider)
        output_config = {"format": {"type": "json_schema", "schema": strict}}
        return {**_messages_request(request, self.provider), "output_config": output_config}

    def _reader(self) -> ReplyReader:
        return _Reader(self.provider)


def _strict(schema: JsonObject) -> JsonObject | None:
    """The schema in the subset that Anthropic enforces, or None if that would forbid a right answer."""
    try:
        return None if _has_free_keys(schema) else anthropic.transform_schema(schema)
    except (ValueError, TypeError):
        return None


def _has_free_keys(schema: Json) -> bool:
    if isinstance(schema, list):
        return any(map(_has_free_keys, cast(list[Json], schema)))
    if not isinstance(schema, dict):
        return False
    node = cast(JsonObject, schema)
    is_object = "object" in str(node.get("type"))
    is_open = node.get("additionalProperties", "properties" not in node) is not False
    return (is_object and is_open) or "patternProperties" in node or _has_free_keys(list(node.values()))


def _messages_request(request: LLMRequest, provider: str) -> JsonObject:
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


class _Block(BaseModel):
    """A content block of any type, or a change to one."""

    type: str = ""
    text: str = ""
    thinking: str = ""
    signature: str = ""
    data: str = ""
    id: str | None = None
    name: str = ""
    input: Json = None
    partial_json: str = ""
    stop_reason: str | None = None


class _Message(BaseModel):
    content: list[_Block] | None = None
    stop_reason: str | None = None
    usage: dict[str, Json] | None = None
    error: Json = None


class _Event(BaseModel):
    index: int = 0
    message: _Message | None = None
    content_block: _Block | None = None
    delta: _Block | None = None
    usage: dict[str, Json] | None = None


class _Reader:
    """A reply is a list of blocks, sent whole or grown by events."""

    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._blocks: dict[int, _Block] = {}
        self.finish_reason: str | None = None
        self._counts: dict[str, int] = {}

    def whole(self, body: Json) -> LLMReply:
        message = _Message.model_validate(body)
        if message.error:
            raise reported(body)
        if message.content is None:
            raise Failure(NOT_A_REPLY, dump_json(body))
        self._blocks = dict(enumerate(message.content))
        self.finish_reason = message.stop_reason
        self._count(message.usage)
        return self.reply()

    def feed(self, event: Json) -> Delta:
        read = _Event.model_validate(event)
        self._count(read.message.usage if read.message else read.usage)
        change = read.content_block or read.delta or _Block()
        if read.content_block:
            self._blocks[read.index] = change
        elif change.stop_reason:
            self.finish_reason = change.stop_reason
        elif block := self._blocks.get(read.index):
            block.text += change.text
            block.thinking += change.thinking
            block.signature += change.signature
            block.partial_json += change.partial_json
        return Delta(change.text, change.thinking)

    def _count(self, usage: dict[str, Json] | None) -> None:
        """A later count replaces an earlier one: they are running totals."""
        self._counts.update({name: count for name, count in (usage or {}).items() if isinstance(count, int)})

    def reply(self) -> LLMReply:
        blocks = list(self._blocks.values())
        # Thinking must go back unchanged, with its signature, or the next request is refused.
        signed = [each.model_dump(include=_SIGNED[each.type]) for each in blocks if each.type in _SIGNED]
        input_tokens = sum(self._counts.get(name, 0) for name in _INPUT_COUNTS)
        finish_reason = _FINISH_REASONS.get(self.finish_reason or "", self.finish_reason)
        cut_short = blocks[-1] if blocks and finish_reason == "length" else None
        calls = (_call(block, block is cut_short) for block in blocks if block.type == "tool_use")
        return LLMReply(
            text="".join(block.text for block in blocks),
            tool_calls=tuple(calls),
            reasoning="".join(block.thinking for block in blocks),
            finish_reason=finish_reason,
            usage=Usage(input_tokens, self._counts.get("output_tokens", 0), requests=1),
            provider_data={self._provider: {"thinking": signed}} if signed else None,
        )


def _call(block: _Block, cut_short: bool) -> RawCall:
    arguments = block.partial_json.strip()
    if not arguments:
        arguments = dump_json(block.input or {})
        if cut_short:  # The server closes the object that the token limit cut, which makes it look whole.
            arguments = arguments.removesuffix("}")
    return RawCall(block.name, arguments, block.id)
