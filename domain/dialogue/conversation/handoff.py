"""Passing a conversation to a person, and back."""

from typing import Literal

from .state import DialogueState, Handoff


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
        run.mark_stale()
        if not (run.writes or run.final):
            run.memos = {}
