"""What the adapters that wrap another one share."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from ...domain.errors import LLMError
from ...domain.messages import Delta, LLMReply, LLMRequest
from ...ports.llm import LLM, StreamingLLM, capabilities_of
from ..closing import Closing


class Wrapper(Closing):
    """Has the names, capabilities and timeout of the model inside, and closes it."""

    def __init__(self, llm: LLM) -> None:
        self.llm = llm
        self.capabilities = capabilities_of(llm)
        self.model: str = getattr(llm, "model", type(llm).__name__)
        self.provider: str = getattr(llm, "provider", "custom")
        self.timeout: float | None = getattr(llm, "timeout", None)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.provider}:{self.model}>"

    async def aclose(self) -> None:
        await close(self.llm)


async def close(resource: object) -> None:
    """Closing is optional for an adapter, and for the iterator that it streams with."""
    if (aclose := getattr(resource, "aclose", None)) is not None:
        await aclose()


async def stream_of(llm: LLM, request: LLMRequest) -> AsyncGenerator[Delta | LLMReply]:
    """Stream from any adapter. One that cannot gives its reply as a single piece."""
    if not isinstance(llm, StreamingLLM):
        reply = await llm.complete(request)
        yield Delta(reply.text, reply.reasoning)
        yield reply
        return
    pieces = llm.stream(request)
    try:
        async for piece in pieces:
            yield piece
    finally:
        await close(pieces)


async def last_reply(stream: AsyncGenerator[Delta | LLMReply]) -> LLMReply:
    async with aclosing(stream) as pieces:
        replies = [piece async for piece in pieces if isinstance(piece, LLMReply)]
    if not replies:
        raise LLMError("The model's stream ended without a whole reply. Try again.", kind="broken_stream")
    return replies[-1]
