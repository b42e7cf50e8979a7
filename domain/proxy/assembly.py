"""A whole completion, put together from the chunks of a stream."""

import json
from collections import defaultdict
from contextlib import suppress

from ..errors import LLMError
from ..gate.values.json import is_object
from ..jsonvalue import Json, JsonObject
from .wire import object_in, objects_in, text_in

_TEXTS = ("content", "reasoning", "reasoning_content", "refusal")


def index_of(entry: JsonObject) -> int:
    return index if isinstance(index := entry.get("index"), int) else 0


def _whole_function(entry: JsonObject) -> tuple[str, JsonObject] | None:
    function = object_in(entry, "function")
    arguments = function.get("arguments")
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return (text_in(function, "name"), arguments) if is_object(arguments) else None


class _Call:
    def __init__(self) -> None:
        self.entry: JsonObject = {}
        self._pieces = defaultdict[tuple[str, str], list[str]](list)

    def add(self, fragment: JsonObject) -> None:
        for key, value in fragment.items():
            if key in ("function", "custom") and is_object(value):
                self._add_to(key, value)
            elif key != "index" and value:
                self.entry.setdefault(key, value)

    def is_followed_by(self, fragment: JsonObject) -> bool:
        """Some servers give every call the index 0, or none, and perhaps no id either."""
        if not text_in(object_in(fragment, "function"), "name"):
            return False
        if fragment.get("id"):
            return fragment["id"] != self.entry.get("id")
        if "index" not in fragment:
            return True
        other = _whole_function(fragment)
        return other is not None and _whole_function(self.whole()) not in (None, other)

    def _add_to(self, kind: str, fields: JsonObject) -> None:
        known = self.entry.setdefault(kind, {})
        for key, value in fields.items():
            if isinstance(value, str):
                if key != "name" or self._pieces[kind, key] != [value]:  # Some servers repeat the name.
                    self._pieces[kind, key] += filter(None, [value])
            elif value is not None:
                known[key] = value

    def whole(self) -> JsonObject:
        for (kind, key), pieces in self._pieces.items():
            if pieces:
                self.entry[kind] = object_in(self.entry, kind) | {key: "".join(pieces)}
        return self.entry


class ChoiceAssembly:
    def __init__(self) -> None:
        self.texts: dict[str, list[str]] = {}
        self.finish_reason: str | None = None
        self._calls: list[_Call] = []
        self._open: dict[int, _Call] = {}

    def add(self, choice: JsonObject) -> None:
        delta = object_in(choice, "delta")
        for key in _TEXTS:
            if piece := text_in(delta, key):
                self.texts.setdefault(key, []).append(piece)
        for fragment in objects_in(delta, "tool_calls"):
            self._call_for(fragment).add(fragment)
        self.finish_reason = text_in(choice, "finish_reason") or self.finish_reason

    def _call_for(self, fragment: JsonObject) -> _Call:
        call = self._open.get(index_of(fragment))
        if call is None or call.is_followed_by(fragment):
            call = self._open[index_of(fragment)] = _Call()
            self._calls.append(call)
        return call

    def whole(self) -> JsonObject:
        message: JsonObject = {key: "".join(pieces) for key, pieces in self.texts.items()}
        message["tool_calls"] = [call.whole() for call in self._calls]
        return {"message": message, "finish_reason": self.finish_reason}


class Assembly:
    def __init__(self) -> None:
        self.choices = defaultdict[int, ChoiceAssembly](ChoiceAssembly)
        self._usage: Json = None

    def add(self, chunk: JsonObject) -> None:
        for choice in objects_in(chunk, "choices"):
            self.choices[index_of(choice)].add(choice)
        self._usage = chunk.get("usage") or self._usage

    def completion(self, *, saw_done: bool) -> JsonObject:
        """Raises `LLMError` if the stream just stopped, for then a call may be missing or cut."""
        if not saw_done and not (self.choices and all(each.finish_reason for each in self.choices.values())):
            raise LLMError("The server's stream ended before the reply did.", kind="broken_stream")
        choices = [each.whole() | {"index": index} for index, each in self.choices.items()]
        return {"choices": choices, "usage": self._usage}
