"""Driving a machine so that any process can go on with it."""

from collections.abc import Callable
from dataclasses import replace

from ...domain.jsonvalue import JsonObject
from ...domain.machine.effects import (
    AskModel,
    HumanAnswer,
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
        self._shown: dict[str, JsonObject | None] = {}
        """By call id, the arguments in the latest question as it was put, perhaps before a redeploy."""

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
        if (shown := self._shown.get(job.call.id)) is not None:
            job = replace(job, approved=shown)
        outcome, seconds = await super()._run_job(index, job)
        await self._journal.write_outcome(index, outcome, seconds)
        return outcome, seconds

    async def _wait(self, effect: Waiting) -> HumanAnswer | None:
        self._journal.turn_to(effect)
        asked = self._journal.asked()
        self._shown[effect.call.id] = asked and asked.get("arguments")
        if (recorded := self._journal.answer()) is not None:
            return recorded
        if asked is None:
            await self._journal.write_asked(effect.arguments)
            return None
        if (answer := self._answer_to(effect)) is not None:
            await self._journal.write_answer(answer)
        return answer
