"""How one model is talked to: its settings, and the ways in which tools, calls and results are put to it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat

from ..errors import LLMErrorKind, SetupError
from ..gate.dialects import find_dialect
from ..gate.dialects.dialect import Dialect
from ..gate.parsers.tool_calls import ToolCallParser
from ..gate.parsers.values import ValueParser
from ..gate.values.json import is_object
from ..gate.values.policy import RepairPolicy
from ..gate.values.reading import Problem, Reading
from ..jsonvalue import Json, JsonObject, dump_json
from ..machine.node import Assignment
from ..messages import LLMReply, Message, Sampling
from ..tools import ToolCall, ToolSpec
from .builtin import SUBTASK_HANDLE, THOUGHT_FIELDS, subtask_handle
from .delegation import Delegate
from .own_parser import OutputParser, read_with

_Styles = dict[tuple[int, ...], tuple["Offer", "Style"]]
_Shown = list[Message]
_Results = Sequence[tuple[ToolCall, Message]]


@dataclass(frozen=True)
class Settings:
    render: Callable[..., str]
    """Renders a prompt template, given its name and variables."""
    dialect: str | Dialect = "native"
    policy: RepairPolicy = field(default_factory=RepairPolicy)
    role: str = "agent"
    repair_role: str | None = None
    sampling: Sampling = field(default=Sampling())
    stop: bool | tuple[str, ...] = True
    """True is the dialect's own stop sequences, and False is none."""
    takes_tools: bool = True
    """Whether the model's adapter has function calling."""
    takes_schema: bool = False
    custom_prompts: bool = False
    """Without them, native function calling needs no template, and none is loaded."""
    tool_timeout: float | None = None
    max_result_chars: int | None = 20_000
    max_history_chars: int | None = 200_000
    max_repeats: int | None = 5
    tolerates: frozenset[LLMErrorKind] = frozenset()
    output_parser: OutputParser | None = None
    delegates: Mapping[str, Delegate] = field(default_factory=dict[str, Delegate])
    """The tools that are agents, by name."""
    styles: _Styles = field(default_factory=_Styles, init=False, repr=False, compare=False)
    """Those built so far, by the identities of their tools, because each holds compiled validators."""

    def __post_init__(self) -> None:
        for name in "tool_timeout", "max_result_chars", "max_history_chars", "max_repeats":
            limit = getattr(self, name)
            if limit is not None and not limit > 0:
                raise SetupError(f"{name} must be above 0, or None for no limit. It is {limit!r}.")


@dataclass(frozen=True, slots=True)
class Offer:
    """The functions that a model may call."""

    tools: Sequence[ToolSpec]
    finish: ToolSpec | None = None
    """The one that ends the loop."""
    accepts: JsonObject | None = None
    """A wider schema for `finish` than the one that the model is shown."""
    unshown: Sequence[ToolSpec] = ()
    """Further tools, whose calls pass although the model is not told of them."""

    def shown(self) -> tuple[ToolSpec, ...]:
        return (*self.tools, self.finish) if self.finish else tuple(self.tools)

    def checked(self) -> tuple[ToolSpec, ...]:
        if self.finish and self.accepts:
            return (*self.tools, replace(self.finish, parameters=self.accepts), *self.unshown)
        return (*self.shown(), *self.unshown)


class Style:
    """The provider's own function calling. The other styles say how they differ from it."""

    is_chat = True
    """Each step has messages of its own, so one request can begin with the whole of the last."""

    def __init__(self, settings: Settings, offer: Offer, reads: str | Dialect = "auto") -> None:
        self.settings = settings
        self.parser = ToolCallParser(offer.checked(), reads, settings.policy)
        self.specs = {spec.name: spec for spec in (*offer.shown(), *offer.unshown)}
        self.offered: Sequence[ToolSpec] = offer.shown()
        """The functions that a request carries."""
        self.stop = () if isinstance(settings.stop, bool) else settings.stop
        self.streams = settings.output_parser is None
        """Whether a reply's text is fit to show as it arrives."""
        self.plain: Style = self
        """The style in which a call's arguments are asked for again."""

    @cached_property
    def objects(self) -> ValueParser:
        """Finds a JSON object in a reply that names no function."""
        return ValueParser({"type": "object"}, self.settings.policy)

    def system(self, task: Assignment, answer_schema: JsonObject | None) -> str:
        if answer_schema is None and not self.settings.custom_prompts:
            return task.instructions
        return self._system(task, answer_schema, tools="")

    def show(self, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> Sequence[Message]:
        """Calls and results as the model expects them. `thoughts` has an entry for each call."""
        return messages

    def question(self, task: Assignment, work: Sequence[Message]) -> Sequence[Message]:
        """The messages that end a request: the question, and the work on it as `show` gave it."""
        return (Message("user", task.question), *work)

    def tool_choice(self, must_call: str | None) -> str | None:
        return must_call if self.offered else None

    def read(self, reply: LLMReply) -> tuple[Reading, Sequence[JsonObject]]:
        """Pass a reply through the gate. Also gives any thoughts that were wrapped round its calls."""
        return self._parse(reply), ()

    def _parse(self, reply: LLMReply) -> Reading:
        own = self.settings.output_parser
        return (
            read_with(own, self.parser, reply)
            if own and not reply.tool_calls
            else self.parser.parse_reply(reply)
        )

    def _system(self, task: Assignment, answer_schema: JsonObject | None, tools: str) -> str:
        schema = "" if answer_schema is None else dump_json(answer_schema)
        return self._render("agent/system", task, tools=tools, answer_schema=schema).strip()

    def _render(self, template: str, task: Assignment, **variables: object) -> str:
        common = {"instructions": task.instructions, "tool_names": ", ".join(self.specs)}
        return self.settings.render(template, **task.variables | common | variables)


class TextStyle(Style):
    """A chat in which tools, calls and results are text in one family's dialect."""

    def __init__(self, settings: Settings, offer: Offer, reads: str | Dialect = "auto") -> None:
        super().__init__(settings, offer, reads)
        self.offered = ()
        self._dialect = self.parser.dialect
        self._tools = self._dialect.show_tools(offer.shown()) if self.specs else ""
        if settings.stop is True:
            self.stop = self._dialect.stop

    def system(self, task: Assignment, answer_schema: JsonObject | None) -> str:
        return self._system(task, answer_schema, self._tools)

    def show(self, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> Sequence[Message]:
        return _by_exchange(messages, self._show_exchange)

    def _show_exchange(self, message: Message, results: _Results) -> _Shown:
        said = self._dialect.show_calls(message.tool_calls, message.content)
        told = "\n".join(self._dialect.show_result(call, each.content) for call, each in results)
        return [Message("assistant", said), Message(self._dialect.result_role, told)]


class ScratchpadStyle(TextStyle):
    """Three parts: the system message, the chat history, and the input with this run's steps after it."""

    is_chat = False

    def _show_exchange(self, message: Message, results: _Results) -> _Shown:
        thought = (message.content or message.reasoning).strip().removeprefix("Thought:").strip()
        lines = [f"Thought: {thought}".rstrip()]
        for call, result in results:
            observed = self._dialect.defused(result.content)
            lines += self._dialect.show_calls([call]).strip(), f"Observation: {observed}"
        return [Message("assistant", "\n".join(lines))]

    def question(self, task: Assignment, work: Sequence[Message]) -> Sequence[Message]:
        steps = "\n".join([message.content for message in work])
        scratchpad = self._render("agent/scratchpad", task, steps=steps) if work else ""
        text = self._render(
            "agent/input", task, input=task.question, agent_scratchpad=scratchpad, tools=self._tools
        )
        return (Message("user", text.rstrip()),)


def _by_exchange(chat: Sequence[Message], show: Callable[[Message, _Results], _Shown]) -> _Shown:
    """`show` is given each message that has calls, with their results, which follow it in the same order."""
    shown: _Shown = []
    remaining = iter(chat)
    for message in remaining:
        results = [(call, next(remaining)) for call in message.tool_calls]
        shown += show(message, results) if results else [message]
    return shown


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

    _plain_style: type[Style] = Style

    def __init__(self, settings: Settings, offer: Offer, finish: ToolSpec) -> None:
        super().__init__(settings, offer)
        self._tools, self._finish = offer.tools, finish
        names = [tool.name for tool in offer.tools]
        self.offered = self._functions = (subtask_handle(names), finish) if names else (finish,)
        self.plain = self._plain_style(settings, offer)
        self.parser = ToolCallParser([*offer.checked(), _AS_READ], "auto", settings.policy)

    def system(self, task: Assignment, answer_schema: JsonObject | None) -> str:
        functions = "" if self.offered else _as_json_lines(self._functions)
        variables = {
            "tools": _as_json_lines(self._tools),
            "functions": functions,
            "finish": self._finish.name,
        }
        return self._render("agent/subtask", task, **variables).strip()

    def show(self, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> Sequence[Message]:
        each = chain(thoughts, repeat(JsonObject()))

        def wrapped(said: Message, results: _Results) -> _Shown:
            return self._show_exchange(said, [(self._wrap(call, next(each)), told) for call, told in results])

        return _by_exchange(messages, wrapped)

    def _show_exchange(self, message: Message, results: _Results) -> _Shown:
        told = [replace(each, tool_call_id=call.id, name=call.name) for call, each in results]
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
        reading = self._parse(reply)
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
        name, value = self._without_function_call(found.value)
        if name or "tool_call" in value:
            name = name or SUBTASK_HANDLE
        elif value.keys() & self._finish.parameters.get("properties", {}).keys():
            name = self._finish.name
        else:
            return reading
        call = self.parser.check(name, value)
        if isinstance(call, Problem):
            return replace(reading, problems=(call,))
        return replace(reading, calls=(replace(call, repairs=(*found.repairs, *call.repairs)),), text="")

    def _without_function_call(self, value: JsonObject) -> tuple[str, Json]:
        """XAgent's own model writes `{arguments: thoughts, function_call: {name, arguments}}`."""
        call, thoughts = value.get("function_call"), value.get("arguments")
        if not is_object(call) or not isinstance(name := call.get("name"), str):
            return "", value
        if name in (self._finish.name, SUBTASK_HANDLE):
            return name, call.get("arguments")
        inside = {"tool_name": name, "tool_input": call.get("arguments")}
        known = (
            {key: thoughts[key] for key in THOUGHT_FIELDS if key in thoughts} if is_object(thoughts) else {}
        )
        return SUBTASK_HANDLE, known | {"tool_call": inside}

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

    _plain_style = TextStyle

    def __init__(self, settings: Settings, offer: Offer, finish: ToolSpec) -> None:
        super().__init__(settings, offer, finish)
        self.offered = ()
        self.streams = False

    def _show_exchange(self, message: Message, results: _Results) -> _Shown:
        said = "\n".join(dump_json(call.arguments) for call, _ in results)
        told = "\n".join(f"Observation: {self.parser.dialect.defused(each.content)}" for _, each in results)
        return [Message("assistant", said), Message("user", told)]


def _as_json_lines(tools: Sequence[ToolSpec]) -> str:
    return "\n".join(
        dump_json({"name": tool.name, "description": tool.description, "parameters": tool.parameters})
        for tool in tools
    )


ENVELOPES = ("subtask", "subtask_text")
SCRATCHPADS = ("chatglm3", "structured_chat", "react")
_STYLES_KEPT = 64


def dialect_id(dialect: str | Dialect) -> str:
    """Raises `SetupError` for an unknown one."""
    if isinstance(dialect, str) and dialect in ("native", *ENVELOPES):
        return dialect
    try:
        return find_dialect(dialect).id
    except SetupError as error:
        raise SetupError(f"{error} An agent also takes native, {', '.join(ENVELOPES)}.") from None


def style_for(settings: Settings, offer: Offer) -> Style:
    key = (id(offer.finish), id(offer.accepts), len(offer.tools), *map(id, (*offer.tools, *offer.unshown)))
    kept = settings.styles.get(key)
    if kept is None:
        if len(settings.styles) >= _STYLES_KEPT:
            settings.styles.clear()
        # The offer is kept too, so that these identities cannot pass to other objects.
        kept = settings.styles[key] = offer, _build(settings, offer)
    return kept[1]


def _build(settings: Settings, offer: Offer) -> Style:
    name = dialect_id(settings.dialect)
    if name in ENVELOPES and offer.finish:
        in_text = name == "subtask_text" or not settings.takes_tools
        return (TextEnvelopeStyle if in_text else EnvelopeStyle)(settings, offer, offer.finish)
    if name in ("native", *ENVELOPES):
        return (Style if settings.takes_tools else TextStyle)(settings, offer)
    return (ScratchpadStyle if name in SCRATCHPADS else TextStyle)(settings, offer, settings.dialect)
