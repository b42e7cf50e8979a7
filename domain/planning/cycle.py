"""The solver as a pure machine: plan, then act, reflect and refine until no subtask is left, then answer."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from ..agent.effects import Machine, RunEvent
from ..agent.ledger import LimitReached
from ..agent.one_reply import ask_for, ask_for_several, ask_text
from ..agent.run import Ending
from ..jsonvalue import JsonObject
from .attempt import Attempt
from .desk import Desk
from .digests import plan_digest, tools_digest
from .edits import Edit, Rejection, apply_edit
from .functions import OPERATIONS, OPERATIONS_ACCEPTS, SPLIT, SPLIT_ACCEPTS, read_edits, read_subtasks
from .plan import Outcome, Subtask, failures, finish, next_subtask, start
from .triviality import describes_work, needs_tools


class Cycle:
    def __init__(self, desk: Desk, goal: str) -> None:
        self._desk = desk
        self._plan = Subtask("goal", goal)

    def run(self) -> Machine[Ending]:
        try:
            first = yield from self._plan_or_answer()
            if first is None:
                return Ending("failed", reason="The model gave no usable plan, so nothing was done.")
            if isinstance(first, str):
                return Ending("done", first)
            yield from self._edit(self._first_split(first))
            while subtask := next_subtask(self._plan):
                yield from self._work_on(subtask)
        except LimitReached as limit:
            return Ending("limit", self._conclusions() or None, str(limit))
        return (yield from self._close())

    def _plan_or_answer(self) -> Machine[JsonObject | str | None]:
        tools = self._desk.catalogue.tools.values()
        if not needs_tools(self._plan.goal, tools):
            first = yield from self._desk.fitted(lambda: self._ask_for_plan(may_answer=True))
            if not (isinstance(first, str) and describes_work(first, tools)):
                return first
        return (yield from self._desk.fitted(lambda: self._ask_for_plan(may_answer=False)))

    def _work_on(self, subtask: Subtask) -> Machine[None]:
        yield from self._become(start(self._plan, subtask))
        attempt = Attempt(self._desk, self._plan, subtask)
        try:
            outcome = yield from attempt.run()
        except LimitReached as limit:
            yield from self._become(finish(self._plan, subtask, attempt.stopped_by(limit)))
            raise
        yield from self._become(finish(self._plan, subtask, outcome))
        if outcome.success and outcome.suggestion is None:
            return
        calls = yield from self._desk.fitted(lambda: self._ask_for_edits(subtask, outcome))
        for edit in read_edits(calls):
            yield from self._edit(edit)

    def _close(self) -> Machine[Ending]:
        """The status comes from the plan alone. The model only puts the result into words."""
        answer = ""
        with suppress(LimitReached):
            answer = yield from self._desk.fitted(self._ask_for_answer)
        answer = answer or self._conclusions()
        if self._plan.status == "done":
            return Ending("done", answer)
        reasons = [f"Subtask {each.id} ({each.name}) failed. {why}" for each, why in failures(self._plan)]
        return Ending("failed", answer, "\n".join(reasons))

    def _ask_for_plan(self, *, may_answer: bool) -> Machine[JsonObject | str | None]:
        desk = self._desk
        workspace = yield from desk.workspace()
        settings, task = desk.brief(
            "plan_generation",
            "plan",
            goal=self._plan.goal,
            tools=self._tools(self._plan),
            workspace=workspace,
            may_answer=may_answer,
        )
        return (
            yield from ask_for(
                settings,
                desk.ledger,
                task,
                SPLIT,
                check=lambda arguments: self._objection([self._first_split(arguments)]),
                accepts=SPLIT_ACCEPTS,
                force=not may_answer,
                or_text=may_answer,
            )
        )

    def _ask_for_edits(self, subtask: Subtask, outcome: Outcome) -> Machine[list[JsonObject]]:
        def check(calls: Sequence[JsonObject]) -> str | None:
            return self._objection(read_edits(calls))

        desk = self._desk
        workspace = yield from desk.workspace()
        settings, task = desk.brief(
            "plan_refinement",
            "refine",
            plan=plan_digest(self._plan, desk.room // 2),
            subtask=subtask,
            outcome=outcome,
            tools=self._tools(subtask),
            workspace=workspace,
        )
        return (
            yield from ask_for_several(
                settings, desk.ledger, task, OPERATIONS, check, accepts=OPERATIONS_ACCEPTS
            )
        )

    def _ask_for_answer(self) -> Machine[str]:
        plan = plan_digest(self._plan, self._desk.room * 3 // 4)
        settings, task = self._desk.brief(
            "task_evaluation", "answer", plan=plan, done=self._plan.status == "done"
        )
        return ask_text(settings, self._desk.ledger, task)

    def _first_split(self, arguments: JsonObject) -> Edit:
        return Edit("split", self._plan.id, read_subtasks(arguments))

    def _objection(self, edits: Sequence[Edit]) -> str | None:
        """The edits of one reply are made in order, and all or none."""
        plan = self._plan
        for number, edit in enumerate(edits, 1):
            plan = apply_edit(plan, edit, self._desk.rules.shape)
            if isinstance(plan, Rejection):
                which = f" That was change {number}, and none was made." if len(edits) > 1 else ""
                return f"Rejected ({plan.code}): {plan.message}{which}"
        return None

    def _edit(self, edit: Edit) -> Machine[None]:
        edited = apply_edit(self._plan, edit, self._desk.rules.shape)
        assert isinstance(edited, Subtask), "The gate lets no rejected edit through."
        names = ", ".join(subtask.name for subtask in edit.subtasks if edit.operation != "delete")
        yield RunEvent("edit", f"{edit.operation} {edit.target}: {names}".removesuffix(": "), data=edit)
        yield from self._become(edited)

    def _become(self, plan: Subtask) -> Machine[None]:
        self._plan = plan
        self._desk.ledger.details["plan"] = asdict(plan)
        yield RunEvent("plan", data=plan)

    def _tools(self, subtask: Subtask) -> str:
        catalogue = self._desk.catalogue
        described = catalogue.for_subtask(subtask)
        others = catalogue.tools.keys() - {tool.name for tool in described}
        return tools_digest(described, sorted(others), self._desk.room // 4)

    def _conclusions(self) -> str:
        return "\n".join(subtask.outcome.conclusion for subtask in self._plan.walk() if subtask.outcome)
