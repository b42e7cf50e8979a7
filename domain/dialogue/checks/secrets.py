"""A secret may go to an action, a called flow's secret slot or a condition, and nowhere else."""

from collections.abc import Iterator, Mapping

from ..bot.definition import Bot, Flow, steps_by_id, with_called
from ..bot.steps import Action, Branch, Call, ForEach, Step
from ..bot.uses import uses_in_expression, uses_in_step
from ..slots import SecretSlot
from .findings import Finding, Keys, keys_of


def check_secrets(bot: Bot) -> Iterator[Finding]:
    for flow in bot.flows.values():
        task = with_called(flow, bot.flows)
        if secrets := {name for each in task for name, slot in each.slots.items() if slot.secret}:
            yield from _in_slots(flow, secrets)
            for at, step in steps_by_id(flow).items():
                yield from _in_step(keys_of(flow.id, at), step, flow, secrets, bot.flows)
        for called in task[1:]:
            yield from _in_slots(called, {name for name, slot in flow.slots.items() if slot.secret})


def _in_slots(flow: Flow, secrets: set[str]) -> Iterator[Finding]:
    for name, slot in flow.slots.items():
        keys = ("flows", flow.id, "slots", name)
        if isinstance(slot, SecretSlot):
            for key in (key for key in ("persist", "from_focus") if getattr(slot.plain, key)):
                yield _leak((*keys, key), f"The secret {name!r} would be stored by `{key}`. Remove that.")
        elif name in secrets:
            problem = f"The slot {name!r} is secret in a flow that runs together with this one."
            yield _leak(keys, f"{problem} Make it secret here too, or rename it.")


def _in_step(
    keys: Keys, step: Step, flow: Flow, secrets: set[str], flows: Mapping[str, Flow]
) -> Iterator[Finding]:
    if isinstance(step, Action | Branch):
        return
    uses = list(uses_in_step(step, flow))
    if isinstance(step, Call) and step.call in flows:
        slots = flows[step.call].slots
        is_handed_on = {
            name
            for name, given in step.with_.items()
            if name in slots and slots[name].secret and given in secrets
        }
        given = (each for name, each in step.with_.items() if name not in is_handed_on)
        uses = [use for each in given for use in uses_in_expression("with", each)]
    results = {each.into for each in steps_by_id(flow).values() if isinstance(each, Call | ForEach)}
    for use in uses:
        inside = {part for path in use.paths for part in path[1:]} if use.name in results else set[str]()
        for name in sorted(secrets & {use.name, *inside}):
            problem = f"The secret {name!r} cannot be shown or kept."
            yield _leak((*keys, use.key), f"{problem} Only an action or an `if` step may read it.")


def _leak(keys: Keys, message: str) -> Finding:
    return Finding("leaked_secret", keys, message)
