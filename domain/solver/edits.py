"""The rules for changing a plan. The past is frozen, and the tree stays within its shape."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from .plan import Subtask, latest, with_children, with_subtask

Operation: TypeAlias = Literal["split", "add", "delete"]
RejectionCode: TypeAlias = Literal[
    "not_found", "past_is_frozen", "is_root", "already_split", "no_subtasks", "too_deep", "too_wide"
]


@dataclass(frozen=True, slots=True)
class Shape:
    max_depth: int = 3
    """The root is at depth 1."""
    max_width: int = 5


@dataclass(frozen=True, slots=True)
class Edit:
    """`split` puts the subtasks under the target, `add` puts them after it, and `delete` removes it."""

    operation: Operation
    target: str
    subtasks: tuple[Subtask, ...] = ()


@dataclass(frozen=True, slots=True)
class Rejection:
    """Why an edit was not made, in words that tell the model what it can do instead."""

    code: RejectionCode
    message: str


def apply_edit(plan: Subtask, edit: Edit, shape: Shape) -> Subtask | Rejection:
    target = plan.find(edit.target)
    if target is None:
        ids = ", ".join(subtask.id for subtask in plan.walk())
        return Rejection("not_found", f"No subtask has the id {edit.target!r}. The ids are {ids}.")
    if edit.operation == "split":
        return _split(plan, target, edit.subtasks, shape)
    parent = plan.find(target.parent_id)
    if parent is None:
        return Rejection("is_root", f"{target.id} is the whole goal. Name one of the subtasks under it.")
    if edit.operation == "add":
        return _add(plan, parent, target, edit.subtasks, shape)
    return _delete(plan, parent, target)


def held_to_milestones(plan: Subtask, edit: Edit) -> Edit:
    """The last part of a failed subtask takes over its milestones, or easier parts would make it done."""
    target = plan.find(edit.target)
    if edit.operation != "split" or target is None or target.status != "failed":
        return edit
    last = replace(_taking_over(edit.subtasks[-1], target), replaces=None)
    return replace(edit, subtasks=(*edit.subtasks[:-1], last))


def _split(plan: Subtask, target: Subtask, parts: Sequence[Subtask], shape: Shape) -> Subtask | Rejection:
    if target.children:
        return Rejection("already_split", f"{target.id} is already split. Add after one of its parts.")
    if target.status != "todo" and not _just_failed(plan, target):
        return _frozen(target, "Split only the subtask that just failed, or one that is still to do.")
    if target.depth >= shape.max_depth:
        message = f"The plan's depth is limited to {shape.max_depth}. Add after {target.id} instead."
        return Rejection("too_deep", message)
    return _insert(plan, target, 0, parts, shape)


def _add(
    plan: Subtask, parent: Subtask, target: Subtask, added: Sequence[Subtask], shape: Shape
) -> Subtask | Rejection:
    last = latest(plan)
    if last and _started(target) and not target.contains(last):
        return _frozen(target, f"Add after {last.id} or a later subtask.")
    if added and target.status == "failed":
        added = [*added[:-1], _taking_over(added[-1], target)]
    return _insert(plan, parent, parent.children.index(target) + 1, added, shape)


def _delete(plan: Subtask, parent: Subtask, target: Subtask) -> Subtask | Rejection:
    if _started(target):
        return _frozen(target, "Delete only a subtask that is still to do.")
    remaining = [child for child in parent.children if child.id != target.id]
    return with_subtask(plan, with_children(parent, remaining))


def _insert(
    plan: Subtask, parent: Subtask, at: int, drafts: Sequence[Subtask], shape: Shape
) -> Subtask | Rejection:
    if not drafts or not all(draft.goal for draft in drafts):
        return Rejection("no_subtasks", "Give at least one subtask, each with a name and a goal.")
    room = shape.max_width - len(parent.children)
    if len(drafts) > room:
        return Rejection(
            "too_wide",
            f"The plan's width is limited to {shape.max_width}, so {parent.id} has room for {room} more "
            f"subtasks, not {len(drafts)}.",
        )
    numbered = enumerate(drafts, parent.ids_issued + 1)
    new = [replace(draft, id=f"{parent.id}.{number}") for number, draft in numbered]
    parent = replace(parent, ids_issued=parent.ids_issued + len(new))
    return with_subtask(plan, with_children(parent, [*parent.children[:at], *new, *parent.children[at:]]))


def _taking_over(draft: Subtask, failed: Subtask) -> Subtask:
    """A failure is made up for only by a subtask that is held to the same milestones."""
    milestones = dict.fromkeys([*draft.milestones, *(failed.milestones or [failed.goal])])
    return replace(draft, milestones=tuple(milestones), replaces=failed.id)


def _started(subtask: Subtask) -> bool:
    return latest(subtask) is not None


def _just_failed(plan: Subtask, subtask: Subtask) -> bool:
    return subtask.status == "failed" and latest(plan) == subtask


def _frozen(target: Subtask, advice: str) -> Rejection:
    return Rejection("past_is_frozen", f"{target.id} has been worked on, and the past is frozen. {advice}")
