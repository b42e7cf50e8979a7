"""A bot made from the Schema-Guided Dialogue schema, and from nothing else."""

import re
from decimal import Decimal

from turnplan import Context, Refused, tool

ANY = "dontcare"


def bot_file(schema, asked_first=()):
    """A flow for each intent and a knowledge intent for each result. There are no examples."""
    return {
        "multiple_tracks": "in_order",
        "flows": {
            intent["name"]: _flow(service, intent, asked_first)
            for service in schema
            for intent in service["intents"]
        },
        "knowledge": {
            topic(service["service_name"], slot["name"]): {
                "description": slot["description"],
                "answer": "Here it is.",
            }
            for service in schema
            for slot in service["slots"]
            if not all(slot["name"] in intent["required_slots"] for intent in service["intents"])
        },
    }


def topic(service, slot):
    return f"{service}_{slot}"


def slot_names(intent):
    return [*intent["required_slots"], *intent["optional_slots"]]


def _flow(service, intent, asked_first):
    name, names = intent["name"], slot_names(intent)
    slots = {slot["name"]: _slot(slot) for slot in service["slots"] if slot["name"] in names}
    for slot, default in intent["optional_slots"].items():
        slots[slot] |= {"optional": True} if default == ANY else {"optional": True, "default": default}
    required = intent["required_slots"]
    order = dict.fromkeys([*(slot for slot in asked_first if slot in required), *required])
    steps = [{"collect": slot} for slot in order]
    if intent["is_transactional"]:
        summary = ", ".join(f"{slot} {{{{ shown.{slot} }}}}" for slot in names)
        try_the_offer = {"call": name, "with": {slot: f"offer.{slot}" for slot in names}}
        steps += [
            {"confirm": f"{summary}?"},
            {"action": name, "into": "offer"},
            {"if": "offer", "then": [try_the_offer], "else": [{"say": "Done."}]},
        ]
    else:
        steps += [{"action": name}, {"say": "Here is what I found."}]
    title = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return {"name": title, "description": intent["description"], "slots": slots, "steps": steps}


def _slot(slot):
    return {"description": slot["description"], **_type(slot["name"], slot["possible_values"])}


def _type(name, values):
    """The schema has no types, so they follow from a slot's values or the last word of its name."""
    if set(values) == {"True", "False"}:
        return {"type": "yes_no"}
    if values and all(value.isdigit() for value in values):
        return {"type": "integer", "min": min(map(int, values)), "max": max(map(int, values))}
    if values:
        return {"choices": values}
    last = name.rpartition("_")[2]
    return {"type": last if last in ("date", "time", "amount") else "text"}


def actions(schema):
    return [_action(intent) for service in schema for intent in service["intents"]]


def _action(intent):
    @tool(name=intent["name"], writes=intent["is_transactional"])
    async def call_service(context: Context, **values):
        """Ends as the recorded call did: in success, in failure, or with an offer of other values."""
        reply = context.deps
        if not reply.has("NOTIFY_FAILURE"):
            return None
        if not reply.has("OFFER"):
            raise Refused("That did not work.")
        return as_parameters(values) | reply.values("OFFER")

    return call_service


def as_parameters(values):
    """Slot values as the data set writes them."""
    return {name: _as_text(value) for name, value in values.items() if value is not None}


def _as_text(value):
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return f"{value:%H:%M}" if hasattr(value, "hour") else str(value)
