"""The one budget and record of a run, shared by every machine that works on it."""

from dataclasses import dataclass

from ..errors import SetupError
from ..jsonvalue import JsonObject
from ..machine.effects import Waiting
from ..machine.node import ToolNode
from ..messages import Usage
from .run import Ending, Run


class LimitReached(Exception):
    """Raised inside a machine in place of an effect that the run cannot afford."""


@dataclass(frozen=True, slots=True)
class Limits:
    """None means no limit. Time spent waiting for a person does not count."""

    requests: int | None = None
    tokens: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for name, limit in ("requests", self.requests), ("tokens", self.tokens), ("seconds", self.seconds):
            if limit is not None and not limit > 0:
                raise SetupError(f"The limit on {name} must be above 0, or None for none. It is {limit!r}.")


class Ledger:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.usage = Usage()
        self.seconds = 0.0
        self.steps: list[ToolNode] = []
        self.details: JsonObject = {}
        self.unsettled: dict[str, tuple[str, str]] = {}
        """The key and status of each write that failed but may have happened, by its fingerprint."""
        self._call_ids: set[str] = set()
        self._keys = 0

    def seconds_left(self) -> float | None:
        """Raises `LimitReached` if there are none."""
        if self.limits.seconds is None:
            return None
        if self.seconds >= self.limits.seconds:
            raise self.out_of_time()
        return self.limits.seconds - self.seconds

    def out_of_time(self) -> LimitReached:
        return LimitReached(f"The limit of {self.limits.seconds} seconds was reached.")

    def check_request(self) -> None:
        """Raises `LimitReached` unless a model may be asked once more."""
        limits = self.limits
        if limits.requests is not None and self.usage.requests >= limits.requests:
            raise LimitReached(f"The limit of {limits.requests} model requests was reached.")
        if limits.tokens is not None and self.usage.total_tokens >= limits.tokens:
            raise LimitReached(f"The limit of {limits.tokens} tokens was reached.")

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
        steps, details = list(self.steps), dict(self.details)
        if isinstance(stop, Waiting):
            return Run(run_id, "waiting", None, steps, self.usage, stop.question, stop, details)
        return Run(run_id, stop.status, stop.output, steps, self.usage, stop.reason, None, details)
