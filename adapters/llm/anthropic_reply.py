"""A reply in Anthropic's wire format: a list of blocks, sent whole or grown by events."""

from pydantic import BaseModel

from ...domain.jsonvalue import Json, dump_json
from ...domain.messages import Delta, LLMReply, RawCall, Usage
from .failures import BROKEN_STREAM, NOT_A_REPLY, Failure, reported

_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_SIGNED_FIELDS = {"thinking": {"type", "thinking", "signature"}, "redacted_thinking": {"type", "data"}}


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


class AnthropicReader:
    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._blocks: dict[int, _Block] = {}
        self._stop_reason: str | None = None
        self._counts: dict[str, int] = {}

    def whole(self, body: Json) -> LLMReply:
        message = _Message.model_validate(body)
        if message.error:
            raise reported(body)
        if message.content is None:
            raise Failure(NOT_A_REPLY, dump_json(body))
        self._blocks = dict(enumerate(message.content))
        self._stop_reason = message.stop_reason
        self._count(message.usage)
        return self._reply()

    def feed(self, event: Json) -> Delta:
        read = _Event.model_validate(event)
        self._count(read.message.usage if read.message else read.usage)
        change = read.content_block or read.delta or _Block()
        if read.content_block:
            self._blocks[read.index] = change
        elif change.stop_reason:
            self._stop_reason = change.stop_reason
        elif block := self._blocks.get(read.index):
            block.text += change.text
            block.thinking += change.thinking
            block.signature += change.signature
            block.partial_json += change.partial_json
        return Delta(change.text, change.thinking)

    def finish(self) -> LLMReply:
        if self._stop_reason is None:
            raise Failure(BROKEN_STREAM)
        return self._reply()

    def _count(self, usage: dict[str, Json] | None) -> None:
        """A later count replaces an earlier one: they are running totals."""
        self._counts.update({name: count for name, count in (usage or {}).items() if isinstance(count, int)})

    def _reply(self) -> LLMReply:
        blocks = list(self._blocks.values())
        # Thinking must go back unchanged, with its signature, or the next request is refused.
        signed = [
            block.model_dump(include=_SIGNED_FIELDS[block.type])
            for block in blocks
            if block.type in _SIGNED_FIELDS
        ]
        input_tokens = sum(self._counts.get(name, 0) for name in _INPUT_COUNTS)
        finish_reason = _FINISH_REASONS.get(self._stop_reason or "", self._stop_reason)
        cut_short = blocks[-1] if blocks and finish_reason == "length" else None
        return LLMReply(
            text="".join(block.text for block in blocks),
            tool_calls=tuple(
                _call(block, block is cut_short) for block in blocks if block.type == "tool_use"
            ),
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
