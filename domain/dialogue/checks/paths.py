"""What is known at each step of a flow, whichever way led there."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce

from ..bot.definition import Bot, Flow, steps_by_id
from ..bot.steps import Branch, Call, Confirmation, Reask, Say, Step, Transfer, asked_by
from ..bot.templates import TemplateFault, evaluate, names_in_expression
from ..bot.uses import uses_in_step
from .graph import BACKWARDS, END, START, Edge, Way, edges_of, set_by

_DEEPEST_CALL = 50


@dataclass(frozen=True, slots=True)
class Known:
    surely: frozenset[str] = frozenset()
    """The names that are set on every way here."""
    maybe: frozenset[str] = frozenset()
    """The names that are set on some way here."""
    confirmed: bool = False
    """Every way here passed a yes to a summary."""
    late: frozenset[str] = frozenset()
    """What was asked for since that yes, and what was worked out from it."""
    idle: bool = True
    """On some way here nothing was asked, done or set."""

    def either(self, other: "Known") -> "Known":
        return Known(
            self.surely & other.surely,
            self.maybe | other.maybe,
            self.confirmed and other.confirmed,
            self.late | other.late,
            self.idle or other.idle,
        )


@dataclass(frozen=True, slots=True)
class Walked:
    """One flow, walked from its start."""

    flow: Flow
    steps: Mapping[str, Step]
    known: Mapping[str, Known]
    """On arrival at each step that can be reached."""
    edges: tuple[Edge, ...]
    """Those that can be taken."""
    returns: Known | None
    """Where it goes back to a flow that called it; None if it never does."""

    def reached(self) -> Iterator[tuple[str, Step, Known]]:
        return ((at, step, self.known[at]) for at, step in self.steps.items() if at in self.known)


class Paths:
    """Every flow of a bot, walked once."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self._walked: dict[str, Walked] = {}
        self._under_way: set[str] = set()
        self.flows = {name: self._of(name) for name in bot.flows}
        self.given: dict[str, set[str]] = {name: set() for name in bot.flows}
        """For each flow, the names that some caller gives it."""
        for walked in self.flows.values():
            for _, step, known in walked.reached():
                if isinstance(step, Call) and step.call in bot.flows:
                    shared = bot.flows[step.call].slots.keys() & (known.maybe | walked.flow.slots.keys())
                    afresh = step.call == walked.flow.id
                    self.given[step.call].update(step.with_, () if afresh else shared)

    def _of(self, name: str) -> Walked:
        if name not in self._walked:
            self._under_way.add(name)
            self._walked[name] = self._walk(self.bot.flows[name])
            self._under_way.remove(name)
        return self._walked[name]

    def _walk(self, flow: Flow) -> Walked:
        steps, known, taken, exits = steps_by_id(flow), {START: Known()}, list[Edge](), list[Known]()
        # Every edge into a step comes before any edge out of it, so one pass is enough.
        for edge in edges_of(flow):
            after = known.get(edge.source)
            if after and edge.source != START:
                after = self._after(steps[edge.source], edge.label, after, flow)
            if after is None:
                continue
            taken.append(edge)
            if edge.target == END and not _ends_the_task(edge, steps):
                exits.append(after)
            if edge.label not in BACKWARDS:
                known[edge.target] = known.get(edge.target, after).either(after)
        return Walked(flow, steps, known, tuple(taken), reduce(Known.either, exits) if exits else None)

    def _after(self, step: Step, way: Way, known: Known, flow: Flow) -> Known | None:
        """None if the step is never left by this way."""
        if isinstance(step, Branch):
            return _after_branch(step, way, known, flow)
        gained = set_by(step, way)
        asked = not known.surely.issuperset(asked_by(step))
        derived = any(use.name in known.late for use in uses_in_step(step, flow))
        late = known.late | gained if asked or derived else known.late
        idle = known.idle and (isinstance(step, Say) or (isinstance(step, Call) and not step.with_))
        after = Known(known.surely | gained, known.maybe | gained, known.confirmed, late, idle)
        if isinstance(step, Confirmation):
            return replace(after, confirmed=way == "yes", late=frozenset())
        return self._after_call(step, after) if isinstance(step, Call) else after

    def _after_call(self, step: Call, known: Known) -> Known | None:
        unknown = step.call not in self.bot.flows or step.call in self._under_way
        if unknown or len(self._under_way) > _DEEPEST_CALL:
            return known
        returns = self._of(step.call).returns
        if returns is None:
            return None
        known = replace(known, idle=known.idle and returns.idle)
        return replace(known, confirmed=True, late=frozenset()) if returns.confirmed else known


def _after_branch(step: Branch, way: Way, known: Known, flow: Flow) -> Known | None:
    if _constant(step) == (way == "no"):
        return None
    # Where the same condition comes twice, it goes the same way both times.
    twins = (each for each in steps_by_id(flow).values() if isinstance(each, Branch) and each.if_ == step.if_)
    blocks = (twin.then if way == "yes" else twin.else_ for twin in twins if twin is not step)
    settled = {name for block in blocks for inner in block for name in set_by(inner, "")}
    tested: Collection[str] = {use.name for use in uses_in_step(step, flow) if use.tested}
    has_value = ({*settled, *tested} & known.maybe) | (flow.slots.keys() & tested)
    return replace(known, surely=known.surely | has_value, maybe=known.maybe | has_value)


def _constant(step: Branch) -> bool | None:
    try:
        return None if names_in_expression(step.if_) else bool(evaluate(step.if_, {}))
    except TemplateFault:
        return None


def _ends_the_task(edge: Edge, steps: Mapping[str, Step]) -> bool:
    after_a_failure = ".on_" in edge.source or edge.label == "error"
    step = steps[edge.source]
    declined = isinstance(step, Confirmation) and edge.label == "no"
    return after_a_failure or declined or isinstance(step, Transfer | Reask)
