"""A language model."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ..domain.messages import Delta, LLMReply, LLMRequest


class LLM(Protocol):
    """One method makes an adapter. It raises `LLMError` when the request fails.

    An adapter may also have a `capabilities` attribute, and `model` and `provider` names for traces.
    """

    async def complete(self, request: LLMRequest) -> LLMReply: ...


@runtime_checkable
class StreamingLLM(LLM, Protocol):
    def stream(self, request: LLMRequest) -> AsyncIterator[Delta | LLMReply]:
        """Yield the pieces as they arrive, and last the whole reply."""
        ...


@dataclass(frozen=True, slots=True)
class Capabilities:
    """The parts of a request that an adapter honours. The application makes up for the others."""

    tools: bool = False
    response_schema: bool = False
    stop: bool = False


_TEXT_ONLY = Capabilities()


def capabilities_of(llm: LLM) -> Capabilities:
    return getattr(llm, "capabilities", _TEXT_ONLY)
