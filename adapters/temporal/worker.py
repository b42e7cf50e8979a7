"""A worker: it has the solver, and so the models, their keys and the tools."""

import asyncio
from collections.abc import Awaitable
from dataclasses import replace
from datetime import timedelta
from typing import Any

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import (
    ExecuteWorkflowInput,
    Interceptor,
    UnsandboxedWorkflowRunner,
    Worker,
    WorkflowInboundInterceptor,
    WorkflowInterceptorClassInput,
)

from ...application.driver import ask_model, run_job
from ...application.runs.runner import Runner
from ...application.runs.task_solver import TaskSolver, runner_of
from ...domain.errors import LLMError, LLMErrorKind
from ...domain.jsonvalue import dump_json
from ...domain.machine.effects import AskModel, ToolJob
from ...domain.messages import LLMRequest
from ...domain.tools import Context
from . import wire
from .workflow import SolverWorkflow


def solver_worker(
    client: Client,
    solver: TaskSolver,
    task_queue: str = wire.TASK_QUEUE,
    *,
    deps: Any = None,
    heartbeat_timeout: float = 20,
    **options: Any,
) -> Worker:
    """A Temporal worker for this solver's runs. Every worker on a task queue needs an equal solver.

    A worker that is silent for `heartbeat_timeout` seconds is taken to be dead. `options` go to `Worker`.
    """
    activities = _Activities(runner_of(solver), deps, heartbeat_timeout / 4)
    supply = _Supply(runner_of(solver), timedelta(seconds=heartbeat_timeout))
    return Worker(
        client,
        task_queue=task_queue,
        workflows=[SolverWorkflow],
        activities=[activities.list_tools, activities.ask_model, activities.run_tool],
        interceptors=[supply, *options.pop("interceptors", ())],
        # The sandbox would import a second copy of the library, and the machine is deterministic without it.
        workflow_runner=UnsandboxedWorkflowRunner(),
        **options,
    )


class _Activities:
    def __init__(self, solver: Runner, deps: Any, beat: float) -> None:
        self._solver, self._deps, self._beat = solver, deps, beat

    @activity.defn(name=wire.LIST_TOOLS)
    async def list_tools(self, _: str) -> str:
        return dump_json(await self._beating(self._solver.toolbox.specs()))

    @activity.defn(name=wire.ASK_MODEL)
    async def ask_model(self, text: str) -> str:
        asked = wire.decode(tuple[LLMRequest, str, float | None, frozenset[LLMErrorKind]], text)
        effect = AskModel(*asked)
        try:
            return dump_json(await self._beating(ask_model(self._solver.models[effect.role], effect)))
        except LLMError as error:  # The model's adapter has had its retries.
            failure = {"message": str(error), "kind": error.kind, "retryable": error.retryable}
            raise ApplicationError(str(error), failure, non_retryable=True) from None

    @activity.defn(name=wire.RUN_TOOL)
    async def run_tool(self, text: str) -> str:
        job, context = wire.decode(tuple[ToolJob, Context], text)
        outcome = await self._beating(run_job(self._solver.toolbox, job, replace(context, deps=self._deps)))
        return wire.encode_outcome(outcome)

    async def _beating(self, work: Awaitable[Any]) -> Any:
        task = asyncio.ensure_future(work)
        try:
            while not task.done():
                activity.heartbeat()
                await asyncio.wait([task], timeout=self._beat)
            return task.result()
        finally:
            task.cancel()


class _Supply(Interceptor):
    """Temporal builds a workflow with no arguments. This gives it the solver without a global."""

    def __init__(self, solver: Runner, heartbeat_timeout: timedelta) -> None:
        class Inbound(WorkflowInboundInterceptor):
            async def execute_workflow(self, input: ExecuteWorkflowInput) -> Any:
                instance: SolverWorkflow = workflow.instance()
                instance.begin, instance.heartbeat_timeout = solver.begin, heartbeat_timeout
                return await super().execute_workflow(input)

        self._inbound = Inbound

    def workflow_interceptor_class(
        self, input: WorkflowInterceptorClassInput
    ) -> type[WorkflowInboundInterceptor]:
        return self._inbound
