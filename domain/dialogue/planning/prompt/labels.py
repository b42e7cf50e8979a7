"""The compact form, for small models: the model picks one label, and the rules read the values."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....language.terms import ngrams
from ....language.text import has_han, in_language
from ...bot.definition import Flow, KnowledgeIntent
from ...conversation.turn_plan import ChitchatTurnPlan, TurnPlan
from ..rules.catalog import Catalog, examples_of
from ..rules.order import as_an_answer, understand
from ..rules.requests import plan_for_guess
from ..rules.sentences import clauses_of
from ..rules.situation import Guess, Situation
from .shortlist import Shortlist, ranked_by_words

_MOST_LABELS = 4
_ANSWER, _CHITCHAT = "answer", "chitchat"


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
    entries, text = Catalog(menu.flows, menu.intents).entries, situation.text
    ranked = [*likely, *ranked_by_words(entries, text)] if len(likely) < _MOST_LABELS else likely
    labels = [
        Label(_name(guess, menu), in_language(entry.description, "en"), _example(entry, text), guess)
        for guess in reversed(list(dict.fromkeys(ranked))[:_MOST_LABELS])
        if (entry := entries.get(guess))
    ]
    if situation.expects_free_text:
        labels.append(Label(_ANSWER, f"Tells us the {situation.form.asked}.", ""))
    greeting = "你好" if has_han(text) else "Hello!"
    return [Label(_CHITCHAT, "Greetings, thanks and small talk.", greeting), *labels]


def _name(guess: Guess, menu: Shortlist) -> str:
    is_taken = guess.name in (_ANSWER, _CHITCHAT) or (guess.kind == "knowledge" and guess.name in menu.flows)
    return f"{guess.kind}_{guess.name}" if is_taken else guess.name


def _example(entry: Flow | KnowledgeIntent, text: str) -> str:
    said, examples = ngrams(text).keys(), examples_of(entry)
    return max(examples, key=lambda each: (has_han(each) == has_han(text), len(said & ngrams(each))))


def plan_for_label(label: Label, situation: Situation) -> TurnPlan:
    """No label is a yes, so a small model can never confirm a write."""
    if situation.state.question and (by_form := understand(situation)):
        return by_form.plan
    if label.name == _CHITCHAT:
        return TurnPlan(chitchat=ChitchatTurnPlan())
    if label.guess in (None, Guess("flow", situation.running or "")) and (answer := as_an_answer(situation)):
        return answer.plan
    return TurnPlan() if label.guess is None else plan_for_guess(situation, label.guess)


def fills_tracks_blindly(plan: TurnPlan, message: str) -> bool:
    """Whether a plan has all three tracks for a message too short to mean three things."""
    return len(clauses_of(message)) < len(plan.tracks) == 3
