"""A bot's `mask`: the kinds of value that are hidden wherever a customer types one."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeAlias, cast

import regex
from pydantic import BeforeValidator

from ...jsonvalue import Json, JsonObject
from ...language.lexicon import Lexicon
from ...language.packs import no_such
from ...language.spans import Mention, Span, blanked
from ...language.text import narrow
from . import shapes
from .cues import Cues

_SHAPES: dict[str, Callable[[str], Iterable[Span]]] = {
    "email": shapes.emails,
    "id_card": shapes.id_cards,
    "card": shapes.cards,
    "phone": shapes.phones,
}
"""Where two overlap, the first names the mark."""
_IF_NAMED: dict[str, Callable[[str], Iterable[Span]]] = {
    "id_card": shapes.possible_id_cards,
    "card": shapes.possible_cards,
    "phone": shapes.possible_phones,
}
_CONTACTS = ("phone", "email")
_UNNAMED = "[hidden]"
MARKS = (*(f"[{kind}]" for kind in _SHAPES), _UNNAMED)
_SECONDS = 0.25
_SHORTEST_NUMBER = 7
_PIECE = re.compile(r"[0-9]{3,}")
_LINE_OR_FIELD = re.compile(r'(?<=\n)|(?<=,)(?= ?"[^"\n]{1,60}":)')

Namer: TypeAlias = Callable[[str], str]


def _checked(given: object) -> object:
    """A kind's name, or a pattern: by itself or as `{pattern: ...}`."""
    if isinstance(given, dict) and cast(JsonObject, given).keys() == {"pattern"}:
        given = cast(JsonObject, given)["pattern"]
    elif isinstance(given, str) and given.isascii() and given.isidentifier() and given not in _SHAPES:
        raise ValueError(
            f"{no_such('mask', given, tuple(_SHAPES))} For this very word, write {{pattern: {given}}}."
        )
    if isinstance(given, str):
        try:
            regex.compile(given)
        except regex.error as error:
            raise ValueError(f"This is not a regular expression: {error}.") from None
    return cast(object, given)


Mask: TypeAlias = Annotated[str, BeforeValidator(_checked)]


@dataclass(frozen=True)
class Masks:
    kinds: Sequence[str]
    """Names and patterns."""
    lexicon: Lexicon

    def __bool__(self) -> bool:
        return bool(self.kinds)

    @cached_property
    def outgoing(self) -> "Masks":
        """The masks for what the business writes. The customer must be able to read a number to call."""
        return Masks([each for each in self.kinds if each not in _CONTACTS], self.lexicon)

    def find(self, text: str, about: str = "") -> list[Mention]:
        """What is to be hidden, each with its mark. `about` names what the text is an answer to.

        Where either speaks of a card, a phone or an id card, any number of about that length is hidden,
        unless it is called an order number or is a sum of money.
        """
        if not self.kinds:
            return []
        cues = self._cues
        plain, kinds = cues.plainer(narrow(text)), [kind for kind in _SHAPES if kind in self.kinds]
        found = [
            Mention(*(cues.without_lead_in(plain, span) if kind == "email" else span), f"[{kind}]")
            for kind in kinds
            for span in _SHAPES[kind](plain)
        ]
        if found and "phone" in kinds:  # A card's last group may have been read as the start of one.
            rest = blanked(plain, (each.span for each in found if each.value != "[phone]"), "\0")
            found += [Mention(*span, "[phone]") for span in shapes.phones(rest)]
        for kind in (each for each in kinds if each in _IF_NAMED):
            spans = list(_IF_NAMED[kind](plain))
            if spans and cues.speaks_of(kind, f"{about} {text}"):
                found += [
                    Mention(*span, f"[{kind}]") for span in spans if not cues.is_another_number(plain, span)
                ]
        if "card" in kinds:
            found += [Mention(*span, _UNNAMED) for span in cues.card_codes(plain)]
        for pattern in (each for each in self.kinds if each not in _SHAPES):
            found += [Mention(*span, _UNNAMED) for span in _matches(pattern, narrow(text))]
        return merged(found)

    def hide(self, value: Json, name: Namer | None = None, about: str = "") -> Json:
        """A text, or the texts anywhere in a JSON value. A field's name counts as being said beside it.

        `name` gives what stands for each value, in place of a mark.
        """
        if not self.kinds:
            return value
        if isinstance(value, dict):
            fields = cast(JsonObject, value).items()
            return {
                self.hide(key, name): item
                if self._is_a_reference(str(key), item)
                else self.hide(item, name, str(key))
                for key, item in fields
            }
        if isinstance(value, list | tuple):
            return [self.hide(item, name, about) for item in cast(Sequence[Json], value)]
        if not (isinstance(value, str) or (type(value) is int and len(str(value)) >= _SHORTEST_NUMBER)):
            return value
        text = str(value)
        found = self.find(text, about)
        if name:
            found = [Mention(*each.span, name(text[each.start : each.end])) for each in found]
        return hidden if found and (hidden := replaced(text, found)) != text else value

    def hide_in_prompt(self, text: str, name: Namer) -> str:
        """Each line and each field of JSON by itself, or one "phone" would make one of every long number."""
        return "".join(self.hide(each, name) for each in _LINE_OR_FIELD.split(text))

    def _is_a_reference(self, field: str, value: Json) -> bool:
        """Whether a field holds an order's id or the like. One in ten of those has a card's check digit."""
        is_a_long_number = isinstance(value, str | int) and len(str(value)) >= _SHORTEST_NUMBER
        return is_a_long_number and str(value).isdigit() and self._cues.ends_in_a_reference(field)

    @cached_property
    def _cues(self) -> Cues:
        return Cues(self.lexicon)


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of a JSON value, with each key and each leaf changed."""
    if isinstance(value, Mapping):
        return {change(key): mapped(item, change) for key, item in cast(JsonObject, value).items()}
    if isinstance(value, list | tuple):
        return [mapped(item, change) for item in cast(list[Any], value)]
    return change(value)


def _matches(pattern: str, text: str) -> list[Span]:
    """Where a pattern matches. If the time runs out, that is the whole text."""
    compiled: Any = regex.compile(pattern, regex.IGNORECASE | regex.ASCII * pattern.isascii())
    try:
        return [each.span() for each in compiled.finditer(text, timeout=_SECONDS) if each[0]]
    except TimeoutError:
        return [(0, len(text))]


def merged(found: Iterable[Mention]) -> list[Mention]:
    """The mentions from left to right. Those that overlap become one, so no part of either is left."""
    kept: list[Mention] = []
    for each in sorted(found, key=lambda each: each.start):
        if kept and each.start < kept[-1].end:
            kept[-1] = Mention(kept[-1].start, max(each.end, kept[-1].end), kept[-1].value)
        else:
            kept.append(each)
    return kept


def replaced(text: str, found: Iterable[Mention]) -> str:
    """The text with the value of each mention in its place."""
    pieces: list[str] = []
    at = 0
    for each in merged(found):
        pieces += text[at : each.start], each.value
        at = each.end
    return "".join([*pieces, text[at:]])


@dataclass(frozen=True, slots=True, repr=False)
class Masked:
    """A message with its masked values still in it. Only the rules may read it, since they keep nothing."""

    text: str = ""
    found: Sequence[Mention] = ()

    @property
    def hidden(self) -> str:
        return replaced(self.text, self.found)

    def values(self, mark: str | None = None) -> list[str]:
        typed = (self.text[each.start : each.end] for each in self.found if mark in (None, each.value))
        return list(dict.fromkeys(map(narrow, typed)))

    def hide_in(self, part: str) -> str:
        """Hide the values in a part of the message, which may have been cut through one."""
        part, values = narrow(part), self.values()
        for each in self.found:
            part = part.replace(narrow(self.text[each.start : each.end]), each.value)
        return _PIECE.sub(lambda piece: "" if any(piece[0] in each for each in values) else piece[0], part)
