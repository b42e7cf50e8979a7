"""Texts that lack a language, and examples that would point two ways."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from ...language.default_texts import DEFAULT_TEXTS
from ...language.phrases import plain_words
from ...language.text import base_language
from ..bot.definition import Bot
from ..bot.steps import walk
from ..slots import ChoiceSlot, ListSlot, Slot
from .findings import Finding, Keys, keys_of

_Texts: TypeAlias = Iterator[tuple[Keys, str | Mapping[str, object] | tuple[str, ...] | None]]


def check_translations(bot: Bot) -> Iterator[Finding]:
    """A single text stands for every language. A map by language must have them all."""
    for keys, text in _texts(bot):
        if isinstance(text, Mapping):
            has = {code for code, wording in text.items() if wording}
            if missing := [code for code in bot.languages if not {code, base_language(code)} & has]:
                problem = f"The translation into {' and '.join(map(repr, missing))} is missing."
                yield Finding("missing_translation", keys, f"{problem} Add it, or give one text for all.")
    for code in bot.languages:
        lacking = [key for key, text in DEFAULT_TEXTS.items() if not _has(code, text, bot.texts.get(key, {}))]
        if lacking:
            problem = f"{len(lacking)} default texts, such as {lacking[0]!r}, have no translation into"
            message = f"{problem} {code!r}. Give them under `texts`."
            yield Finding("missing_translation", ("languages",), message, "warning")


def _has(language: str, *texts: str | Mapping[str, str]) -> bool:
    return any(isinstance(text, str) or language in text or base_language(language) in text for text in texts)


def _texts(bot: Bot) -> _Texts:
    yield ("name",), bot.name
    yield from ((("texts", name), text) for name, text in bot.texts.items())
    for name, intent in bot.knowledge.items():
        yield from _fields(("knowledge", name), intent, "name", "answer", "documents")
    for flow in bot.flows.values():
        yield from _fields(("flows", flow.id), flow, "name", "too_late")
        for name, slot in flow.slots.items():
            yield from _slot_texts(("flows", flow.id, "slots", name), slot)
        for at, step in walk(flow.steps):
            yield from _fields(keys_of(flow.id, at), step, "ask", "why", "confirm", "say", "because")


def _fields(keys: Keys, part: object, *names: str) -> _Texts:
    return (((*keys, name), getattr(part, name, None)) for name in names)


def _slot_texts(keys: Keys, slot: Slot) -> _Texts:
    yield from _fields(keys, slot, "name", "why", "invalid")
    if isinstance(slot, ListSlot):
        yield from _slot_texts((*keys, "items"), slot.items)
    if isinstance(slot, ChoiceSlot) and not isinstance(slot.choices, str):
        for index, option in enumerate(slot.choices):
            # Choices are written as a list or as a map, and only one of these two keys is in the file.
            yield (*keys, "choices", index, str(option.value)), option.label


def check_examples(bot: Bot) -> Iterator[Finding]:
    owners: dict[str, tuple[str, str]] = {}
    for section, offerings in (("flows", bot.flows), ("knowledge", bot.knowledge)):
        for name, offering in offerings.items():
            for example in offering.examples:
                first = owners.setdefault(plain_words(example) or example, (section, name))
                if first != (section, name):
                    problem = f"The example {example!r} is shared by {first[1]!r} and {name!r}."
                    keys = (section, name, "examples")
                    yield Finding("shared_example", keys, f"{problem} Keep it in one.", about=example)
