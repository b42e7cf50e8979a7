"""What an agent may not be given: an action that writes, or a slot that is not a model's to fill."""

from collections.abc import Iterable, Iterator

from ...tools import ToolSpec
from ..bot.definition import Bot, steps_by_id
from ..bot.steps import Agent
from .findings import Finding, Keys, keys_of, unknown_slot


def agent_faults(bot: Bot, actions: Iterable[ToolSpec]) -> Iterator[Finding]:
    """A bot that has any of these is not loaded."""
    yield from unfit_fills(bot)
    yield from agents_writes(bot, actions)


def agents_writes(bot: Bot, actions: Iterable[ToolSpec]) -> Iterator[Finding]:
    writes = {spec.name for spec in actions if spec.is_guarded}
    for keys, name in tools_named(bot):
        if name in writes:
            problem = f"The action {name!r} writes, and an agent may only read."
            yield Finding("agent_write", keys, f"{problem} Run it in an `action` step, after a `confirm`.")


def tools_named(bot: Bot) -> Iterator[tuple[Keys, str]]:
    """Each place where an agent is given an action."""
    agents = [(keys_of(flow, at), step.tools) for flow, at, step in _agent_steps(bot)]
    agents += [(("knowledge", name), topic.tools) for name, topic in bot.knowledge.items()]
    return (((*keys, "tools", index), name) for keys, tools in agents for index, name in enumerate(tools))


def unfit_fills(bot: Bot) -> Iterator[Finding]:
    for flow, at, step in _agent_steps(bot):
        slots = bot.flows[flow].slots
        for index, name in enumerate(step.fills):
            keys = (*keys_of(flow, at), "fills", index)
            if name not in slots:
                yield unknown_slot(keys, name, slots)
            elif slots[name].secret:
                message = f"The slot {name!r} is secret, so no model may fill it. Use a `collect` step."
                yield Finding("agent_slot", keys, message)
            elif slots[name].closed:
                message = f"The slot {name!r} is closed, so no model may fill it. Use a `set` step."
                yield Finding("agent_slot", keys, message)


def _agent_steps(bot: Bot) -> Iterator[tuple[str, str, Agent]]:
    for flow in bot.flows.values():
        yield from ((flow.id, at, step) for at, step in steps_by_id(flow).items() if isinstance(step, Agent))
