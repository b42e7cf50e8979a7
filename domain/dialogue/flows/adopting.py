"""Runs that were stored under other marks on their actions, or by a release that recorded less."""

from ..bot.definition import Flow, fingerprint_of, steps_by_id
from ..bot.steps import Action, Call, Step
from ..conversation.state import FlowRun, Write, without_passes
from ..replies.context import TurnContext
from .actions import Actions
from .usage import steps_of


def adopt_stored_runs(turn: TurnContext, actions: Actions) -> None:
    """An action that ran as a read, and has since been marked as a write, is a write that is done."""
    for run in turn.state.stack:
        flow, is_vague = turn.bot.flows.get(run.flow), not run.is_adopted
        if flow is None:
            continue
        if not run.is_adopted:
            _adopt(turn, run, flow)
        for place, memo in run.memos.items():
            spec = actions.specs.get(memo.action or "")
            if spec and spec.is_guarded and place not in run.writes:
                run.writes[place] = Write(
                    key="", done=True, result=memo.result, locked=[*run.slots], confirmed=[*run.confirmed]
                )
                is_vague = True
        if is_vague and (run.writes or run.final):  # What led to them is not recorded, so anything may have.
            names = actions.data_flow.names_read(steps_of(flow, turn.bot.flows))
            locked = next((write.locked for write in run.writes.values()), run.final)
            locked += [place for place, memo in run.memos.items() if memo.action]
            locked += sorted(f"${name}" for name in names)


def _adopt(turn: TurnContext, run: FlowRun, flow: Flow) -> None:
    question = turn.state.question
    run.is_adopted, run.sets_end_with_pass = True, bool(run.writes)
    run.digests_whole_passes = True
    if turn.state.pending and question and (question.kind, question.run) == ("retry", run.id):
        question.use_up()  # Its worker died while it was sending the write again.
    if run.fingerprint == fingerprint_of(flow, turn.bot.flows):
        for place, memo in run.memos.items():
            step = _step_at(turn, flow, place)
            memo.action = step.action if isinstance(step, Action) else None


def _step_at(turn: TurnContext, flow: Flow, place: str) -> Step | None:
    step = None
    for at in without_passes(place).split("/"):
        flow = turn.bot.flows[step.call] if isinstance(step, Call) else flow
        step = steps_by_id(flow).get(at)
    return step
