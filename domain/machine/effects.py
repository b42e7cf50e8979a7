"""What a machine can ask for, and what it is told in return.

A machine is a generator. It yields an effect and is sent the outcome, so machines compose with `yield from`.
It reads no clock and no random source: the same outcomes always lead to the same effects. A run is therefore
restored by sending a new machine the recorded outcomes, whether a store or Temporal recorded them.
"""

import json
from collections.abc import Generator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal, TypeAlias, TypeVar

from ..errors import LLMErrorKind
from ..gate.parsers.tool_calls import ToolCallParser
from ..jsonvalue import Json
from ..messages import LLMReply, LLMRequest
from ..tools import ToolCall, ToolResult
from .node import ToolNode


@dataclass(frozen=True, slots=True)
class AskModel:
    """Answered by `Replied`."""

    request: LLMRequest
    role: str
    """Which of the run's models is asked."""
    timeout: float | None = None
    """The seconds that the run has left."""
    tolerates: frozenset[LLMErrorKind] = frozenset()
    """The failures that the machine handles. Any other stops the driver, and the run can be continued."""
    parser: ToolCallParser | None = None
    """Reads the reply as it arrives, if its text is meant for the user."""


@dataclass(frozen=True, slots=True)
class Replied:
    """With neither a reply nor an error, the run's time ran out first."""

    reply: LLMReply | None
    seconds: float = 0.0
    error: LLMErrorKind | None = None
    message: str = ""


@dataclass(frozen=True, slots=True)
class ToolJob:
    call: ToolCall
    key: str
    """Unique within the run, and the same when a call is repeated because its outcome is unknown."""
    writes: bool = False
    """It must be recorded before it runs, and a driver must never repeat it."""
    timeout: float | None = None
    """Seconds. If the tool declares a shorter time, that holds."""
    max_chars: int | None = None

    def idempotency_key(self, run_id: str | None, user: str | None) -> str:
        """A host may use a run's id twice, so a write's key also says who writes what."""
        if not self.writes:
            return f"{run_id}:{self.key}"
        return fingerprint(self.call, run_id, user, self.key)


def fingerprint(call: ToolCall, *beside: str | None) -> str:
    """The same for calls to one tool with equal arguments, whatever their ids."""
    text = json.dumps([call.name, call.arguments, *beside], sort_keys=True)
    return sha256(text.encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class RunTools:
    """Answered by `Ran`. The jobs run concurrently."""

    jobs: tuple[ToolJob, ...]


@dataclass(frozen=True, slots=True)
class ToolOutcome:
    """`unknown` is for a write that was started by a process that then died."""

    status: Literal["ok", "refused", "error", "timeout", "unknown"]
    text: str = ""
    output: Json = None

    @classmethod
    def of(cls, result: ToolResult, max_chars: int | None) -> "ToolOutcome":
        try:
            text = result.text
        except (ValueError, RecursionError) as error:  # Such as a list that holds itself.
            text = f"The tool ran, but its result cannot be written as JSON: {error}"
            return cls("error", text, text)
        if max_chars is None or len(text) <= max_chars:
            return cls(result.status, text, result.output)
        text = f"{text[:max_chars]}\n[truncated: {max_chars} of {len(text)} characters shown]"
        return cls(result.status, text, text)


@dataclass(frozen=True, slots=True)
class Ran:
    outcomes: tuple[ToolOutcome, ...]
    seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class Waiting:
    """The run waits for a person. Answered by what they say."""

    kind: Literal["approval", "question", "unknown_outcome"]
    question: str
    call: ToolCall

    @property
    def id(self) -> str:
        """Tells this question from the run's others."""
        return f"{self.kind}:{self.call.id}"


@dataclass(frozen=True, slots=True)
class RunEvent:
    """Something to show while a run goes on. Answered by nothing, and never recorded.

    Only the solver gives `plan`, `edit` and `summary`.
    """

    kind: Literal[
        "text",
        "reasoning",
        "thought",
        "call",
        "result",
        "repair",
        "warning",
        "plan",
        "edit",
        "summary",
        "end",
    ]
    text: str = ""
    node: ToolNode | None = None
    data: Any = None


Answer: TypeAlias = bool | str
Effect: TypeAlias = AskModel | RunTools | Waiting | RunEvent

T = TypeVar("T")
Machine: TypeAlias = Generator[Effect, Any, T]
