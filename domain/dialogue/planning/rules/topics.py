"""What a question is about, where the examples settle nothing or mislead: its topic, and its card."""

import re
from collections.abc import Collection

from ....jsonvalue import Json, JsonObject
from ....language.text import fold, narrow
from ....language.utterance import Utterance
from ...bot.definition import KnowledgeIntent
from ...conversation.turn_plan import StartFlow
from ...matching.matcher import Match
from ...slots import Slot, SlotContext, TextSlot
from ...validation.identifiers import ID_LIKE
from .catalog import Catalog
from .situation import Guess, Planned, Situation

_DIGITS = re.compile(r"\d+")


def likely_topic(situation: Situation, catalog: Catalog, match: Match) -> Planned | None:
    """One of the best guesses, if its documents cover the question or its card is what is asked about."""
    said = situation.said
    if not said.is_question or sum(not each.is_small_talk for each in said.clauses if each.telling) > 1:
        return None
    for place, guess in enumerate(catalog.best_options(match)):
        topic = catalog.entries[guess]
        if isinstance(topic, KnowledgeIntent) and _fits(topic, situation, catalog, is_best=place == 0):
            return _about(guess)
    return None


def _fits(topic: KnowledgeIntent, situation: Situation, catalog: Catalog, *, is_best: bool) -> bool:
    if kind := topic.needs_focus:
        points_at_it = is_best and situation.state.focused(kind) and situation.said.says(situation.words.it)
        return bool(points_at_it or typed_card(situation.text, kind, situation))
    # "Has mine been sent?" has the words of the rules on sending, and is about one order.
    is_personal = situation.said.says(ID_LIKE, situation.words.mine)
    return (is_best or not is_personal) and catalog.covers(topic, situation.text)


def unless_only_asking(planned: Planned, situation: Situation, catalog: Catalog, match: Match) -> Planned:
    """To ask when a deposit comes back is not to ask for it, unless the flow's examples are put so too."""
    match planned.plan.commands, planned.plan.intents:
        case (StartFlow(flow=flow),), () if _asks_for_a_figure(situation.said):
            topic = next((each for each in catalog.best_options(match) if each.kind == "knowledge"), None)
            is_usual = any(map(_asks_for_a_figure, map(situation.read, situation.flows[flow].examples)))
            is_alone = len(situation.said.clauses) == 1
            return _about(topic) if topic and is_alone and not is_usual else planned
        case _:
            return planned


def _asks_for_a_figure(said: Utterance) -> bool:
    return said.is_question and said.says(said.words.for_a_figure)


def _about(topic: Guess) -> Planned:
    return Planned(topic.plan, sure=False, planned_by="examples")


def typed_card(text: str, kind: str, situation: Situation) -> JsonObject | None:
    """The card of this type, if the text has the id of exactly one: "is P100 waterproof?"."""
    slots, context = _card_slots(situation), SlotContext(situation.now, lexicon=situation.lexicon)
    found = [(slot.from_focus, each.value) for slot in slots for each in slot.find(text, context)]
    ids = {value for card_type, value in found if card_type == kind}
    if not found and all(slot.from_focus != kind for slot in slots):
        ids = _ids_by_shape(text, situation.state.focused(kind))
    return {"type": kind, "id": ids.pop()} if len(ids) == 1 else None


def _card_slots(situation: Situation) -> Collection[Slot]:
    """A slot that takes a card's id knows the form of such ids. Of those with one pattern, one will do."""
    return {
        (slot.from_focus, slot.pattern if isinstance(slot, TextSlot) else id(slot)): slot
        for flow in situation.flows.values()
        for slot in flow.slots.values()
        if slot.from_focus and slot.is_identifier
    }.values()


def _ids_by_shape(text: str, focused: JsonObject | None) -> set[Json]:
    """Letters and digits. Beside a card, only its like counts: "does it play mp3?" is about that card."""
    words = (narrow(text[start:end]) for start, end in ID_LIKE.spans(fold(text)))
    return {
        word
        for word in words
        if word[0].isalpha() and (focused is None or _shape(word) == _shape(str(focused.get("id"))))
    }


def _shape(word: str) -> str:
    return _DIGITS.sub("0", fold(word))
