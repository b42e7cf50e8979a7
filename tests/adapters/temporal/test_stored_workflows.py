"""Each sample is what `support/stored_workflow.py` printed under one release."""

from datetime import timedelta

import pytest

pytest.importorskip("temporalio")

from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from support import SAMPLES
from support.stored_workflow import solver
from turnplan.adapters.temporal.worker import _Supply
from turnplan.adapters.temporal.workflow import SolverWorkflow
from turnplan.application.runs.task_solver import runner_of


@pytest.mark.parametrize(("release", "run_id"), [(1, "first"), (2, "second")])
async def test_the_history_of_a_workflow_that_waits_for_approval_replays(release, run_id):
    history = WorkflowHistory.from_json(run_id, (SAMPLES / f"workflow-{release}.json").read_text())
    replayer = Replayer(
        workflows=[SolverWorkflow],
        workflow_runner=UnsandboxedWorkflowRunner(),
        interceptors=[_Supply(runner_of(solver([])), timedelta(seconds=20))],
    )
    result = await replayer.replay_workflow(history, raise_on_replay_failure=False)
    assert result.replay_failure is None
