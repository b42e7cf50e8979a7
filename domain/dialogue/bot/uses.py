"""Which names a text, an expression or a step reads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

from jinja2 import Environment, TemplateSyntaxError, nodes

from ...language.text import texts_in, wordings
from .definition import Bot, Flow, steps_by_id
from .steps import (
    Action,
    Agent,
    Branch,
    Call,
    Card,
    Collect,
    Confirmation,
    ForEach,
    Reask,
    Remember,
    Say,
    Set,
    Step,
    questions_of,
)
from .templates import Expression, Text, names_in_text

_parse = cache(Environment().parse)
Path: TypeAlias = tuple[str, ...]
"""A name, and then the attributes that lead into its value."""


@dataclass(frozen=True, slots=True)
class Use:
    key: str
    """The key in the file under which the name is read."""
    name: str
    tested: bool = False
    """The same text asks whether it has a value, so it need not have one."""
    paths: tuple[Path, ...] = ()
    """The parts of the value that are read."""


def uses_in_text(key: str, text: Text | None) -> Iterator[Use]:
    for source in (each for each in wordings(text) if "{" in each):
        try:
            tree, names = _parse(source), set(names_in_text(source))
        except TemplateSyntaxError:  # Only a card or a slot can hold one; the others are refused on loading.
            continue
        names.update(filter(None, map(_name_of, tree.find_all(nodes.Getattr) if "shown" in names else ())))
        tested = set(map(_name_of, _tested(tree)))
        paths = [path[1:] if path[0] == "shown" and path[1:] else path for path in _paths(tree)]
        for name in sorted(names):
            yield Use(key, name, name in tested, tuple(path for path in paths if path[0] == name))


def uses_in_expression(key: str, expression: Expression) -> Iterator[Use]:
    if isinstance(expression, str):
        written = expression.strip()
        yield from uses_in_text(key, written if written.startswith("{{") else f"{{{{ ({written}) }}}}")


def uses_in_condition(key: str, condition: Expression) -> Iterator[Use]:
    for use in uses_in_expression(key, condition):
        yield replace(use, tested=use.tested or str(condition).strip("{} ") == use.name)


def uses_in_card(card: Card) -> Iterator[Use]:
    if isinstance(card, str):
        yield from uses_in_expression("data", card)
    else:
        for text in texts_in(card):
            yield from uses_in_text("data", text)


def uses_in_step(step: Step, flow: Flow) -> Iterator[Use]:
    """What is written in the step. An action also takes arguments by name."""
    match step:
        case Collect():
            slot = flow.slots.get(step.collect)
            yield from uses_in_expression("collect", slot and slot.choices_expression)
            yield from uses_in_text("ask", step.ask)
            yield from uses_in_text("why", step.why or (slot and slot.why))
            yield from uses_in_card(step.data)
        case Agent():
            yield from uses_in_text("agent", step.agent)
            for question in questions_of(step, flow.steps):
                yield from (replace(use, key="fills") for use in uses_in_step(question, flow))
        case Confirmation(confirm=text) | Say(say=text):
            yield from uses_in_text("say" if isinstance(step, Say) else "confirm", text)
            yield from uses_in_card(step.data)
        case Set():
            names = list(step.set)
            for place, expression in enumerate(step.set.values()):
                seen = names[:place]  # Each sees those before it.
                yield from (use for use in uses_in_expression("set", expression) if use.name not in seen)
        case Action(with_=values) | Call(with_=values) | Remember(remember=values):
            for expression in values.values():
                yield from uses_in_expression("with", expression)
        case Branch():
            yield from uses_in_condition("if", step.if_)
        case ForEach():
            yield from uses_in_expression("for_each", step.for_each)
        case Reask():
            yield from uses_in_text("because", step.because)
        case _:
            pass


def _paths(node: nodes.Node, rest: Path = ()) -> Iterator[Path]:
    """A place in a list is left out of a path, and a method reads all of its owner."""
    match node:
        case nodes.Name():
            yield node.name, *rest
        case nodes.Getattr(attr=key) | nodes.Getitem(arg=nodes.Const(value=key)):
            yield from _paths(node.node, (key, *rest) if isinstance(key, str) else rest)
        case _:
            is_call = isinstance(node, nodes.Call)
            for child in node.iter_child_nodes():
                yield from _paths(child.node if is_call and isinstance(child, nodes.Getattr) else child)


def _tested(tree: nodes.Template) -> Iterator[nodes.Node]:
    for node in tree.find_all((nodes.If, nodes.CondExpr, nodes.Not, nodes.Test, nodes.And, nodes.Or)):
        yield from node.iter_child_nodes(only=("test", "node", "left", "right"))
    filters = tree.find_all(nodes.Filter)
    yield from (each.node for each in filters if each.name in ("default", "d") and each.node)


def _name_of(node: nodes.Node) -> str | None:
    """The name that a node stands for; `shown.size` stands for `size`."""
    if isinstance(node, nodes.Getattr):
        return node.attr if _name_of(node.node) == "shown" else None
    return node.name if isinstance(node, nodes.Name) else None


def remembered(bot: Bot) -> dict[str, bool]:
    """Each name that a `remember` step sets, and whether any such step is final."""
    steps = [
        step
        for flow in bot.flows.values()
        for step in steps_by_id(flow).values()
        if isinstance(step, Remember)
    ]
    return {name: step.final for step in sorted(steps, key=lambda step: step.final) for name in step.remember}
