"""The one way a use case calls a model, making up for what its adapter lacks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from ..domain.errors import LLMError
from ..domain.messages import Delta, LLMReply, LLMRequest, Usage
from ..ports.llm import LLM, StreamingLLM, capabilities_of
from .tracing import span


async def call_model(
    llm: LLM, request: LLMRequest, *, purpose: str, on_delta: Callable[[Delta], None] | None = None
) -> LLMReply:
    """Send one request. `purpose` names it in traces; `on_delta` is given the reply as it arrives."""
    facts: dict[str, object] = {"llm": llm, "request": request, "purpose": purpose}
    with span("model", facts):
        streams = on_delta is not None and hasattr(llm, "stream")
        reply = await (_streamed(llm, request, on_delta) if on_delta and streams else llm.complete(request))
        if request.stop and not capabilities_of(llm).stop:
            reply = cut_at_stop(reply, request.stop)
        if on_delta and not streams:
            on_delta(Delta(reply.text, reply.reasoning))
        if not reply.usage.requests:
            reply = _counted(reply)
        facts["reply"] = reply
        return reply


async def _streamed(llm: LLM, request: LLMRequest, on_delta: Callable[[Delta], None]) -> LLMReply:
    reply: LLMReply | None = None
    async for piece in cast(StreamingLLM, llm).stream(request):
        if isinstance(piece, LLMReply):
            reply = piece
        else:
            on_delta(piece)
    if reply is None:
        raise LLMError("The model's stream ended without a whole reply. Try again.", kind="broken_stream")
    return reply


def cut_at_stop(reply: LLMReply, stop: Sequence[str]) -> LLMReply:
    ends = [at for marker in stop if (at := reply.text.find(marker)) >= 0]
    return replace(reply, text=reply.text[: min(ends)], finish_reason="stop") if ends else reply


def _counted(reply: LLMReply) -> LLMReply:
    # Spelled out because this runs on every step, and `replace` takes three times as long.
    usage = Usage(reply.usage.input_tokens, reply.usage.output_tokens, requests=1)
    return LLMReply(
        reply.text, reply.tool_calls, reply.reasoning, reply.finish_reason, usage, reply.provider_data
    )
