"""The loop's values as JSON, and back."""

import json
from collections.abc import Sequence

from ..jsonvalue import Json, JsonObject, dump_json
from ..machine.node import Assignment, ToolNode
from ..messages import Usage
from ..tools import ToolCall
from .history import read_messages

_PLAIN = (
    "content",
    "thoughts",
    "output",
    "observation",
    "status",
    "retries",
    "place",
    "reasoning",
    "provider_data",
)


def to_json(value: object) -> Json:
    """NaN and the infinities, which JSON lacks, become text."""
    return json.loads(dump_json(value), parse_constant=str)


def call_from_json(data: JsonObject) -> ToolCall:
    return ToolCall(
        data["id"], data["name"], data["arguments"], tuple(data["repairs"]), data["provider_data"]
    )


def task_from_json(data: JsonObject) -> Assignment:
    history, extra = read_messages(data["history"]), read_messages(data["extra_messages"])
    return Assignment(
        data["question"], data["instructions"], history, data["variables"], extra, data["extra_position"]
    )


def steps_to_json(steps: Sequence[ToolNode]) -> list[JsonObject]:
    """A parent is written as its index, and a task only on the step where it begins."""
    indexes = {id(node): index for index, node in enumerate(steps)}
    entries: list[JsonObject] = []
    for node in steps:
        parent = indexes.get(id(node.parent))
        entry = {name: getattr(node, name) for name in _PLAIN}
        entry |= {"command": node.command, "usage": node.usage, "parent": parent}
        if parent is None or node.task is not steps[parent].task:
            entry["task"] = node.task
        entries.append(entry)
    return to_json(entries)


def steps_from_json(entries: Sequence[JsonObject]) -> list[ToolNode]:
    steps: list[ToolNode] = []
    for entry in entries:
        node = ToolNode(**{name: entry[name] for name in _PLAIN}, usage=Usage(**entry["usage"]))
        node.command = entry["command"] and call_from_json(entry["command"])
        index: int | None = entry["parent"]
        node.follow(None if index is None else steps[index])
        node.task = node.parent.task if node.parent and "task" not in entry else task_from_json(entry["task"])
        steps.append(node)
    return steps
