"""The run driver inside a workflow. Only how an effect is performed differs from the one outside."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError

from ...application.runs.durable_driver import DurableDriver
from ...application.runs.journal import Journal
from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.machine.budget import LimitReached
from ...domain.machine.effects import AskModel, HumanAnswer, Replied, RunEvent, ToolJob, ToolOutcome, Waiting
from ...domain.records import Event, Record
from ...domain.tools import Context
from . import wire

_ATTEMPTS = 5
_NO_DEADLINE = timedelta(days=365)  # Heartbeats find a dead worker, and the run has its own limits on time.
_REPLAYED_PER_TASK = 200


class CarriedLog:
    """A `Store` for one run's journal, in the workflow's memory, to hand on when the history grows long."""

    def __init__(self, state: Json = None, events: Sequence[JsonObject] = ()) -> None:
        self._state = state
        self._events = [Event(**event) for event in events]

    def to_json(self) -> JsonObject:
        return {"state": self._state, "events": self._events}

    def hold(self, key: str) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def load(self, key: str) -> Record | None:
        return Record(len(self._events), self._state) if self._events else None

    async def commit(self, key: str, expected_version: int, state: Json, events: Sequence[Event]) -> int:
        self._state = state
        self._events += [replace(event, seq=seq) for seq, event in enumerate(events, len(self._events) + 1)]
        return len(self._events)

    async def events(self, key: str, after: int, limit: int) -> Sequence[Event]:
        return self._events[after : after + limit]

    async def delete(self, key: str) -> None:
        self._events.clear()


@dataclass(frozen=True, slots=True)
class Host:
    """What the driver needs of its workflow."""

    heartbeat_timeout: timedelta
    pause: Callable[[Waiting | JsonObject], Awaitable[HumanAnswer]]
    """Stand still, for a question or after a failure, until a signal comes."""
    keep_history_short: Callable[[], None]

    async def perform(self, activity: str, value: object, *, repeatable: bool = True) -> str:
        text = dump_json(value)
        if not wire.fits(text):
            raise LimitReached("A request is larger than Temporal's limit of 2 MB. Lower max_prompt_chars.")
        try:
            return await workflow.execute_activity(
                activity,
                text,
                start_to_close_timeout=_NO_DEADLINE,
                heartbeat_timeout=self.heartbeat_timeout,
                retry_policy=RetryPolicy(maximum_attempts=_ATTEMPTS if repeatable else 1),
            )
        except ActivityError as error:
            if isinstance(error.cause, CancelledError):
                raise asyncio.CancelledError from error
            raise

    async def insist(self, activity: str, value: object) -> str:
        """A failure pauses the run and does not end it, so that a wrong key or an outage loses nothing."""
        while True:
            try:
                return await self.perform(activity, value)
            except ActivityError as error:
                cause = error.cause
                details = cause.details if isinstance(cause, ApplicationError) else ()
                await self.pause(details[0] if details else {"message": f"{activity} failed: {cause}"})


@dataclass(frozen=True, slots=True)
class _Activities:
    _host: Host
    _context: Context

    async def ask(self, effect: AskModel) -> Replied:
        self._host.keep_history_short()
        asked = [effect.request, effect.role, effect.timeout, sorted(effect.tolerates)]
        return wire.decode(Replied, await self._host.insist(wire.ASK_MODEL, asked))

    async def run(self, job: ToolJob) -> tuple[ToolOutcome, float]:
        """Temporal never retries a write. The machine decides, as it does after any other crash."""
        start = workflow.time()
        try:
            text = await self._host.perform(wire.RUN_TOOL, [job, self._context], repeatable=not job.writes)
            outcome = wire.decode(ToolOutcome, text)
        except ActivityError as error:
            reason = f"{job.call.name} did not finish: {error.cause}"
            outcome = ToolOutcome("unknown") if job.writes else ToolOutcome("error", reason, reason)
        return outcome, workflow.time() - start


class WorkflowDriver(DurableDriver):
    """Takes each outcome from the journal that an earlier workflow handed on, or else from an activity."""

    def __init__(self, host: Host, context: Context, journal: Journal) -> None:
        super().__init__(
            _Activities(host, context), str(context.conversation_id), None, journal, lambda _: None
        )
        self._host = host
        self._asked = 0

    def _show(self, event: RunEvent) -> None:
        if not workflow.unsafe.is_replaying():
            super()._show(event)

    async def _ask(self, effect: AskModel) -> Replied:
        self._asked += 1
        if self._journal.replaying and self._asked % _REPLAYED_PER_TASK == 0:
            await workflow.sleep(0.001)  # A workflow that computes for two seconds is taken to be stuck.
        return await super()._ask(effect)

    async def _wait(self, effect: Waiting) -> HumanAnswer:
        answer = await super()._wait(effect)
        if answer is None:
            answer = await self._host.pause(effect)
            await self._journal.write_answer(answer)
        return answer
