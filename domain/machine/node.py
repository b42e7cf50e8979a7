"""One step of a run, as a node in the tree of what was tried."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeAlias

from ..jsonvalue import Json, JsonObject, jsonable
from ..messages import Message, Usage
from ..tools import ToolCall

StepStatus: TypeAlias = Literal[
    "pending", "ok", "refused", "error", "timeout", "unknown", "denied", "invalid"
]


@dataclass(frozen=True, slots=True)
class Assignment:
    """What a loop is asked to do."""

    question: str
    instructions: str = ""
    history: tuple[Message, ...] = ()
    variables: JsonObject = field(default_factory=JsonObject)
    """For the prompt templates."""
    extra_messages: tuple[Message, ...] = ()
    extra_position: int = -1
    """Where they are inserted in `[system, *history, question]`."""
    follows_on: bool = False
    """Its history is the chat on the path before it, which is therefore not kept a second time."""


@dataclass(slots=True)
class ToolNode:
    """What the model said and called, and what came of it. Each call of a reply has its own node."""

    content: str = ""
    thoughts: JsonObject = field(default_factory=JsonObject)
    """Any of `plan`, `thought`, `reasoning` and `criticism`."""
    command: ToolCall | None = None
    output: Any = None
    """The tool's own value, or the reason why there is none."""
    observation: str = ""
    """The output as the model is shown it."""
    status: StepStatus = "pending"
    """`denied` by a person, `refused` by the tool, or `invalid`: the gate gave up on the reply."""
    retries: int = 0
    """The repair requests that the reply cost."""
    usage: Usage = field(default=Usage())
    """Of the reply and its repairs. It is counted on the reply's first node."""
    place: int = 0
    """Among the calls of its reply, from 0."""
    reasoning: str = field(default="", repr=False)
    """The reply's own reasoning, which some providers want back along with `provider_data`."""
    provider_data: Json = field(default=None, repr=False)
    parent: "ToolNode | None" = field(default=None, repr=False, compare=False)
    children: "list[ToolNode]" = field(default_factory=list["ToolNode"], repr=False, compare=False)
    task: Assignment = field(default=Assignment(""), repr=False, compare=False)
    preface: tuple[Message, ...] = field(default=(), init=False, repr=False)
    """What the reply's request had after the step before. It stays, so that the history only grows."""
    substeps: "list[ToolNode]" = field(default_factory=list["ToolNode"], repr=False)
    """If the tool is an agent, its own steps."""
    stored_at: tuple[str, int] | None = field(default=None, init=False, repr=False, compare=False)
    """The key of the finished run that holds this step, and its index there."""

    @property
    def repairs(self) -> tuple[str, ...]:
        """What the gate put right without asking the model."""
        return self.command.repairs if self.command else ()

    @property
    def tokens(self) -> int:
        return self.usage.total_tokens

    def path(self) -> "list[ToolNode]":
        """The steps that led here, oldest first, ending with this one."""
        nodes: list[ToolNode] = [self]
        while nodes[-1].parent is not None:
            nodes.append(nodes[-1].parent)
        return nodes[::-1]

    def follow(self, parent: "ToolNode | None") -> None:
        self.parent = parent
        if parent is not None:
            parent.children.append(self)

    def to_dict(self) -> JsonObject:
        """The step by itself, as plain JSON."""
        entry = {name: getattr(self, name) for name in _OWN}
        try:
            entry["output"] = jsonable(self.output)
        except Exception:  # A tool's own object, such as a row whose session has closed since.
            entry["output"] = self.observation
        entry |= {"preface": self.preface} if self.preface else {}
        entry |= {"substeps": [step.to_dict() for step in self.substeps]} if self.substeps else {}
        return jsonable(entry)


_APART = ("parent", "children", "task", "preface", "substeps", "stored_at")
_OWN = [each.name for each in fields(ToolNode) if each.name not in _APART]
