"""When an action really runs: a read once for the same arguments, and a write once for good."""

from collections.abc import Generator
from typing import Any, TypeAlias

from ...tools import ToolResult, ToolSpec
from ..bot.values import digest
from ..conversation.state import FlowRun, Write
from ..validation.identifiers import note_identifiers
from .effects import RunAction
from .frame import Frame
from .slot_values import SlotValues

Outcome: TypeAlias = Generator[RunAction, ToolResult, ToolResult]


def read(frame: Frame, at: str, spec: ToolSpec, arguments: dict[str, Any]) -> Outcome:
    inputs = digest(arguments)
    if memo := frame.recall(at, inputs):
        return ToolResult(memo.result)
    result = yield from _perform(frame, RunAction(spec, arguments, _key(frame, at, arguments)))
    if result.ok:
        frame.note(at, inputs, result.output)
    return result


def write(frame: Frame, at: str, spec: ToolSpec, arguments: dict[str, Any], slots: SlotValues) -> Outcome:
    run, place = frame.run, frame.prefix + at
    record = run.writes.get(place)
    if record is None:
        record = Write(
            key=_key(frame, at, arguments), locked=slots.freeze(frame), confirmed=list(run.confirmed)
        )
        run.writes[place] = record
    elif record.done:
        return ToolResult(record.result)
    elif not _may_repeat(frame, at, spec):
        return ToolResult(status="timeout")
    result = yield from _perform(frame, RunAction(spec, arguments, record.key))
    if result.ok:
        record.done, record.result = True, result.output
    elif result.status == "refused":
        _forget(run, place)
    return result


def _forget(run: FlowRun, place: str) -> None:
    """Nothing was written. The yes is spent all the same, so another try needs another."""
    del run.writes[place]
    standing = {step for other in run.writes.values() for step in other.confirmed}
    run.confirmed = {step: token for step, token in run.confirmed.items() if step in standing}


def _may_repeat(frame: Frame, at: str, spec: ToolSpec) -> bool:
    """A write of unknown outcome is sent again if that is harmless, or once the customer says so."""
    told_to = frame.draft.answer == (frame.token(at, "retry"), True)
    return told_to or (spec.idempotent and frame.draft.redelivered)


def _key(frame: Frame, at: str, arguments: dict[str, Any]) -> str:
    """Made only of what is stored, so that another worker arrives at the same key."""
    state, run = frame.draft.state, frame.run
    return digest(
        state.conversation_id, state.user, run.started_at, run.id, frame.prefix + at, arguments, size=16
    )


def _perform(frame: Frame, effect: RunAction) -> Outcome:
    result = yield effect
    if result.ok:
        note_identifiers(frame.draft.state, str(result.output))
    return result
