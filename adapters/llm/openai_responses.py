"""OpenAI's Responses format. Nothing is stored there, so reasoning travels encrypted with the history."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, LLMRequest, Message, RawCall
from ...domain.tools import ToolCall
from .endpoint import Preset
from .failures import FAILED, NOT_A_REPLY, Failure, reported
from .features import with_schema_in_prompt
from .history import filed, own_data
from .openai_common import CHOICE_WORDS, Counts, format_of, function_of
from .pieces import PartialCall, whole_calls

_FEWEST_TOKENS = 16  # A lower limit is refused.
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_PART_OF_DELTA = {
    "response.output_text.delta": "output_text",
    "response.refusal.delta": "refusal",
    "response.reasoning_text.delta": "reasoning_text",
    "response.reasoning_summary_text.delta": "reasoning_text",
}


def responses_request(request: LLMRequest, preset: Preset, lacks: frozenset[str]) -> JsonObject:
    schema, choice, sampling = request.response_schema, request.tool_choice, request.sampling
    if schema is not None and "json_schema" in lacks:
        request = with_schema_in_prompt(request, schema)
    wanted = None if schema is None else format_of(schema, preset, lacks)
    body: JsonObject = {
        "input": [item for message in request.messages for item in _items(message, preset, lacks)],
        "text": wanted and {"format": {"strict": False} | wanted if "schema" in wanted else wanted},
        "max_output_tokens": sampling.max_tokens and max(sampling.max_tokens, _FEWEST_TOKENS),
        "temperature": sampling.temperature,
        "top_p": sampling.top_p,
        "store": False,
        "include": None if "include" in lacks else ["reasoning.encrypted_content"],
    }
    if request.tools:
        # Unless told otherwise, this API makes every optional parameter required.
        loose = {"type": "function", "strict": False}
        body["tools"] = [loose | function_of(tool, preset) for tool in request.tools]
        body["tool_choice"] = choice if choice in CHOICE_WORDS else {"type": "function", "name": choice}
    return body


def _filed_as(provider: str) -> str:
    """The name to file this API's data under. A chat's has another form, and the provider's plain name."""
    return f"{provider}/responses"


def _items(message: Message, preset: Preset, lacks: frozenset[str]) -> Iterator[JsonObject]:
    """A message as input. A reply goes back as the items that it came in, if they were kept and still fit."""
    output = own_data(message.provider_data, _filed_as(preset.name)).get("output")
    if message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.tool_call_id, "output": message.content}
    elif output and "signed_reasoning" not in lacks and _is_unchanged(message, output):
        calls = map(_call, message.tool_calls)
        yield from (item | next(calls) if item["type"] == "function_call" else item for item in output)
    else:  # Without ids, items stand alone. With them, reasoning and what follows it need each other.
        if message.content or not message.tool_calls:
            yield {"role": message.role, "content": message.content}
        yield from map(_call, message.tool_calls)


def _is_unchanged(message: Message, output: Sequence[JsonObject]) -> bool:
    calls = sum(item["type"] == "function_call" for item in output)
    text = _answer([_Item.model_validate(item) for item in output if item["type"] == "message"])
    return calls == len(message.tool_calls) and text.strip() == message.content.strip()


def _call(call: ToolCall) -> JsonObject:
    arguments = dump_json(call.arguments)
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}


class _Part(BaseModel):
    type: str = ""
    text: str | None = None
    refusal: str | None = None


class _Item(BaseModel):
    type: str = ""
    id: str | None = None
    status: str | None = None
    phase: str | None = None
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    encrypted_content: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Json = None

    @property
    def text(self) -> str:
        said = "".join(part.text or part.refusal or "" for part in self.content or ())
        return said or "\n\n".join(part.text or "" for part in self.summary or ())


class _Incomplete(BaseModel):
    reason: str | None = None


class _Response(BaseModel):
    status: str | None = None
    output: list[_Item] | None = None
    incomplete_details: _Incomplete | None = None
    usage: Counts | None = None
    error: Json = None


class _Event(BaseModel):
    type: str = ""
    output_index: int | None = None
    item_id: str | None = None
    delta: Json = None
    name: str | None = None
    arguments: Json = None
    item: _Item | None = None
    response: _Response | None = None


class ResponsesReader:
    """Reads a response's items.

    A stream gives each in pieces, then whole, and at its end all of them. Gateways leave any of those out.
    """

    def __init__(self, provider: str, max_tokens: int | None) -> None:
        self._provider = provider
        self._max_tokens = max_tokens
        self._response = _Response()
        self._done: dict[int, _Item] = {}
        self._begun: dict[int, _Item] = {}
        self._pieces: dict[int, list[_Event]] = {}
        self._call_pieces: list[PartialCall] = []
        self._call_ids: dict[str | None, str | None] = {}
        self.finish_reason: str | None = None

    def whole(self, body: Json) -> LLMReply:
        response = _Response.model_validate(body)
        if response.output is None and not response.error:
            raise Failure(NOT_A_REPLY, dump_json(body))
        self._end(response, response.status or "completed")
        return self.reply()

    def feed(self, event: Json) -> Delta:
        read = _Event.model_validate(event)
        if read.type == "error":
            raise reported(event)
        if read.type in _ENDINGS:
            response = read.response or _Response()
            self._end(response, response.status or read.type.removeprefix("response."))
        elif item := read.item:
            (self._done if read.type.endswith(".done") else self._begun)[read.output_index or 0] = item
            if item.type == "function_call":
                self._call_ids[item.id or ""] = item.call_id
                self._call_pieces.append(_as_piece(read.output_index, item))
        elif read.type.startswith("response.function_call_arguments."):
            call_id, arguments = self._call_ids.get(read.item_id), read.delta or read.arguments
            self._call_pieces.append(PartialCall.of(read.output_index, call_id, read.name, arguments))
        elif (part := _PART_OF_DELTA.get(read.type)) and isinstance(read.delta, str):
            self._pieces.setdefault(read.output_index or 0, []).append(read)
            return Delta(reasoning=read.delta) if part == "reasoning_text" else Delta(read.delta)
        return Delta()

    def _end(self, response: _Response, status: str) -> None:
        if response.error:
            raise reported({"error": response.error})
        if status not in ("completed", "incomplete"):
            raise Failure(FAILED, f"status is {status}")
        self._response, self.finish_reason = response, status

    def reply(self) -> LLMReply:
        indexes = sorted({*self._done, *self._begun, *self._pieces})
        items = self._response.output or [self._done.get(at) or self._from_pieces(at) for at in indexes]
        calls = self._calls()
        usage = (self._response.usage or Counts()).usage
        finish_reason = self._why_cut(items, usage.output_tokens) or ("tool_calls" if calls else "stop")
        return LLMReply(
            text=_answer(items),
            tool_calls=tuple(RawCall(call.name, call.arguments(finish_reason), call.id) for call in calls),
            reasoning="\n\n".join(item.text for item in items if item.type == "reasoning" and item.text),
            finish_reason=finish_reason,
            usage=usage,
            provider_data=filed(_kept(items), _filed_as(self._provider)),
        )

    def _calls(self) -> list[PartialCall]:
        """The calls that are listed at the end, with whatever they lack taken from the stream."""
        output = enumerate(self._response.output or ())
        listed = whole_calls([_as_piece(at, item) for at, item in output if item.type == "function_call"])
        streamed = whole_calls(self._call_pieces)
        by_id = {call.id: call for call in streamed if call.id}
        for call in listed:
            if (call.is_blank or not call.name) and call.id in by_id:
                call.add(by_id[call.id])
        return listed or streamed

    def _from_pieces(self, index: int) -> _Item:
        """An item that never came whole."""
        pieces = self._pieces.get(index, [])
        text = "".join(piece.delta for piece in pieces)
        part = _PART_OF_DELTA[pieces[0].type] if pieces else ""
        begun = self._begun.get(index) or _Item(type="reasoning" if part == "reasoning_text" else "message")
        return _Item(type=begun.type, content=[_Part(type=part, text=text)])

    def _why_cut(self, items: Sequence[_Item], tokens: int) -> str | None:
        """The finish reason of a reply that the model did not end itself."""
        reason = (self._response.incomplete_details or _Incomplete()).reason
        parts = (part for item in items for part in item.content or ())
        if reason == "content_filter" or any(part.type == "refusal" for part in parts):
            return "content_filter"
        is_incomplete = "incomplete" in (self.finish_reason, *(item.status for item in items))
        # llama.cpp calls a reply completed although the limit cut it.
        return "length" if is_incomplete or tokens == self._max_tokens else None


def _answer(items: Sequence[_Item]) -> str:
    """The text of the final answer, or of every message if none is marked as that."""
    messages = [item for item in items if item.type == "message"]
    return "".join(item.text for item in [m for m in messages if m.phase == "final_answer"] or messages)


def _as_piece(index: int | None, item: _Item) -> PartialCall:
    return PartialCall.of(index, item.call_id, item.name, item.arguments)


def _kept(items: Sequence[_Item]) -> JsonObject:
    """The output as it must go back. A call leaves only its place, to be filled by what the gate passed."""
    # Reasoning that is given by its id alone would be looked up, and it was not stored.
    is_self_contained = all(
        item.encrypted_content or item.content for item in items if item.type == "reasoning"
    )
    output = [kept for item in items if (kept := _kept_item(item, with_id=is_self_contained))]
    while output and output[-1]["type"] == "reasoning":  # It is refused without an item that follows.
        output.pop()
    is_needed = any(item["type"] == "reasoning" or "phase" in item for item in output)
    return {"output": output} if is_needed else {}


def _kept_item(item: _Item, *, with_id: bool) -> JsonObject | None:
    kept: JsonObject = {"type": item.type} | ({"id": item.id} if with_id and item.id else {})
    if item.type == "reasoning" and with_id:
        summary = [{"type": "summary_text", "text": part.text} for part in item.summary or ()]
        plain = [{"type": "reasoning_text", "text": part.text} for part in item.content or ()]
        body = {"encrypted_content": item.encrypted_content} if item.encrypted_content else {"content": plain}
        return {**kept, "summary": summary, **body}
    if item.type == "message":
        content: list[JsonObject] = [{"type": "output_text", "text": item.text, "annotations": []}]
        phase = {"phase": item.phase} if item.phase else {}
        return {**kept, "role": "assistant", "status": "completed", "content": content, **phase}
    return kept if item.type == "function_call" else None
