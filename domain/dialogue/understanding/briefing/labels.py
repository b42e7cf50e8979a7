"""The compact form, for small models: the model picks one label, and the rules read the values."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....jsonvalue import JsonObject
from ...bot import Flow, KnowledgeIntent
from ...slots.text import has_han, in_language
from ...turn_plan import ChitchatTurnPlan, TurnPlan
from ..catalog import examples_of
from ..requests import commands_for
from ..rules import as_an_answer
from ..situation import Guess, Situation
from .shortlist import Menu, ranked_by_words

MOST_LABELS = 12
_ANSWER, _CHITCHAT = "answer", "chitchat"


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    description: str
    example: str
    guess: Guess | None = None


def labels_for(situation: Situation, menu: Menu, likely: Sequence[Guess] = ()) -> list[Label]:
    """The labels in the bot's own order, each with one example in the message's script."""
    entries: dict[Guess, Flow | KnowledgeIntent] = {
        **{Guess("flow", name): flow for name, flow in menu.flows.items() if flow.startable},
        **{Guess("knowledge", name): intent for name, intent in menu.intents.items()},
    }
    names = {guess: _name(guess, menu) for guess in entries}
    if len(entries) > MOST_LABELS:
        by_words = (
            [] if likely else ranked_by_words({names[k]: v for k, v in entries.items()}, situation.text)
        )
        kept = [*(names[guess] for guess in likely), *by_words][:MOST_LABELS]
        entries = {guess: entry for guess, entry in entries.items() if names[guess] in kept}
    in_chinese = has_han(situation.text)
    labels = [
        Label(names[guess], in_language(entry.description, "en"), _example(entry, in_chinese), guess)
        for guess, entry in entries.items()
    ]
    if situation.expects_free_text and situation.form.asked:
        labels.append(Label(_ANSWER, f"Tells us the {situation.form.asked}.", ""))
    return [
        Label(_CHITCHAT, "Greetings, thanks and small talk.", "你好" if in_chinese else "Hello!"),
        *labels,
    ]


def _name(guess: Guess, menu: Menu) -> str:
    is_taken = guess.name in (_ANSWER, _CHITCHAT) or (guess.kind == "knowledge" and guess.name in menu.flows)
    return f"{guess.kind}_{guess.name}" if is_taken else guess.name


def _example(entry: Flow | KnowledgeIntent, in_chinese: bool) -> str:
    examples = examples_of(entry)
    return next((each for each in examples if has_han(each) == in_chinese), examples[0])


def label_schema(labels: Sequence[Label]) -> JsonObject:
    return {
        "type": "object",
        "properties": {"intent": {"enum": [label.name for label in labels]}},
        "required": ["intent"],
        "additionalProperties": False,
    }


def plan_for_label(label: Label, situation: Situation) -> TurnPlan:
    """No label is a yes, so a small model can never confirm a write."""
    if label.name == _CHITCHAT:
        return TurnPlan(chitchat=ChitchatTurnPlan())
    if label.guess in (None, Guess("flow", situation.running or "")) and (answer := as_an_answer(situation)):
        return answer.plan
    if label.guess is None:
        return TurnPlan()
    if label.guess.kind == "knowledge":
        return label.guess.plan
    return TurnPlan.of(*commands_for(situation, label.guess.name, situation.text))
