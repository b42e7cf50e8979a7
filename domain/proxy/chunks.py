"""The chunks that a client is sent: text at once, and calls only when the whole reply has passed the gate."""

from collections.abc import Iterable, Iterator, Sequence

from ..gate.parsers.stream import CallStream
from ..gate.parsers.tool_calls import ToolCallParser
from ..gate.scanning.output import StreamEvent
from ..jsonvalue import Json, JsonObject
from ..messages import Delta
from .assembly import Assembly, ChoiceAssembly, index_of
from .exchange import Settled
from .wire import object_in, objects_in, text_in, with_usage, without


class _Text:
    """The text of one choice, on its way through the gate."""

    def __init__(self, parser: ToolCallParser, received: ChoiceAssembly) -> None:
        self._parser, self._received = parser, received
        self._stream: CallStream | None = None
        self._sent: list[str] = []

    def passed(self, delta: JsonObject) -> JsonObject:
        kept = without(delta, "tool_calls")
        if not (piece := text_in(delta, "content")):
            return kept
        if self._stream is None:
            parser = self._parser
            if parser.starts_in_reasoning and len(self._received.texts) > 1:  # The server has split it off.
                parser = ToolCallParser(parser.tools, parser.dialect, parser.policy)
            self._stream = parser.stream()
        return self._with_events(kept | {"content": ""}, self._stream.feed(piece))

    def held_back(self) -> JsonObject:
        return self._with_events({}, self._stream.flush(self._received.finish_reason) if self._stream else ())

    def rest(self, settled: Settled) -> JsonObject:
        """What the client still lacks of the text that was settled on."""
        sent, reading = "".join(self._sent), settled.reading
        message = object_in(settled.choice, "message")
        if not settled.was_retried:
            # The gate trims, and stops at a turn marker. An answer that holds no call is passed on in full.
            content = text_in(message, "content")
            goes_on = content != sent and content.startswith(sent) and (sent or not reading.reasoning)
            return {"content": content[len(sent) :]} if goes_on else {}
        if refusal := text_in(message, "refusal"):
            return {"refusal": refusal}
        if not reading.text or (sent and reading.calls):  # What was sent is not said twice.
            return {}
        return {"content": f"\n\n{reading.text}" if sent else reading.text}

    def _with_events(self, delta: JsonObject, events: Iterable[StreamEvent]) -> JsonObject:
        for event in events:
            if isinstance(event, Delta) and event.reasoning:
                delta["reasoning_content"] = text_in(delta, "reasoning_content") + event.reasoning
            if isinstance(event, Delta) and event.text:
                self._sent.append(event.text if self._sent else self._with_leading_space(event.text))
                delta["content"] = text_in(delta, "content") + self._sent[-1]
        return delta

    def _with_leading_space(self, first: str) -> str:
        before, found, _ = "".join(self._received.texts["content"]).partition(first)
        return before + first if found and before.isspace() else first


class ChunkFilter:
    """Every chunk goes on with its other fields. Those that end a choice wait until it is settled."""

    def __init__(self, parser: ToolCallParser) -> None:
        self.assembly = Assembly()
        self._parser = parser
        self._texts: dict[int, _Text] = {}
        self._endings: list[JsonObject] = []
        self._head: JsonObject = {}

    def feed(self, chunk: JsonObject) -> list[JsonObject]:
        """What goes on now. That is the very chunk, if nothing in it had to change."""
        self.assembly.add(chunk)
        now: list[JsonObject] = []
        later: list[JsonObject] = []
        for choice in objects_in(chunk, "choices"):
            index, self._head = index_of(choice), chunk
            received = self.assembly.choices[index]
            if index not in self._texts:
                self._texts[index] = _Text(self._parser, received)
            delta = self._texts[index].passed(object_in(choice, "delta"))
            if not received.finish_reason:
                now.append(choice | {"delta": delta})
            elif any(delta.values()):
                now.append({"index": index, "delta": delta, "finish_reason": None})
                later.append(choice | {"delta": {}})
            else:
                later.append(choice | {"delta": delta})
        if later:
            self._endings.append(chunk | {"choices": later})
            return [self._chunk(now)] if now else []
        if now:
            return [chunk if now == chunk["choices"] else chunk | {"choices": now}]
        if self._endings or (self._texts and chunk.get("usage")):
            self._endings.append(chunk)
            return []
        return [chunk]

    def flush(self) -> Iterator[JsonObject]:
        """The text that was held in case more would follow. Call it when the server's stream has ended."""
        for index, text in self._texts.items():
            if delta := text.held_back():
                yield self._delta(index, delta)

    def close(self, choices: Sequence[Settled], retry_usage: Json) -> Iterator[JsonObject]:
        reasons: dict[int, str] = {}
        for settled in choices:
            index = index_of(settled.choice)
            reasons[index] = text_in(settled.choice, "finish_reason") or "stop"
            if rest := self._texts[index].rest(settled):
                yield self._delta(index, rest)
            for place, call in enumerate(objects_in(object_in(settled.choice, "message"), "tool_calls")):
                yield self._delta(index, {"tool_calls": [call | {"index": place}]})
            if not self.assembly.choices[index].finish_reason:
                yield self._chunk([{"index": index, "delta": {}, "finish_reason": reasons[index]}])
        for chunk in self._endings:
            for choice in objects_in(chunk, "choices"):
                if choice.get("finish_reason"):
                    choice["finish_reason"] = reasons[index_of(choice)]
            yield with_usage(chunk, retry_usage)

    def _delta(self, index: int, delta: JsonObject) -> JsonObject:
        return self._chunk([{"index": index, "delta": delta, "finish_reason": None}])

    def _chunk(self, choices: list[JsonObject]) -> JsonObject:
        return without(self._head, "usage") | {"choices": choices}
