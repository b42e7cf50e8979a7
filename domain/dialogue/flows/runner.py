"""Run a flow by playing it from its first step on every turn.

A step that has been done is remembered with its inputs, and is passed over while they are the same. So a
correction needs no code of its own: whatever depended on the old value is done again, a branch goes the
other way, and a summary with other values is no longer confirmed. Only a write is never done again.

After another task has written, a run reads again. A pick then stays if it is still among the choices, and a
loop's answers stay with the item that has the same `id`. Left alone are an action whose result no step uses,
and any read or remembered value that led to a write or a `final` step.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn, assert_never, cast

from ...gate.values.json import is_object
from ...language.text import in_language
from ...machine.effects import Machine, ToolOutcome
from ...tools import ToolSpec
from ..bot.definition import filled_by_agents
from ..bot.steps import (
    Action,
    Agent,
    Branch,
    Call,
    Collect,
    Confirmation,
    ForEach,
    Leave,
    Reask,
    Remember,
    Say,
    Set,
    Step,
    Transfer,
    questions_of,
)
from ..bot.templates import names_in_expression, names_in_text
from ..bot.values import digest
from ..conversation.handoff import hand_over
from ..conversation.state import FlowRun, Memo
from ..replies.consent import Consent
from ..replies.context import TurnContext
from .acting import Acting
from .actions import Actions, arguments_for
from .exclusions import close_off, closing_lines, closure_of, weigh_rivals
from .filling import Filling
from .frame import Frame
from .picker import Picker
from .picks import Picks
from .questions import ask_to_confirm, ask_to_keep, ask_to_retry, ask_value, ask_what_to_change
from .restrictions import has_a_reservation, is_dropped, restriction_in
from .slot_values import SlotValues
from .stack import turn_away
from .stops import EndTask, FlowFault, LeaveFlow, Rewind
from .usage import steps_in

_DEEPEST = 20
_MOST_STEPS = 10_000


class FlowRunner:
    """Takes one run as far as it can go in this turn."""

    def __init__(
        self,
        turn: TurnContext,
        run: FlowRun,
        actions: Actions,
        consent: Consent,
        picker: Picker | None = None,
    ) -> None:
        self._turn, self._run, self._actions, self._consent = turn, run, actions, consent
        self._slots = SlotValues(turn, run, consent)
        self._acting = Acting(turn, run, actions, self._slots, consent)
        self._picks = Picks(turn, run, self._slots, picker or Picker(turn, actions), consent)
        self._filling = Filling(turn, run, actions)
        self._reached: set[str] = set()
        self._steps_left = _MOST_STEPS
        self.outcome = ""
        """The last thing that the run said."""

    def play(self) -> Machine[None]:
        """Return when the task has ended, or raise `QuestionAsked` when it has asked a question."""
        turn, run = self._turn, self._run
        while True:
            self._reached.clear()
            self._acting.begin()
            self._picks.begin()
            try:
                yield from self._flow(Frame(turn, run, turn.bot.flows[run.flow], dict(run.memory)))
                return
            except EndTask:
                return
            except Rewind:
                continue

    def _flow(self, frame: Frame) -> Machine[None]:
        for_agents = self._filling.hold_back(frame) if filled_by_agents(frame.flow) else {}
        self._slots.enter(frame)
        self._run.offered |= for_agents
        self._mind_exclusions(frame, "steps.0")
        for name in frame.flow.slots.keys() - frame.flow.collects:
            self._settle_dispute(frame, "steps.0", name)
        try:
            yield from self._block(frame, frame.flow.steps, "steps")
        except LeaveFlow:
            return

    def _block(self, frame: Frame, steps: Sequence[Step], block: str) -> Machine[None]:
        for index, step in enumerate(steps):
            at = f"{block}.{index}"
            self._arrive(frame, at)
            self._acting.passed[frame.flow.id, at] = frame.flow, at, step
            match step:
                case Collect():
                    yield from self._collect(frame, at, step)
                case Action():
                    yield from self._action(frame, at, step)
                case Agent():
                    yield from self._agent(frame, at, step)
                case Branch():
                    yield from self._branch(frame, at, step)
                case Confirmation():
                    yield from self._confirm(frame, at, step)
                    self._acting.agreed.append(frame.prefix + at)
                case Call():
                    yield from self._call(frame, at, step)
                case ForEach():
                    yield from self._for_each(frame, at, step)
                case _:
                    self._simple_step(frame, at, step)

    def _arrive(self, frame: Frame, at: str) -> None:
        self._steps_left -= 1
        if self._steps_left < 0 or frame.depth > _DEEPEST:
            raise FlowFault(f"The flow {frame.flow.id!r} does not come to an end. Look at step {at}.")
        if (flow := frame.flow.id) == self._run.flow:
            self._run.step = at
        self._turn.trace.steps[f"{flow}:{at}"] = None

    def _simple_step(
        self, frame: Frame, at: str, step: Say | Set | Remember | Reask | Leave | Transfer
    ) -> None:
        match step:
            case Say():
                self._say(frame, at, step)
            case Set():
                for name, expression in step.set.items():
                    frame.reassign(name, frame.value(expression))
            case Remember():
                self._confirm_picks(frame, at)
                self._remember(frame, at, step)
            case Reask():
                self._refuse(step.ask_again, frame.text(step.because))
            case Leave():
                raise LeaveFlow
            case Transfer():
                hand_over(self._turn.state, "flow")
                self._turn.say(self._turn.text("handoff"))
                raise EndTask
            case _:
                assert_never(step)

    def _collect(self, frame: Frame, at: str, step: Collect) -> Machine[None]:
        name = step.collect
        frame.unasked.discard(name)
        if name in frame.assigned:
            return
        if frame.slot(name).choices_expression is not None:
            if not self._offer_choices(frame, name):
                return
            yield from self._picks.settle(frame, at, step)
        self._reached.add(frame.prefix + name)
        if not self._slots.collect(frame, name):
            ask_value(frame, at, step, self._slots.options(frame, name))
        self._settle_dispute(frame, at, name)
        self._filling.note(frame.prefix + name)
        if self._run.picks:
            self._picks.note(frame, name)
        if name in self._run.options:
            yield from self._picks.settle_rivals(frame, name)
        self._mind_exclusions(frame, at)

    def _offer_choices(self, frame: Frame, name: str) -> bool:
        """Load a slot's options. False if it is optional, and there is nothing to choose from."""
        turn, slot = self._turn, frame.slot(name)
        choices = slot.choices_expression or ""
        options = slot.options_from(frame.value(choices))
        self._slots.offer(frame, name, options, source=frame.inputs(names_in_expression(choices)))
        if not (options or slot.optional):
            self._refuse(None, turn.text("no_choices", slot=slot.called(name, turn.language)))
        return bool(options)

    def _agent(self, frame: Frame, at: str, step: Agent) -> Machine[None]:
        for name in step.fills:
            if name not in frame.assigned and frame.slot(name).choices_expression is not None:
                self._offer_choices(frame, name)
        given = dict(self._run.offered)
        yield from self._filling.work(frame, at, step, self._reached)
        if self._run.offered != given:
            self._consent.void()  # As after a pick.
        for question in questions_of(step, frame.flow.steps):
            yield from self._collect(frame, at, question)

    def _mind_exclusions(self, frame: Frame, at: str, *, is_last_chance: bool = False) -> None:
        """End the task if it has been closed off, or ask which goes first if it would close another off."""
        state = self._turn.state
        if (state.closures or len(state.stack) > 1) and (is_last_chance or not self._run.writes):
            if closure := closure_of(self._turn, self._run, frame):
                turn_away(self._turn, self._run, closure)
                raise EndTask
            weigh_rivals(frame, at, is_last_chance=is_last_chance)

    def _settle_dispute(self, frame: Frame, at: str, name: str) -> None:
        if self._run.disputed == frame.prefix + name:
            ask_to_keep(frame, at, name)

    def _confirm(self, frame: Frame, at: str, step: Confirmation) -> Machine[None]:
        """Go on if this summary has had a yes. Otherwise show it, or act on the no."""
        turn, run, picked = self._turn, self._run, self._picks.values
        subject = frame.subject(at, digest(frame.everything(), picked) if picked else frame.everything())
        place = frame.prefix + at
        if run.confirmed.get(place) == subject or any(place in w.confirmed for w in run.writes.values()):
            return
        self._mind_exclusions(frame, at, is_last_chance=True)
        answer, open_question = self._consent.take(subject), turn.state.question
        is_limited = answer is not False and is_dropped(turn, run, comes_with_a_yes=bool(answer))
        is_limited_now = is_limited and run.restriction == restriction_in(turn)
        if answer and (is_limited_now or has_a_reservation(turn, run)):
            answer = None  # "Yes, just the lamp" is no yes to more than the lamp.
        if answer:
            run.confirmed[place], run.agreed_in, run.restriction = subject, [turn.heard], ""
            self._picks.agree()
        elif answer is None:
            if open_question is None or open_question.subject != subject:
                self._acting.pin_defaults()
            ask_to_confirm(frame, at, self._summary(frame, step, is_limited=is_limited), subject, step.data)
        elif step.on_decline is None:
            ask_what_to_change(frame, at, self._slots.changeable(self._reached))
        else:
            yield from self._last_steps(frame, step.on_decline, f"{at}.on_decline")

    def _summary(self, frame: Frame, step: Confirmation, *, is_limited: bool) -> str:
        """The flow's own text, and then what else a yes would stand for."""
        text = frame.text(step.confirm)
        limit = [self._turn.text("not_restricted", words=self._run.restriction)] if is_limited else []
        notes = [*self._picks.unstated_in(text), *limit, *closing_lines(frame)]
        return "\n".join([text.rstrip(), *notes]) if notes else text

    def _confirm_picks(self, frame: Frame, at: str) -> None:
        """Before anything lasting, ask for a yes to the picked values that no summary has shown."""
        lines = self._picks.unstated_in("")
        if not lines:
            return
        subject = frame.subject(at, digest(frame.everything(), self._picks.values))
        answer = self._consent.take(subject)
        if answer is None:
            text = "\n".join([*lines, *closing_lines(frame), self._turn.text("go_on")])
            ask_to_confirm(frame, at, text, subject)
        if not answer:
            ask_what_to_change(frame, at, self._slots.changeable(self._reached))
        self._run.agreed_in.append(self._turn.heard)
        self._picks.agree()

    def _action(self, frame: Frame, at: str, step: Action) -> Machine[None]:
        spec = self._actions.find(step.action)
        if spec.needs_approval and not self._acting.agreed:
            raise FlowFault(f"The action {spec.name!r} needs approval. Put a `confirm` step before it.")
        given = {name: frame.argument(expression) for name, expression in step.with_.items()}
        if spec.parameters.get("additionalProperties"):  # It takes `**keywords`, so it gets every slot.
            given = {name: frame.values[name] for name in frame.flow.slots} | given
        arguments = arguments_for(spec, frame.known, given)
        writes = spec.is_guarded or frame.prefix + at in self._run.writes  # Even if its mark is gone.
        if writes:
            spec = spec if spec.writes else replace(spec, writes=True)
            outcome = yield from self._write(frame, at, step, spec, arguments)
        else:
            outcome = yield from self._acting.read(frame, at, spec, arguments)
        if outcome.status == "ok":
            if step.into:
                frame.assign(step.into, outcome.output)
        elif outcome.status == "refused":
            self._refused(frame, step, outcome)
        elif step.on_error is not None and outcome.status != "unknown":
            frame.assign("error", outcome.text)
            yield from self._last_steps(frame, step.on_error, f"{at}.on_error")
        else:
            ask_to_retry(frame, at, "write_in_doubt" if writes else "action_failed")

    def _write(
        self, frame: Frame, at: str, step: Action, spec: ToolSpec, arguments: dict[str, Any]
    ) -> Machine[ToolOutcome]:
        if frame.prefix + at not in self._run.writes:
            self._mind_exclusions(frame, at, is_last_chance=True)
            self._confirm_picks(frame, at)
        outcome = yield from self._acting.write(frame, at, step, spec, arguments)
        if outcome.status == "ok":
            close_off(frame)
        return outcome

    def _refused(self, frame: Frame, step: Action, refusal: ToolOutcome) -> NoReturn:
        """Act on a refused call. An action's own words are passed on; the gate's are for the operator."""
        if not refusal.unfit:
            self._refuse(refusal.slot, refusal.output)
        turn, argument = self._turn, refusal.slot or ""
        names = names_in_expression(step.with_[argument]) if argument in step.with_ else {argument}
        for name in sorted(names & frame.flow.slots.keys()):
            reason = turn.text("unfit_value", slot=frame.slot(name).called(name, turn.language))
            if self._slots.turn_down(name, reason):
                raise Rewind
        raise FlowFault(f"The flow {frame.flow.id!r} gives {step.action!r} arguments that it does not take.")

    def _refuse(self, slot: str | None, reason: str | Mapping[str, str]) -> NoReturn:
        """Say why, and ask for the slot again. If it cannot be asked for, end the task."""
        if self._slots.turn_down(slot, reason):
            raise Rewind
        self.outcome = self._turn.say(in_language(reason, self._turn.language)).text
        raise EndTask

    def _last_steps(self, frame: Frame, steps: Sequence[Step], block: str) -> Machine[None]:
        """Play `on_error` or `on_decline` and end the task: no step that counts on success may follow."""
        with suppress(LeaveFlow):
            yield from self._block(frame, steps, block)
        raise EndTask

    def _branch(self, frame: Frame, at: str, step: Branch) -> Machine[None]:
        way, other = ("then", "else") if frame.in_clear(step.if_) else ("else", "then")
        # What only the other way asks for is not used, though it may have been answered.
        unused = step.own_slots[other]
        self._slots.hide(frame, (name for name in unused if frame.prefix + name not in self._reached))
        yield from self._block(frame, step.then if way == "then" else step.else_, f"{at}.{way}")

    def _call(self, frame: Frame, at: str, step: Call) -> Machine[None]:
        flow = self._turn.bot.flows.get(step.call)
        if flow is None:
            raise FlowFault(f"The flow {frame.flow.id!r} calls {step.call!r}, and there is no such flow.")
        called = frame.for_call(at, flow, step.with_)
        yield from self._flow(called)
        if step.into:
            frame.assign(step.into, called.values)

    def _for_each(self, frame: Frame, at: str, step: ForEach) -> Machine[None]:
        items = frame.value(step.for_each)
        if items and not isinstance(items, list | dict):
            raise FlowFault(f"for_each needs a list, and {step.for_each!r} is not one.")
        items = cast(Collection[Any], items or ())
        inside = [each for _, _, each in steps_in(frame.flow, step.do, self._turn.bot.flows)]
        specs = (self._actions.specs.get(each.action) for each in inside if isinstance(each, Action))
        writes = any(spec and spec.is_guarded for spec in specs)  # It must not be stopped half way.
        if len(items) * len(inside if writes else step.do) > self._steps_left:
            raise FlowFault(
                f"The loop at {at} in {frame.flow.id!r} has {len(items):,} items, and a run may take "
                f"{_MOST_STEPS:,} steps. Give the whole list to one action."
            )
        passes: list[dict[str, Any]] = []
        seen = Counter[str]()
        for item, name in zip(items, self._pass_names(frame, at, items), strict=True):
            seen[name] += 1
            inner = frame.for_pass(at, f"{name}.{seen[name]}", step.as_)
            inner.assign(step.as_, item)
            yield from self._block(inner, step.do, f"{at}.do")
            passes.append(inner.values)
        if step.into:
            frame.assign_passes(step.into, passes)

    def _pass_names(self, frame: Frame, at: str, items: Collection[Any]) -> list[str]:
        """A pass is named after its item, so that answers follow their items when the list is corrected.

        An item that has only been read again keeps its name, if it has an `id`.
        """
        sums = [digest(frame.brief(item)) for item in items]
        ids = [digest(item["id"]) if is_object(item) and "id" in item else None for item in items]
        if not any(ids):
            return sums
        memo = self._run.memos.get(frame.prefix + at) or Memo(inputs="", result=[])
        by_sum = {known: name for known, _, name in memo.result}
        is_reread = memo.stale and not self._slots.is_corrected
        by_id = {key: name for _, key, name in memo.result if key and is_reread}
        rows = [
            [each, key, by_sum.get(each) or by_id.get(key, each)] for each, key in zip(sums, ids, strict=True)
        ]
        frame.note(at, "", rows)
        return [str(name) for _, _, name in rows]

    def _say(self, frame: Frame, at: str, step: Say) -> None:
        inputs = frame.inputs(names_in_text(step.say))
        if not frame.recall(at, inputs):
            self.outcome = self._turn.say(frame.text(step.say), data=frame.card(step.data)).text
            frame.note(at, inputs)

    def _remember(self, frame: Frame, at: str, step: Remember) -> None:
        run, place = self._run, frame.prefix + at
        if place in run.final and place in run.memos:
            values = run.memos[place].result  # Whatever has changed since.
        else:
            values = {name: frame.value(expression) for name, expression in step.remember.items()}
        frame.memory.update(values)
        is_new = not frame.recall(at, inputs := digest(values))
        frame.note(at, inputs, values if step.final else None)
        if step.final:
            self._slots.make_final(
                frame, [place, *self._acting.keys_that_led_here(), *(f"${name}" for name in values)]
            )
        if is_new:
            self._turn.state.memory |= values
            for paused in self._turn.state.paused:
                locked = paused.locked
                paused.memory |= {name: value for name, value in values.items() if f"${name}" not in locked}
