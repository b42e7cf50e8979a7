"""Run every check: for unknown names, dead steps, endless loops, writes without a yes, and faulty texts."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeAlias

from ...language.packs import TEXT_NAMES, has_text
from ...language.phrases import plain_words
from ...language.text import base_language
from ...tools import ToolSpec
from ..bot.definition import Bot, steps_by_id
from ..bot.steps import Action, Call, Reask
from ..bot.uses import uses_in_step
from ..slots import ChoiceSlot, ListSlot, Slot
from .agents import agents_writes
from .findings import Finding, Keys, keys_of
from .graph import END, START
from .paths import Paths, Walked
from .references import arguments_by_name, check_names, unknown_slots_and_flows
from .secrets import check_secrets

_Texts: TypeAlias = Iterator[tuple[Keys, str | Mapping[str, object] | tuple[str, ...] | None]]


def check_bot(bot: Bot, actions: Iterable[ToolSpec]) -> list[Finding]:
    """What is wrong with a bot, given the actions that it has. `unknown_actions` tells which it lacks."""
    specs, paths = {spec.name: spec for spec in actions}, Paths(bot)
    findings = [
        *unknown_slots_and_flows(bot),
        *agents_writes(bot, specs.values()),
        *check_secrets(bot),
        *check_names(paths, specs),
        *_check_reach(paths),
        *_check_loops(paths),
        *_check_writes(paths, specs),
        *_check_translations(bot),
        *_check_examples(bot),
    ]
    return list(dict.fromkeys(findings))


def _started(bot: Bot) -> list[str]:
    """The flows that begin a task: at a customer's word, at the host's, or as the greeting."""
    flows = bot.flows.values()
    return [
        each.id
        for each in flows
        if each.startable or each.started_by == "host" or each.id == bot.greeting_flow
    ]


def _check_reach(paths: Paths) -> Iterator[Finding]:
    calls = {name: _calls(walked) for name, walked in paths.flows.items()}
    in_use = _reachable(_started(paths.bot), lambda name: calls.get(name, {}).values())
    for name, walked in paths.flows.items():
        if name not in in_use:
            problem = f"The flow {name!r} is unreachable: it has `if: false`, and no flow in use calls it."
            yield Finding("unreachable", ("flows", name), f"{problem} Call it, or remove it.")
        previous = START
        for at in walked.steps:
            # Of several dead steps in a row, the first is enough.
            if at not in walked.known and previous in walked.known:
                problem = "This step is unreachable: every way to it ends, or never takes this branch."
                yield Finding("unreachable", keys_of(name, at), f"{problem} Move it up, or remove it.")
            previous = at


def _check_loops(paths: Paths) -> Iterator[Finding]:
    finishing = _finishing(paths)
    calls = {name: _calls(walked) for name, walked in paths.flows.items()}
    unfinished = {name: calls[name] for name in calls.keys() - finishing}
    idle = {name: _idle_calls(walked) for name, walked in paths.flows.items()}
    for name, walked in paths.flows.items():
        for at, called in calls[name].items():
            if _comes_back(name, at, unfinished):
                cause = f"every way through {called!r} leads back to this call"
                yield _loop(name, at, cause, "Put it under an `if`")
            elif _comes_back(name, at, idle):
                cause = f"{called!r} leads back to this call with nothing changed"
                yield _loop(name, at, cause, "Ask or set something first")
        for at, step, _ in walked.reached():
            if isinstance(step, Reask) and END not in _onwards(walked, at, paths.flows):
                cause = f"every answer for {step.ask_again!r} is turned down"
                yield _loop(name, at, cause, "Put this under an `if`")


def _reachable(starts: Iterable[str], onwards: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        fresh = set(onwards(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


def _loop(flow: str, at: str, cause: str, remedy: str) -> Finding:
    return Finding("endless_loop", keys_of(flow, at), f"This is an endless loop: {cause}. {remedy}.")


def _calls(walked: Walked) -> dict[str, str]:
    return {at: step.call for at, step, _ in walked.reached() if isinstance(step, Call)}


def _idle_calls(walked: Walked) -> dict[str, str]:
    calls = ((at, step, known) for at, step, known in walked.reached() if isinstance(step, Call))
    return {at: step.call for at, step, known in calls if known.idle and not step.with_}


def _comes_back(flow: str, at: str, calls: Mapping[str, Mapping[str, str]]) -> bool:
    first = calls.get(flow, {}).get(at)
    return first is not None and flow in _reachable([first], lambda name: calls.get(name, {}).values())


def _finishing(paths: Paths) -> set[str]:
    """The flows that have a way to an end, counting the flows that they call on that way."""
    finishing = {name for name, flow in paths.bot.flows.items() if not flow.calls}
    finishing |= {name for flow in paths.bot.flows.values() for name in flow.calls} - paths.flows.keys()
    while fresh := {
        name
        for name, walked in paths.flows.items()
        if name not in finishing and END in _onwards(walked, START, finishing)
    }:
        finishing |= fresh
    return finishing


def _onwards(walked: Walked, start: str, finishing: Collection[str]) -> set[str]:
    """Where a step can lead without a failure, through calls of flows that are known to finish."""
    following: dict[str, list[str]] = {}
    for edge in walked.edges:
        if edge.label != "error":
            following.setdefault(edge.source, []).append(edge.target)
    for at, called in _calls(walked).items():
        # A call that has no edge onwards ends the task inside the called flow.
        following[at] = following.get(at, [END]) if called in finishing else []
    return _reachable([start], lambda at: following.get(at, ()))


def _check_writes(paths: Paths, actions: Mapping[str, ToolSpec]) -> Iterator[Finding]:
    writes = {name: spec for name, spec in actions.items() if spec.is_guarded}
    begins_unconfirmed = _reachable(
        _started(paths.bot), lambda name: _called_unconfirmed(paths.flows.get(name))
    )
    for name, walked in paths.flows.items():
        for at, step, known in walked.reached():
            if not isinstance(step, Action) or step.action not in writes:
                continue
            spec, keys = writes[step.action], keys_of(name, at)
            read = {use.name for use in uses_in_step(step, walked.flow)}
            read.update(arguments_by_name(step, spec, required=False))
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


def _check_translations(bot: Bot) -> Iterator[Finding]:
    """A single text stands for every language. A map by language must have them all."""
    for keys, text in _texts(bot):
        if isinstance(text, Mapping):
            has = {code for code, wording in text.items() if wording}
            if missing := [code for code in bot.languages if not {code, base_language(code)} & has]:
                problem = f"The translation into {' and '.join(map(repr, missing))} is missing."
                yield Finding("missing_translation", keys, f"{problem} Add it, or give one text for all.")
    for code in bot.languages:
        lacking = [
            key for key in TEXT_NAMES if not (has_text(key, code) or _has(code, bot.texts.get(key, {})))
        ]
        if lacking:
            problem = f"{len(lacking)} default texts, such as {lacking[0]!r}, have no translation into"
            message = f"{problem} {code!r}. Give them under `texts`."
            yield Finding("missing_translation", ("languages",), message, "warning")


def _has(language: str, text: str | Mapping[str, str]) -> bool:
    return isinstance(text, str) or language in text or base_language(language) in text


def _texts(bot: Bot) -> _Texts:
    yield ("name",), bot.name
    yield from ((("texts", name), text) for name, text in bot.texts.items())
    for name, intent in bot.knowledge.items():
        yield from _fields(("knowledge", name), intent, "name", "answer", "documents")
    for flow in bot.flows.values():
        yield from _fields(("flows", flow.id), flow, "name", "too_late")
        for name, slot in flow.slots.items():
            yield from _slot_texts(("flows", flow.id, "slots", name), slot)
        for at, step in steps_by_id(flow).items():
            yield from _fields(keys_of(flow.id, at), step, "ask", "why", "confirm", "say", "because")


def _fields(keys: Keys, part: object, *names: str) -> _Texts:
    return (((*keys, name), getattr(part, name, None)) for name in names)


def _slot_texts(keys: Keys, slot: Slot) -> _Texts:
    yield from _fields(keys, slot, "name", "why", "invalid")
    if isinstance(slot, ListSlot):
        yield from _slot_texts((*keys, "items"), slot.items)
    if isinstance(slot, ChoiceSlot) and not isinstance(slot.choices, str):
        for index, option in enumerate(slot.choices):
            # Choices are written as a list or as a map, and only one of these two keys is in the file.
            yield (*keys, "choices", index, str(option.value)), option.label


def _check_examples(bot: Bot) -> Iterator[Finding]:
    owners: dict[str, tuple[str, str]] = {}
    for section, offerings in (("flows", bot.flows), ("knowledge", bot.knowledge)):
        for name, offering in offerings.items():
            for example in offering.examples:
                first = owners.setdefault(plain_words(example) or example, (section, name))
                if first != (section, name):
                    problem = f"The example {example!r} is shared by {first[1]!r} and {name!r}."
                    keys = (section, name, "examples")
                    yield Finding("shared_example", keys, f"{problem} Keep it in one.", about=example)
