"""The variables of the planning prompt."""

from collections.abc import Mapping

from ....jsonvalue import Json, JsonObject, dump_json
from ....language.text import Text, in_language
from ...bot.definition import Flow, KnowledgeIntent, slots_of
from ...conversation.messages import Line, transcript
from ...conversation.state import DialogueState, FlowRun, Question
from ...slots import ChoiceSlot, ListSlot, Slot, TextSlot
from .shortlist import Shortlist

_MOST_OPTIONS = 50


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
