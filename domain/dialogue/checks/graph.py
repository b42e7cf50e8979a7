"""A flow as nodes and edges. The checks walk it, and Mermaid and the inspector draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, assert_never

from ...language.text import in_language
from ..bot.definition import Flow, steps_by_id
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
    asked_by,
    kind_of,
)

START, END = "start", "end"
Way: TypeAlias = Literal["", "yes", "no", "error", "each", "done", "next", "again"]
BACKWARDS: tuple[Way, ...] = ("next", "again")


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    """`start`, `end`, or the id of a step, such as `steps.2.then.0`."""
    kind: str
    label: str


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    target: str
    label: Way = ""


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: tuple[Node, ...]
    """In the order of the file, so only an edge in `BACKWARDS` leads to an earlier node."""
    edges: tuple[Edge, ...]


def flow_graph(flow: Flow, language: str = "en") -> Graph:
    steps = (Node(at, kind_of(step) or "", _label(step, language)) for at, step in steps_by_id(flow).items())
    nodes = (Node(START, START, flow.title(language)), *steps, Node(END, "finish", "end"))
    return Graph(nodes, edges_of(flow))


def edges_of(flow: Flow) -> tuple[Edge, ...]:
    joiner = _Joiner()
    joiner.join(joiner.block(flow.steps, "steps", [(START, "")]), END)
    return tuple(joiner.edges)


_Exits: TypeAlias = list[tuple[str, Way]]
"""The edges that lead to whichever step comes next."""


class _Joiner:
    def __init__(self) -> None:
        self.edges: list[Edge] = []
        self._questions: dict[str, str] = {}

    def join(self, exits: _Exits, target: str) -> None:
        self.edges += (Edge(source, target, way) for source, way in exits)

    def block(self, steps: Sequence[Step], block: str, exits: _Exits) -> _Exits:
        for index, step in enumerate(steps):
            at = f"{block}.{index}"
            self.join(exits, at)
            exits = self._step(step, at)
        return exits

    def _step(self, step: Step, at: str) -> _Exits:
        match step:
            case Branch():
                then = self.block(step.then, f"{at}.then", [(at, "yes")])
                return then + self.block(step.else_, f"{at}.else", [(at, "no")])
            case Action(on_error=steps) if steps is not None:
                self.join(self.block(steps, f"{at}.on_error", [(at, "error")]), END)
            case Confirmation(on_decline=steps):
                if steps is not None:
                    self.join(self.block(steps, f"{at}.on_decline", [(at, "no")]), END)
                return [(at, "yes")]
            case ForEach():
                self.join([(last, "next") for last, _ in self.block(step.do, f"{at}.do", [(at, "each")])], at)
                return [(at, "done")]
            case Collect() | Agent():
                self._questions |= dict.fromkeys(asked_by(step), at)
            case Reask() if step.ask_again in self._questions:
                self.join([(at, "again")], self._questions[step.ask_again])
                return []
            case Reask() | Leave() | Transfer():
                self.join([(at, "")], END)
                return []
            case _:
                pass
        return [(at, "")]


def _label(step: Step, language: str) -> str:
    match step:
        case Collect(collect=name) | Action(action=name) | Call(call=name) | Reask(ask_again=name):
            return name
        case Branch(if_=expression) | ForEach(for_each=expression):
            return str(expression)
        case Confirmation(confirm=text) | Say(say=text):
            return in_language(text, language)
        case Set(set=values) | Remember(remember=values):
            return ", ".join(values)
        case Agent():
            return ", ".join(step.fills)
        case Leave() | Transfer():
            return ""
        case _:
            assert_never(step)


def set_by(step: Step, way: Way) -> frozenset[str]:
    """The names that have a value once the step is left by this way."""
    match step, way:
        case Collect() | Agent(), _:
            return frozenset(asked_by(step))
        case Action(), "error":
            return frozenset(["error"])
        case ForEach(), "each":
            return frozenset([step.as_])
        case Action(into=str(name)) | Call(into=str(name)) | ForEach(into=str(name)), _:
            return frozenset([name])
        case Set(), _:
            return frozenset(step.set)
        case _:
            return frozenset()
