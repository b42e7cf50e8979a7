"""The form that a planning model's reply must have."""

from collections.abc import Iterable
from functools import lru_cache

from ...jsonvalue import JsonObject
from ..bot.definition import slots_of
from ..conversation.state import DialogueState
from .prompt import Shortlist

_MOST = 10  # Without an end to its lists, a weak model can go on until its context is full.
BARE_COMMANDS = ("skip_question", "explain", "wait", "repeat", "handoff")
_OTHER_COMMANDS = ("set_slots", "confirm", "cancel_flow", "resume_flow")
_NULL = {"type": "null"}
_TEXT = {"anyOf": [{"type": "string"}, _NULL]}


def shown_schema(menu: Shortlist, state: DialogueState) -> JsonObject:
    """Where a server enforces it, a model can give only a label that makes sense now."""
    in_a_task = state.stack or state.question or state.finished or state.clarification
    commands = [*BARE_COMMANDS, *_OTHER_COMMANDS] if in_a_task else ["handoff", "repeat", "wait"]
    speaking = ["answer"] if state.briefing else []
    labels = dict.fromkeys([*menu.flows, *menu.intents, *commands, *speaking, "chitchat", "unclear"])
    opening = {"gist": {"type": "string"}, "label": {"enum": list(labels)}}
    return _object({**opening, **_tracks(menu, may_answer=bool(speaking))})


def plan_schema(menu: Shortlist) -> JsonObject:
    """Only the bot's own flows, slots and intents fit. What an empty track means is for the validator."""
    return _object({"gist": _TEXT, "label": _TEXT, **_tracks(menu, may_answer=True)})


@lru_cache(maxsize=16)
def _tracks(menu: Shortlist, *, may_answer: bool) -> JsonObject:
    commands = [_command(name) for name in BARE_COMMANDS]
    if menu.flows:
        flow = {"enum": list(menu.flows)}
        commands = [
            _command("start_flow", flow=flow),
            _command("set_slots", slots=_slots(menu)),
            _command("confirm", answer={"type": "boolean"}),
            _command("resume_flow", optional={"flow": {"enum": [*menu.flows, None]}}),
            _command("cancel_flow", optional={"flow": {"enum": [*menu.flows, None]}}),
            _command("choose_flow", flows={"type": "array", "items": flow}),
            *commands,
        ]
    intents = {"items": {"enum": list(menu.intents)}, "maxItems": _MOST} if menu.intents else {"maxItems": 0}
    answer = {"answer": _TEXT} if may_answer else {}
    tracks = {
        "task": _object({"commands": {"type": "array", "items": {"anyOf": commands}, "maxItems": _MOST}}),
        "knowledge": _object({"intents": {"type": "array", **intents}, **answer}),
        "chitchat": _object({}),
    }
    return {name: {"anyOf": [_NULL, track]} for name, track in tracks.items()}


def label_schema(names: Iterable[str]) -> JsonObject:
    return _object({"intent": {"enum": list(names)}}, ["intent"])


def _object(properties: JsonObject, required: Iterable[str] = ()) -> JsonObject:
    needed = {"required": list(required)} if required else {}
    return {"type": "object", "properties": properties, **needed, "additionalProperties": False}


def _command(name: str, optional: JsonObject | None = None, **required: JsonObject) -> JsonObject:
    return _object({"command": {"const": name}, **required, **(optional or {})}, ["command", *required])


def _slots(menu: Shortlist) -> JsonObject:
    """Any slot also takes the customer's words: forced to fit, a model would bend them to a wrong value."""
    forms: dict[str, list[JsonObject]] = {}
    for flow in menu.flows.values():
        for name, slot in slots_of(flow, menu.every_flow).items():
            if not slot.closed:
                known = forms.setdefault(name, [{"type": "string"}, _NULL])
                if (form := slot.json_schema()) not in known:
                    known.insert(-2, form)
    return _object({name: {"anyOf": each} for name, each in forms.items()})
