"""Which variables the steps of a run read. That tells which reads matter, and which have led to a write."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ...tools import ToolSpec
from ..bot.definition import Flow, with_called
from ..bot.steps import Action, Call, ForEach, Step, walk
from ..bot.uses import Use, uses_in_step

FlowStep: TypeAlias = tuple[Flow, Step]


def steps_in(flow: Flow, steps: Iterable[Step], flows: Mapping[str, Flow]) -> list[FlowStep]:
    """These steps, those inside them, and those of the flows that they call."""
    own = [step for _, step in walk(tuple(steps))]
    named = (flows[step.call] for step in own if isinstance(step, Call) and step.call in flows)
    called = {each.id: each for first in named for each in with_called(first, flows)}.values()
    return [(flow, step) for step in own] + [(each, step) for each in called for _, step in walk(each.steps)]


def names_read(steps: list[FlowStep], flows: Mapping[str, Flow], specs: Mapping[str, ToolSpec]) -> set[str]:
    """In a text or an expression, as an argument, or as a slot."""
    uses: list[Use] = []
    for flow, step in steps:
        spec = specs.get(step.action) if isinstance(step, Action) else None
        by_name = [*flow.slots, *(spec.parameters.get("properties", ()) if spec else ())]
        uses += [*uses_in_step(step, flow), *(Use("", name) for name in by_name)]
    names = {use.name for use in uses}
    for flow, step in steps:
        if isinstance(step, Call | ForEach) and step.into in names:  # It holds the inner steps' variables.
            parts = [use.parts for use in uses if use.name == step.into]
            inner = {each.into for _, each in steps_in(flow, [step], flows) if isinstance(each, Action)}
            names.update(name for name in inner if name and any(not each or name in each for each in parts))
    return names
