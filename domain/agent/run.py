"""A run's record while it works, how it stands when it has ended or must wait, and its form as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal, cast

from ..jsonvalue import JsonObject, jsonable
from ..machine.budget import Budget
from ..machine.effects import ToolJob, Waiting
from ..machine.node import Assignment, StepStatus, ToolNode
from ..machine.writes import Standing
from ..messages import Usage
from ..tools import ToolCall, ToolResult, ToolSpec
from .history import read_messages, unfinished_work

EDITION = 2
"""Of the machines. A run names it in its inputs, and one that names none was begun by the first release."""

_Calls = list[tuple[ToolCall, StepStatus]]


@dataclass(frozen=True, slots=True)
class Ending:
    """What a machine returns."""

    status: Literal["done", "failed", "limit"]
    output: Any = None
    reason: str = ""

    def as_result(self, steps: Sequence[ToolNode]) -> ToolResult:
        """For an agent that is a tool, and took these steps."""
        if self.status == "done":
            return ToolResult(self.output)
        return ToolResult(unfinished_work(steps, f"{self.reason} {self.output or ''}"), "error")


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    status: Literal["done", "waiting", "failed", "limit"]
    output: Any = None
    steps: list[ToolNode] = field(default_factory=list[ToolNode], repr=False)
    usage: Usage = field(default=Usage())
    reason: str = ""
    """Why the status is not `done`. For a run that waits, this is the question to put to a person."""
    waiting: Waiting | None = None
    details: JsonObject = field(default_factory=JsonObject, repr=False)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.details.get("tags", ()))

    def to_dict(self) -> JsonObject:
        """As plain JSON. An output that is not JSON already is converted."""
        parent = self.steps[0].parent if self.steps else None
        inherited = parent.path() if parent else []
        entries = steps_to_json([*inherited, *self.steps])
        return jsonable(
            {
                "id": self.id,
                "status": self.status,
                "output": self.output,
                "reason": self.reason,
                "waiting": self.waiting and jsonable(self.waiting) | {"id": self.waiting.id},
                "usage": self.usage,
                "branched_from": entries[: len(inherited)],
                "steps": entries[len(inherited) :],
                "details": self.details,
            }
        )

    @classmethod
    def from_dict(cls, data: JsonObject) -> "Run":
        inherited, wait = data["branched_from"], data["waiting"]
        if wait:
            wait = {key: wait[key] for key in wait if key != "id"} | {"call": call_from_json(wait["call"])}
        return cls(
            id=data["id"],
            status=data["status"],
            output=data["output"],
            steps=steps_from_json([*inherited, *data["steps"]])[len(inherited) :],
            usage=Usage(**data["usage"]),
            reason=data["reason"],
            waiting=Waiting(**cast(JsonObject, wait)) if wait else None,
            details=data["details"],
        )


@dataclass(frozen=True, slots=True)
class OpenWrite:
    job: ToolJob
    spec: ToolSpec
    """With the defaults that it was sent with."""
    meaning: str
    standing: Standing


@dataclass(slots=True)
class Ledger:
    """The one record of a run, shared by every machine that works on it."""

    budget: Budget = field(default_factory=Budget)
    steps: list[ToolNode] = field(default_factory=list[ToolNode])
    details: JsonObject = field(default_factory=JsonObject)
    open_writes: dict[str, OpenWrite] = field(default_factory=dict[str, OpenWrite])
    """Each write that failed or is in doubt, by what tells it from the others."""
    askings: Counter[str] = field(default_factory=Counter[str])
    """How often a person was asked about each call, by its id."""
    doubts: set[str] = field(default_factory=set[str])
    """The loose meanings of the writes in doubt, also of those on the path that the run goes on from."""
    inherited: dict[str, _Calls] = field(default_factory=dict[str, _Calls])
    """The calls on that path, by tool, until a loop that has the tool takes them up."""
    has_heard_yes: bool = False
    is_first_edition: bool = False
    """The first release began the run, so it must yield the effects that it would have then."""
    _call_ids: set[str] = field(default_factory=set[str])
    _keys: Iterator[int] = field(default_factory=lambda: count(1))

    def claim_id(self, call_id: str) -> bool:
        """Whether the id is new to this run. Providers refuse a history that uses one twice."""
        if call_id in self._call_ids:
            return False
        self._call_ids.add(call_id)
        return True

    def new_key(self) -> str:
        return str(next(self._keys))

    def run(self, run_id: str, stop: Ending | Waiting) -> Run:
        """The run as it stands, now that its machine has stopped."""
        steps, usage, details = list(self.steps), self.budget.usage, dict(self.details)
        if isinstance(stop, Waiting):
            return Run(run_id, "waiting", None, steps, usage, stop.question, stop, details)
        return Run(run_id, stop.status, stop.output, steps, usage, stop.reason, None, details)


def ledger_for(inputs: JsonObject, limits: Budget) -> Ledger:
    return Ledger(replace(limits), is_first_edition="edition" not in inputs)


def call_from_json(data: JsonObject) -> ToolCall:
    return replace(ToolCall(**data), repairs=tuple(data["repairs"]))


def task_from_json(data: JsonObject) -> Assignment:
    read: JsonObject = {name: read_messages(data[name]) for name in ("history", "extra_messages")}
    return Assignment(**data | read)


def steps_to_json(steps: Sequence[ToolNode]) -> list[JsonObject]:
    """A parent is written as its index, and a task only on the step where it begins."""
    indexes = {id(node): index for index, node in enumerate(steps)}
    entries: list[JsonObject] = []
    for node in steps:
        parent = indexes.get(id(node.parent))
        entries.append(node.to_dict() | {"parent": parent})
        if parent is None or node.task is not steps[parent].task:
            entries[-1]["task"] = jsonable(node.task)
    return entries


def steps_from_json(entries: Sequence[JsonObject]) -> list[ToolNode]:
    steps: list[ToolNode] = []
    for entry in entries:
        node = _step_from_json(entry)
        index: int | None = entry["parent"]
        node.follow(None if index is None else steps[index])
        node.task = node.parent.task if node.parent and "task" not in entry else task_from_json(entry["task"])
        steps.append(node)
    return steps


def _step_from_json(entry: JsonObject) -> ToolNode:
    own = {name: value for name, value in entry.items() if name not in ("parent", "task", "preface")}
    node = ToolNode(**own)
    node.usage = Usage(**entry["usage"])
    node.command = entry["command"] and call_from_json(entry["command"])
    node.preface = read_messages(entry.get("preface", ()))
    node.substeps = [_step_from_json(each) for each in entry.get("substeps", ())]
    return node
