"""The workflow: one run of a solver's machine."""

from datetime import timedelta

from temporalio import workflow

from ...application.runs.journal import Journal
from ...application.runs.runner import Begin
from ...domain.agent.run import Ending, Ledger, to_json
from ...domain.errors import TurnplanError
from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.machine.budget import LimitReached
from ...domain.machine.effects import HumanAnswer, Waiting
from ...domain.tools import Context, ToolSpec
from . import wire
from .driver import CarriedLog, Host, WorkflowDriver


@workflow.defn(name=wire.WORKFLOW, failure_exception_types=[TurnplanError])
class SolverWorkflow:
    begin: Begin
    heartbeat_timeout: timedelta
    """The worker sets both before the run starts."""

    def __init__(self) -> None:
        self._id = workflow.info().workflow_id
        self._ledger = Ledger()
        self._pauses = 0
        self._paused_for: Waiting | JsonObject | None = None
        self._answer: HumanAnswer | None = None

    @workflow.run
    async def run(self, packed: bytes) -> bytes:
        """Is given `inputs` and `user`, and by an earlier workflow of the same run also how far it got."""
        given: JsonObject = wire.unpack(packed)
        self._pauses = given.get("pauses", 0)
        log = CarriedLog(**given.get("log", {}))
        journal = Journal(log, self._id)
        await journal.open()
        host = Host(self.heartbeat_timeout, self._pause, lambda: self._hand_on(given, log))
        if "tools" not in given:
            given["tools"] = await host.insist(wire.LIST_TOOLS, None)
        machine, self._ledger = self.begin(given["inputs"], wire.decode(list[ToolSpec], given["tools"]))
        try:
            stop = await WorkflowDriver(host, Context(given["user"], None, self._id), journal).drive(machine)
        except LimitReached as limit:
            stop = Ending("limit", reason=str(limit))
        return wire.pack_run(self._ledger.run(self._id, stop))

    @workflow.signal(name=wire.ANSWER)
    def answer(self, answer: Json, pause: int | None = None) -> None:
        """An answer that comes early, twice or for an earlier pause is dropped, and so approves nothing."""
        if self._paused_for is not None and self._answer is None and pause in (None, self._pauses):
            self._answer = answer if isinstance(answer, bool | str) else dump_json(answer)

    @workflow.query(name=wire.SNAPSHOT)
    def snapshot(self) -> bytes:
        """The run as it stands while it waits for a person, and otherwise nothing."""
        wait = self._paused_for
        return wire.pack_run(self._ledger.run(self._id, wait)) if isinstance(wait, Waiting) else b""

    async def _pause(self, reason: Waiting | JsonObject) -> HumanAnswer:
        self._pauses += 1
        self._paused_for = reason
        why = (
            {"id": reason.id, "question": reason.question[:500]}
            if isinstance(reason, Waiting)
            else {"failure": to_json(reason)}
        )
        workflow.upsert_memo({wire.PAUSE: {"number": self._pauses, **why}})
        await workflow.wait_condition(lambda: self._answer is not None)
        workflow.upsert_memo({wire.PAUSE: None})
        answer, self._answer, self._paused_for = self._answer, None, None
        assert answer is not None
        return answer

    def _hand_on(self, given: JsonObject, log: CarriedLog) -> None:
        """A history holds every prompt, and has limits. The journal, which has only outcomes, is smaller."""
        if workflow.info().is_continue_as_new_suggested():
            packed = wire.pack(given | {"pauses": self._pauses, "log": log.to_json()})
            if len(packed) > wire.MAX_PAYLOAD:
                raise LimitReached("The run's journal is over Temporal's limit of 2 MB, even compressed.")
            workflow.continue_as_new(packed, memo={wire.USER: given["user"]})
