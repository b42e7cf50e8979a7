"""Apply a valid plan's commands to the stack. No step runs here: the whole plan comes first."""

from collections.abc import Sequence
from typing import assert_never

from ...jsonvalue import JsonObject
from ...language.text import fold
from ..bot.definition import slots_of
from ..conversation.handoff import hand_over
from ..conversation.state import FlowRun, Question
from ..conversation.turn_plan import (
    CancelFlow,
    ChooseFlow,
    Command,
    Confirm,
    Explain,
    HandOff,
    Repeat,
    ResumeFlow,
    SetSlots,
    SkipQuestion,
    StartFlow,
    TurnPlan,
    Wait,
)
from ..replies.clarifying import MOST_GUESSES, ask_which, say_abilities
from ..replies.draft import Draft
from ..slots import YesNoSlot, in_language
from ..validation.identifiers import is_identifier
from ..validation.validator import can_start
from .stack import MOST_TASKS, drop, new_run, say_too_late


class CommandProcessor:
    """Applies the commands of one plan."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._state = draft, draft.state
        self._next: list[FlowRun] = []
        """The runs that this plan has called for, in the order in which they go."""
        self._target = draft.state.active
        """The run that `set_slots` applies to."""
        self._filled: set[int] = set()
        """The ids of the runs that this plan has given values."""

    def apply(self, commands: Sequence[Command]) -> None:
        for place, command in enumerate(commands):
            if not self._apply(command, commands[place + 1 :]):
                break
        state, question = self._state, self._state.question
        if question and question.run in self._filled and self._draft.answer == (question.token, False):
            self._draft.answer = None  # "No, make it two" is a correction, even if it was two already.
        state.stack = [run for run in state.stack if not self._is_next(run)] + self._next[::-1]

    def _apply(self, command: Command, later: Sequence[Command]) -> bool:
        """False if the commands after it have lost their meaning."""
        match command:
            case StartFlow():
                return self._start(command.flow, later)
            case ResumeFlow():
                return self._resume(command.flow)
            case CancelFlow():
                return self._cancel(command.flow)
            case ChooseFlow():
                return self._choose(command.flows)
            case SetSlots():
                self._set(command.slots)
            case Confirm():
                self._confirm(command)
            case SkipQuestion():
                self._skip()
            case Explain():
                self._explain()
            case HandOff() | Wait() | Repeat():
                pass  # They are about the reply as a whole: see `steer`.
            case _:
                assert_never(command)
        return True

    def _start(self, flow: str, later: Sequence[Command]) -> bool:
        values = later[0].slots if later and isinstance(later[0], SetSlots) else {}
        run = next((run for run in reversed(self._state.stack) if self._is_same(run, flow, values)), None)
        if run is None:
            if len(self._state.stack) >= MOST_TASKS:
                self._draft.say(self._draft.text("too_many_tasks"))
                return False
            run = new_run(self._draft, self._draft.bot.flows[flow])
            self._state.stack.insert(0, run)
        self._bring_forward(run)
        return True

    def _is_same(self, run: FlowRun, flow: str, values: JsonObject) -> bool:
        """Asking for a task that is open goes back to it, unless it is now about another order."""
        is_taken = self._is_next(run) and bool(values or self._draft.answer)
        if run.flow != flow or is_taken or (run.writes and not run.in_doubt):
            return False
        slots, known = slots_of(self._draft.bot.flows[flow], self._draft.bot.flows), run.slots | run.offered
        return not any(
            (is_identifier(name, slots[name]) or slots[name].from_focus)
            and None not in (value, earlier := known.get(run.key_of(name)))
            and fold(str(value)) != fold(str(earlier))
            for name, value in values.items()
        )

    def _resume(self, flow: str | None) -> bool:
        state = self._state
        runs = (
            [run for run in [*state.paused, *state.stack[-1:]] if run.flow == flow] if flow else state.paused
        )
        names = list(dict.fromkeys(run.flow for run in runs))
        if len(names) > 1:
            options = [TurnPlan.of(ResumeFlow(flow=name)) for name in names]
            ask_which(self._draft, options)
            return False
        run = next(iter(runs), None if flow else state.active)
        if run is None:
            self._say_not_pending(flow)
            return False
        self._bring_forward(run)
        return True

    def _cancel(self, flow: str | None) -> bool:
        named = (run for run in reversed(self._state.stack) if run.flow == flow)
        run = next(named, None) if flow else self._target
        if run is None:
            self._say_not_pending(flow)
            return True
        self._drop(run)
        return True

    def _choose(self, flows: Sequence[str]) -> bool:
        draft = self._draft
        names = [name for name in dict.fromkeys(flows) if can_start(draft.bot.flows[name], self._state)]
        draft.missed = True
        if names:
            options = [TurnPlan.of(StartFlow(flow=name)) for name in names[:MOST_GUESSES]]
            ask_which(draft, options)
        else:
            say_abilities(draft)
        return False

    def _set(self, values: JsonObject) -> None:
        run = self._target or (self._reopen() if values else None)
        if run is None:
            return
        slots = slots_of(self._draft.bot.flows[run.flow], self._draft.bot.flows)
        for name, value in values.items():
            if name in slots and not slots[name].closed:
                keys = run.keys_in_loop(name) if value is None else [run.key_of(name)]
                run.offered |= dict.fromkeys(keys, value)
                self._filled.add(run.id)

    def _reopen(self) -> FlowRun | None:
        """A correction came after the task ended. If nothing was written, the task is done over."""
        draft, finished = self._draft, self._state.finished
        if finished is None or finished.flow not in draft.bot.flows:
            self._say_not_pending(None)
        elif finished.write != "none":
            say_too_late(
                draft, finished.flow, in_doubt=finished.write == "in_doubt", outcome=finished.outcome
            )
        elif not can_start(flow := draft.bot.flows[finished.flow], self._state):
            draft.say(draft.text("unavailable"))
        elif self._start(finished.flow, ()) and self._target:
            self._target.offered |= {
                name: value for name, value in finished.slots.items() if name in flow.slots
            }
        return self._target

    def _confirm(self, command: Confirm) -> None:
        draft, run, question = self._draft, self._target, self._open_question()
        if run is None:
            self._say_not_pending(None)
        elif question is None:
            return  # Any summary is still to be shown, and needs its own yes.
        elif question.kind == "slot" and question.slot and command.token is None:
            if isinstance(draft.bot.flows[question.flow].slots[question.slot], YesNoSlot):
                self._set({question.slot: command.answer})
        elif question.kind == "change" and not command.answer and command.token is None:
            self._drop(run)
        elif question.takes_yes_or_no and self._is_answered(question, command):
            self._answer(run, question, command.answer)
        else:
            draft.say(draft.text("stale_confirmation"))

    def _is_answered(self, question: Question, command: Confirm) -> bool:
        if command.token is not None:
            return command.token == question.token
        return self._draft.has_seen(question)

    def _answer(self, run: FlowRun, question: Question, yes: bool) -> None:
        if question.kind == "retry" and not yes:
            self._drop(run)
            return
        if question.kind == "keep" and run.disputed:
            if not yes:
                run.offered.setdefault(run.disputed, None)
            run.disputed = None
        self._draft.answer = (question.token, yes)
        self._bring_forward(run)

    def _skip(self) -> None:
        draft, run, question = self._draft, self._target, self._open_question()
        if run is None:
            self._say_not_pending(None)
        elif question and question.kind == "keep":
            run.disputed = None
        elif question and question.slot and draft.bot.flows[question.flow].slots[question.slot].optional:
            run.slots[run.key_of(question.slot)] = None
        else:
            draft.say(draft.text("cannot_skip"), [draft.button("cancel", CancelFlow(flow=run.flow))])

    def _explain(self) -> None:
        draft, question = self._draft, self._state.question
        if question is None:
            say_abilities(draft)
        elif question.slot is None:
            draft.say(draft.text("why_confirm"))
        else:
            slot = draft.bot.flows[question.flow].slots[question.slot]
            name = slot.called(question.slot, draft.language)
            draft.say(question.why or draft.text("why", slot=name, flow=draft.title(question.flow)))
            if question.options:
                labels = (in_language(option.label, draft.language) for option in question.options)
                draft.say(draft.text("choices", options=draft.listed(labels)))

    def _open_question(self) -> Question | None:
        question = self._state.question
        return question if question and self._target and question.run == self._target.id else None

    def _bring_forward(self, run: FlowRun) -> None:
        if not self._is_next(run):
            self._next.append(run)
        self._target = run

    def _is_next(self, run: FlowRun) -> bool:
        return any(run is other for other in self._next)

    def _drop(self, run: FlowRun) -> None:
        drop(self._draft, run, "cancelled")
        self._next = [other for other in self._next if other is not run]
        self._target = self._next[-1] if self._next else self._state.active

    def _say_not_pending(self, flow: str | None) -> None:
        draft = self._draft
        if flow and self._state.stack:
            draft.say(draft.text("not_pending", flow=draft.title(flow)))
        elif not draft.messages:
            draft.say(draft.text("nothing_pending"))


def steer(draft: Draft, commands: Sequence[Command]) -> bool:
    """Carry out the commands that are about the reply as a whole. True if no question is to follow."""
    kinds = {type(command) for command in commands}
    if HandOff in kinds:
        hand_over(draft.state, "customer")
        draft.say(draft.text("handoff"))
        return True
    if Repeat in kinds and kinds <= {Repeat, Wait} and draft.state.last_reply and not draft.messages:
        draft.messages += draft.state.last_reply
        return True
    if kinds == {Wait}:
        draft.say(draft.text("wait"))
        return True
    return False
