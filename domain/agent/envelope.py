"""XAgent's envelope: every call comes inside `subtask_handle`, beside the thoughts that led to it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat

from ..gate.parsers.tool_calls import ToolCallParser
from ..gate.values.reading import Problem, Reading
from ..jsonvalue import JsonObject, dump_json
from ..machine.node import Assignment
from ..messages import LLMReply, Message
from ..tools import ToolCall, ToolSpec
from .builtin import SUBTASK_HANDLE, THOUGHT_FIELDS, subtask_handle
from .settings import Settings
from .styles import Offer, Style, TextStyle, exchanges

# A missing thought is not worth a request, and the call inside gets a better message from its own check.
_CALL = {"type": "object", "properties": {"tool_name": {"type": "string"}}, "required": ["tool_name"]}
_AS_READ = ToolSpec(
    SUBTASK_HANDLE,
    parameters={
        "type": "object",
        "properties": {"tool_call": _CALL, **{name: {} for name in THOUGHT_FIELDS}},
        "required": ["tool_call"],
    },
)


class EnvelopeStyle(Style):
    """The model is offered two functions: the envelope, and `finish`."""

    def __init__(self, settings: Settings, offer: Offer, finish: ToolSpec) -> None:
        super().__init__(settings, offer)
        self._tools, self._finish = offer.tools, finish
        names = [tool.name for tool in offer.tools]
        self.offered = self._functions = (subtask_handle(names), finish) if names else (finish,)
        self.plain = self._plain_style(settings, offer)
        self.parser = ToolCallParser([*offer.checked(), _AS_READ], "auto", settings.policy)

    def _plain_style(self, settings: Settings, offer: Offer) -> Style:
        return Style(settings, offer)

    def system(self, task: Assignment, answer_schema: JsonObject | None) -> str:
        functions = "" if self.offered else _listed(self._functions)
        variables = {"tools": _listed(self._tools), "functions": functions, "finish": self._finish.name}
        return self._render("agent/subtask", task, **variables).strip()

    def show(self, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> Sequence[Message]:
        each = chain(thoughts, repeat(JsonObject()))
        shown: list[Message] = []
        for message, results in exchanges(messages):
            wrapped = [(self._wrap(call, next(each)), text) for call, text in results]
            shown += self._show_exchange(message, wrapped) if wrapped else [message]
        return shown

    def _show_exchange(self, message: Message, results: list[tuple[ToolCall, str]]) -> list[Message]:
        told = [Message("tool", text, tool_call_id=call.id, name=call.name) for call, text in results]
        return [replace(message, tool_calls=tuple(call for call, _ in results)), *told]

    def _wrap(self, call: ToolCall, thoughts: JsonObject) -> ToolCall:
        if call.name == self._finish.name:
            return call
        inside = {"tool_name": call.name, "tool_input": call.arguments}
        return replace(call, name=SUBTASK_HANDLE, arguments=thoughts | {"tool_call": inside})

    def tool_choice(self, must_call: str | None) -> str | None:
        if not self.offered:
            return None
        if must_call is None:
            return "required"
        return must_call if must_call == self._finish.name else SUBTASK_HANDLE

    def read(self, reply: LLMReply) -> tuple[Reading, Sequence[JsonObject]]:
        reading = self.parser.parse_reply(reply)
        if reading.ok and not reading.calls:
            reading = self._read_bare(reading, reply)
        calls: list[ToolCall] = []
        problems = list(reading.problems)
        thoughts: list[JsonObject] = []
        refused_thoughts: list[JsonObject] = []
        for outer in reading.calls:
            inner, beside = self._lift(outer)
            if isinstance(inner, Problem):
                problems.append(inner)
                refused_thoughts.append(beside)
            else:
                calls.append(inner)
                thoughts.append(beside)
        # In this order they still line up once the repaired calls are put after the others.
        return replace(reading, calls=tuple(calls), problems=tuple(problems)), thoughts + refused_thoughts

    def _read_bare(self, reading: Reading, reply: LLMReply) -> Reading:
        """The envelope's fields as an object in the text, with no function named."""
        found = self.objects.parse(reply.text, reply.finish_reason)
        if not found.ok:
            return replace(reading, problems=tuple(p for p in found.problems if p.code != "no_value"))
        if "tool_call" in found.value:
            name = SUBTASK_HANDLE
        elif found.value.keys() & self._finish.parameters.get("properties", {}).keys():
            name = self._finish.name
        else:
            return reading
        call = self.parser.check(name, found.value)
        if isinstance(call, Problem):
            return replace(reading, problems=(call,))
        return replace(reading, calls=(replace(call, repairs=(*found.repairs, *call.repairs)),), text="")

    def _lift(self, outer: ToolCall) -> tuple[ToolCall | Problem, JsonObject]:
        if outer.name != SUBTASK_HANDLE:
            return outer, {}
        inside = outer.arguments["tool_call"]
        given = inside.get("tool_input")
        call = self.plain.parser.check(inside["tool_name"], "" if given is None else given, outer.id)
        if isinstance(call, ToolCall):
            repairs = tuple(dict.fromkeys((*outer.repairs, *call.repairs)))
            call = replace(call, repairs=repairs, provider_data=outer.provider_data)
        return call, {name: outer.arguments[name] for name in THOUGHT_FIELDS if name in outer.arguments}


class TextEnvelopeStyle(EnvelopeStyle):
    """The same envelope as JSON5 in the reply's text, for a model without function calling."""

    def __init__(self, settings: Settings, offer: Offer, finish: ToolSpec) -> None:
        super().__init__(settings, offer, finish)
        self.offered = ()
        self.streams = False

    def _plain_style(self, settings: Settings, offer: Offer) -> Style:
        return TextStyle(settings, offer)

    def _show_exchange(self, message: Message, results: list[tuple[ToolCall, str]]) -> list[Message]:
        said = "\n".join(dump_json(call.arguments) for call, _ in results)
        told = "\n".join(f"Observation: {self.parser.dialect.defused(text)}" for _, text in results)
        return [Message("assistant", said), Message("user", told)]


def _listed(tools: Sequence[ToolSpec]) -> str:
    return "\n".join(
        dump_json({"name": tool.name, "description": tool.description, "parameters": tool.parameters})
        for tool in tools
    )
