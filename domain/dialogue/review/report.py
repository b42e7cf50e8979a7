"""How a bot's flows fare. It is read off the states that turns left, so any stored conversation counts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from ..bot.definition import Bot, has_expired, steps_by_id
from ..bot.steps import Reask
from ..conversation.state import DialogueState, FlowRun
from ..conversation.turn import Turn
from ..conversation.turn_plan import CancelFlow, StartFlow

_Count: TypeAlias = Literal["starts", "completions", "refusals", "failures", "handoffs", "open"]


class _Row(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class DropOff(_Row):
    question: str
    """A slot's name, or the kind of question. Empty if the task had asked none."""
    count: int


class FlowFigures(_Row):
    id: str
    title: str
    starts: int = 0
    completions: int = 0
    refusals: int = 0
    """An action or a step said no, and that ended it."""
    failures: int = 0
    handoffs: int = 0
    """How often a person was called in while it ran. It may still be completed afterwards."""
    open: int = 0
    drop_offs: list[DropOff]
    """It was cancelled, declined, or left until it expired."""


class Report(_Row):
    flows: list[FlowFigures]
    conversations: int
    handoffs: int
    """In a flow or not."""
    is_complete: bool
    """False if there are more conversations than were asked for."""


class Tally:
    """Takes conversations one at a time. A flow that another calls counts as a part of that one."""

    def __init__(self, bot: Bot, now: datetime) -> None:
        self._bot, self._now = bot, now
        self._counts: defaultdict[str, Counter[_Count]] = defaultdict(Counter)
        self._drop_offs: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._conversations = self._handoffs = 0
        # Of the conversation that is being read, by flow.
        self._asked: dict[str, str] = {}
        self._with_a_person: set[str] = set()

    def add(self, turns: Sequence[Turn]) -> None:
        self._conversations += 1
        self._asked, self._with_a_person, state = {}, set(), DialogueState()
        for turn in turns:
            self._take(state, turn)
            state = turn.state
        for run in state.stack:
            if has_expired(self._bot, state.updated_at or turns[-1].at, self._now):
                self._drop(run.flow)
            elif run.flow not in self._with_a_person:
                self._counts[run.flow]["open"] += 1

    def report(self, language: str, *, is_complete: bool) -> Report:
        flows = self._bot.flows
        names = dict.fromkeys([*(name for name in flows if flows[name].startable), *self._counts])
        figures = [
            FlowFigures(
                id=name,
                title=flows[name].title(language) if name in flows else name,
                drop_offs=[DropOff(question=q, count=n) for q, n in self._drop_offs[name].most_common()],
                **self._counts[name],
            )
            for name in names
        ]
        figures.sort(key=lambda each: -each.starts)
        return Report(
            flows=figures, conversations=self._conversations, handoffs=self._handoffs, is_complete=is_complete
        )

    def _take(self, before: DialogueState, turn: Turn) -> None:
        state, played = turn.state, _played(turn)
        born, gone = _not_in(state.stack, before.stack), _not_in(before.stack, state.stack)
        wanted = _wanted(before, turn)
        just_finished = state.finished.flow if state.finished and state.finished != before.finished else None
        # After an edit of its flow, a task begins anew under another id.
        renewed = Counter(flow for flow in (born & gone).elements() if flow not in {*wanted, just_finished})
        for flow in (gone - renewed).elements():
            has_ended = flow in played and (flow not in born or flow == just_finished)
            if has_ended and not _is_cancelled(flow, before, turn):
                self._end(flow, played[flow], turn)
            else:
                self._drop(flow)
        stacked = {run.flow for run in (*before.stack, *state.stack)}
        for flow in ({*wanted, just_finished} & played.keys()) - stacked:  # It needed only this turn.
            assert flow is not None
            self._start(flow)
            self._end(flow, played[flow], turn)
        for flow in (born - renewed).elements():
            self._start(flow)
        if state.handoff and not before.handoff:
            self._handoffs += 1
            if state.handoff.reason != "flow" and state.active:
                self._counts[state.active.flow]["handoffs"] += 1
                self._with_a_person.add(state.active.flow)
        elif not state.handoff:
            self._with_a_person -= played.keys()
        if (question := state.question) and state.active and question.run == state.active.id:
            self._asked[state.active.flow] = question.slot or question.kind

    def _start(self, flow: str) -> None:
        self._counts[flow]["starts"] += 1
        self._asked.pop(flow, None)
        self._with_a_person.discard(flow)

    def _drop(self, flow: str) -> None:
        if flow not in self._with_a_person:
            self._drop_offs[flow][self._asked.get(flow, "")] += 1

    def _end(self, flow: str, last_steps: Sequence[str], turn: Turn) -> None:
        """`last_steps` are those that the turn passed, from the flow's first on."""
        finished, handoff = turn.state.finished, turn.state.handoff
        is_last = finished is not None and finished.flow == flow
        if is_last and handoff and handoff.reason == "flow":
            self._counts[flow]["handoffs"] += 1
        elif any(".on_decline." in step for step in last_steps):
            self._drop_offs[flow]["confirm"] += 1
        elif any(".on_error." in step for step in last_steps) or _has_failed(flow, turn):
            self._counts[flow]["failures"] += 1
        elif is_last and self._was_refused(last_steps[-1], turn):
            self._counts[flow]["refusals"] += 1
        else:
            self._counts[flow]["completions"] += 1

    def _was_refused(self, last_step: str, turn: Turn) -> bool:
        name, _, at = last_step.rpartition(":")
        flow = self._bot.flows.get(name)
        step = steps_by_id(flow).get(at) if flow else None
        is_refusal = bool(turn.actions) and turn.actions[-1].status == "refused"
        return is_refusal or isinstance(step, Reask)


def _played(turn: Turn) -> dict[str, list[str]]:
    """Each flow that was played, with its steps and those of the flows that it called."""
    places: dict[str, list[int]] = {}
    for place, step in enumerate(turn.steps):
        places.setdefault(step.rpartition(":")[0], []).append(place)
    waiting = {run.flow for run in turn.state.stack}
    end = min((each[0] for flow, each in places.items() if flow in waiting), default=len(turn.steps))
    return {flow: list(turn.steps[at[0] : max(end, at[-1] + 1)]) for flow, at in places.items()}


def _not_in(runs: Sequence[FlowRun], others: Sequence[FlowRun]) -> Counter[str]:
    """How many runs of each flow are not among the others."""
    ids = {run.id for run in others}
    return Counter(run.flow for run in runs if run.id not in ids)


def _wanted(before: DialogueState, turn: Turn) -> set[str]:
    """The flows that the turn may have started."""
    kept = before.clarification.kept if before.clarification else None
    commands = (*turn.plan.commands, *(kept.commands if kept else ()))
    return {each.flow for each in (*commands, *before.queued) if isinstance(each, StartFlow | FlowRun)}


def _is_cancelled(flow: str, before: DialogueState, turn: Turn) -> bool:
    running = before.active and before.active.flow
    return any(isinstance(each, CancelFlow) and (each.flow or running) == flow for each in turn.plan.commands)


def _has_failed(flow: str, turn: Turn) -> bool:
    """A task that a fault has ended leaves no outcome."""
    finished = turn.state.finished
    return bool(turn.errors) and (finished is None or (finished.flow == flow and not finished.outcome))
