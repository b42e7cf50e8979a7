"""Driving a machine: perform each effect, and send back the outcome."""

import asyncio
import logging
from collections.abc import Callable
from typing import assert_never

from ...domain.agent.ledger import LimitReached
from ...domain.agent.run import Ending
from ...domain.machine.effects import (
    Answer,
    AskModel,
    Machine,
    Ran,
    Replied,
    RunEvent,
    RunTools,
    ToolJob,
    ToolOutcome,
    Waiting,
)
from .journal import Journal
from .performing import OnEvent, Performer

_log = logging.getLogger(__name__)


class Driver:
    """Keeps nothing."""

    def __init__(self, performer: Performer, run_id: str, on_event: OnEvent | None) -> None:
        self._performer, self._run_id, self._on_event = performer, run_id, on_event

    async def drive(self, machine: Machine[Ending], outcome: object = None) -> Ending | Waiting:
        """Go on until the machine ends or waits. `outcome` answers the effect at which it stopped last."""
        while True:
            try:
                effect = machine.send(outcome)
            except StopIteration as stop:
                return stop.value
            except LimitReached as limit:
                return Ending("limit", reason=str(limit))
            match effect:
                case RunEvent():
                    outcome = self._show(effect)
                case AskModel():
                    outcome = await self._ask(effect)
                case RunTools():
                    outcome = await self._run_tools(effect)
                case Waiting():
                    outcome = await self._wait(effect)
                    if outcome is None:
                        return effect
                case _:
                    assert_never(effect)

    def _show(self, event: RunEvent) -> None:
        if event.kind == "warning":
            _log.warning("Run %s: %s", self._run_id, event.text)
        if self._on_event is not None:
            self._on_event(event)

    async def _ask(self, effect: AskModel) -> Replied:
        return await self._performer.ask(effect)

    async def _run_tools(self, effect: RunTools) -> Ran:
        if len(effect.jobs) == 1:
            outcome, seconds = await self._run_job(0, effect.jobs[0])
            return Ran((outcome,), seconds)
        # With return_exceptions, gather waits for every job, so none outlives a failed or cancelled run.
        running = [self._run_job(index, job) for index, job in enumerate(effect.jobs)]
        finished: list[tuple[ToolOutcome, float]] = []
        for result in await asyncio.gather(*running, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            finished.append(result)
        return Ran(tuple(outcome for outcome, _ in finished), max(seconds for _, seconds in finished))

    async def _run_job(self, index: int, job: ToolJob) -> tuple[ToolOutcome, float]:
        return await self._performer.run(job)

    async def _wait(self, effect: Waiting) -> Answer | None:
        return None


class DurableDriver(Driver):
    """Takes each outcome from the journal if it is there, and otherwise writes it there.

    `answer_to` is asked only about the question at which the journal ends.
    """

    def __init__(
        self,
        performer: Performer,
        run_id: str,
        on_event: OnEvent | None,
        journal: Journal,
        answer_to: Callable[[Waiting], Answer | None],
    ) -> None:
        super().__init__(performer, run_id, on_event)
        self._journal, self._answer_to = journal, answer_to

    def _show(self, event: RunEvent) -> None:
        if not self._journal.replaying:
            super()._show(event)

    async def _ask(self, effect: AskModel) -> Replied:
        self._journal.turn_to(effect)
        replied = self._journal.reply()
        if replied is None:
            replied = await super()._ask(effect)
            await self._journal.write_reply(replied)
        return replied

    async def _run_tools(self, effect: RunTools) -> Ran:
        self._journal.turn_to(effect)
        return await super()._run_tools(effect)

    async def _run_job(self, index: int, job: ToolJob) -> tuple[ToolOutcome, float]:
        if recorded := self._journal.outcome(index):
            return recorded
        if self._journal.was_started(index):
            return ToolOutcome("unknown"), 0.0
        if job.writes:
            await self._journal.write_started(index)
        outcome, seconds = await super()._run_job(index, job)
        await self._journal.write_outcome(index, outcome, seconds)
        return outcome, seconds

    async def _wait(self, effect: Waiting) -> Answer | None:
        self._journal.turn_to(effect)
        if (recorded := self._journal.answer()) is not None:
            return recorded
        if not self._journal.was_asked():
            await self._journal.write_asked()
            return None
        if (answer := self._answer_to(effect)) is not None:
            await self._journal.write_answer(answer)
        return answer
