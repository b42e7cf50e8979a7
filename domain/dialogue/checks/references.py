"""Names that lead nowhere: unknown slots, flows, actions and variables, and those read before they are set.

A bot that names an unknown slot, flow or action is not loaded.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches

from ...language.packs import default_text
from ...tools import ToolSpec
from ..bot.definition import Bot, Flow, KnowledgeIntent, steps_by_id, with_called
from ..bot.steps import Action, Call, Collect, Reask, Step
from ..bot.uses import Use, remembered, uses_in_card, uses_in_condition, uses_in_step, uses_in_text
from .agents import tools_named, unfit_fills
from .findings import Finding, Keys, did_you_mean, keys_of, unknown_slot
from .graph import set_by
from .paths import Known, Paths, Walked

_IN_A_FLOW = frozenset({"user", "today", "now", "shown"})
_IN_A_GUARD = frozenset({"user", "focus"})
_IN_AN_ANSWER = frozenset({"user", "focus", "question"})


def actions_named(bot: Bot) -> Iterator[tuple[Keys, str]]:
    """Each place where the bot names an action."""
    for flow in bot.flows.values():
        for step_id, step in steps_by_id(flow).items():
            if isinstance(step, Action):
                yield (*keys_of(flow.id, step_id), "action"), step.action
    for intent in bot.knowledge.values():
        if intent.action:
            yield ("knowledge", intent.id, "action"), intent.action
    yield from tools_named(bot)


def actions_needed(bot: Bot) -> set[str]:
    """Those of its flows, topics and facts."""
    return {name for _, name in actions_named(bot)} | {fact.action for fact in bot.facts.values()}


def unknown_actions(bot: Bot, actions: Collection[str]) -> Iterator[Finding]:
    for keys, name in actions_named(bot):
        if name not in actions:
            remedy = "Define it in actions.py, or pass it to load_bot(actions=...)."
            hint = f"{did_you_mean(name, sorted(actions))} " if actions else ""
            yield Finding("unknown_name", keys, f"Unknown action {name!r}. {hint}{remedy}")


def unknown_slots_and_flows(bot: Bot) -> Iterator[Finding]:
    yield from unfit_fills(bot)
    for flow in bot.flows.values():
        for step_id, step in steps_by_id(flow).items():
            keys = keys_of(flow.id, step_id)
            match step:
                case Collect(collect=name) if name not in flow.slots:
                    yield unknown_slot(keys, name, flow.slots)
                case Reask(ask_again=name) if name not in flow.slots and not _in_its_task(name, flow, bot):
                    yield unknown_slot(keys, name, flow.slots)
                case Call(call=name) if name not in bot.flows:
                    message = f"Unknown flow {name!r}. {did_you_mean(name, bot.flows)}"
                    yield Finding("unknown_name", keys, message)
                case _:
                    pass


def _in_its_task(slot: str, flow: Flow, bot: Bot) -> bool:
    """Whether a flow that runs together with this one, by `call`, has the slot."""
    tasks = (with_called(other, bot.flows) for other in bot.flows.values() if other.calls)
    return any(slot in each.slots for task in tasks if flow.id in (f.id for f in task) for each in task)


def check_names(paths: Paths, actions: Mapping[str, ToolSpec]) -> Iterator[Finding]:
    memory = frozenset(remembered(paths.bot))
    for name, walked in paths.flows.items():
        yield from _unknown(("flows", name), uses_in_condition("if", walked.flow.if_), memory | _IN_A_GUARD)
        yield from _in_flow(walked, memory | _IN_A_FLOW, paths.given[name], actions)
    for intent in paths.bot.knowledge.values():
        yield from _in_answer(intent, memory, actions)
    for name, text in paths.bot.texts.items():
        given = {use.name for use in uses_in_text(name, default_text(name, "en"))}
        yield from _unknown(("texts",), uses_in_text(name, text), given | {"name", "flow"})


def arguments_by_name(step: Action, spec: ToolSpec, *, required: bool) -> list[str]:
    names = spec.parameters.get("required" if required else "properties", ())
    return [name for name in names if name not in step.with_]


def _in_flow(
    walked: Walked, everywhere: frozenset[str], given: set[str], actions: Mapping[str, ToolSpec]
) -> Iterator[Finding]:
    flow = walked.flow
    variables = {name for step in walked.steps.values() for way in ("", "each") for name in set_by(step, way)}
    declared = {*everywhere, *given, *flow.slots, *variables}
    ready = ((everywhere | given) - flow.slots.keys()) | _filled_at_the_start(flow, given)
    for at, step, known in walked.reached():
        keys = keys_of(flow.id, at)
        yield from _unknown_arguments(keys, step, declared, actions)
        uses = list(_uses(step, walked, actions, declared))
        yield from _unknown(keys, uses, declared | known.maybe)
        for use in uses:
            if use.name in declared and use.name not in ready:
                yield from _unset(keys, use, known, is_slot=use.name in flow.slots)


def _filled_at_the_start(flow: Flow, given: set[str]) -> set[str]:
    """The slots that need no answer. A caller's values count only if the flow never runs without one."""
    return {
        name
        for name, slot in flow.slots.items()
        if slot.default is not None
        or (name not in flow.collects and (slot.optional or slot.persist))
        or (name in given and not flow.startable)
        or (name not in flow.collects and flow.started_by == "host")
    }


def _uses(step: Step, walked: Walked, actions: Mapping[str, ToolSpec], declared: set[str]) -> Iterator[Use]:
    yield from uses_in_step(step, walked.flow)
    if isinstance(step, Action) and step.action in actions:
        needed = arguments_by_name(step, actions[step.action], required=True)
        yield from (Use("action", name) for name in needed if name in declared)


def _unset(keys: Keys, use: Use, known: Known, *, is_slot: bool) -> Iterator[Finding]:
    if use.name in known.surely or (use.tested and (is_slot or use.name in known.maybe)):
        return
    subject = f"The {'slot' if is_slot else 'variable'} {use.name!r} is used before it is set"
    if use.name in known.maybe:
        message = f"{subject}, on some of the ways that lead here. Set it on all, or test it with `if`."
    else:
        message = f"{subject}. {'Collect' if is_slot else 'Set'} it in an earlier step."
    yield Finding("used_before_set", (*keys, use.key), message)


def _unknown_arguments(
    keys: Keys, step: Step, declared: Collection[str], actions: Mapping[str, ToolSpec]
) -> Iterator[Finding]:
    if not isinstance(step, Action) or step.action not in actions:
        return
    spec = actions[step.action]
    for name in arguments_by_name(step, spec, required=True):
        if name not in declared:
            problem = f"The action {spec.name!r} needs {name!r}, and no slot or variable has that name."
            yield Finding("unknown_name", keys, f"{problem} Add such a slot, or give it under `with`.")
    parameters = spec.parameters.get("properties", {})
    for name in () if spec.parameters.get("additionalProperties") else step.with_:
        if name not in parameters:
            message = f"The action {spec.name!r} has no parameter {name!r}. {did_you_mean(name, parameters)}"
            yield Finding("unknown_name", (*keys, "with", name), message)


def _in_answer(
    intent: KnowledgeIntent, memory: frozenset[str], actions: Mapping[str, ToolSpec]
) -> Iterator[Finding]:
    spec = actions.get(intent.action or "")
    known = {*memory, *_IN_AN_ANSWER, *(["result"] if intent.action else [])}
    uses = [*uses_in_text("answer", intent.answer), *uses_in_card(intent.data)]
    uses += uses_in_text("agent", intent.agent)
    uses += [Use("action", name) for name in (spec.parameters.get("required", ()) if spec else ())]
    if intent.needs_focus:
        # A card can have any keys, so only what looks like a misspelling can be told.
        known |= {"id", "type", f"{intent.needs_focus}_id"}
        uses = [use for use in uses if get_close_matches(use.name, known, cutoff=0.8)]
    yield from _unknown(("knowledge", intent.id), uses, known)


def _unknown(keys: Keys, uses: Iterable[Use], known: Collection[str]) -> Iterator[Finding]:
    for use in uses:
        if use.name not in known:
            message = f"Unknown name {use.name!r}. {did_you_mean(use.name, sorted(known))}"
            yield Finding("unknown_name", (*keys, use.key), message)
