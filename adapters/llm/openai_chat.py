"""OpenAI's chat and completions formats, read as the servers that imitate them really send them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from pydantic import BaseModel

from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, LLMRequest, Message, RawCall
from ...domain.tools import ToolCall
from .endpoint import Preset
from .failures import FAILED, NOT_A_REPLY, Failure, reported
from .features import with_schema_in_prompt
from .history import as_one_text, filed, own_data
from .openai_common import CHOICE_WORDS, Counts, format_of, function_of
from .pieces import PartialCall, whole_calls

_COMPLETION_TOKENS = 1024  # Left unsaid, this endpoint stops after 16.

_FINISH_REASONS = {
    "function_call": "tool_calls",
    "sensitive": "content_filter",
    "refusal": "content_filter",
    "eos": "stop",
    "incomplete": "length",
    "max_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
}
_FAILED_REASONS = {"error", "abort", "network_error", "insufficient_system_resource"}
_AS_A_PART = "thinking"
"""Mistral's place for reasoning is a part of the content. The other places are fields of the message."""
_REASONING_PLACES = ("reasoning_content", "reasoning", _AS_A_PART)


def chat_request(request: LLMRequest, preset: Preset, lacks: frozenset[str]) -> JsonObject:
    schema, choice = request.response_schema, request.tool_choice
    if schema is not None and "json_schema" in lacks:
        request = with_schema_in_prompt(request, schema)
    body: JsonObject = {
        "messages": [_message(message, preset, lacks) for message in request.messages],
        "response_format": None if schema is None else _response_format(schema, preset, lacks),
        "stop": list(request.stop[: preset.most_stops]) or None,
        **asdict(request.sampling),
    }
    if request.tools:
        body["tools"] = [
            {"type": "function", "function": function_of(each, preset)} for each in request.tools
        ]
        forced = {"type": "function", "function": {"name": choice}}
        body["tool_choice"] = choice if choice in CHOICE_WORDS else forced
        body["reasoning_effort"] = "none" if "reasoning_with_tools" in lacks else None
    if "max_tokens" in lacks:
        body["max_completion_tokens"] = body.pop("max_tokens")
    return body


def completion_request(
    request: LLMRequest, preset: Preset, render: Callable[[Sequence[Message]], str] | None
) -> JsonObject:
    prompt = (render or as_one_text)(request.messages)
    # Left alone, a base model writes the user's next turn too. This stop is first, as only the server has it.
    stop = ["\nUser:", *request.stop] if prompt.endswith("\nAssistant:") else list(request.stop)
    return {
        "prompt": prompt,
        "stop": stop[: preset.most_stops] or None,
        **asdict(request.sampling),
        "max_tokens": request.sampling.max_tokens or _COMPLETION_TOKENS,
    }


def _message(message: Message, preset: Preset, lacks: frozenset[str]) -> JsonObject:
    sent: JsonObject = {"role": message.role, "content": message.content}
    if message.role == "tool":
        sent["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        sent["tool_calls"] = [_call(call, preset) for call in message.tool_calls]
    if message.role == "assistant" and preset.wants_reasoning:
        sent["reasoning_content"] = message.reasoning
    unwanted = _REASONING_PLACES if "past_reasoning" in lacks else ()
    unwanted += ("reasoning_details",) if "signed_reasoning" in lacks else ()
    own = own_data(message.provider_data, preset.name)
    sent |= {name: value for name, value in own.items() if name not in unwanted}
    if thinking := sent.pop(_AS_A_PART, None):
        said = [{"type": "text", "text": message.content}] if message.content else []
        sent["content"] = [{"type": "thinking", "thinking": [{"type": "text", "text": thinking}]}, *said]
    return sent


def _call(call: ToolCall, preset: Preset) -> JsonObject:
    function = {"name": call.name, "arguments": dump_json(call.arguments)}
    own = own_data(call.provider_data, preset.name)
    return {"id": call.id, "type": "function", "function": function, **own}


def _response_format(schema: JsonObject, preset: Preset, lacks: frozenset[str]) -> JsonObject | None:
    """As `format_of`, but this API has the schema and its settings one level down."""
    wanted = format_of(schema, preset, lacks)
    if wanted is None or "schema" not in wanted:
        return wanted
    return {"type": wanted.pop("type"), "json_schema": wanted}


class _Function(BaseModel):
    name: str | None = None
    arguments: Json = None


class _CallPiece(BaseModel, extra="allow", coerce_numbers_to_str=True):
    """Fields beyond these, such as Gemini's signature, are wanted back."""

    index: int | None = None
    id: str | None = None
    type: str | None = None
    function: _Function | None = None

    def read(self) -> PartialCall:
        function = self.function or _Function()
        own = {name: value for name, value in (self.model_extra or {}).items() if value}
        return replace(PartialCall.of(self.index, self.id, function.name, function.arguments), own=own)


class _Part(BaseModel):
    text: str | None = None
    refusal: str | None = None
    thinking: "str | list[_Part] | None" = None


def _text(content: str | list[_Part] | None) -> str:
    return "".join(part.text or "" for part in content) if isinstance(content, list) else content or ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[JsonObject] | None = None
    extra_content: Json = None
    tool_calls: list[_CallPiece] | None = None
    function_call: _Function | None = None

    @property
    def parts(self) -> list[_Part]:
        return self.content if isinstance(self.content, list) else []

    @property
    def refused(self) -> str:
        return self.refusal or "".join(part.refusal or "" for part in self.parts)

    @property
    def reasonings(self) -> dict[str, str]:
        """The reasoning in each place that has any. A server that fills two puts the same text in both."""
        thinking = "".join(_text(part.thinking) for part in self.parts)
        found = (self.reasoning_content, self.reasoning or None, thinking or None)
        return {place: text for place, text in zip(_REASONING_PLACES, found, strict=True) if text is not None}

    @property
    def call_pieces(self) -> list[PartialCall]:
        legacy = [_CallPiece(index=0, function=self.function_call)] if self.function_call else []
        return [piece.read() for piece in self.tool_calls or legacy]


class _Choice(BaseModel):
    index: int | None = None
    delta: _Message | None = None
    message: _Message | None = None
    text: str | None = None
    finish_reason: str | None = None
    error: Json = None

    @property
    def news(self) -> _Message:
        """What it adds to a stream: its delta, or else a whole message, or else a completion's text."""
        if self.delta and self.delta != _Message():
            return self.delta
        return self.message or self.delta or _Message(content=self.text)


class _Body(BaseModel):
    choices: list[_Choice] | None = None
    usage: Counts | None = None
    error: Json = None


class ChatReader:
    """Reads the first choice of a chat or a completion."""

    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._deltas: list[Delta] = []
        self._call_pieces: list[PartialCall] = []
        self._reasoning_places: set[str] = set()
        self._details: list[JsonObject] = []
        self._extra_content: Json = None
        self._is_refusal = False
        self._counts = Counts()
        self.finish_reason: str | None = None

    def whole(self, body: Json) -> LLMReply:
        choice = self._read(body)
        if choice is None:
            raise Failure(NOT_A_REPLY, dump_json(body))
        message = choice.message or choice.news
        self._take(message)
        self._details = message.reasoning_details or []
        return self._reply(message.call_pieces)

    def feed(self, event: Json) -> Delta:
        choice = self._read(event) or _Choice()
        message = choice.news
        self._call_pieces += message.call_pieces
        if message is choice.message and choice.finish_reason and self._has_all_of(message):
            return Delta()  # The stream ends with the whole message again.
        for piece in message.reasoning_details or ():
            _add_detail(self._details, piece)
        return self._take(message)

    def reply(self) -> LLMReply:
        return self._reply(whole_calls(self._call_pieces))

    def _read(self, data: Json) -> _Choice | None:
        """The first choice, if any. It notes the usage and the finish reason, and raises a reported error."""
        body = _Body.model_validate(data)
        choice = next((choice for choice in body.choices or () if not choice.index), None)
        if error := body.error or (choice and choice.error):
            raise reported({"error": error})
        self._counts = body.usage or self._counts
        if choice and choice.finish_reason in _FAILED_REASONS:
            raise Failure(FAILED, f"finish_reason is {choice.finish_reason}")
        self.finish_reason = (choice and choice.finish_reason) or self.finish_reason
        return choice

    def _take(self, message: _Message) -> Delta:
        reasonings, refused = message.reasonings, message.refused
        self._reasoning_places.update(reasonings)
        self._extra_content = message.extra_content or self._extra_content
        self._is_refusal |= bool(refused)
        self._deltas.append(Delta(_text(message.content) or refused, max(reasonings.values(), default="")))
        return self._deltas[-1]

    def _has_all_of(self, message: _Message) -> bool:
        return _text(message.content) == self._written() and any(delta != Delta() for delta in self._deltas)

    def _written(self) -> str:
        return "".join(delta.text for delta in self._deltas)

    def _reply(self, calls: Sequence[PartialCall]) -> LLMReply:
        reasoning = "".join(delta.reasoning for delta in self._deltas)
        others = {"reasoning_details": self._details, "extra_content": self._extra_content}
        own: JsonObject = dict.fromkeys(sorted(self._reasoning_places), reasoning)
        own |= {name: value for name, value in others.items() if value}
        finish_reason = "content_filter" if self._is_refusal else _finish_reason(self.finish_reason)
        return LLMReply(
            text=self._written(),
            tool_calls=tuple(
                RawCall(call.name, call.arguments(finish_reason), call.id, filed(call.own, self._provider))
                for call in calls
            ),
            reasoning=reasoning,
            finish_reason=finish_reason,
            usage=self._counts.usage,
            provider_data=filed(own, self._provider),
        )


def _finish_reason(given: str | None) -> str | None:
    """A server's finish reason in OpenAI's words."""
    word = given and given.partition(":")[0]  # Gemini adds the cause, as in "content_filter: RECITATION".
    return _FINISH_REASONS.get(word or "", word)


def _add_detail(details: list[JsonObject], piece: JsonObject) -> None:
    """Add a piece of `reasoning_details` to the detail that it continues, or as a new one.

    OpenRouter streams a detail in pieces with one index, the signature last, and wants it back whole.
    """
    place = piece.get("type"), piece.get("index")
    detail = next(
        (each for each in reversed(details) if (each.get("type"), each.get("index")) == place), None
    )
    if detail is None or piece.get("data") or (detail.get("signature") and piece.get("text")):
        details.append(dict(piece))
        return
    for name, value in piece.items():
        if value:
            detail[name] = (detail.get(name) or "") + value if name in ("text", "summary") else value
