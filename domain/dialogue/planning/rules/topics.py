"""The topic of a question, where resemblance to the examples settles nothing or misleads."""

from ....language.phrases import plain_words
from ....language.words import grammar, values
from ...bot.definition import KnowledgeIntent
from ...conversation.turn_plan import StartFlow
from ...matching.matcher import Match
from .cards import typed_card
from .catalog import Catalog, says_something
from .sentences import clauses_of, is_question
from .situation import Guess, Situation, Understood
from .small_talk import is_small_talk


def likely_topic(situation: Situation, catalog: Catalog, match: Match) -> Understood | None:
    """One of the best guesses, if its documents cover the question or its card is what is asked about."""
    clauses = [each for each in clauses_of(situation.text) if says_something(each.words)]
    if not is_question(situation.text) or sum(not is_small_talk(each.text) for each in clauses) > 1:
        return None
    for place, guess in enumerate(catalog.best_options(match)):
        topic = catalog.entries[guess]
        if isinstance(topic, KnowledgeIntent) and _fits(topic, situation, catalog, is_best=place == 0):
            return _about(guess)
    return None


def _fits(topic: KnowledgeIntent, situation: Situation, catalog: Catalog, *, is_best: bool) -> bool:
    if kind := topic.needs_focus:
        points_at_it = is_best and situation.state.focused(kind) and grammar.IT.search(situation.words)
        return bool(points_at_it or typed_card(situation.text, kind, situation))
    # "Has mine been sent?" has the words of the rules on sending, and is about one order.
    is_personal = values.ID_LIKE.search(situation.words) or grammar.MINE.search(situation.words)
    return (is_best or not is_personal) and catalog.covers(topic, situation.text)


def unless_only_asking(
    understood: Understood, situation: Situation, catalog: Catalog, match: Match
) -> Understood:
    """To ask when a deposit comes back is not to ask for it, unless the flow's examples are put so too."""
    match understood.plan.commands, understood.plan.intents:
        case (StartFlow(flow=flow),), () if _asks_for_a_figure(situation.text):
            topic = next((each for each in catalog.best_options(match) if each.kind == "knowledge"), None)
            is_usual = any(map(_asks_for_a_figure, situation.flows[flow].examples))
            is_alone = len(clauses_of(situation.text)) == 1
            return _about(topic) if topic and is_alone and not is_usual else understood
        case _:
            return understood


def _asks_for_a_figure(text: str) -> bool:
    return is_question(text) and grammar.FOR_A_FIGURE.found_in(plain_words(text))


def _about(topic: Guess) -> Understood:
    return Understood(topic.plan, sure=False, by="examples")
