"""What a write closes off: said in its summary, weighed against waiting requests, and then kept to."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...jsonvalue import Json
from ...language.phrases import plain_words
from ..bot.definition import Flow, slots_of, with_called
from ..conversation.state import Closure, FlowRun
from ..replies.context import TurnContext
from ..slots import InvalidValue
from ..validation.identifiers import looks_like_identifier
from .frame import Frame
from .questions import ask_which_first
from .subjects import shared_subject

_MOST_KEPT = 200


@dataclass(frozen=True, slots=True)
class _Exclusion:
    """What a write here would close off."""

    closure: Closure
    own_slot: str | None
    """The subject's name in the flow that writes."""


def closure_of(turn: TurnContext, run: FlowRun, frame: Frame | None = None) -> Closure | None:
    """What has closed a run's flow off, or the one that it has called, for what it is about."""
    if not turn.state.closures or run.in_doubt:
        return None
    flows = {each.flow.id for each in frame.outwards()} if frame else {run.flow}
    earlier = (each for each in turn.state.closures if each.flow in flows and each.run != run.id)
    fitting = (
        each for each in earlier if not each.slot or _is_same(each.value, _given(run, each.slot, frame))
    )
    return next(fitting, None)


def rivals_without_subject(frame: Frame, name: str) -> list[tuple[FlowRun, str]]:
    """The waiting runs that this slot's value may close off, each with its own empty slot for the same."""
    return [
        (other, slot)
        for other in _waiting(frame)
        for each in _exclusions(frame)
        if (each.own_slot, each.closure.flow) == (name, other.flow)
        and (slot := each.closure.slot)
        and _given(other, slot) is None
    ]


def weigh_rivals(frame: Frame, at: str, *, is_last_chance: bool) -> None:
    """Ask which goes first, as soon as it is known that this run would close off one that waits."""
    turn, run, waiting = frame.turn, frame.run, _waiting(frame)
    if not waiting:
        return
    known = [each for each in _exclusions(frame) if is_last_chance or each.closure.slot or not each.own_slot]
    rivals = [(other, each) for other in waiting for each in known if _would_close(frame, each, other)]
    if rivals:
        others = list({other.id: other for other, _ in rivals}.values())
        is_mutual = all(_excludes(turn, other.flow, run.flow) for other in others)
        ask_which_first(frame, at, others, rivals[0][1].closure.shown, is_mutual=is_mutual)


def closing_lines(frame: Frame) -> list[str]:
    """For a summary: what will no longer be possible."""
    turn, titles = frame.turn, dict[str, list[str]]()
    for exclusion in _exclusions(frame):
        closure, title = exclusion.closure, turn.title(exclusion.closure.flow)
        if not _is_recorded(closure, turn):
            named = turn.text("once_more", flow=title) if closure.flow == closure.by else title
            titles.setdefault(closure.shown, []).append(named)
    return [turn.text("closes_off", value=value, flows=turn.listed(each)) for value, each in titles.items()]


def close_off(frame: Frame) -> None:
    """Record what a write that has gone through closes off."""
    state = frame.turn.state
    new = [each.closure for each in _exclusions(frame) if not _is_recorded(each.closure, frame.turn)]
    if new:
        state.closures = [*state.closures, *new][-_MOST_KEPT:]


def _waiting(frame: Frame) -> list[FlowRun]:
    """The runs that could still go before this one."""
    run = frame.run
    return [
        other
        for other in frame.turn.state.paused
        if other.flow != run.flow and not (run.writes or other.writes) and other.id not in run.ahead_of
    ]


def _exclusions(frame: Frame) -> Iterator[_Exclusion]:
    flows, run = frame.turn.bot.flows, frame.run
    for flow in {each.flow.id: each.flow for each in frame.outwards() if each.flow.excludes}.values():
        for other in dict.fromkeys(flow.excludes):
            own, theirs = shared_subject(flow, flows[other], flows) or (None, None)
            value = None if own is None else _accepted(run, own, frame)
            about = {} if value is None else {"slot": theirs, "value": str(value)}
            if about and (label := frame.shown.get(own or "")) and str(value) not in label:
                about["label"] = label
            yield _Exclusion(Closure(flow=other, by=flow.id, run=run.id, **about), own)


def _is_recorded(closure: Closure, turn: TurnContext) -> bool:
    """Its label may have changed since, with the language or by the write."""
    return any(each.model_copy(update={"label": closure.label}) == closure for each in turn.state.closures)


def _accepted(run: FlowRun, name: str, frame: Frame | None) -> Json:
    """The subject as the steps here see it, or as a flow that they have called took it."""
    for each in frame.outwards() if frame else ():
        if name in each.flow.slots:
            return each.values.get(name)
    return run.slots.get(run.key_of(name))


def _given(run: FlowRun, name: str, frame: Frame | None = None) -> Json:
    """The same, but a value that is still to be checked counts too, and comes first.

    So does one that the steps have yet to come to again: a write may have taken it off their list.
    """
    if frame and name in frame.assigned:
        return frame.values[name]
    for key in (run.key_of(name), name):
        if key in run.offered:
            return run.offered[key]
    accepted = _accepted(run, name, frame)
    return run.slots.get(frame.prefix + name) if frame and accepted is None else accepted


def _would_close(frame: Frame, exclusion: _Exclusion, other: FlowRun) -> bool:
    """Whether it would close the other run off. One that has not named its subject may have the same."""
    turn, closure, name = frame.turn, exclusion.closure, exclusion.own_slot
    if all(flow.id != closure.flow for flow in _flows_of(turn, other.flow)):
        return False
    given = _given(other, closure.slot) if closure.slot else None
    if given is None or name is None or _is_same(given, closure.value):
        return True
    slot = slots_of(turn.bot.flows[closure.by], turn.bot.flows)[name]
    try:
        return _is_same(slot.check(given, turn.slot_context(frame.run, name)), closure.value)
    except InvalidValue:
        return not (slot.identifiers(given) or looks_like_identifier(str(given)))


def _excludes(turn: TurnContext, flow: str, other: str) -> bool:
    closed = {name for each in _flows_of(turn, flow) for name in each.excludes}
    return any(each.id in closed for each in _flows_of(turn, other))


def _flows_of(turn: TurnContext, flow: str) -> list[Flow]:
    return with_called(turn.bot.flows[flow], turn.bot.flows)


def _is_same(one: Json, other: Json) -> bool:
    """Whether two ids are equal but for case and punctuation, as W12 is #w12."""
    return other is not None and plain_words(str(one)) == plain_words(str(other))
