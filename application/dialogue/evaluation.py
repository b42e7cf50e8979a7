"""Measure how well a bot recognises labelled opening messages."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from ...domain.dialogue.conversation.messages import UserMessage
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn_plan import StartFlow
from ...domain.jsonvalue import JsonObject
from .dialogue_engine import DialogueEngine

_CONFUSIONS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Recognition:
    """What the planner made of one message."""

    best_guess: str | None
    """The likeliest flow or knowledge intent, whether or not the bot would act on it."""
    acted_on: tuple[str, ...]
    by_model: bool
    failure: str | None


async def recognise(engine: DialogueEngine, text: str) -> Recognition:
    """Plan `text` as the first message of a conversation. No action runs, and nothing is stored."""
    now = datetime.now(engine.bot.zone)
    text = text[: engine.bot.max_message_length]
    planned = await engine.cascade.plan(DialogueState(pending=UserMessage(text=text), updated_at=now), now)
    started = [command.flow for command in planned.plan.commands if isinstance(command, StartFlow)]
    named = (*started, *planned.plan.intents)
    guesses = named or [guess.name for guess in await engine.cascade.ranked(text)]
    acted_on = named if len(planned.plan.tracks) == 1 else ()  # Several tracks get a question.
    return Recognition(next(iter(guesses), None), acted_on, planned.planned_by == "llm", planned.failure)


def summarise(results: Sequence[tuple[str, Recognition]], known: Collection[str]) -> JsonObject:
    """Shares from 0 to 1, or None where there are no rows. A label that is not `known` is out of scope."""
    inside = [(label, seen) for label, seen in results if label in known]
    outside = [seen for label, seen in results if label not in known]
    confusions = Counter((label, seen.best_guess) for label, seen in inside if seen.best_guess != label)
    return {
        "rows": len(results),
        "in_scope": len(inside),
        "accuracy": _share([seen.best_guess == label for label, seen in inside]),
        "acts_on": _share([bool(seen.acted_on) for _, seen in inside]),
        "right_when_it_acts": _share([seen.acted_on == (label,) for label, seen in inside if seen.acted_on]),
        "out_of_scope_declined": _share([not seen.acted_on for seen in outside]),
        "sent_to_model": _share([seen.by_model for _, seen in results]),
        "model_failures": sum(seen.failure is not None for _, seen in results),
        "confusions": [
            {"intent": label, "guess": guess, "count": count}
            for (label, guess), count in confusions.most_common(_CONFUSIONS_SHOWN)
        ],
    }


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
