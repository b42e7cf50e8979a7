"""Texts that lack a language."""

from collections.abc import Iterator, Mapping

from ...language.default_texts import DEFAULT_TEXTS
from ...language.text import base_language
from ..bot.definition import Bot, Flow
from ..bot.steps import walk
from ..slots import ChoiceSlot, ListSlot, Slot
from .findings import Finding, Keys, keys_of

_STEP_TEXTS = ("ask", "why", "confirm", "say", "because")


def check_translations(bot: Bot) -> Iterator[Finding]:
    """A single text stands for every language. A map by language must have them all."""
    for keys, text in _texts(bot):
        if isinstance(text, Mapping):
            has = {code for code, wording in text.items() if wording}
            if missing := [code for code in bot.languages if not {code, base_language(code)} & has]:
                problem = f"The translation into {' and '.join(map(repr, missing))} is missing."
                yield Finding("missing_translation", keys, f"{problem} Add it, or give one text for all.")
    for code in bot.languages:
        lacking = [
            name for name, text in DEFAULT_TEXTS.items() if not _has(code, text, bot.texts.get(name, {}))
        ]
        if lacking:
            problem = (
                f"{len(lacking)} default texts, such as {lacking[0]!r}, have no translation into {code!r}."
            )
            yield Finding(
                "missing_translation", ("languages",), f"{problem} Give them under `texts`.", "warning"
            )


def _has(language: str, *texts: str | Mapping[str, str]) -> bool:
    return any(isinstance(text, str) or language in text or base_language(language) in text for text in texts)


def _texts(bot: Bot) -> Iterator[tuple[Keys, str | Mapping[str, object] | tuple[str, ...] | None]]:
    yield ("name",), bot.name
    yield from ((("texts", name), text) for name, text in bot.texts.items())
    for name, intent in bot.knowledge.items():
        yield from (
            (("knowledge", name, key), getattr(intent, key)) for key in ("name", "answer", "documents")
        )
    for flow in bot.flows.values():
        yield from _flow_texts(flow)


def _flow_texts(flow: Flow) -> Iterator[tuple[Keys, str | Mapping[str, str] | None]]:
    yield from ((("flows", flow.id, key), getattr(flow, key)) for key in ("name", "too_late"))
    for name, slot in flow.slots.items():
        yield from _slot_texts(("flows", flow.id, "slots", name), slot)
    for at, step in walk(flow.steps):
        yield from (((*keys_of(flow.id, at), key), getattr(step, key, None)) for key in _STEP_TEXTS)


def _slot_texts(keys: Keys, slot: Slot) -> Iterator[tuple[Keys, str | Mapping[str, str] | None]]:
    yield from (((*keys, key), getattr(slot, key)) for key in ("name", "why", "invalid"))
    if isinstance(slot, ListSlot):
        yield from _slot_texts((*keys, "items"), slot.items)
    if isinstance(slot, ChoiceSlot) and not isinstance(slot.choices, str):
        for index, option in enumerate(slot.choices):
            # Choices are written as a list or as a map, and only one of these two keys is in the file.
            yield (*keys, "choices", index, str(option.value)), option.label
