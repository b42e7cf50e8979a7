"""The plan: a tree of subtasks that is worked through leaf by leaf, in the order written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

Status: TypeAlias = Literal["todo", "doing", "done", "failed", "split"]
"""`split` is a subtask whose parts are not all finished."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a subtask ended: what was submitted, as corrected by reflection."""

    success: bool
    conclusion: str = ""
    milestones: tuple[str, ...] = ()
    """Those that were reached."""
    suggestion: str | None = None
    """Why the rest of the plan should change, if it should."""
    summary: str = ""
    lessons: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Subtask:
    """A node of the plan. The root stands for the whole goal, and so for the plan."""

    name: str
    goal: str
    milestones: tuple[str, ...] = ()
    criticism: str = ""
    """What the planner thought could go wrong."""
    expected_tools: tuple[str, ...] = ()
    tool_budget: int | None = None
    """The steps it may take before it has to submit. None leaves it to the solver's limit."""
    id: str = "1"
    """The parent's id and a serial number. It never changes and is never reused, so it is not a position."""
    status: Status = "todo"
    outcome: Outcome | None = None
    replaces: str | None = None
    """The failed sibling whose milestones this one took over."""
    children: tuple["Subtask", ...] = ()
    ids_issued: int = 0

    @property
    def depth(self) -> int:
        return self.id.count(".") + 1

    @property
    def parent_id(self) -> str:
        return self.id.rpartition(".")[0]

    def walk(self) -> Iterator["Subtask"]:
        """This subtask and all below it, in the order of work."""
        yield self
        for child in self.children:
            yield from child.walk()

    def find(self, subtask_id: str) -> "Subtask | None":
        return next((subtask for subtask in self.walk() if subtask.id == subtask_id), None)

    def contains(self, other: "Subtask") -> bool:
        return other.id == self.id or other.id.startswith(f"{self.id}.")


def next_subtask(plan: Subtask) -> Subtask | None:
    return next((subtask for subtask in plan.walk() if subtask.status == "todo"), None)


def latest(plan: Subtask) -> Subtask | None:
    """The subtask that was started last. It divides the past from the future."""
    started = [subtask for subtask in plan.walk() if subtask.outcome or subtask.status == "doing"]
    return started[-1] if started else None


def failures(plan: Subtask) -> Iterator[tuple[Subtask, str]]:
    """Each failure that nothing has made up for, and its conclusion."""
    if plan.status == "failed" and plan.outcome and not plan.children:
        yield plan, plan.outcome.conclusion
    for child in _counted(plan.children):
        yield from failures(child)


def start(plan: Subtask, subtask: Subtask) -> Subtask:
    return with_subtask(plan, replace(subtask, status="doing"))


def finish(plan: Subtask, subtask: Subtask, outcome: Outcome) -> Subtask:
    return with_subtask(plan, replace(subtask, status=_status_of(outcome), outcome=outcome))


def with_subtask(plan: Subtask, changed: Subtask) -> Subtask:
    """The plan with one subtask exchanged for a new version, and the statuses above it rolled up."""
    if plan.id == changed.id:
        return changed
    if not plan.contains(changed):
        return plan
    return with_children(plan, [with_subtask(child, changed) for child in plan.children])


def with_children(parent: Subtask, children: Sequence[Subtask]) -> Subtask:
    status = _rolled_up(children) if children else _status_of(parent.outcome)
    return replace(parent, children=tuple(children), status=status)


def _rolled_up(children: Sequence[Subtask]) -> Status:
    statuses = {child.status for child in _counted(children)}
    if statuses - {"done", "failed"}:
        return "split"
    return "failed" if "failed" in statuses else "done"


def _counted(children: Sequence[Subtask]) -> list[Subtask]:
    replaced = {child.replaces for child in children}
    return [child for child in children if child.id not in replaced]


def _status_of(outcome: Outcome | None) -> Status:
    if outcome is None:
        return "todo"
    return "done" if outcome.success else "failed"
