"""A reply in OpenAI's wire format, as the servers that imitate it really send it."""

import json
from dataclasses import dataclass, field

from pydantic import AliasChoices, BaseModel, Field

from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, RawCall, Usage
from .failures import BROKEN_STREAM, FAILED, NOT_A_REPLY, Failure, reported

_FINISH_REASONS = {
    "function_call": "tool_calls",
    "sensitive": "content_filter",
    "eos": "stop",
    "max_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
}
_FAILED_REASONS = {"error", "abort", "network_error", "insufficient_system_resource"}


class _Function(BaseModel):
    name: str | None = None
    arguments: Json = None


class _CallPiece(BaseModel, extra="allow", coerce_numbers_to_str=True):
    """Fields beyond these, such as Gemini's signature, are wanted back."""

    index: int | None = None
    id: str | None = None
    type: str | None = None
    function: _Function | None = None


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None
    extra_content: Json = None
    tool_calls: list[_CallPiece] | None = None
    function_call: _Function | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or self.refusal or ""

    @property
    def call_pieces(self) -> list[_CallPiece]:
        return self.tool_calls or ([_CallPiece(function=self.function_call)] if self.function_call else [])


class _Choice(BaseModel):
    index: int | None = None
    message: _Message | None = Field(None, validation_alias=AliasChoices("delta", "message"))
    text: str | None = None
    finish_reason: str | None = None
    error: Json = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Body(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Json = None


@dataclass(slots=True)
class _Call:
    index: int | None
    id: str | None = None
    name: str = ""
    arguments: list[str] = field(default_factory=list[str])
    opaque: JsonObject = field(default_factory=dict[str, Json])

    def add(self, piece: _CallPiece) -> None:
        function = piece.function or _Function()
        self.id = self.id or piece.id or None
        if function.name and function.name != self.name:  # Some servers repeat it in every piece.
            self.name += function.name
        if function.arguments is not None:
            is_text = isinstance(function.arguments, str)
            self.arguments.append(function.arguments if is_text else dump_json(function.arguments))
        self.opaque.update({name: value for name, value in (piece.model_extra or {}).items() if value})

    def is_continued_by(self, piece: _CallPiece) -> bool:
        """The index alone will not do: some servers leave it out, and some number every call 0."""
        function = piece.function or _Function()
        if None not in (piece.index, self.index) and piece.index != self.index:
            return False
        if not function.name:
            return True
        if piece.id and self.id:
            return piece.id == self.id and (function.name == self.name or not self._is_whole())
        return not ((function.arguments or function.name != self.name) and self._is_whole())

    def _is_whole(self) -> bool:
        try:
            json.loads("".join(self.arguments))
        except ValueError:
            return False
        return True


class OpenAIReader:
    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._deltas: list[Delta] = []
        self._calls: list[_Call] = []
        self._opaque: JsonObject = {}
        self._finish_reason: str | None = None
        self._usage = _Usage()

    def whole(self, body: Json) -> LLMReply:
        message = self._read(body)
        if message is None:
            raise Failure(NOT_A_REPLY, dump_json(body))
        self._take(message)
        for piece in message.call_pieces:
            self._new_call(piece).add(piece)
        return self._reply()

    def feed(self, event: Json) -> Delta:
        message = self._read(event) or _Message()
        for piece in message.call_pieces:
            self._call_of(piece).add(piece)
        return self._take(message)

    def finish(self) -> LLMReply:
        if self._finish_reason is None:
            raise Failure(BROKEN_STREAM)
        return self._reply()

    def _read(self, data: Json) -> _Message | None:
        body = _Body.model_validate(data)
        choice = next((choice for choice in body.choices or () if not choice.index), None)
        if error := body.error or (choice and choice.error):
            raise reported({"error": error})
        self._usage = body.usage or self._usage
        if choice is None:
            return None
        if choice.finish_reason in _FAILED_REASONS:
            raise Failure(FAILED, f"finish_reason is {choice.finish_reason}")
        self._finish_reason = choice.finish_reason or self._finish_reason
        return choice.message or _Message(content=choice.text)

    def _take(self, message: _Message) -> Delta:
        if message.reasoning_content is not None:
            self._opaque["reasoning_content"] = ""  # Filled in at the end.
        if message.reasoning_details:
            self._opaque.setdefault("reasoning_details", []).extend(message.reasoning_details)
        if message.extra_content:
            self._opaque["extra_content"] = message.extra_content
        self._deltas.append(Delta(message.text, message.reasoning_content or message.reasoning or ""))
        return self._deltas[-1]

    def _call_of(self, piece: _CallPiece) -> _Call:
        same_id = [call for call in self._calls if piece.id and call.id == piece.id]
        same_index = [call for call in self._calls if piece.index in (None, call.index)]
        candidates = [call for call in same_id if call in same_index] or same_index or self._calls
        if candidates and candidates[-1].is_continued_by(piece):
            return candidates[-1]
        return self._new_call(piece)

    def _new_call(self, piece: _CallPiece) -> _Call:
        self._calls.append(_Call(piece.index))
        return self._calls[-1]

    def _reply(self) -> LLMReply:
        reasoning = "".join(delta.reasoning for delta in self._deltas)
        if "reasoning_content" in self._opaque:
            self._opaque["reasoning_content"] = reasoning
        return LLMReply(
            text="".join(delta.text for delta in self._deltas),
            tool_calls=tuple(map(self._raw_call, self._calls)),
            reasoning=reasoning,
            finish_reason=_FINISH_REASONS.get(self._finish_reason or "", self._finish_reason),
            usage=Usage(self._usage.prompt_tokens or 0, self._usage.completion_tokens or 0, requests=1),
            provider_data=self._filed(self._opaque),
        )

    def _raw_call(self, call: _Call) -> RawCall:
        arguments = "".join(call.arguments)
        # Arguments that the token limit cut off before they began are not "no arguments".
        if not arguments.strip() and self._finish_reason != "length":
            arguments = "{}"
        return RawCall(call.name, arguments, call.id, self._filed(call.opaque))

    def _filed(self, opaque: JsonObject) -> Json:
        return {self._provider: opaque} if opaque else None
