"""Driving a machine: perform each effect, and send back the outcome. Turns and runs share this driver."""

import asyncio
import inspect
import logging
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, TypeAlias, TypeVar, assert_never

from ..domain.errors import SetupError
from ..domain.jsonvalue import JsonObject
from ..domain.machine.effects import (
    AskModel,
    Consult,
    HumanAnswer,
    Machine,
    PinSchema,
    Replied,
    RunEvent,
    RunTools,
    ToolJob,
    ToolOutcome,
    ToolsRan,
    Waiting,
)
from ..domain.tools import Context
from ..ports.llm import LLM
from .performing import InProcess, OnEvent, Performer
from .toolbox import Toolbox

_log = logging.getLogger(__name__)
T = TypeVar("T")
OnConsult: TypeAlias = Callable[[Consult], Awaitable[object]]


class Driver:
    """Keeps nothing."""

    def __init__(
        self, performer: Performer, run_id: str, on_event: OnEvent | None, on_consult: OnConsult | None = None
    ) -> None:
        self._performer, self._run_id = performer, run_id
        self._on_event, self._on_consult = on_event, on_consult

    async def finish(self, machine: Machine[T]) -> T:
        """Drive a machine that never waits for a person."""
        result = await self.drive(machine)
        assert not isinstance(result, Waiting)
        return result

    async def drive(self, machine: Machine[T], outcome: object = None) -> T | Waiting:
        """Go on until the machine ends or waits. `outcome` answers the effect at which it stopped last."""
        while True:
            try:
                effect = machine.send(outcome)
            except StopIteration as stop:
                return stop.value
            match effect:
                case RunEvent():
                    outcome = self._show(effect)
                case AskModel():
                    outcome = await self._ask(effect)
                case RunTools():
                    outcome = await self._run_tools(effect)
                case PinSchema():
                    outcome = self._pin(effect)
                case Consult():
                    assert self._on_consult is not None
                    outcome = await self._on_consult(effect)
                case Waiting():
                    outcome = await self._wait(effect)
                    if outcome is None:
                        return effect
                case _:
                    assert_never(effect)

    def _show(self, event: RunEvent) -> None:
        if event.kind == "warning":
            _log.warning("%s%s", self._run_id and f"Run {self._run_id}: ", event.text)
        if self._on_event is not None:
            self._on_event(event)

    def _pin(self, effect: PinSchema) -> JsonObject:
        return effect.schema

    async def _ask(self, effect: AskModel) -> Replied:
        return await self._performer.ask(effect)

    async def _run_tools(self, effect: RunTools) -> ToolsRan:
        if len(effect.jobs) == 1:
            outcome, seconds = await self._run_job(0, effect.jobs[0])
            return ToolsRan((outcome,), seconds)
        # With return_exceptions, gather waits for every job, so none outlives a failed or cancelled run.
        running = [self._run_job(index, job) for index, job in enumerate(effect.jobs)]
        finished: list[tuple[ToolOutcome, float]] = []
        for result in await asyncio.gather(*running, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            finished.append(result)
        return ToolsRan(tuple(outcome for outcome, _ in finished), max(seconds for _, seconds in finished))

    async def _run_job(self, index: int, job: ToolJob) -> tuple[ToolOutcome, float]:
        return await self._performer.run(job)

    async def _wait(self, effect: Waiting) -> HumanAnswer | None:
        return None


async def drive_alone(machine: Machine[T], llm: LLM | None = None, on_consult: OnConsult | None = None) -> T:
    """Drive a part of a turn by itself. It may ask a model and consult, and runs no tool."""
    models: defaultdict[str, Any] = defaultdict(lambda: llm)
    return await Driver(InProcess(models, Toolbox(), Context(), None), "", None, on_consult).finish(machine)


def check_listener(on_event: OnEvent | None) -> None:
    if inspect.iscoroutinefunction(on_event):
        raise SetupError("on_event takes a plain function. To await between events, use stream().")


async def events_of(
    work: Callable[[OnEvent], Awaitable[T]],
    status: Callable[[T], str] = lambda _: "",
    *,
    stoppable: bool = True,
) -> AsyncGenerator[RunEvent]:
    """The events of `work`, then an `end` that holds its result.

    Closing the iterator cancels the work if it is `stoppable`, and otherwise waits for it.
    """
    events: asyncio.Queue[RunEvent | None] = asyncio.Queue()
    task = asyncio.ensure_future(work(events.put_nowait))
    task.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while event := await events.get():
            yield event
        yield RunEvent("end", status(task.result()), data=task.result())
    except GeneratorExit:
        if not stoppable:
            await asyncio.wait([task])
        raise
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
