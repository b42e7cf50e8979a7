"""Measure how well a bot recognises labelled opening messages, and finds the sections that answer them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from ...domain.dialogue.bot.definition import KnowledgeIntent, lexicon_of, sources_of
from ...domain.dialogue.conversation.messages import UserMessage
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn_plan import StartFlow
from ...domain.dialogue.knowledge.documents import choose, search_for
from ...domain.dialogue.knowledge.query import Query
from ...domain.dialogue.matching.passages import Passage, split_passages
from ...domain.jsonvalue import JsonObject
from .dialogue_engine import DialogueEngine, turn_taker_of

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


@dataclass(frozen=True, slots=True)
class Retrieval:
    """What a search of the right topic made of one question."""

    text: str
    section: str | None
    """The heading that answers it. None if no section does."""
    shown: tuple[str, ...]
    """The headings of what a model is shown."""
    sent: str | None
    """With no model, the heading of the section that is sent."""
    offered: tuple[str, ...]
    """With no model, the headings on buttons."""

    @property
    def is_within_a_tap(self) -> bool:
        return self.section in (self.sent, *self.offered)

    @property
    def sends_another(self) -> bool:
        return self.sent not in (None, self.section)


def headings_of(engine: DialogueEngine, topic: KnowledgeIntent) -> set[str]:
    documents = engine.bot.documents
    return {each.heading for each in split_passages({name: documents[name] for name in sources_of(topic)})}


async def retrieve(
    engine: DialogueEngine, topic: KnowledgeIntent, text: str, section: str | None
) -> Retrieval:
    """Search as a turn does. No model is asked."""
    machine, text = engine.cascade.machine, text[: engine.bot.max_message_length]
    search = turn_taker_of(engine).knowledge
    found = await search.find(search_for(topic, text, machine.detector.detect(text, None)))
    sent, offered = choose(found, Query((text,), lexicon=lexicon_of(engine.bot)), topic)
    return Retrieval(text, section, _headings(found.for_model), sent and sent.heading, _headings(offered))


def summarise_retrieval(results: Sequence[Retrieval]) -> JsonObject:
    answerable = [each for each in results if each.section is not None]
    missed = [each for each in results if each.sends_another or not each.is_within_a_tap]
    return {
        "rows": len(results),
        "reaches_model": _share([each.section in each.shown for each in answerable]),
        "sent": _share([each.sent == each.section for each in answerable]),
        "within_one_tap": _share([each.is_within_a_tap for each in answerable]),
        "another_sent": _share([each.sends_another for each in results]),
        "misses": [
            {"text": each.text, "section": each.section, "sent": each.sent}
            for each in missed[:_CONFUSIONS_SHOWN]
        ],
    }


def _headings(passages: Sequence[Passage]) -> tuple[str, ...]:
    return tuple(passage.heading for passage in passages)


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
