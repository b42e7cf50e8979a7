"""The solver as a pure machine: plan, then act, reflect and refine until no subtask is left, then answer."""

from contextlib import suppress
from dataclasses import asdict

from ..agent.effects import Machine, RunEvent
from ..agent.ledger import LimitReached
from ..agent.one_reply import ask_for, ask_text
from ..agent.run import Ending
from ..jsonvalue import JsonObject
from .attempt import Attempt
from .desk import Desk
from .digests import plan_digest, tools_digest
from .edits import Edit, Rejection, apply_edit
from .functions import OPERATIONS, OPERATIONS_ACCEPTS, SPLIT, SPLIT_ACCEPTS, read_edit, read_subtasks
from .plan import Outcome, Subtask, failures, finish, latest, next_subtask, start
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
            if (stopped := latest(self._plan)) and stopped.status == "doing":
                yield from self._become(finish(self._plan, stopped, Outcome(False, f"Stopped. {limit}")))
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
        outcome = yield from Attempt(self._desk, self._plan, subtask).run()
        yield from self._become(finish(self._plan, subtask, outcome))
        if outcome.success and outcome.suggestion is None:
            return
        change = yield from self._desk.fitted(lambda: self._ask_for_edit(subtask, outcome))
        if isinstance(change, dict) and change["operation"] != "exit":
            yield from self._edit(read_edit(change))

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
                check=lambda arguments: self._objection(self._first_split(arguments)),
                accepts=SPLIT_ACCEPTS,
                force=not may_answer,
                or_text=may_answer,
            )
        )

    def _ask_for_edit(self, subtask: Subtask, outcome: Outcome) -> Machine[JsonObject | str | None]:
        def check(arguments: JsonObject) -> str | None:
            return None if arguments["operation"] == "exit" else self._objection(read_edit(arguments))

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
            yield from ask_for(settings, desk.ledger, task, OPERATIONS, check, accepts=OPERATIONS_ACCEPTS)
        )

    def _ask_for_answer(self) -> Machine[str]:
        plan = plan_digest(self._plan, self._desk.room * 3 // 4)
        settings, task = self._desk.brief(
            "task_evaluation", "answer", plan=plan, done=self._plan.status == "done"
        )
        return ask_text(settings, self._desk.ledger, task)

    def _first_split(self, arguments: JsonObject) -> Edit:
        return Edit("split", self._plan.id, read_subtasks(arguments))

    def _objection(self, edit: Edit) -> str | None:
        result = apply_edit(self._plan, edit, self._desk.rules.shape)
        return f"Rejected ({result.code}): {result.message}" if isinstance(result, Rejection) else None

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
