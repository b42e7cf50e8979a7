"""Steps and topics that name a slot, a flow or an action that does not exist. Such a bot is not loaded."""

from collections.abc import Collection, Iterator

from ..bot.definition import Bot, Flow, with_called
from ..bot.steps import Action, Call, Collect, Reask, walk
from .findings import Finding, Keys, did_you_mean, keys_of


def actions_named(bot: Bot) -> Iterator[tuple[Keys, str]]:
    """Each place where the bot names an action."""
    for flow in bot.flows.values():
        for step_id, step in walk(flow.steps):
            if isinstance(step, Action):
                yield (*keys_of(flow.id, step_id), "action"), step.action
    for intent in bot.knowledge.values():
        if intent.action:
            yield ("knowledge", intent.id, "action"), intent.action


def unknown_actions(bot: Bot, actions: Collection[str]) -> Iterator[Finding]:
    for keys, name in actions_named(bot):
        if name not in actions:
            remedy = "Define it in actions.py, or pass it to load_bot(actions=...)."
            hint = f"{did_you_mean(name, sorted(actions))} " if actions else ""
            yield Finding("unknown_name", keys, f"Unknown action {name!r}. {hint}{remedy}")


def unknown_slots_and_flows(bot: Bot) -> Iterator[Finding]:
    for flow in bot.flows.values():
        for step_id, step in walk(flow.steps):
            keys = keys_of(flow.id, step_id)
            match step:
                case Collect(collect=name) if name not in flow.slots:
                    yield _unknown_slot(keys, name, flow.slots)
                case Reask(ask_again=name) if name not in flow.slots and not _in_its_task(name, flow, bot):
                    yield _unknown_slot(keys, name, flow.slots)
                case Call(call=name) if name not in bot.flows:
                    yield Finding(
                        "unknown_name", keys, f"Unknown flow {name!r}. {did_you_mean(name, bot.flows)}"
                    )
                case _:
                    pass


def _in_its_task(slot: str, flow: Flow, bot: Bot) -> bool:
    """Whether a flow that runs together with this one, by `call`, has the slot."""
    tasks = (with_called(other, bot.flows) for other in bot.flows.values() if other.calls)
    return any(slot in each.slots for task in tasks if flow.id in (f.id for f in task) for each in task)


def _unknown_slot(keys: Keys, name: str, known: Collection[str]) -> Finding:
    hint = f"{did_you_mean(name, known)} " if known else ""
    return Finding("unknown_name", keys, f"Unknown slot {name!r}. {hint}Declare it under the flow's `slots`.")
