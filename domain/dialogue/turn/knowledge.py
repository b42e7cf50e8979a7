"""The parts of answering a question that need no search and no model."""

from collections.abc import Mapping
from typing import Any, cast

from ...language.text import base_language
from ..bot.definition import KnowledgeIntent
from ..bot.templates import Variables, as_text, evaluate, fill, render
from ..planning.rules.small_talk import Kind
from ..replies.clarifying import say_abilities
from ..replies.draft import Draft
from ..slots import in_language


def variables_for(draft: Draft, intent: KnowledgeIntent, question: str) -> dict[str, Any]:
    """What an intent's texts can read, and its action can take by name."""
    state = draft.state
    card = state.focused(intent.needs_focus) if intent.needs_focus else state.focus
    by_type = {f"{card['type']}_id": card.get("id")} if card else {}
    return {
        **state.memory,
        **(card or {}),
        **by_type,
        "focus": card,
        "question": question,
        "user": state.user,
    }


def say_answer(draft: Draft, intent: KnowledgeIntent, variables: Variables) -> None:
    """Say the fixed answer, or else the `result` of the intent's action."""
    language, result = draft.language, variables.get("result")
    data = (
        evaluate(intent.data, variables)
        if isinstance(intent.data, str)
        else fill(intent.data, language, variables)
    )
    if intent.answer:
        text = render(intent.answer, language, variables)
    elif isinstance(result, dict):
        text = _read_out(cast(dict[str, Any], result), draft)
    else:
        text = as_text(result)
    draft.say(text or draft.text("no_answer"), data=data)


def say_no_answer(draft: Draft) -> None:
    """Once in a reply, however many topics had nothing."""
    text = draft.text("no_answer")
    if all(each.text != text for each in draft.messages):
        draft.say(text, [draft.person_button()])


def _read_out(result: Mapping[str, Any], draft: Draft) -> str:
    languages = {base_language(code) for code in (*draft.bot.languages, "en", "zh")}
    if languages & {base_language(key) for key, value in result.items() if isinstance(value, str)} - {"id"}:
        return as_text(in_language(result, draft.language))
    return "\n".join(f"{key}: {as_text(value)}" for key, value in result.items())


def sources_of(intent: KnowledgeIntent, language: str) -> tuple[str, ...]:
    """The intent's documents in this language."""
    named = intent.documents
    return named[in_language({code: code for code in named}, language)] if isinstance(named, dict) else named


def say_small_talk(draft: Draft, kind: Kind, written: str | None = None) -> None:
    """A short reply. If nothing is under way, an opening is followed by what the bot can do."""
    name = in_language(draft.bot.name, draft.language) if draft.bot.name else ""
    text = written or draft.text("small_talk" if kind == "other" else kind, name=name)
    if kind in ("thanks", "goodbye") or written or draft.state.stack or draft.messages:
        draft.say(text)
    else:
        say_abilities(draft, lead=text)
