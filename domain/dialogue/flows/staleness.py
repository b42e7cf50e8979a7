"""After a write, what the other tasks have read may be out of date."""

from ..bot.definition import Bot, with_called
from ..bot.steps import Action, Call, ForEach, Steps, walk
from ..bot.uses import uses_in_step
from ..conversation.state import DialogueState, FlowRun
from .actions import Actions


def mark_others_stale(state: DialogueState, writing: FlowRun) -> None:
    for run in state.stack:
        if run is not writing:
            for memo in run.memos.values():
                memo.stale = True


def is_used(variable: str | None, bot: Bot, run: FlowRun, actions: Actions) -> bool:
    """Whether any step of the run may read the variable: in a text, as an argument or as a slot."""
    if variable is None:
        return False
    used: set[str] = set()
    bundles: set[str | None] = set()
    for flow in with_called(bot.flows[run.flow], bot.flows):
        used.update(flow.slots)
        for _, step in walk(flow.steps):
            used.update(use.name for use in uses_in_step(step, flow))
            if isinstance(step, Action) and step.action in actions.specs:
                used.update(actions.specs[step.action].parameters.get("properties", ()))
            elif isinstance(step, Call | ForEach) and any(
                isinstance(inner, Action) and inner.into == variable for _, inner in walk(_steps(step, bot))
            ):
                bundles.add(step.into)  # It holds every variable of the inner steps.
    return not used.isdisjoint({variable, *bundles})


def _steps(step: Call | ForEach, bot: Bot) -> Steps:
    if isinstance(step, ForEach):
        return step.do
    called = with_called(bot.flows[step.call], bot.flows) if step.call in bot.flows else ()
    return tuple(inner for flow in called for inner in flow.steps)
