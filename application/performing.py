"""Performing one effect: a request to a model, or a call to a tool."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from time import perf_counter
from typing import Protocol, TypeAlias, TypeVar

from ..domain.errors import LLMError, SetupError
from ..domain.gate.calls.arguments import with_defaults
from ..domain.gate.calls.checker import as_approved
from ..domain.gate.parsers.stream import CallStream
from ..domain.jsonvalue import dump_json
from ..domain.machine.effects import AskModel, Replied, RunEvent, ToolJob, ToolOutcome
from ..domain.messages import Delta, LLMReply
from ..domain.tools import Context, ToolResult
from ..ports.llm import LLM
from .model import call_model
from .toolbox import Toolbox

_log = logging.getLogger(__name__)
T = TypeVar("T")
OnEvent: TypeAlias = Callable[[RunEvent], object]


class Performer(Protocol):
    """Where effects happen: in this process, or on a Temporal worker."""

    async def ask(self, effect: AskModel) -> Replied: ...

    async def run(self, job: ToolJob) -> tuple[ToolOutcome, float]:
        """Also gives the seconds that it took."""
        ...


class InProcess:
    def __init__(
        self, models: Mapping[str, LLM], toolbox: Toolbox, context: Context, on_event: OnEvent | None
    ) -> None:
        self._models, self._toolbox, self._context, self._on_event = models, toolbox, context, on_event

    async def ask(self, effect: AskModel) -> Replied:
        return await ask_model(self._models[effect.role], effect, self._on_event)

    async def run(self, job: ToolJob) -> tuple[ToolOutcome, float]:
        start = perf_counter()
        return await run_job(self._toolbox, job, self._context), perf_counter() - start


async def ask_model(llm: LLM, effect: AskModel, on_event: OnEvent | None = None) -> Replied:
    start = perf_counter()
    if on_event is None or effect.parser is None:
        asking = call_model(llm, effect.request, purpose=effect.role)
    else:
        asking = _streamed(llm, effect, effect.parser.stream(), on_event)
    try:
        reply = await (asking if effect.timeout is None else _within(effect.timeout, asking))
    except Exception as error:  # An adapter that a user wrote may raise anything.
        if isinstance(error, LLMError) and error.kind in effect.tolerates:
            return Replied(None, perf_counter() - start, error.kind, str(error))
        if not effect.optional or isinstance(error, SetupError):
            raise
        _log.warning("The model failed at %s with %s.", effect.role, type(error).__name__)
        return Replied(None, perf_counter() - start, "other", f"{type(error).__name__}: {error}")
    return Replied(reply, perf_counter() - start)


async def run_job(toolbox: Toolbox, job: ToolJob, context: Context) -> ToolOutcome:
    """`context.conversation_id` is the run's id, from which the idempotency key is made."""
    run_id, user = context.conversation_id, context.user
    call = job.call
    if job.approved is not None and (
        spec := {each.name: each for each in await toolbox.specs()}.get(call.name)
    ):
        call = as_approved(spec, call, job.approved)
        if call is None:
            arguments = with_defaults(spec, job.call.arguments)
            return ToolOutcome("outdated", dump_json(arguments), arguments)
    running = toolbox.call(call, Context(user, context.deps, run_id, None, job.idempotency_key(run_id, user)))
    result = await (running if job.timeout is None else _within(job.timeout, running))
    if result is None:
        result = ToolResult(f"{job.call.name} timed out after {job.timeout:.3g} seconds.", "timeout")
    return ToolOutcome.of(result, job.max_chars)


async def _within(seconds: float, work: Awaitable[T]) -> T | None:
    """None if the time ran out."""
    limit = asyncio.timeout(seconds)
    try:
        async with limit:
            return await work
    except TimeoutError:
        if limit.expired():
            return None
        raise


async def _streamed(llm: LLM, effect: AskModel, stream: CallStream, on_event: OnEvent) -> LLMReply:
    """The text goes through the gate's stream, so that no call or marker is shown as text."""

    def show(pieces: Iterable[object]) -> None:
        for piece in pieces:
            if isinstance(piece, Delta) and piece.reasoning:
                on_event(RunEvent("reasoning", piece.reasoning))
            if isinstance(piece, Delta) and piece.text:
                on_event(RunEvent("text", piece.text))

    def on_delta(delta: Delta) -> None:
        show([Delta(reasoning=delta.reasoning), *stream.feed(delta.text)])

    reply = await call_model(llm, effect.request, purpose=effect.role, on_delta=on_delta)
    show(stream.flush(reply.finish_reason))
    return reply
