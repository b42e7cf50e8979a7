"""The labels of a Schema-Guided dialogue, and the plan that they give for each of the user's turns."""

from dataclasses import dataclass

from turnplan import TurnPlan

from .sgd_bot import ANY, slot_names, topic


@dataclass(frozen=True)
class Acts:
    """The dialogue acts of one turn."""

    acts: list[dict]

    def has(self, *kinds):
        return any(act["act"] in kinds for act in self.acts)

    def named(self, kind):
        return [act for act in self.acts if act["act"] == kind]

    def values(self, kind):
        """The canonical value of each slot. An act with several only lists choices."""
        acts = (act for act in self.named(kind) if len(act["canonical_values"]) == 1)
        return {act["slot"]: act["canonical_values"][0] for act in acts}


@dataclass(frozen=True)
class Exchange:
    """A turn of the user, between two of the recorded system."""

    before: Acts
    text: str
    user: Acts
    intent: str
    state: dict[str, str]
    """The labelled values of the service, which include those accepted earlier in the dialogue."""
    canonical: dict[str, str]
    """The canonical form of each spelling so far, by its lower case."""
    reply: Acts
    call: dict | None


def exchanges(dialogue):
    turns, before, canonical = dialogue["turns"], Acts([]), {}
    for user, system in zip(turns[::2], turns[1::2], strict=True):
        canonical = canonical | {
            spelling.lower(): value
            for act in before.acts + user["acts"]
            for spelling, value in zip(act["values"], act["canonical_values"], strict=True)
        }
        state = {
            slot: canonical.get(spellings[0].lower(), spellings[0])
            for slot, spellings in user["slot_values"].items()
        }
        reply = Acts(system["acts"])
        yield Exchange(
            before=before,
            text=user["utterance"],
            user=Acts(user["acts"]),
            intent=user["active_intent"],
            state=state,
            canonical=canonical,
            reply=reply,
            call=system["service_call"],
        )
        before = reply


def plan_for(exchange, intents, *, carry_over=True):
    """Reads neither the reply nor the call. With `carry_over`, a task starts with the labelled state."""
    commands = _yes_or_no(exchange)
    values = _given(exchange)
    if _starts_a_task(exchange):
        commands.append({"command": "start_flow", "flow": exchange.intent})
        values = exchange.state | values if carry_over else values
    known = slot_names(intents[exchange.intent]) if exchange.intent in intents else []
    if slots := {name: None if value == ANY else value for name, value in values.items() if name in known}:
        commands.append({"command": "set_slots", "slots": slots})
    topics = [topic(act["service"], act["slot"]) for act in exchange.user.named("REQUEST")]
    return TurnPlan.from_dict(
        {
            "task": {"commands": commands} if commands else None,
            "knowledge": {"intents": topics} if topics else None,
            "chitchat": None if commands or topics else {},
        }
    )


def _yes_or_no(exchange):
    before, user = exchange.before, exchange.user
    if _offers_other_values(before) and not user.has("AFFIRM"):
        return [{"command": "cancel_flow"}]
    if (before.has("CONFIRM") or _offers_other_values(before)) and user.has("AFFIRM", "NEGATE"):
        return [{"command": "confirm", "answer": user.has("AFFIRM")}]
    return []


def _given(exchange):
    """What the user said, and what they agreed to when a question proposed a value."""
    accepted = exchange.before.values("REQUEST") if exchange.user.has("AFFIRM") else {}
    return accepted | exchange.user.values("INFORM")


def _starts_a_task(exchange):
    user = exchange.user
    if user.has("INFORM_INTENT", "AFFIRM_INTENT"):
        return True
    # New values for a search are a correction to it; after a failed transaction they are a new try.
    return exchange.before.has("NOTIFY_FAILURE") if user.has("INFORM") else user.has("REQUEST_ALTS")


def _offers_other_values(acts):
    return acts.has("NOTIFY_FAILURE") and acts.has("OFFER")
