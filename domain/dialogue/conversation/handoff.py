"""Passing a conversation to a person, and back."""

from typing import Literal

from .state import DialogueState, Handoff, Memo


def hand_over(state: DialogueState, reason: Literal["customer", "flow", "operator"]) -> None:
    """From now on the bot says nothing. Its tasks wait, in case the conversation comes back."""
    state.handoff = Handoff(reason=reason, slots={run.flow: run.offered | run.slots for run in state.stack})
    state.clarification, state.misses = None, 0


def hand_back(state: DialogueState) -> None:
    """The person may have changed anything, so data is loaded again and no earlier summary counts."""
    state.handoff = None
    if state.question and state.question.kind != "slot":
        state.question = None
    for run in state.stack:
        run.withdraw_consent()
        if run.writes or run.final:
            run.mark_stale()
        else:  # Every step is done again, but for an action that turns out to be marked as a write by then.
            steps = {place: memo for place, memo in run.memos.items() if "." in place.rpartition("/")[2]}
            run.memos = {at: Memo(inputs="", result=m.result, action=m.action) for at, m in steps.items()}
