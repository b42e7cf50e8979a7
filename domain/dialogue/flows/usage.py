"""Whose results the steps of a run use. That tells which reads matter, and which have led to a write."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TypeAlias

from ...tools import ToolSpec
from ..bot.definition import Flow, steps_by_id, with_called
from ..bot.steps import Action, Call, Collect, ForEach, Leave, Step, walk
from ..bot.uses import Path, uses_in_step

FlowStep: TypeAlias = tuple[Flow, str, Step]
"""A step, after its flow and its id."""
ActionId: TypeAlias = tuple[str, str]
"""The ids of a flow and of an action step in it."""


def steps_of(flow: Flow, flows: Mapping[str, Flow]) -> list[FlowStep]:
    """All steps that a run of this flow can come to."""
    return [(each, at, step) for each in with_called(flow, flows) for at, step in steps_by_id(each).items()]


def steps_in(flow: Flow, steps: Iterable[Step], flows: Mapping[str, Flow]) -> list[FlowStep]:
    """These steps, those inside them, and those of the flows that they call."""
    own = [(flow, at, step) for at, step in walk(tuple(steps))]
    named = (flows[step.call] for _, _, step in own if isinstance(step, Call) and step.call in flows)
    called = {each.id: each for first in named for each in with_called(first, flows)}.values()
    return own + [(each, at, step) for each in called for at, step in steps_by_id(each).items()]


class DataFlow:
    """Of one bot. Each step is looked into once."""

    def __init__(self, flows: Mapping[str, Flow], specs: Mapping[str, ToolSpec]) -> None:
        self._flows, self._specs = flows, specs
        self._names, self._actions = cache(self._names_read), cache(self._actions_used)

    def names_read(self, steps: Iterable[FlowStep]) -> set[str]:
        return set[str]().union(*(self._names(flow.id, at) for flow, at, _ in steps))

    def actions_used(self, steps: Iterable[FlowStep]) -> set[ActionId]:
        """The actions whose results these steps may read, also through the result of a call or a loop."""
        return set[ActionId]().union(*(self._actions(flow.id, at) for flow, at, _ in steps))

    def _names_read(self, flow_id: str, at: str) -> set[str]:
        return {path[0] for path in self._paths_read(flow_id, at)}

    def _actions_used(self, flow_id: str, at: str) -> set[ActionId]:
        wanted = {(flow_id, at, path) for path in self._paths_read(flow_id, at)}
        seen, used = set(wanted), set[ActionId]()
        while wanted:
            flow_id, at, path = wanted.pop()
            for source_at, source in _sources(self._flows[flow_id], at, path[0]):
                if isinstance(source, Action):
                    used.add((flow_id, source_at))
                else:
                    wanted |= set(self._inside(flow_id, source_at, source, path[1:])) - seen
                    seen |= wanted
        return used

    def _paths_read(self, flow_id: str, at: str) -> list[Path]:
        """In a text or an expression, or by name: as an argument, a called flow's slot or an answer."""
        flow, names = self._flows[flow_id], list[str]()
        step = steps_by_id(flow)[at]
        if isinstance(step, Action) and (spec := self._specs.get(step.action)):
            takes_any = spec.parameters.get("additionalProperties")
            names = [*spec.parameters.get("properties", ()), *(flow.slots if takes_any else ())]
        elif isinstance(step, Call) and step.call in self._flows:
            names = [*self._flows[step.call].slots]
        elif isinstance(step, Collect):
            names = [step.collect]
        given = step.with_ if isinstance(step, Action | Call) else {}
        written = [path for use in uses_in_step(step, flow) for path in use.paths]
        return written + [(name,) for name in names if name not in given]

    def _inside(
        self, flow_id: str, at: str, step: Call | ForEach, path: Path
    ) -> Iterator[tuple[str, str, Path]]:
        """To read its result is to read its steps' variables, wherever those steps may end."""
        if isinstance(step, ForEach):
            steps, block = step.do, f"{at}.do"
        else:
            flow_id, block = step.call, "steps"
            steps = self._flows[flow_id].steps if flow_id in self._flows else ()
        inner = list(walk(steps, block))
        ends = [f"{block}.{len(steps)}", *(at for at, each in inner if isinstance(each, Leave))]
        whole = [(each.into,) for _, each in inner if isinstance(each, Action | Call | ForEach) and each.into]
        return ((flow_id, end, each) for end in ends if steps for each in ([path] if path else whole))


def _sources(flow: Flow, at: str, name: str) -> Iterator[tuple[str, Action | Call | ForEach]]:
    """The steps that may have given a variable the value that it has at this step, the latest first."""
    here = at.split(".")
    for source_at, step in reversed(steps_by_id(flow).items()):
        if isinstance(step, Action | Call | ForEach) and step.into == name:
            there = source_at.split(".")
            fork = next((n for n, (a, b) in enumerate(zip(there, here, strict=False)) if a != b), 0)
            if there[fork].isdecimal() and int(there[fork]) < int(here[fork]) and "do" not in there[fork:]:
                yield source_at, step
                if fork == len(there) - 1:  # It is in no branch of its own, so it hides all before it.
                    return
