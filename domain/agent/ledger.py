"""The one record of a run, shared by every machine that works on it."""

from collections import Counter
from dataclasses import dataclass, field, replace

from ..jsonvalue import JsonObject
from ..machine.budget import Budget
from ..machine.effects import ToolJob, Waiting
from ..machine.node import ToolNode
from ..machine.writes import Standing
from ..tools import ToolSpec
from .run import Ending, Run

RULES: JsonObject = {"write_rules": 2}
"""Among a run's inputs. One that began without it must replay as it ran, knowing writes by their spelling."""


@dataclass(frozen=True, slots=True)
class OpenWrite:
    job: ToolJob
    spec: ToolSpec
    """With the defaults that it was sent with."""
    standing: Standing


@dataclass(slots=True)
class Ledger:
    budget: Budget = field(default_factory=Budget)
    by_spelling: bool = False
    steps: list[ToolNode] = field(default_factory=list[ToolNode])
    details: JsonObject = field(default_factory=JsonObject)
    open_writes: dict[str, OpenWrite] = field(default_factory=dict[str, OpenWrite])
    """Each write that failed or is in doubt, by what it means."""
    askings: Counter[str] = field(default_factory=Counter[str])
    """How often a person was asked about each call, by its id."""
    _call_ids: set[str] = field(default_factory=set[str])
    _keys: int = 0

    @classmethod
    def for_inputs(cls, inputs: JsonObject, limits: Budget) -> "Ledger":
        return cls(replace(limits), by_spelling=not RULES.items() <= inputs.items())

    def claim_id(self, call_id: str) -> bool:
        """Whether the id is new to this run. Providers refuse a history that uses one twice."""
        if call_id in self._call_ids:
            return False
        self._call_ids.add(call_id)
        return True

    def new_key(self) -> str:
        self._keys += 1
        return str(self._keys)

    def run(self, run_id: str, stop: Ending | Waiting) -> Run:
        """The run as it stands, now that its machine has stopped."""
        steps, usage, details = list(self.steps), self.budget.usage, dict(self.details)
        if isinstance(stop, Waiting):
            return Run(run_id, "waiting", None, steps, usage, stop.question, stop, details)
        return Run(run_id, stop.status, stop.output, steps, usage, stop.reason, None, details)
