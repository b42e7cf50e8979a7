"""A solver's run: a run that also has a plan."""

from dataclasses import fields
from functools import cache

from pydantic import TypeAdapter

from ..agent.run import EDITION, Run
from ..errors import InputError
from ..jsonvalue import JsonObject
from .plan import Subtask


class SolverRun(Run):
    __slots__ = ()

    @classmethod
    def of(cls, run: Run) -> "SolverRun":
        return cls(*(getattr(run, field.name) for field in fields(run)))

    @property
    def plan(self) -> Subtask | None:
        """The root of the plan as it stands, or None if none was made."""
        stored = self.details.get("plan")
        return stored and _plan_reader().validate_python(stored)


def inputs_for(goal: object) -> JsonObject:
    """What a run is begun with."""
    if not isinstance(goal, str) or not goal.strip():
        raise InputError(f"The goal is a text that says what to do, not {goal!r:.50}.")
    return {"goal": goal, "edition": EDITION}


@cache
def _plan_reader() -> TypeAdapter[Subtask]:
    return TypeAdapter(Subtask)
