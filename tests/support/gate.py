"""Tools and shorthands for the tests of the gate."""

from functools import cache

from turnplan import ToolCallParser
from turnplan.domain import Delta, ToolCall
from turnplan.domain.gate.values.json import canonical


def closed(required=(), **properties):
    properties = {key: {"type": kind} if isinstance(kind, str) else kind for key, kind in properties.items()}
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


TOOLS = [
    {"name": "weather", "parameters": closed(["city"], city="string", days="integer")},
    {"name": "get_time", "parameters": closed()},
    {"name": "search", "parameters": closed(["query"], query="string")},
    {"name": "save", "parameters": closed(["path", "text"], path="string", text="string", append="boolean")},
    {"name": "remove", "parameters": closed(["paths"], paths="array", dry_run="boolean")},
    {"name": "kb.find-page", "parameters": closed(**{"from": "string", "page_no": "integer"})},
]
OSLO = ("weather", {"city": "Oslo"})
ROME = ("weather", {"city": "Rome", "days": 2})
TIME = ("get_time", {})


@cache
def parser_for(dialect, **options):
    return ToolCallParser(TOOLS, dialect, **options)


def pairs(calls):
    """Calls in a form that compares exactly, so that `true` is not `1`."""
    return [canonical([call.name, call.arguments] if isinstance(call, ToolCall) else call) for call in calls]


def streamed(parser, text, size=1, finish_reason=None):
    """The calls, text and reasoning that a stream releases."""
    stream = parser.stream()
    events = [event for at in range(0, len(text), size) for event in stream.feed(text[at : at + size])]
    events += stream.flush(finish_reason)
    deltas = [event for event in events if isinstance(event, Delta)]
    calls = tuple(event for event in events if isinstance(event, ToolCall))
    return calls, "".join(delta.text for delta in deltas), "".join(delta.reasoning for delta in deltas)
