"""Text: free, or of a set form such as an order number.

A bot's own regular expressions are matched in any letter case and width, and within a time limit.
"""

import re
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias

import regex
from pydantic import AfterValidator, Field

from ...jsonvalue import Json, JsonObject
from ...language.spans import Mention, longest_first
from ...language.text import UNSPACED, narrow
from .base import InvalidValue, Slot, SlotContext
from .defaults import TextKind

_TOPICS: dict[TextKind | None, tuple[str, ...]] = {
    "person": ("name", "recipient"),
    "address": ("address",),
    "reason": ("reason",),
}
_SECONDS = 0.25  # A pattern that backtracks without end must not stop the bot.
_ANCHORS = re.compile(r"^(?:\^|\\A|\\b)|(?<!\\)(?:\$|\\[Zzb])$")
_FLAGS = re.compile(r"^\(\?[aimsux]+\)")
_SPACED = [
    re.compile(rf"(?<![A-Za-z0-9]){start}\d+(?:[ -]\d+){{0,5}}(?![A-Za-z0-9])")
    for start in (r"(?:[A-Za-z]{1,3}[ -]|\(\d+\) ?)", "")
]
_DIGIT = re.compile(r"\d")
_EDGE = r"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))"
_SEPARATOR = re.compile(r"[\s()-]")
_WORD = re.compile(r"(?<!\S)[A-Za-z][a-z']+[,:]?(?!\S)")
_BESIDE_AN_EMAIL = re.compile(f"[{UNSPACED}。、]")


@cache
def _compiled(pattern: str, flags: int = 0) -> Any:
    """By `regex`, which unlike `re` takes a time limit. Its stubs leave that untyped."""
    return regex.compile(pattern, flags)


def _compiles(pattern: str) -> str:
    try:
        _compiled(pattern)
    except regex.error as error:
        raise ValueError(f"This is not a regular expression: {error}.") from None
    return pattern


Pattern: TypeAlias = Annotated[str, AfterValidator(_compiles)]


@cache
def _searcher(pattern: str) -> Any:
    """The pattern as found inside a sentence. `\\w` is ASCII, or it would run on into the Chinese."""
    body = _ANCHORS.sub("", _FLAGS.sub("", pattern))
    return _compiled(f"{_EDGE}(?:{body}){_EDGE}", regex.IGNORECASE | regex.ASCII)


def _set_apart(text: str) -> str:
    """The text narrowed, and blank of Chinese if it has an @: a loose pattern would take that in."""
    return _BESIDE_AN_EMAIL.sub(" ", narrow(text)) if "@" in text else narrow(text)


def matches_of(pattern: str | None, text: str) -> list[Mention]:
    """The parts of a text that have the pattern's form."""
    if pattern is None:
        return []
    plain = _set_apart(text)
    try:
        spans = [each.span() for each in _searcher(pattern).finditer(plain, timeout=_SECONDS)]
    except (TimeoutError, regex.error):  # Not every pattern can stand inside another.
        return []
    if spans:  # A full stop ends the sentence, even where the pattern would take it.
        spans = [(start, start + len(plain[start:end].rstrip("."))) for start, end in spans]
    elif _DIGIT.search(plain):
        spans = [each.span() for spaced in _SPACED for each in spaced.finditer(plain)]
    else:
        return []
    forms = {each: _in_form(pattern, each) for each in {plain[start:end] for start, end in spans}}
    return longest_first(
        Mention(start, end, form) for start, end in spans if (form := forms[plain[start:end]])
    )


def _in_form(pattern: str, text: str) -> str | None:
    """The text in the letter case and spacing that the pattern wants, if there is one."""
    try:
        if _compiled(pattern).fullmatch(text, timeout=_SECONDS):
            return text
        for spaced in dict.fromkeys((text, _SEPARATOR.sub("", text))):
            for form in dict.fromkeys((spaced, spaced.upper(), spaced.lower(), spaced.title())):
                if form != text and _compiled(pattern).fullmatch(form, timeout=_SECONDS):
                    return form
        return text if _compiled(pattern, regex.IGNORECASE).fullmatch(text, timeout=_SECONDS) else None
    except TimeoutError:
        return None


class TextSlot(Slot):
    """Any text, or with `pattern` a text of that form."""

    type: Literal["text"] = "text"
    pattern: Pattern | None = Field(default=None, description="A regular expression for the whole value.")
    kind: TextKind | None = Field(default=None, description="What free text holds, so that it is recognised.")
    min_length: int = Field(default=1, ge=1)
    max_length: int | None = Field(default=None, ge=1)
    identifier: bool | None = Field(
        default=None, description="A model may only repeat it, never make it up. Default: it has a pattern."
    )

    @property
    def is_identifier(self) -> bool:
        return self.pattern is not None if self.identifier is None else self.identifier

    @property
    def is_free_text(self) -> bool:
        return self.pattern is None

    def names(self, context: SlotContext) -> tuple[str, ...]:
        """Unasked, "my name is Ann" is about the customer, who may not be this person."""
        topics = _TOPICS.get(self.kind, ()) if context.is_asked or self.kind != "person" else ()
        if not topics:
            return super().names(context)
        of_kind = (name for topic in topics for name in (topic, *context.lexicon.names_for(topic)))
        return *super().names(context), *map(context.lexicon.respelled, of_kind)

    def check(self, value: Json, context: SlotContext) -> str:
        if context.vault and value in context.vault.stand_ins and value in context.vault:
            self.check(context.vault[value], replace(context, vault=None))
            return value
        if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
            raise InvalidValue("need_text")
        text: str | None = str(value).strip()
        if self.pattern is not None:
            text = self._as_a_whole(self.pattern, text, context) or self.only_value(text, context)
        if text is None:
            raise InvalidValue("wrong_format")
        if len(text) < self.min_length:
            raise InvalidValue("text_too_short", limit=self.min_length)
        if self.max_length is not None and len(text) > self.max_length:
            raise InvalidValue("text_too_long", limit=self.max_length)
        return text

    def _as_a_whole(self, pattern: str, text: str, context: SlotContext) -> str | None:
        """The whole text as a value, without spaces. A word is not joined to one: "not bo@x.com"."""
        written = narrow(text)
        form = _in_form(pattern, written) if written == _set_apart(text) else None
        is_joined = form is not None and len(form) < len(written) and _WORD.search(written)
        is_a_sentence = is_joined and (
            context.read(text).denies or matches_of(pattern, _WORD.sub("", written))
        )
        return None if is_a_sentence else form

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        return matches_of(self.pattern, text)

    def json_schema(self) -> JsonObject:
        # With the pattern here, a server that enforces schemas would bend a wrong id into a plausible one.
        return {"type": "string"}
