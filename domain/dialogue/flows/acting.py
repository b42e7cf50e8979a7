"""When an action really runs: a read once for the same arguments, and a write once for each consent."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...gate.calls.arguments import with_defaults
from ...gate.calls.checker import as_approved
from ...jsonvalue import dump_json
from ...machine.effects import Machine, ToolJob, ToolOutcome
from ...machine.writes import standing_after
from ...tools import ToolCall, ToolSpec
from ..bot.definition import Flow, with_called
from ..bot.steps import Action, Call, ForEach, Step, walk
from ..bot.uses import uses_in_step
from ..bot.values import digest
from ..conversation.state import FlowRun, Memo, Write
from ..replies.consent import Consent
from ..replies.context import TurnContext
from ..slots import in_language
from .actions import Actions, perform
from .frame import Frame
from .saving import Saver
from .slot_values import SlotValues
from .stack import say_too_late
from .stops import EndTask, FlowFault, Rewind


class Acting:
    """The actions of one run in one turn."""

    def __init__(
        self, turn: TurnContext, run: FlowRun, actions: Actions, slots: SlotValues, consent: Consent
    ) -> None:
        self._turn, self._run, self._actions, self._slots, self._consent = turn, run, actions, slots, consent
        self._saver = Saver(run)
        self._has_written = False
        self._ahead: set[str] = set()
        """The writes and `final` steps that have been done, and that this play has yet to pass."""

    def begin(self) -> None:
        """The run is about to be played from its first step."""
        self._ahead = {*self._run.writes, *self._run.final}
        self._saver.start_over()

    def passed(self, keys: list[str]) -> None:
        self._ahead.difference_update(keys)

    def pin_defaults(self) -> None:
        """At a summary: whatever is deployed later, a yes covers the defaults that the writes have now."""
        for _, step in self._steps:
            spec = self._actions.specs.get(step.action) if isinstance(step, Action) else None
            if spec and spec.is_guarded:
                has_defaults = '"default"' in dump_json(spec.parameters)
                self._run.schemas[spec.name] = spec.parameters if has_defaults else {}

    def read(
        self, frame: Frame, at: str, step: Action, spec: ToolSpec, arguments: dict[str, Any]
    ) -> Machine[ToolOutcome]:
        place, inputs = frame.prefix + at, digest(arguments)
        memo = self._run.memos.get(place)
        if memo and memo.stale and not self._ahead:
            if step.into in self._used:
                memo = None
            elif not self._slots.has_changed:  # It is run for its effect, which must not come twice.
                memo.inputs, memo.stale = inputs, False
        if memo and memo.inputs == inputs:
            return ToolOutcome("ok", output=memo.result)
        call = self._actions.build(self._turn, spec, arguments)
        if isinstance(call, ToolOutcome):
            return call
        outcome = yield from perform(self._turn, spec, arguments, ToolJob(call, _key(frame, at, arguments)))
        if outcome.status == "ok":
            self._run.memos[place] = Memo(inputs=inputs, result=outcome.output, action=spec.name)
            self._saver.touch(place)
        return outcome

    def write(self, frame: Frame, at: str, spec: ToolSpec, arguments: dict[str, Any]) -> Machine[ToolOutcome]:
        """The status is `unknown` for as long as the write is in doubt."""
        run, place = self._run, frame.prefix + at
        self.passed([place])
        record = run.writes.get(place)
        if record is None and (memo := frame.recall(at, digest(arguments))):
            record = self._record(frame, at, arguments)  # It ran before it was marked as a write.
            record.done, record.result = True, memo.result
        if record and record.done:
            return ToolOutcome("ok", output=record.result)
        if record and not self._may_repeat(frame, at, spec):
            return ToolOutcome("unknown")
        call = self._actions.build(self._turn, spec, arguments)
        if isinstance(call, ToolOutcome):
            outcome = call
        else:
            call = self._as_confirmed(spec, call, is_repeat=record is not None)
            outcome = yield from self._send(frame, at, spec, arguments, call)
        match standing_after(outcome.status, "in_doubt" if record else "unsent"):
            case "done":
                run.writes[place].done, run.writes[place].result = True, outcome.output
                self._saver.touch(place)
            case "unsent":
                run.writes.pop(place, None)
                self._slots.relock()
                self._withdraw_consent()
            case "in_doubt" if outcome.status == "refused":  # That says nothing about the earlier try.
                turn = self._turn
                turn.say("" if outcome.unfit else in_language(outcome.output, turn.language))
                say_too_late(turn, run.flow, in_doubt=True)
                raise EndTask
            case "in_doubt":
                return replace(outcome, status="unknown")
            case "failed":
                pass
        return outcome

    @cached_property
    def _steps(self) -> list[tuple[Flow, Step]]:
        return _steps_of(self._run.flow, self._turn.bot.flows)

    @cached_property
    def _used(self) -> set[str]:
        """The variables that any step of the run may read: in a text, as an argument or as a slot."""
        used, specs = set[str](), self._actions.specs
        for flow, step in self._steps:
            used.update(flow.slots, (use.name for use in uses_in_step(step, flow)))
            if isinstance(step, Action) and step.action in specs:
                used.update(specs[step.action].parameters.get("properties", ()))
        for _, step in self._steps:
            if (
                isinstance(step, Call | ForEach) and step.into in used
            ):  # It holds all that the inner steps set.
                inside = (
                    walk(step.do) if isinstance(step, ForEach) else _steps_of(step.call, self._turn.bot.flows)
                )
                used.update(inner.into for _, inner in inside if isinstance(inner, Action) and inner.into)
        return used

    def _send(
        self, frame: Frame, at: str, spec: ToolSpec, arguments: dict[str, Any], call: ToolCall
    ) -> Machine[ToolOutcome]:
        yield from self._turn.reply.show()
        record = self._run.writes.get(frame.prefix + at) or self._record(frame, at, arguments)
        if not self._has_written:
            self._has_written = True
            for memo in (memo for run in self._turn.state.paused for memo in run.memos.values()):
                memo.stale = True
        yield self._saver.save()
        return (yield from perform(self._turn, spec, arguments, ToolJob(call, record.key, writes=True)))

    def _record(self, frame: Frame, at: str, arguments: dict[str, Any]) -> Write:
        run, place = self._run, frame.prefix + at
        run.writes[place] = Write(
            key=_key(frame, at, arguments), locked=self._slots.freeze(frame), confirmed=list(run.confirmed)
        )
        self._saver.touch(place)
        return run.writes[place]

    def _may_repeat(self, frame: Frame, at: str, spec: ToolSpec) -> bool:
        """A write of unknown outcome is sent again if that is harmless, or once the customer says so."""
        told_to = self._consent.take(frame.subject(at, "retry"))
        return told_to or (spec.idempotent and self._turn.arrival.redelivered)

    def _as_confirmed(self, spec: ToolSpec, call: ToolCall, *, is_repeat: bool) -> ToolCall:
        """The call with the defaults that the summary covered. If there is none, it is shown again."""
        schema = self._run.schemas.get(spec.name, spec.parameters)
        if schema == spec.parameters:
            return call
        if pinned := as_approved(spec, call, with_defaults(replace(spec, parameters=schema), call.arguments)):
            return pinned
        if is_repeat or not self._withdraw_consent():
            raise FlowFault(f"The action {spec.name!r} has other parameters than when it was confirmed.")
        self._turn.say(self._turn.text("stale_confirmation"))
        raise Rewind

    def _withdraw_consent(self) -> bool:
        """Nothing was written, but another try needs another yes. False if writes stand on every yes."""
        run, before = self._run, self._run.confirmed
        standing = {step for write in run.writes.values() for step in write.confirmed}
        run.confirmed = {step: subject for step, subject in before.items() if step in standing}
        return run.confirmed != before


def adopt_new_writes(turn: TurnContext, actions: Actions) -> None:
    """An action that ran as a read, and has since been marked as a write, is a write that is done."""
    for run in turn.state.stack:
        for place, memo in run.memos.items():
            spec = actions.specs.get(memo.action or "")
            if spec and spec.is_guarded and place not in run.writes:
                led_to_it = {"locked": list(run.slots), "confirmed": list(run.confirmed)}
                run.writes[place] = Write(key="", done=True, result=memo.result, **led_to_it)


def _steps_of(name: str, flows: Mapping[str, Flow]) -> list[tuple[Flow, Step]]:
    """Every step of a flow, and of the flows that it calls."""
    reached = with_called(flows[name], flows) if name in flows else ()
    return [(flow, step) for flow in reached for _, step in walk(flow.steps)]


def _key(frame: Frame, at: str, arguments: dict[str, Any]) -> str:
    """Made only of what is stored, so that another worker arrives at the same key."""
    state, run = frame.turn.state, frame.run
    return digest(
        state.conversation_id, state.user, run.started_at, run.id, frame.prefix + at, arguments, size=16
    )
