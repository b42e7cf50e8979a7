"""How a run stands when it has ended or must wait."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ..jsonvalue import JsonObject
from ..machine.effects import Waiting
from ..machine.node import ToolNode
from ..messages import Usage
from .codec import call_from_json, steps_from_json, steps_to_json, to_json


@dataclass(frozen=True, slots=True)
class Ending:
    """What a machine returns."""

    status: Literal["done", "failed", "limit"]
    output: Any = None
    reason: str = ""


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
        return to_json(
            {
                "id": self.id,
                "status": self.status,
                "output": self.output,
                "reason": self.reason,
                "waiting": self.waiting and to_json(self.waiting) | {"id": self.waiting.id},
                "usage": self.usage,
                "branched_from": entries[: len(inherited)],
                "steps": entries[len(inherited) :],
                "details": self.details,
            }
        )

    @classmethod
    def from_dict(cls, data: JsonObject) -> "Run":
        inherited, wait = data["branched_from"], data["waiting"]
        return cls(
            id=data["id"],
            status=data["status"],
            output=data["output"],
            steps=steps_from_json([*inherited, *data["steps"]])[len(inherited) :],
            usage=Usage(**data["usage"]),
            reason=data["reason"],
            waiting=wait and Waiting(wait["kind"], wait["question"], call_from_json(wait["call"])),
            details=data["details"],
        )
