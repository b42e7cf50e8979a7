"""Driving a machine so that any process can go on with it."""

from collections.abc import Callable

from ...domain.jsonvalue import JsonObject
from ...domain.machine.effects import (
    AskModel,
    HumanAnswer,
    PinSchema,
    Replied,
    RunEvent,
    RunTools,
    ToolJob,
    ToolOutcome,
    ToolsRan,
    Waiting,
)
from ..driver import Driver
from ..performing import OnEvent, Performer
from .journal import Journal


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
        answer_to: Callable[[Waiting], HumanAnswer | None],
    ) -> None:
        super().__init__(performer, run_id, on_event)
        self._journal, self._answer_to = journal, answer_to

    def _show(self, event: RunEvent) -> None:
        if not self._journal.replaying:
            super()._show(event)

    def _pin(self, effect: PinSchema) -> JsonObject:
        return self._journal.pin(effect.tool, effect.schema)

    async def _ask(self, effect: AskModel) -> Replied:
        self._journal.turn_to(effect)
        replied = self._journal.reply()
        if replied is None:
            replied = await super()._ask(effect)
            await self._journal.write_reply(replied)
        return replied

    async def _run_tools(self, effect: RunTools) -> ToolsRan:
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

    async def _wait(self, effect: Waiting) -> HumanAnswer | None:
        self._journal.turn_to(effect)
        if (recorded := self._journal.answer()) is not None:
            return recorded
        if not self._journal.was_asked():
            await self._journal.write_asked()
            return None
        if (answer := self._answer_to(effect)) is not None:
            await self._journal.write_answer(answer)
        return answer
