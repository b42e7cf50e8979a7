"""A dialect is a declaration: the markers that a model family writes, and how it is shown its tools.

Every marker is a regular expression. In the opening marker of a `Form`, `{name}` stands for any tool name
and `{tool}` for a declared one.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from string import Template
from typing import Literal, TypeAlias

from ...errors import SetupError
from ...jsonvalue import JsonObject, dump_json
from ...tools import ToolCall, ToolSpec
from ..calls.checker import make_call_id
from ..grammars.json import JSON
from ..grammars.site import Grammar
from ..schema.walk import without_titles
from ..syntax.markup import SPECIAL_TOKEN

Placement: TypeAlias = Literal["anywhere", "line", "start"]
"""Where a marker counts: anywhere, at the start of a line, or before any prose and right after a call."""


@dataclass(frozen=True, slots=True)
class Form:
    """One way to write a call. If `opens` holds no name, the calls in the body name themselves."""

    opens: str
    grammar: Grammar = JSON
    closes: str | None = None
    _: KW_ONLY
    place: Placement = "anywhere"
    marked: bool = True
    """Only a call opens like this. If ordinary text can too, it must name a declared tool to be one."""
    last: bool = False
    """Whatever follows the call is made up, and is dropped."""
    within: "Section | None" = None
    """It counts only inside this section."""


@dataclass(frozen=True, slots=True)
class Section:
    """Markers around calls. If no call follows the first, that is a problem."""

    opens: str
    closes: str | None = None


@dataclass(frozen=True, slots=True)
class Reasoning:
    opens: str
    closes: str
    _: KW_ONLY
    place: Placement = "anywhere"
    is_label: bool = False
    """It has no closing marker of its own and ends at the next label. With none, it was the answer."""


@dataclass(frozen=True, slots=True)
class Answer:
    """What follows is for the user, and holds no call."""

    opens: str
    _: KW_ONLY
    place: Placement = "anywhere"
    after_reasoning: bool = False
    """What came before was reasoning, though nothing marked it."""


@dataclass(frozen=True, slots=True)
class Skip:
    """A marker that is dropped. A new part of the reply starts after it."""

    opens: str


@dataclass(frozen=True, slots=True)
class End:
    """The model's turn is over, and whatever follows is dropped."""

    opens: str
    _: KW_ONLY
    after_call: bool = False
    """These are ordinary words until a call has been made."""


Rule: TypeAlias = Form | Section | Reasoning | Answer | Skip | End

_SPECIAL_TOKEN = SPECIAL_TOKEN + r"|\[/?(?:INST|TOOL_[A-Z]{1,20})\]"
_TAG = re.compile(r"</?\w+[ >]")
_EXAMPLE = ToolCall("a1b2c3d4e", "<function-name>", {"argument_name": "<value>"})


@dataclass(frozen=True, slots=True)
class Dialect:
    """The templates use `$` placeholders, so that braces need no escaping."""

    id: str
    markers: Sequence[Rule]
    """What identifies this dialect. They are recognised even when another one was chosen."""
    _: KW_ONLY
    call: str
    """One call: `$name`, `$id`, `$number`, `$index` from 1, and `$arguments` in the first form's grammar."""
    calls: str = "$text\n$calls"
    """A turn that has both text and calls."""
    calls_alone: str | None = None
    """A turn without text, if that is not just `calls` with nothing for `$text`."""
    separator: str | None = "\n"
    """Between calls; None if a turn holds only one."""
    tools: str = "You can call these tools:\n<tools>\n$lines\n</tools>"
    """`$lines` has a JSON definition on each line, `$list` is a JSON list, and `$names` are the names."""
    example: str | None = None
    """A call with placeholders, as the model saw it in training. By default one is made from `call`."""
    result: str = "<tool_response>\n$result\n</tool_response>"
    """`$result`, with the call's `$name`, `$id` and `$number`."""
    result_role: Literal["user", "tool"] = "user"
    stop: Sequence[str] = ()
    lookalikes: Sequence[Rule] = ()
    """Rules that other text could set off, so they apply only when this dialect is chosen."""
    loose: bool = False
    """Calls count inside code and prose, unless the words around them say that they are not meant."""
    definition: Callable[[JsonObject], str] = dump_json
    """Writes a tool's `{name, description, parameters}` for `$lines` and `$list`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "stop", (self.stop,) if isinstance(self.stop, str) else tuple(self.stop))
        for field in ("markers", "lookalikes"):
            rules: Sequence[Rule] | Rule = getattr(self, field)
            object.__setattr__(self, field, tuple(rules) if isinstance(rules, Iterable) else (rules,))
        if not self.forms:
            raise SetupError(f"The dialect {self.id!r} needs at least one Form among its markers.")

    @property
    def forms(self) -> list[Form]:
        return [rule for rule in (*self.markers, *self.lookalikes) if isinstance(rule, Form)]

    def show_tools(self, specs: Sequence[ToolSpec]) -> str:
        """The tools and how to call them, for the system prompt."""
        lines = [self.definition(_definition(spec)) for spec in specs]
        tools = Template(self.tools).safe_substitute(
            lines="\n".join(lines),
            list="[\n" + ",\n".join(lines) + "\n]",
            names=", ".join(spec.name for spec in specs),
        )
        example = self.example or self.show_calls([_EXAMPLE])
        return f"{tools}\n\nTo call a tool, reply with only this, filled in:\n{example}"

    def show_calls(self, calls: Sequence[ToolCall], text: str = "") -> str:
        """An assistant turn as the model would have written it."""
        if not calls:
            return text
        if self.separator is None and len(calls) > 1:
            turns = (self.show_calls([call], "" if index else text) for index, call in enumerate(calls))
            return "\n".join(turns)
        write = self.forms[0].grammar.write
        written = [
            _fill(self.call, call, arguments=write(call.arguments), index=str(index))
            for index, call in enumerate(calls, 1)
        ]
        template = Template(self.calls if text else self.calls_alone or self.calls)
        return template.safe_substitute(text=text, calls=(self.separator or "").join(written)).strip()

    def show_result(self, call: ToolCall, result: str) -> str:
        return _fill(self.result, call, result=self.defused(result))

    def defused(self, text: str) -> str:
        """Text from a tool, with a space inside each marker by which it could end its block or the turn."""
        own = {*_TAG.findall(self.result), *(stop for stop in self.stop if stop.startswith(("<", "[")))}
        tokens = "|".join([_SPECIAL_TOKEN, *map(re.escape, sorted(own))])
        return re.sub(tokens, lambda found: f"{found[0][0]} {found[0][1:]}", text)


def _fill(template: str, call: ToolCall, **values: str) -> str:
    """Fill in a template for a call. A server's odd id is replaced, as a model copies the shape it sees."""
    call_id = call.id if re.fullmatch("[A-Za-z0-9]{9}", call.id) else make_call_id(call.id)
    number = int(call_id, 36) % 1000
    return Template(template).safe_substitute(values, name=call.name, id=call_id, number=number)


def _definition(spec: ToolSpec) -> JsonObject:
    # LangChain writes descriptions as `name(city: str) -> str - text`; the schema says the first half.
    signature, dash, text = spec.description.partition(" - ")
    description = text if dash and signature.startswith(f"{spec.name}(") else spec.description
    return {"name": spec.name, "description": description, "parameters": without_titles(spec.parameters)}
