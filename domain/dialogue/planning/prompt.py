"""What a planning model is told about the bot and the conversation.

With hundreds of flows, it is shown only those that a message could be about.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import TypeVar

from ...jsonvalue import Json, JsonObject, dump_json
from ...language.search import SearchIndex
from ...language.text import Text, in_language, wordings
from ..bot.definition import Flow, Flows, KnowledgeIntent, KnowledgeIntents, by_id, slots_of
from ..conversation.messages import Line, transcript
from ..conversation.state import DialogueState, FlowRun, Question
from ..slots import ChoiceSlot, Slot, TextSlot
from .rules.catalog import examples_of
from .rules.situation import Guess

_REMINDED = 4
ALL_UP_TO = 100
"""A list this long is shown whole. It is then the same on every turn, so providers can cache it."""
LIKELIEST = 20

_MOST_OPTIONS = 50
_LONGEST_REPLY = 4_000

_Key = TypeVar("_Key")
_Entry = TypeVar("_Entry", Flow, KnowledgeIntent)


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The flows and knowledge intents that a model chooses among. Turns share one, and what is made of it."""

    flows: Mapping[str, Flow]
    intents: Mapping[str, KnowledgeIntent]
    every_flow: Mapping[str, Flow]
    """The whole bot's, since a listed flow may call one that is not listed."""

    @classmethod
    def of(cls, flows: Flows, intents: KnowledgeIntents, last: "Shortlist | None" = None) -> "Shortlist":
        """A whole bot's. It is the `last` one again if that has the same entries."""
        flows, intents = dict(by_id(flows)), dict(by_id(intents))
        if last and [*last.flows.items(), *last.intents.items()] == [*flows.items(), *intents.items()]:
            return last
        return cls(flows, intents, flows)

    @cached_property
    def startable(self) -> "Shortlist":
        return replace(self, flows={name: flow for name, flow in self.flows.items() if flow.startable})

    @cached_property
    def described(self) -> dict[str, str]:
        """The prompt's variables that say what the bot offers."""
        return {
            "available_flows_json": dump_json(_flows(self.flows, self.every_flow)),
            "knowledge_intents_json": dump_json([_intent(name, each) for name, each in self.intents.items()]),
        }


def shortlist(state: DialogueState, whole: Shortlist, likely: Sequence[Guess] = ()) -> Shortlist:
    """Open tasks are always listed. `likely` is the matcher's ranking; without it, shared words decide."""
    menu, text = whole.startable, state.heard
    if max(len(menu.flows), len(menu.intents)) <= ALL_UP_TO:
        return menu
    in_play = [run.flow for run in state.stack] + ([state.finished.flow] if state.finished else [])
    return Shortlist(
        _cut(menu.flows, in_play, [each.name for each in likely if each.kind == "flow"], text),
        _cut(menu.intents, state.topics, [each.name for each in likely if each.kind == "knowledge"], text),
        menu.every_flow,
    )


def likeliest(state: DialogueState, menu: Shortlist, likely: Sequence[Guess]) -> str:
    """A reminder for a new request: a small model forgets all but the first few entries of a long list."""
    if state.stack or len(menu.flows) + len(menu.intents) <= _REMINDED:
        return ""
    entries = (
        (each.name, (menu.flows if each.kind == "flow" else menu.intents).get(each.name)) for each in likely
    )
    lines = (f'- "{name}": {in_language(entry.description, "en")}' for name, entry in entries if entry)
    return "\n".join(islice(lines, _REMINDED))


def _cut(
    entries: Mapping[str, _Entry], first: list[str], likely: list[str], text: str
) -> Mapping[str, _Entry]:
    if len(entries) <= ALL_UP_TO:
        return entries
    ranked = likely if len(likely) >= LIKELIEST else [*likely, *ranked_by_words(entries, text)]
    kept = [name for name in dict.fromkeys([*first, *ranked]) if name in entries][:LIKELIEST]
    return {name: entries[name] for name in kept}


def ranked_by_words(entries: Mapping[_Key, Flow | KnowledgeIntent], text: str) -> list[_Key]:
    """Every name, those whose entry shares most with the text first."""
    names = list(entries)
    documents = (" ".join([*examples_of(each), *wordings(each.description)]) for each in entries.values())
    hits = _index(tuple(documents)).rank(text)
    return list(dict.fromkeys([*(names[index] for index in hits), *names]))


@lru_cache(maxsize=8)
def _index(documents: tuple[str, ...]) -> SearchIndex:
    return SearchIndex(documents)


def prompt_inputs(state: DialogueState, menu: Shortlist) -> dict[str, str]:
    message, flows = state.heard, menu.every_flow
    return {
        **menu.described,
        "active_task_json": dump_json(_active_task(state, flows)),
        "interrupted_tasks_json": dump_json([_task(run, flows) for run in state.paused]),
        "focused_object_json": dump_json(_focus(state)),
        "current_conversation": transcript([*_history(state), Line(role="user", text=message)]),
        "user_message": message,
    }


def _history(state: DialogueState) -> list[Line]:
    """The state keeps only the start of each line, but the reply that is being answered is shown whole."""
    if not (state.recent and state.last_reply and state.recent[-1].role == "bot"):
        return state.recent
    *earlier, last = state.recent
    whole = "\n".join(message.text for message in state.last_reply)[:_LONGEST_REPLY]
    return [*earlier, last.model_copy(update={"text": whole}) if whole.startswith(last.text) else last]


def _stable(text: Text | None) -> str:
    """A text in its first language and not the customer's, so that this part of the prompt never changes."""
    return in_language(text or "", "")


def _filled_in(**fields: Json) -> JsonObject:
    return {name: value for name, value in fields.items() if value}


def _flows(listed: Mapping[str, Flow], flows: Mapping[str, Flow]) -> list[JsonObject]:
    """A slot is described once, and is `{}` for as long as its name goes on meaning the same."""
    entries: list[JsonObject] = []
    described: JsonObject = {}
    for name, flow in listed.items():
        slots = {key: _slot(slot) for key, slot in slots_of(flow, flows).items() if not slot.closed}
        about = _filled_in(name=flow.name, description=_stable(flow.description), examples=_examples(flow))
        news: JsonObject = {key: {} if described.get(key) == slot else slot for key, slot in slots.items()}
        entries.append({"id": name, **about, "slots": news})
        described |= slots
    return entries


def _intent(name: str, intent: KnowledgeIntent) -> JsonObject:
    about = _filled_in(id=name, description=_stable(intent.description), examples=_examples(intent))
    return about | _filled_in(needs_focus=intent.needs_focus)


def _examples(entry: Flow | KnowledgeIntent) -> list[str]:
    """The first and the last, which in a bot with two languages tends to be one of each."""
    return list(dict.fromkeys([*entry.examples[:1], *entry.examples[-1:]]))


def _slot(slot: Slot) -> JsonObject:
    item = slot.item
    fixed = item.choices if isinstance(item, ChoiceSlot) and not isinstance(item.choices, str) else ()
    return _filled_in(
        type=getattr(slot, "type", None),
        description=_stable(slot.description),
        pattern=item.pattern if isinstance(item, TextSlot) else None,
        choices=[option.value for option in fixed[:_MOST_OPTIONS]],
        optional=slot.optional,
    )


def _task(run: FlowRun, flows: Mapping[str, Flow]) -> JsonObject:
    """Values that wait to be checked tell two queued tasks apart. Closed slots are hidden."""
    slots: Mapping[str, Slot] = slots_of(flows[run.flow], flows) if run.flow in flows else {}
    closed = {run.key_of(name) for name, slot in slots.items() if slot.closed}
    given = run.slots | run.offered
    return {"flow": run.flow, "slots": {key: value for key, value in given.items() if key not in closed}}


def _active_task(state: DialogueState, flows: Mapping[str, Flow]) -> JsonObject | None:
    run = state.active
    if run is None:
        return None
    options = {
        name: [{"value": each.value, "label": each.label} for each in listed[:_MOST_OPTIONS]]
        for name, listed in run.options.items()
    }
    return {**_task(run, flows), **_filled_in(waiting_for=_awaited(state.question), choices=options)}


def _awaited(question: Question | None) -> JsonObject | None:
    if question is None:
        return None
    return _filled_in(slot=question.slot, confirm=question.takes_yes_or_no, change=question.kind == "change")


def _focus(state: DialogueState) -> JsonObject | None:
    if state.subject:
        return state.focused(state.subject.type)
    return (state.pending.focus if state.pending else None) or state.focus
