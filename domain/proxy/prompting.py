"""A request for a server that takes no tools: tools, past calls and their results all become text."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby

from ..errors import InputError
from ..gate.dialects.dialect import Dialect
from ..gate.schema.walk import listed
from ..gate.values.json import is_array, is_object
from ..jsonvalue import Json, JsonObject, dump_json
from ..tools import ToolCall
from .offer import Offer
from .wire import is_function, object_in, objects_in, text_in, without

_MOST_STOPS = 4
"""OpenAI's limit, which other servers copy."""


def in_dialect(
    request: JsonObject, offer: Offer | None, dialect: Dialect, render: Callable[..., str]
) -> JsonObject:
    if not all(map(is_function, objects_in(request, "tools"))):
        raise InputError("Only tools of the type `function` can be put into a prompt.")
    body = without(request, "tools", "tool_choice", "parallel_tool_calls")
    messages = list(_history(request["messages"], dialect))
    if offer is None:
        return body | {"messages": messages}
    prompt = dialect.show_tools(offer.allowed)
    if offer.must_call:
        prompt += "\n\n" + render("agent/must_call", name=" or ".join(spec.name for spec in offer.allowed))
    if messages and messages[0].get("role") in ("system", "developer"):
        messages[0] = messages[0] | {"content": _joined(messages[0].get("content"), prompt)}
    else:
        messages.insert(0, {"role": "system", "content": prompt})
    stops = listed(request.get("stop") or [])
    room = max(0, _MOST_STOPS - len(stops))
    stops = [*stops, *[stop for stop in dialect.stop if stop not in stops][:room]]
    return body | {"messages": messages} | ({"stop": stops} if stops else {})


def _history(messages: list[JsonObject], dialect: Dialect) -> Iterator[JsonObject]:
    calls: list[ToolCall] = []
    told: JsonObject | None = None
    for are_results, run in groupby(enumerate(messages), lambda each: each[1].get("role") == "tool"):
        if are_results:
            told = _results([message for _, message in run], calls, dialect)
            continue
        for index, message in run:
            if told and told["role"] == message.get("role"):  # Many chat templates want roles to alternate.
                message = message | {"content": _joined(told["content"], message.get("content"))}
            elif told:
                yield told
            told = None
            calls = [_call(entry, index) for entry in objects_in(message, "tool_calls")]
            said = {"content": dialect.show_calls(calls, _text(message.get("content")))} if calls else {}
            yield without(message, "tool_calls") | said
    if told:
        yield told


def _call(entry: JsonObject, index: int) -> ToolCall:
    function = object_in(entry, "function")
    arguments: Json = function.get("arguments") or {}
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = json.loads(arguments)
    if not is_object(arguments) or not text_in(function, "name"):
        raise InputError(
            f"`messages[{index}].tool_calls`: a call needs a name, and a JSON object as arguments."
        )
    return ToolCall(text_in(entry, "id"), function["name"], arguments)


def _results(results: list[JsonObject], calls: list[ToolCall], dialect: Dialect) -> JsonObject:
    """One message, in the order of the calls: most dialects have no other way to say which is whose."""
    places = {call.id: place for place, call in enumerate(calls)}
    shown: list[str] = []
    media: list[Json] = []
    for result in sorted(results, key=lambda each: places.get(text_in(each, "tool_call_id"), len(calls))):
        call_id = text_in(result, "tool_call_id")
        call = calls[places[call_id]] if call_id in places else ToolCall(call_id, text_in(result, "name"), {})
        shown.append(dialect.show_result(call, _text(result.get("content"))))
        media += [part for part in objects_in(result, "content") if "type" in part and part["type"] != "text"]
    return {"role": dialect.result_role, "content": _joined("\n".join(shown), media)}


def _text(content: Json) -> str:
    if is_array(content) and all(is_object(part) and "type" in part for part in content):
        return "\n".join(text_in(part, "text") for part in content if part["type"] == "text")
    return "" if content is None else content if isinstance(content, str) else dump_json(content)


def _joined(first: Json, second: Json) -> Json:
    """Content is a string, or a list of parts."""
    contents = [content for content in (first, second) if content]
    if all(isinstance(content, str) for content in contents):
        return "\n\n".join(contents)
    parts = (part for content in contents for part in listed(content))
    return [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
