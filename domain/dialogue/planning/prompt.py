"""What a planning model is told, and the form that its reply must have.

With hundreds of flows, it is shown only those that a message could be about. In the compact form, for small
models, it picks one label, and the rules read the values.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from ...jsonvalue import Json, JsonObject, dump_json
from ...language.packs import default_text
from ...language.search import SearchIndex
from ...language.terms import ngrams
from ...language.text import Text, in_language, is_unspaced, wordings
from ...language.utterance import Utterance
from ..bot.definition import Flow, KnowledgeIntent, slots_of
from ..conversation.messages import Line, transcript
from ..conversation.state import DialogueState, FlowRun, Question
from ..conversation.turn_plan import ChitchatTurnPlan, TurnPlan
from ..slots import ChoiceSlot, ListSlot, Slot, TextSlot
from .rules.catalog import Catalog, examples_of
from .rules.order import as_an_answer, understand
from .rules.requests import plan_for_guess
from .rules.situation import Guess, Situation

ALL_UP_TO = 100
"""A list this long is shown whole. It is then the same on every turn, so providers can cache it."""
LIKELIEST = 20

_MOST_OPTIONS = 50
_MOST_LABELS = 4
_MOST = 10  # Without an end to its lists, a weak model can go on until its context is full.
_ANSWER, _CHITCHAT = "answer", "chitchat"
_BARE_COMMANDS = ("skip_question", "explain", "wait", "repeat", "handoff")
_NULL = {"type": "null"}

_Key = TypeVar("_Key")
_Entry = TypeVar("_Entry", Flow, KnowledgeIntent)


@dataclass(frozen=True, slots=True)
class Shortlist:
    """The flows and knowledge intents that a model chooses among."""

    flows: Mapping[str, Flow]
    intents: Mapping[str, KnowledgeIntent]


def shortlist(state: DialogueState, whole: Shortlist, likely: Sequence[Guess] = ()) -> Shortlist:
    """Open tasks are always listed. `likely` is the matcher's ranking; without it, shared words decide."""
    text = state.heard
    in_play = [run.flow for run in state.stack] + ([state.finished.flow] if state.finished else [])
    flows = {name: flow for name, flow in whole.flows.items() if flow.startable}
    return Shortlist(
        _cut(flows, in_play, [each.name for each in likely if each.kind == "flow"], text),
        _cut(whole.intents, state.topics, [each.name for each in likely if each.kind == "knowledge"], text),
    )


def _cut(
    entries: Mapping[str, _Entry], first: list[str], likely: list[str], text: str
) -> Mapping[str, _Entry]:
    if len(entries) <= ALL_UP_TO:
        return entries
    ranked = likely if len(likely) >= LIKELIEST else [*likely, *_ranked_by_words(entries, text)]
    kept = [name for name in dict.fromkeys([*first, *ranked]) if name in entries][:LIKELIEST]
    return {name: entries[name] for name in kept}


def _ranked_by_words(entries: Mapping[_Key, Flow | KnowledgeIntent], text: str) -> list[_Key]:
    """Every name, those whose entry shares most with the text first."""
    names = list(entries)
    documents = (" ".join([*examples_of(each), *wordings(each.description)]) for each in entries.values())
    hits = _index(tuple(documents)).rank(text)
    return list(dict.fromkeys([*(names[hit.index] for hit in hits), *names]))


@lru_cache(maxsize=8)
def _index(documents: tuple[str, ...]) -> SearchIndex:
    return SearchIndex(documents)


def prompt_inputs(state: DialogueState, menu: Shortlist, flows: Mapping[str, Flow]) -> dict[str, str]:
    """`flows` is the whole bot's, since a listed flow may call one that is not listed."""
    message = state.heard
    return {
        "available_flows_json": dump_json([_flow(name, each, flows) for name, each in menu.flows.items()]),
        "knowledge_intents_json": dump_json([_intent(name, each) for name, each in menu.intents.items()]),
        "active_task_json": dump_json(_active_task(state, flows)),
        "interrupted_tasks_json": dump_json([_task(run, flows) for run in state.paused]),
        "focused_object_json": dump_json(_focus(state)),
        "current_conversation": transcript([*state.recent, Line(role="user", text=message)]),
        "user_message": message,
    }


def _stable(text: Text | None) -> str:
    """A text in its first language and not the customer's, so that this part of the prompt never changes."""
    return in_language(text or "", "")


def _filled_in(**fields: Json) -> JsonObject:
    return {name: value for name, value in fields.items() if value}


def _flow(name: str, flow: Flow, flows: Mapping[str, Flow]) -> JsonObject:
    slots = {key: _slot(slot) for key, slot in slots_of(flow, flows).items() if not slot.closed}
    about = _filled_in(name=flow.name, description=_stable(flow.description), examples=_examples(flow))
    return {"id": name, **about, "slots": slots}


def _intent(name: str, intent: KnowledgeIntent) -> JsonObject:
    about = _filled_in(id=name, description=_stable(intent.description), examples=_examples(intent))
    return about | _filled_in(needs_focus=intent.needs_focus)


def _examples(entry: Flow | KnowledgeIntent) -> list[str]:
    """The first and the last, which in a bot with two languages tends to be one of each."""
    return list(dict.fromkeys([*entry.examples[:1], *entry.examples[-1:]]))


def _slot(slot: Slot) -> JsonObject:
    item = slot.items if isinstance(slot, ListSlot) else slot
    fixed = item.choices if isinstance(item, ChoiceSlot) and not isinstance(item.choices, str) else ()
    return _filled_in(
        type=getattr(slot, "type", None),
        description=_stable(slot.description),
        pattern=item.pattern if isinstance(item, TextSlot) else None,
        choices=[option.value for option in fixed[:_MOST_OPTIONS]],
        optional=slot.optional,
    )


def _task(run: FlowRun, flows: Mapping[str, Flow]) -> JsonObject:
    """Slots that are closed to the planner are hidden from it too."""
    slots: Mapping[str, Slot] = slots_of(flows[run.flow], flows) if run.flow in flows else {}
    closed = {run.nested.get(name, name) for name, slot in slots.items() if slot.closed}
    return {"flow": run.flow, "slots": {key: value for key, value in run.slots.items() if key not in closed}}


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


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    description: str
    example: str
    guess: Guess | None = None


def labels_for(situation: Situation, menu: Shortlist, likely: Sequence[Guess] = ()) -> list[Label]:
    """The few likeliest labels, each with its example that is most like the message.

    The likeliest comes last, because a small model leans towards what it has just read.
    """
    entries, text = Catalog(menu.flows, menu.intents, situation.lexicon).entries, situation.text
    ranked = [*likely, *_ranked_by_words(entries, text)] if len(likely) < _MOST_LABELS else likely
    labels = [
        Label(
            _name(guess, menu), in_language(entry.description, "en"), _example(entry, situation.said), guess
        )
        for guess in reversed(list(dict.fromkeys(ranked))[:_MOST_LABELS])
        if (entry := entries.get(guess))
    ]
    if situation.expects_free_text:
        labels.append(Label(_ANSWER, f"Tells us the {situation.form.asked}.", ""))
    greeting = default_text("greeting", "zh" if is_unspaced(text) else situation.state.language or "en")
    return [Label(_CHITCHAT, "Greetings, thanks and small talk.", greeting), *labels]


def _name(guess: Guess, menu: Shortlist) -> str:
    is_taken = guess.name in (_ANSWER, _CHITCHAT) or (guess.kind == "knowledge" and guess.name in menu.flows)
    return f"{guess.kind}_{guess.name}" if is_taken else guess.name


def _example(entry: Flow | KnowledgeIntent, said: Utterance) -> str:
    terms, script = ngrams(said.text, said.lexicon).keys(), is_unspaced(said.text)
    likeness = {each: len(terms & ngrams(each, said.lexicon)) for each in examples_of(entry)}
    return max(likeness, key=lambda each: (is_unspaced(each) == script, likeness[each]))


def plan_for_label(label: Label, situation: Situation) -> TurnPlan:
    """No label is a yes, so a small model can never confirm a write."""
    if situation.state.question and (by_form := understand(situation)):
        return by_form.plan
    if label.name == _CHITCHAT:
        return TurnPlan(chitchat=ChitchatTurnPlan())
    if label.guess in (None, Guess("flow", situation.running or "")) and (answer := as_an_answer(situation)):
        return answer.plan
    return TurnPlan() if label.guess is None else plan_for_guess(situation, label.guess)


def fills_tracks_blindly(plan: TurnPlan, said: Utterance) -> bool:
    """Whether a plan has all three tracks for a message too short to mean three things."""
    return len(said.clauses) < len(plan.tracks) == 3


def plan_schema(menu: Shortlist, flows: Mapping[str, Flow]) -> JsonObject:
    """Only the bot's own flows, slots and intents fit. What an empty track means is for the validator."""
    commands = [_command(name) for name in _BARE_COMMANDS]
    if menu.flows:
        flow = {"enum": list(menu.flows)}
        commands = [
            _command("start_flow", flow=flow),
            _command("set_slots", slots=_slots(menu.flows.values(), flows)),
            _command("confirm", answer={"type": "boolean"}),
            _command("resume_flow", optional={"flow": {"enum": [*menu.flows, None]}}),
            _command("cancel_flow", optional={"flow": {"enum": [*menu.flows, None]}}),
            _command("choose_flow", flows={"type": "array", "items": flow}),
            *commands,
        ]
    intents = {"items": {"enum": list(menu.intents)}, "maxItems": _MOST} if menu.intents else {"maxItems": 0}
    tracks = {
        "task": _object({"commands": {"type": "array", "items": {"anyOf": commands}, "maxItems": _MOST}}),
        "knowledge": _object({"intents": {"type": "array", **intents}}),
        "chitchat": _object({}),
    }
    return _object({name: {"anyOf": [_NULL, track]} for name, track in tracks.items()})


def label_schema(labels: Iterable[Label]) -> JsonObject:
    return _object({"intent": {"enum": [label.name for label in labels]}}, ["intent"])


def _object(properties: JsonObject, required: Iterable[str] = ()) -> JsonObject:
    needed = {"required": list(required)} if required else {}
    return {"type": "object", "properties": properties, **needed, "additionalProperties": False}


def _command(name: str, optional: JsonObject | None = None, **required: JsonObject) -> JsonObject:
    return _object({"command": {"const": name}, **required, **(optional or {})}, ["command", *required])


def _slots(listed: Iterable[Flow], flows: Mapping[str, Flow]) -> JsonObject:
    """Any slot also takes the customer's words: forced to fit, a model would bend them to a wrong value."""
    forms: dict[str, list[JsonObject]] = {}
    for flow in listed:
        for name, slot in slots_of(flow, flows).items():
            if not slot.closed:
                known = forms.setdefault(name, [{"type": "string"}, _NULL])
                if (form := slot.json_schema()) not in known:
                    known.insert(-2, form)
    return _object({name: {"anyOf": each} for name, each in forms.items()})
