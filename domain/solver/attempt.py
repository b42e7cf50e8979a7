"""One subtask, from its first step to the reflection on what it submitted."""

from dataclasses import replace

from ..agent.builtin import SUBTASK_SUBMIT
from ..agent.expectations import Expectations
from ..agent.loop import Loop
from ..agent.run import Ending
from ..agent.styles import Offer
from ..jsonvalue import JsonObject
from ..language.text import clip
from ..machine.budget import LimitReached
from ..machine.effects import Machine, RunEvent
from .context import SolverContext
from .digests import first_edition_digest, plan_digest, steps_digest, tools_digest, without_submissions
from .functions import REFLECTION, SEARCH_TOOLS, lacks_result, read_submission, reviewed
from .plan import Outcome, Subtask


class Attempt:
    def __init__(self, context: SolverContext, plan: Subtask, subtask: Subtask) -> None:
        self._context, self._plan, self._subtask = context, plan, subtask
        self._offered = context.index.for_subtask(subtask)
        self._claim: Outcome | None = None
        self._summary = ""
        self._summarised = 0
        """How many steps the summary covers."""
        self._is_first_edition = context.ledger.is_first_edition
        self._listed: str | None = None
        """The listing of the workspace that the model can still see."""
        facts = {"plan": self._plan_digest(), "subtask": subtask, "feeds_answer": not self._is_first_edition}
        self._settings, task = context.brief("tool_execution", "subtask", **facts)
        self._opening_chars = len(task.instructions) + len(task.question)
        local = {SEARCH_TOOLS.name: self._search} if context.index.is_large else {}
        expects = Expectations(SUBTASK_SUBMIT.name, check=lacks_result)
        self._loop = Loop(self._settings, context.ledger, task, self._offer(), expects, local=local)

    def run(self) -> Machine[Outcome]:
        claim = self._claim = yield from self._work()
        reflection = yield from self._context.fitted(lambda: self._reflect(claim))
        statuses = {step.status for step in without_submissions(self._loop.nodes) if step.command}
        return reviewed(claim, reflection, all_calls_failed=bool(statuses) and "ok" not in statuses)

    def stopped_by(self, limit: LimitReached) -> Outcome:
        """A claim that was never reflected on is kept, but is no success."""
        unchecked = f" The agent's report was not checked: {self._claim.conclusion}" if self._claim else ""
        return Outcome(False, f"Stopped. {limit}{unchecked}")

    def _work(self) -> Machine[Outcome]:
        steps = self._context.rules.max_subtask_steps
        if self._subtask.tool_budget:
            steps = min(steps, self._subtask.tool_budget + 1)
        for step in range(1, steps + 1):
            ending = yield from self._context.fitted(lambda step=step: self._step(step, steps))
            if ending and ending.status == "done":
                return read_submission(ending.output)
            if ending:
                return Outcome(False, f"Nothing was submitted. {ending.reason}")
        return Outcome(False, f"Nothing was submitted in {steps} steps.")

    def _step(self, step: int, steps: int) -> Machine[Ending | None]:
        context, loop = self._context, self._loop
        workspace = yield from context.workspace()
        note = self._note(step, steps, workspace)
        over_budget = self._opening_chars + loop.size + len(note) > context.room
        if over_budget and loop.size > context.room // 4 and len(loop.nodes) > self._summarised:
            yield from self._summarise()
            note = self._note(step, steps, workspace)
        offered = self._offered
        ending = yield from loop.step(must_call=SUBTASK_SUBMIT.name if step == steps else None, note=note)
        self._listed = workspace if loop.keeps_notes else None
        if self._offered is not offered:
            loop.offer(self._offer())
        return ending

    def _note(self, step: int, steps: int, workspace: str) -> str:
        news = "" if workspace == self._listed else workspace
        return self._settings.render(
            "solver/step", subtask=self._subtask, step=step, steps=steps, workspace=news
        )

    def _summarise(self) -> Machine[None]:
        chars = self._context.room // 8
        facts = {"subtask": self._subtask, "steps": self._steps_digest(), "max_chars": chars}
        summary = yield from self._context.ask_text("summarise", **facts)
        self._summary = clip(summary or self._steps_digest(chars), chars)
        self._summarised, self._listed = len(self._loop.nodes), None
        self._loop.summarise(self._summary)
        yield RunEvent("summary", self._summary)

    def _reflect(self, claim: Outcome) -> Machine[JsonObject | str | None]:
        plan, steps = self._plan_digest(), self._steps_digest()
        facts = {"plan": plan, "subtask": self._subtask, "steps": steps, "claim": claim}
        workspace = "" if self._is_first_edition else (yield from self._context.workspace())
        parent = self._plan.find(self._subtask.parent_id)
        more = {
            "workspace": workspace,
            "is_retry": bool(self._subtask.replaces or (parent and parent.outcome)),
        }
        expects = Expectations(or_text=True)
        return (yield from self._context.ask("reflection", "reflect", REFLECTION, expects, **facts, **more))

    def _search(self, arguments: JsonObject) -> str:
        index = self._context.index
        found = index.search(arguments["query"])
        self._offered = index.shortlist([*found, *self._offered])
        return tools_digest(found) or "No tool matches. Try other words."

    def _offer(self) -> Offer:
        tools = self._context.index.tools
        offer = self._context.rules.offer(self._offered, len(tools))
        if not self._is_first_edition:
            return offer
        # Its search ranked otherwise, so a stored reply may call a tool that is not offered today.
        return replace(offer, unshown=[tool for tool in tools.values() if tool not in self._offered])

    def _plan_digest(self) -> str:
        if self._is_first_edition:
            return first_edition_digest(self._plan, self._context.room // 4)
        return plan_digest(self._plan, self._context.room // 4, self._subtask)

    def _steps_digest(self, chars: int | None = None) -> str:
        steps = without_submissions(self._loop.nodes[self._summarised :])
        return steps_digest(self._summary, steps, chars or self._context.room * 2 // 3)
