"""Writes that can run without the customer's yes."""

from collections.abc import Iterator, Mapping

from ...tools import ToolSpec
from ..bot.steps import Action, Call
from ..bot.uses import uses_in_step
from .findings import Finding, keys_of
from .names import arguments_by_name
from .paths import Paths, Walked
from .routes import reachable


def check_writes(paths: Paths, actions: Mapping[str, ToolSpec]) -> Iterator[Finding]:
    writes = {name: spec for name, spec in actions.items() if spec.is_guarded}
    startable = (name for name, flow in paths.bot.flows.items() if flow.startable)
    begins_unconfirmed = reachable(startable, lambda name: _called_unconfirmed(paths.flows.get(name)))
    for name, walked in paths.flows.items():
        for at, step, known in walked.reached():
            if not isinstance(step, Action) or step.action not in writes:
                continue
            spec, keys = writes[step.action], keys_of(name, at)
            read = {
                *arguments_by_name(step, spec, required=False),
                *(u.name for u in uses_in_step(step, walked.flow)),
            }
            read |= walked.flow.slots.keys() if spec.parameters.get("additionalProperties") else set[str]()
            if not known.confirmed and name in begins_unconfirmed:
                problem = f"The write {spec.name!r} can run with no confirmation before it."
                yield Finding("unconfirmed_write", keys, f"{problem} Add a `confirm` step on every way here.")
            elif late := sorted(read & known.late - (set() if known.confirmed else paths.given[name])):
                problem = f"The write {spec.name!r} takes {late[0]!r}, which is given after the confirmation."
                yield Finding("unconfirmed_write", keys, f"{problem} Ask for it before the `confirm` step.")
    for intent in paths.bot.knowledge.values():
        if intent.action in writes:
            problem = f"The write {intent.action!r} runs on a question, with no confirmation."
            keys = ("knowledge", intent.id, "action")
            yield Finding("unconfirmed_write", keys, f"{problem} Move it to a flow, after a `confirm` step.")


def _called_unconfirmed(walked: Walked | None) -> list[str]:
    reached = walked.reached() if walked else ()
    return [step.call for _, step, known in reached if isinstance(step, Call) and not known.confirmed]
