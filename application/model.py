"""The one way a use case calls a model, making up for what its adapter lacks."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from ..domain.errors import LLMError, SetupError
from ..domain.messages import Delta, LLMReply, LLMRequest
from ..ports.closing import close
from ..ports.llm import LLM, StreamingLLM, capabilities_of
from .tracing import span


async def call_model(
    llm: LLM, request: LLMRequest, *, purpose: str, on_delta: Callable[[Delta], None] | None = None
) -> LLMReply:
    """Send one request. `purpose` names it in traces; `on_delta` is given the reply as it arrives."""
    facts: dict[str, object] = {"llm": llm, "request": request, "purpose": purpose}
    with span("model", facts):
        if on_delta:
            stop = () if capabilities_of(llm).stop else request.stop
            reply = await last_reply(up_to_stop(stream_of(llm, request), stop), on_delta)
        else:
            reply = _taken(llm, request, await llm.complete(request))
        if not reply.usage.requests:
            reply = replace(reply, usage=replace(reply.usage, requests=1))
        facts["reply"] = reply
        return reply


async def stream_of(llm: LLM, request: LLMRequest) -> AsyncGenerator[Delta | LLMReply]:
    """Stream from any adapter. One that cannot gives its reply as a single piece."""
    if not isinstance(llm, StreamingLLM):
        reply = _taken(llm, request, await llm.complete(request))
        yield Delta(reply.text, reply.reasoning)
        yield reply
        return
    pieces = llm.stream(request)
    try:
        async for piece in pieces:
            yield piece
    finally:
        await close(pieces)


async def last_reply(
    stream: AsyncGenerator[Delta | LLMReply], on_delta: Callable[[Delta], None] | None = None
) -> LLMReply:
    reply: LLMReply | None = None
    async with aclosing(stream) as pieces:
        async for piece in pieces:
            if isinstance(piece, LLMReply):
                reply = piece
            elif on_delta:
                on_delta(piece)
    if reply is None:
        raise LLMError("The model's stream ended without a whole reply. Try again.", kind="broken_stream")
    return reply


def _taken(llm: LLM, request: LLMRequest, reply: object) -> LLMReply:
    if not isinstance(reply, LLMReply):
        raise SetupError(
            f"{type(llm).__name__}.complete gave a {type(reply).__name__}. Return a turnplan.ports.LLMReply."
        )
    return cut_at_stop(reply, request.stop) if request.stop and not capabilities_of(llm).stop else reply


def cut_at_stop(reply: LLMReply, stop: Sequence[str]) -> LLMReply:
    end = _first_stop(reply.text, stop)
    return reply if end is None else replace(reply, text=reply.text[:end], finish_reason="stop")


async def up_to_stop(
    stream: AsyncGenerator[Delta | LLMReply], stop: Sequence[str]
) -> AsyncGenerator[Delta | LLMReply]:
    """For a server that may write past a stop sequence. Text that may begin one is held back."""
    held, has_stopped = "", False
    async with aclosing(stream) as pieces:
        async for piece in pieces:
            if not stop:
                yield piece
            elif isinstance(piece, LLMReply):
                if held and not has_stopped:
                    yield Delta(held)
                yield cut_at_stop(piece, stop)
            elif not has_stopped:
                held += piece.text
                end = _first_stop(held, stop)
                has_stopped = end is not None
                end = _possible_stop(held, stop) if end is None else end
                if end or piece.reasoning:
                    yield Delta(held[:end], piece.reasoning)
                held = held[end:]


def _first_stop(text: str, stop: Sequence[str]) -> int | None:
    return min((at for marker in stop if (at := text.find(marker)) >= 0), default=None)


def _possible_stop(text: str, stop: Sequence[str]) -> int:
    starts = range(max(len(text) - max(map(len, stop)), 0), len(text))
    return next((at for at in starts if any(marker.startswith(text[at:]) for marker in stop)), len(text))
