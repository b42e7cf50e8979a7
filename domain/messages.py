"""What is sent to a model and what comes back, in no provider's format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from pydantic_core import SchemaSerializer, core_schema

from .jsonvalue import Json, JsonObject
from .tools import ToolCall, ToolSpec


def _written_only_if_set(*names: str) -> SchemaSerializer:
    """For fields that the first stored format lacks: a record without them is still of that format."""

    def written(value: Any) -> JsonObject:
        every = {each.name: getattr(value, each.name) for each in fields(value)}
        return {name: held for name, held in every.items() if held or name not in names}

    as_json = core_schema.plain_serializer_function_ser_schema(written)
    return SchemaSerializer(core_schema.any_schema(serialization=as_json))


@dataclass(frozen=True, slots=True)
class Message:
    """One entry of a chat. Only calls that passed the gate can be in it, so a history always parses."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    tool_calls: Sequence[ToolCall] = ()
    tool_call_id: str | None = None
    name: str | None = None
    """The tool that a `tool` message comes from."""
    reasoning: str = ""
    provider_data: Json = None
    failed: bool = False
    """The call that a `tool` message answers did not succeed."""
    fixed_chars: int = 0
    """The request is the same as many others up to this place in `content`, so that much is worth caching."""

    __pydantic_serializer__ = _written_only_if_set("failed", "fixed_chars")


@dataclass(frozen=True, slots=True)
class RawCall:
    """A call as a server reported it: unchecked, with the arguments as text or as a value."""

    name: str
    arguments: Json = ""
    id: str | None = None
    provider_data: Json = None


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    requests: int = 0
    cached_tokens: int = 0
    """The part of `input_tokens` that was read from the provider's cache."""
    reasoning_tokens: int = 0
    """The part of `output_tokens` that went on reasoning."""

    __pydantic_serializer__ = _written_only_if_set("cached_tokens", "reasoning_tokens")

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.requests + other.requests,
            self.cached_tokens + other.cached_tokens,
            self.reasoning_tokens + other.reasoning_tokens,
        )


@dataclass(frozen=True, slots=True)
class Sampling:
    """None leaves a setting to the adapter or the server."""

    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    seed: int | None = None


@dataclass(frozen=True, slots=True)
class LLMRequest:
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    tool_choice: str | None = None
    """`"auto"`, `"required"`, `"none"`, or the name of the tool that must be called."""
    response_schema: JsonObject | None = None
    stop: Sequence[str] = ()
    sampling: Sampling = field(default=Sampling())


@dataclass(frozen=True, slots=True)
class LLMReply:
    text: str = ""
    tool_calls: Sequence[RawCall] = ()
    reasoning: str = ""
    finish_reason: str | None = None
    """`"stop"`, `"length"`, `"tool_calls"`, `"content_filter"`, or None if the server did not say."""
    usage: Usage = field(default=Usage())
    provider_data: Json = None
    """Opaque JSON that the provider wants back with this message."""


@dataclass(frozen=True, slots=True)
class Delta:
    """A piece of a reply that is still being written."""

    text: str = ""
    reasoning: str = ""
