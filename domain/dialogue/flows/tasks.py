"""The task track: apply the commands, then run the stack until it asks something or is empty."""

from collections.abc import Mapping, Sequence

from ...tools import ToolSpec
from ..bot.templates import TemplateFault
from ..conversation.turn_plan import Command, Explain
from ..replies.draft import Draft
from .commands import CommandProcessor, steer
from .effects import Effects, FlowFault, QuestionAsked
from .runner import FlowRunner
from .stack import drop, finish


def carry_out(draft: Draft, commands: Sequence[Command], actions: Mapping[str, ToolSpec]) -> Effects:
    CommandProcessor(draft).apply(commands)
    draft.closed = steer(draft, commands)
    if (
        any(not isinstance(command, Explain) for command in commands)
        and not draft.closed
        and not draft.prompt
    ):
        yield from _advance(draft, actions)


def ask_again(draft: Draft, actions: Mapping[str, ToolSpec]) -> Effects:
    """Close a reply that has no question of its own with the one that is open."""
    state, question = draft.state, draft.state.question
    if draft.closed or draft.prompt or state.handoff:
        return
    is_current = question and state.active and question.run == state.active.id
    if is_current and question and question.message and question.language == draft.language:
        draft.ask(question, question.message)
    else:
        yield from _advance(draft, actions)


def _advance(draft: Draft, actions: Mapping[str, ToolSpec]) -> Effects:
    state = draft.state
    while (run := state.active) and not state.handoff:
        if run.step is not None and not (state.question and state.question.run in (run.id, 0)):
            draft.say(draft.text("resumed", flow=draft.title(run.flow)))
        runner = FlowRunner(draft, run, actions)
        try:
            yield from runner.play()
        except QuestionAsked:
            return
        except (FlowFault, TemplateFault) as fault:
            draft.errors.append(str(fault))
            drop(draft, run, "flow_failed")
        else:
            finish(draft, run, runner.outcome)
        state.question = None
    state.question = None
