"""Any server that speaks OpenAI's chat or completions API, on the official SDK."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field

from ...domain.errors import SetupError
from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, LLMRequest, Message, RawCall, Usage
from ...domain.tools import ToolCall, ToolSpec
from ...ports.llm import Capabilities
from ..shared.extras import needs_extra
from .endpoint import Preset
from .failures import FAILED, NOT_A_REPLY, Failure, reported
from .features import with_schema_in_prompt
from .history import as_one_text, own_data
from .remote import RemoteLLM, ReplyReader

with needs_extra("openai"):
    import openai

_PATHS = {"chat": "/chat/completions", "completion": "/completions"}

_MOST_STOPS = 4  # Any others are applied to the reply.
_COMPLETION_TOKENS = 1024  # Left unsaid, this endpoint stops after 16.

_FINISH_REASONS = {
    "function_call": "tool_calls",
    "sensitive": "content_filter",
    "eos": "stop",
    "max_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
}
_FAILED_REASONS = {"error", "abort", "network_error", "insufficient_system_resource"}


@dataclass(eq=False, kw_only=True)
class OpenAILLM(RemoteLLM):
    mode: Literal["chat", "completion"] = "chat"
    render_prompt: Callable[[Sequence[Message]], str] | None = field(default=None, repr=False)
    """In completion mode, writes the messages as the one text that the model continues."""

    _sdk = openai

    def __post_init__(self, *settings: Any) -> None:
        if self.mode not in _PATHS:
            raise SetupError(f"mode is 'chat' or 'completion', not {self.mode!r}.")
        super().__post_init__(*settings)
        chat = self.mode == "chat"
        self.capabilities = Capabilities(tools=chat, response_schema=chat, stop=True)
        self._path = _PATHS[self.mode]

    def _new_client(self, **options: Any) -> Any:
        return openai.AsyncOpenAI(base_url=self._endpoint.url, **options)

    def _headers(self) -> dict[str, Any]:
        headers: dict[str, Any] = {}
        if self._endpoint.preset.name != "openai":
            # The SDK takes these from the environment, and they are no other provider's business.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [line.split(":")[0].strip() for line in custom]
            headers = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.omit)
        headers["Authorization"] = f"Bearer {self._endpoint.key}" if self._endpoint.key else openai.omit
        return {**headers, **self._endpoint.headers}

    def _wire_request(self, request: LLMRequest, lacks: frozenset[str], *, stream: bool) -> JsonObject:
        if self.mode == "chat":
            body = _chat_request(request, self._endpoint.preset, lacks)
        else:
            body = _completion_request(request, self.render_prompt)
        if stream and "stream_options" not in lacks:
            body["stream_options"] = {"include_usage": True}
        return body

    def _reader(self) -> ReplyReader:
        return _Reader(self.provider)


def _chat_request(request: LLMRequest, preset: Preset, lacks: frozenset[str]) -> JsonObject:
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


def _completion_request(request: LLMRequest, render: Callable[[Sequence[Message]], str] | None) -> JsonObject:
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
    opaque = own_data(call.provider_data, preset.name)
    return {"id": call.id, "type": "function", "function": function, **opaque}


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


class _Reader:
    """Reads a reply as the servers that imitate OpenAI really send it."""

    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._deltas: list[Delta] = []
        self._calls: list[_Call] = []
        self._opaque: JsonObject = {}
        self.finish_reason: str | None = None
        self._usage = _Usage()

    def whole(self, body: Json) -> LLMReply:
        message = self._read(body)
        if message is None:
            raise Failure(NOT_A_REPLY, dump_json(body))
        self._take(message)
        for piece in message.call_pieces:
            self._new_call(piece).add(piece)
        return self.reply()

    def feed(self, event: Json) -> Delta:
        message = self._read(event) or _Message()
        for piece in message.call_pieces:
            self._call_of(piece).add(piece)
        return self._take(message)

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
        self.finish_reason = choice.finish_reason or self.finish_reason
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

    def reply(self) -> LLMReply:
        reasoning = "".join(delta.reasoning for delta in self._deltas)
        if "reasoning_content" in self._opaque:
            self._opaque["reasoning_content"] = reasoning
        return LLMReply(
            text="".join(delta.text for delta in self._deltas),
            tool_calls=tuple(map(self._raw_call, self._calls)),
            reasoning=reasoning,
            finish_reason=_FINISH_REASONS.get(self.finish_reason or "", self.finish_reason),
            usage=Usage(self._usage.prompt_tokens or 0, self._usage.completion_tokens or 0, requests=1),
            provider_data=self._filed(self._opaque),
        )

    def _raw_call(self, call: _Call) -> RawCall:
        arguments = "".join(call.arguments)
        # Arguments that the token limit cut off before they began are not "no arguments".
        if not arguments.strip() and self.finish_reason != "length":
            arguments = "{}"
        return RawCall(call.name, arguments, call.id, self._filed(call.opaque))

    def _filed(self, opaque: JsonObject) -> Json:
        return {self._provider: opaque} if opaque else None
