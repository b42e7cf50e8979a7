"""What a machine can ask for, and what it is told in return.

A machine is a generator. It yields an effect and is sent the outcome, so machines compose with `yield from`.
It reads no clock and no random source: the same outcomes always lead to the same effects. A run is therefore
restored by sending a new machine the recorded outcomes, whether a store or Temporal recorded them.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

from ..errors import LLMErrorKind
from ..jsonvalue import Json, JsonObject, jsonable
from ..messages import LLMReply, LLMRequest
from ..tools import ToolCall, ToolResult, fingerprint
from .node import ToolNode

ToolStatus: TypeAlias = Literal["ok", "refused", "error", "timeout", "unknown", "outdated"]
"""`unknown`: the process that started the write died. `outdated`: it is no longer what was approved."""


class TextStream(Protocol):
    """Of the events that it gives, each `Delta` is fit to show."""

    def feed(self, chunk: str, /) -> Sequence[object]: ...

    def flush(self, finish_reason: str | None, /) -> Sequence[object]: ...


class StreamReader(Protocol):
    def stream(self) -> TextStream: ...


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
    parser: StreamReader | None = None
    """Reads the reply as it arrives, if its text is meant for the user."""
    optional: bool = False
    """The machine can do without a reply, so it is told of any failure but a `SetupError`."""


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
    approved: JsonObject | None = None
    """The arguments as they were shown or first sent, defaults included. The tool may be given no others."""
    focus: JsonObject | None = None
    """In a conversation, the card that the call is about."""
    via: tuple[str, ...] = ()
    """The agents, each a tool of the one before, of which the last has this tool."""

    def idempotency_key(self, run_id: str | None, user: str | None) -> str:
        """A host may use a run's id twice, so a write's key also says who writes what."""
        if not self.writes:
            return f"{run_id}:{self.key}"
        return fingerprint(self.call, run_id, user, self.key)


@dataclass(frozen=True, slots=True)
class RunTools:
    """Answered by `ToolsRan`. The jobs run concurrently."""

    jobs: tuple[ToolJob, ...]


@dataclass(frozen=True, slots=True)
class ToolOutcome:
    """A `ToolResult` as a machine is told it and a journal keeps it."""

    status: ToolStatus
    text: str = ""
    output: Json = None
    slot: str | None = None
    unfit: bool = False

    @classmethod
    def of(cls, result: ToolResult, max_chars: int | None) -> "ToolOutcome":
        try:
            text = result.text
        except Exception as error:  # Such as a list that holds itself, or an object whose `str` raises.
            text = f"The tool ran, but its result cannot be written as JSON: {error}"
            return cls(result.status, text, text)
        if max_chars is None or len(text) <= max_chars:
            return cls(result.status, text, result.output)
        text = f"{text[:max_chars]}\n[truncated: {max_chars} of {len(text)} characters shown]"
        return cls(result.status, text, text)


_INTERRUPTED = "This call was not run, because the work was interrupted."
NOT_RUN = ToolOutcome("refused", _INTERRUPTED, _INTERRUPTED)


@dataclass(frozen=True, slots=True)
class ToolsRan:
    outcomes: tuple[ToolOutcome, ...]
    seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class Waiting:
    """The run waits for a person. Answered by what they say."""

    kind: Literal["approval", "question", "unknown_outcome"]
    question: str
    call: ToolCall
    arguments: JsonObject | None = None
    """Of a write: all that the tool would be given, defaults included."""
    asking: int = 1
    """Counts the questions about this call."""
    follows_a_yes: bool = False
    """A bare yes may be an earlier one, delivered again, so it does not repeat the write."""

    @property
    def id(self) -> str:
        """Tells this asking from all the run's others."""
        return f"{self.kind}:{self.call.id}" + (f":{self.asking}" if self.asking > 1 else "")


@dataclass(frozen=True, slots=True)
class PinSchema:
    """Answered by the schema that the tool had when the run first came here, whatever was deployed since.

    None if it recorded none, since the tool was then a read, or that was under the first release.
    """

    tool: str
    schema: JsonObject


class Consult:
    """A request to a part that one use case has, such as a bot's planner. Each kind names its answer."""


_Kind: TypeAlias = Literal["text", "reasoning", "thought", "call", "result", "repair", "warning", "end"]
_TurnKind: TypeAlias = Literal["message"]
_SolverKind: TypeAlias = Literal["plan", "edit", "summary"]


@dataclass(frozen=True, slots=True)
class RunEvent:
    """Something to show while a turn or a run goes on. Answered by nothing, and never recorded."""

    kind: _Kind | _TurnKind | _SolverKind
    text: str = ""
    node: ToolNode | None = None
    data: Any = None

    def to_dict(self) -> JsonObject:
        """As plain JSON, to send to a page or a log."""
        data = self.data.to_dict() if hasattr(self.data, "to_dict") else jsonable(self.data)
        return {"kind": self.kind, "text": self.text, "node": self.node and self.node.to_dict(), "data": data}


HumanAnswer: TypeAlias = bool | str
Effect: TypeAlias = AskModel | RunTools | Waiting | PinSchema | Consult | RunEvent

T = TypeVar("T")
Machine: TypeAlias = Generator[Effect, Any, T]
