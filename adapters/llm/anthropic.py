"""Anthropic's Messages API, on the official SDK."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from ...application.extras import needs_extra
from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, LLMRequest, Message, RawCall, Usage
from ...domain.tools import ToolSpec
from ...ports.llm import Capabilities
from .anthropic_history import CACHE, THINKING, kept, turns
from .failures import NOT_A_REPLY, Failure, reported
from .features import with_schema_in_prompt
from .history import filed
from .pieces import PartialCall, whole_arguments, whole_calls
from .remote import RemoteLLM, ReplyReader
from .schemas import fits_anthropic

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
_TO_DISCARD = ("refusal", "schema_enforcement_failed")
_FIELDS = {
    "thinking": {"type", "thinking", "signature"},
    "redacted_thinking": {"type", "data"},
    "text": {"type", "text"},
    "tool_use": {"type", "id", "name", "input"},
}


@dataclass(eq=False, kw_only=True)
class AnthropicLLM(RemoteLLM):
    capabilities = Capabilities(tools=True, response_schema=True, stop=True)
    _sdk = anthropic
    _path = "/v1/messages"

    def _new_client(self, **options: Any) -> Any:
        # The SDK logs the headers of a request, but not those of its client.
        address, headers = self._endpoint.address.removesuffix("/v1"), self._endpoint.headers
        return anthropic.AsyncAnthropic(base_url=address, default_headers=headers, **options)

    def _wire_request(self, request: LLMRequest, lacks: frozenset[str], *, stream: bool) -> JsonObject:
        return _messages_request(request, self.provider, lacks)

    def _reader(self, sent: JsonObject) -> ReplyReader:
        return _Reader(self.provider, sent)


def _strict(schema: JsonObject) -> JsonObject | None:
    """The schema as the API can enforce it, or None if it cannot."""
    try:
        return anthropic.transform_schema(schema) if fits_anthropic(schema) else None
    except (ValueError, TypeError):
        return None


def _messages_request(request: LLMRequest, provider: str, lacks: frozenset[str]) -> JsonObject:
    schema = request.response_schema
    strict = None if schema is None or "json_schema" in lacks else _strict(schema)
    if schema is not None and strict is None:
        request = with_schema_in_prompt(request, schema)
    # A request needs a turn, so a system message that stands alone is sent as one.
    system = list(takewhile(lambda message: message.role == "system", request.messages[:-1]))
    messages = request.messages[len(system) :]
    head: JsonObject = {
        "system": _system(system, caches="cache_control" not in lacks),
        "tools": [_tool(tool) for tool in request.tools] or None,
    }
    # Writing to the cache costs extra, so a prompt that marks its fixed part has only that written.
    caches_all = "cache_control" not in lacks and not any(each.fixed_chars for each in request.messages)
    return {
        **head,
        "messages": turns(messages, head, provider, lacks),
        "tool_choice": _tool_choice(request.tool_choice) if request.tools and request.tool_choice else None,
        "stop_sequences": [stop for stop in request.stop if stop.strip()] or None,
        "max_tokens": request.sampling.max_tokens or _MAX_TOKENS,
        "temperature": request.sampling.temperature,
        "top_p": request.sampling.top_p,
        "cache_control": CACHE if caches_all else None,
        "output_config": strict and {"format": {"type": "json_schema", "schema": strict}},
    }


def _system(messages: list[Message], *, caches: bool) -> Json:
    text = "\n\n".join(message.content for message in messages)
    is_marked = caches and any(message.fixed_chars for message in messages)
    return [{"type": "text", "text": text, "cache_control": CACHE}] if is_marked else text or None


def _tool(tool: ToolSpec) -> JsonObject:
    schema = {"type": "object", **tool.parameters}
    return {"name": tool.name, "description": tool.description, "input_schema": schema}


def _tool_choice(choice: str) -> JsonObject:
    return {"type": _TOOL_CHOICES[choice]} if choice in _TOOL_CHOICES else {"type": "tool", "name": choice}


_Text = Annotated[str, BeforeValidator(lambda given: "" if given is None else given)]
"""A gateway may write null for a field that a block does not use."""


class _Block(BaseModel):
    """A content block of any type, or a piece of one."""

    type: str = ""
    text: _Text = ""
    thinking: _Text = ""
    signature: _Text = ""
    data: _Text = ""
    id: str | None = None
    name: str | None = None
    input: Json = None
    partial_json: _Text = ""
    stop_reason: str | None = None


class _OutputDetails(BaseModel):
    thinking_tokens: int | None = None


class _Counts(BaseModel):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None
    output_tokens_details: _OutputDetails | None = None

    @property
    def usage(self) -> Usage:
        cached = self.cache_read_input_tokens or 0
        read = (self.input_tokens or 0) + (self.cache_creation_input_tokens or 0) + cached
        thinking = (self.output_tokens_details or _OutputDetails()).thinking_tokens
        return Usage(read, self.output_tokens or 0, 1, cached, thinking or 0)


class _Message(BaseModel):
    content: list[_Block] | None = None
    stop_reason: str | None = None
    usage: _Counts | None = None
    error: Json = None


class _Event(BaseModel):
    index: int = 0
    message: _Message | None = None
    content_block: _Block | None = None
    delta: _Block | None = None
    usage: _Counts | None = None


class _Reader:
    """A reply is a list of blocks, sent whole or grown by events."""

    def __init__(self, provider: str, sent: JsonObject) -> None:
        self._provider = provider
        self._sent = sent
        self._starts: dict[int, _Block] = {}
        self._pieces: dict[int, list[_Block]] = {}
        self._call_pieces: list[PartialCall] = []
        self._counts = _Counts()
        self.finish_reason: str | None = None

    def whole(self, body: Json) -> LLMReply:
        message = _Message.model_validate(body)
        if message.error:
            raise reported(body)
        if message.content is None:
            raise Failure(NOT_A_REPLY, dump_json(body))
        for index, block in enumerate(message.content):
            self._start(index, block)
        self.finish_reason = message.stop_reason
        self._count(message.usage)
        return self.reply()

    def feed(self, event: Json) -> Delta:
        read = _Event.model_validate(event)
        self._count(read.message.usage if read.message else read.usage)
        piece = read.content_block or read.delta or _Block()
        if read.content_block:
            self._start(read.index, piece)
        elif piece.stop_reason:
            self.finish_reason = piece.stop_reason
        elif read.delta:
            self._pieces.setdefault(read.index, []).append(piece)
            start = self._starts.get(read.index)
            if piece.partial_json and (start is None or start.type == "tool_use"):
                self._call_pieces.append(PartialCall.of(read.index, None, None, piece.partial_json))
        return Delta(piece.text, piece.thinking)

    def _start(self, index: int, block: _Block) -> None:
        self._starts[index] = block
        if block.type == "tool_use":
            self._call_pieces.append(PartialCall.of(index, block.id, block.name, block.input or None))

    def _count(self, counts: _Counts | None) -> None:
        """Note the counts that are given. They are running totals, so each replaces the one before."""
        given = {name: count for name, count in counts or () if count is not None}
        self._counts = self._counts.model_copy(update=given)

    def reply(self) -> LLMReply:
        finish_reason = _FINISH_REASONS.get(self.finish_reason or "", self.finish_reason)
        if self.finish_reason in _TO_DISCARD:
            return LLMReply(finish_reason=finish_reason, usage=self._counts.usage)
        blocks = [_whole(start, self._pieces.get(at, [])) for at, start in sorted(self._starts.items())]
        calls = [RawCall(c.name, c.arguments(None), c.id) for c in whole_calls(self._call_pieces)]
        if finish_reason == "length" and calls and blocks and _may_be_closed_by_the_server(blocks[-1]):
            # Opened again, so that the gate sees a call that was cut.
            calls[-1] = replace(calls[-1], arguments=calls[-1].arguments.removesuffix("}"))
        known = (block.model_dump(include=_FIELDS[block.type]) for block in blocks if block.type in _FIELDS)
        has_thought = any(block.type in THINKING for block in blocks)
        return LLMReply(
            text="".join(block.text for block in blocks),
            tool_calls=tuple(calls),
            reasoning="".join(block.thinking for block in blocks),
            finish_reason=finish_reason,
            usage=self._counts.usage,
            provider_data=filed({"blocks": kept(known, self._sent)} if has_thought else {}, self._provider),
        )


def _whole(start: _Block, pieces: list[_Block]) -> _Block:
    """A block with the pieces that followed its start."""
    texts = {
        name: "".join(getattr(each, name) for each in (start, *pieces))
        for name in ("text", "thinking", "signature")
    }
    arguments = whole_arguments([each.partial_json for each in pieces if each.partial_json]).strip()
    block = start.model_copy(update={**texts, "partial_json": arguments})
    with suppress(ValueError, RecursionError):
        block.input = json.loads(arguments) or start.input
    return block


def _may_be_closed_by_the_server(block: _Block) -> bool:
    """Whether it is a call whose arguments came all at once. They look whole even if they were cut."""
    return block.type == "tool_use" and block.partial_json in ("", "{}")
