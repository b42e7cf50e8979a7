"""A model may tell what the data shows to have happened. It may never report a write of its own making."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import cast

from ...jsonvalue import Json, JsonObject
from ...language.deeds import ANY, VAGUE, Deeds, Telling
from ...language.figures import visible
from ...language.packs import every_language
from ...language.phrases import made_of, plain_words
from ...language.spans import between
from ...language.text import appears_in, is_unspaced
from .entries import Entry, entries_in, pointed_at
from .grounds import Grounds
from .identifiers import ID_LIKE


@dataclass(frozen=True, slots=True)
class _Record:
    """One thing in some data, such as an order, and what it shows to have been done."""

    deeds: frozenset[str]
    words: str
    """Its own values, and those of the records around it."""
    is_own: bool = False
    entry: Entry | None = None
    """The entry of a list that it is a part of."""

    def shows(self, telling: Telling, things: set[str]) -> bool:
        """Whether it bears a telling out. A vague "processed" needs the thing it is said of, or that word."""
        if telling.deed not in VAGUE:
            return telling.deed in self.deeds
        if not self.deeds.isdisjoint(things):
            return True
        is_stated = telling.deed in self.deeds and (telling.deed != ANY or telling.word in self.words)
        return is_stated or (self.is_own and not things)


@dataclass(frozen=True)
class Evidence:
    data: Sequence[Json]
    """What the model was shown of the customer's affairs. A policy or a customer's word proves nothing."""
    written: Sequence[str] = ()
    """The name, the values and the last words of a task of this conversation that has written."""
    subjects: Sequence[str] = ()
    """Texts that may hold the id of what the conversation is about, the likeliest first."""
    is_pending: bool = False
    """A task is open or about to start, so a bare "it is cancelled" would be taken to be about that."""
    grounds_of: Callable[[Entry], Grounds] | None = None
    """Lets a figure point at an entry, as a name does."""

    def false_claim(self, text: str) -> str | None:
        """The first sentence that tells of a deed which nothing bears out."""
        folded = _folded(text)
        tellings = [each for deeds in _languages() for each in deeds.tellings(folded)]
        # One word may be two deeds, as "devuelto" is, and either will do.
        true = {replace(each, deed="") for each in tellings if self._is_true(each, folded)}
        return next((each.sentence.strip() for each in tellings if replace(each, deed="") not in true), None)

    def _is_true(self, telling: Telling, text: str) -> bool:
        things = {deed for each in _languages() for deed in each.named(telling.sentence)}
        if telling.deed in VAGUE and not things and self._is_history(telling):
            return True
        if telling.voice == "own" and telling.deed not in VAGUE and _has_a_date(telling.clause):
            telling = replace(telling, voice="past")  # The data can show that "we refunded it on 8 March".
        is_own = telling.voice == "own"
        showing = [
            each for each in (*self._own, *(() if is_own else self._records)) if each.shows(telling, things)
        ]
        named = _subjects_of(telling) or _ids(telling.sentence)[:1] or _ids(text)[:1]
        rivals, subject = self._rivals(showing), (not is_own and telling.before) or telling.clause
        if not named and (meant := self._meant(rivals, subject)):
            return any(meant)
        if about := [each for each in named or self._implied if self._is_known(each)]:
            is_shown = all(any(appears_in(name, each.words) for each in showing) for name in about)
            return is_shown and bool(named or not (is_own and self.is_pending))
        is_dated = telling.voice in ("past", "present") and _has_a_figure(telling.sentence)
        if not showing or (self.is_pending and not is_dated):
            return False
        if meant := self._meant(rivals, telling.sentence, *self.subjects):
            return any(meant)
        # That one of several has been cancelled does not show that "it" has been.
        return telling.voice == "past" or any(each.entry is None for each in showing) or all(rivals.values())

    def _rivals(self, showing: Sequence[_Record]) -> dict[Entry, bool]:
        """The entries of each list in which one shows the deed, and whether each of them does."""
        told = " ".join(each.words for each in showing if each.entry is None)
        shown = {each.entry for each in showing if each.entry}
        shown |= {each for each in self._entries if each.id and appears_in(each.id, told)}
        lists = {id(each.among) for each in shown}
        return {each: each in shown for each in self._entries if id(each.among) in lists}

    def _meant(self, rivals: Mapping[Entry, bool], *texts: str) -> list[bool]:
        """Whether each entry that is pointed at shows the deed. The first text to point at any decides."""
        found = (pointed_at(_folded(text), list(rivals), self.grounds_of) for text in texts)
        return [rivals[each] for each in next(filter(None, found), list[Entry]())]

    def _is_history(self, telling: Telling) -> bool:
        """Whether it only tells history, as "it was placed in March" does. Data seldom has such words."""
        if telling.voice == "lately":
            return _has_a_figure(telling.sentence) and not self.is_pending
        return telling.voice == "past" or (telling.voice == "present" and not self.is_pending)

    @cached_property
    def _implied(self) -> list[str]:
        """The id of what "it" is."""
        found = (name for each in self.subjects for name in _ids(_folded(each)))
        return list(islice(filter(self._is_known, found), 1))

    def _is_known(self, name: str) -> bool:
        return any(appears_in(name, each.words) for each in (*self._own, *self._records))

    @cached_property
    def _own(self) -> list[_Record]:
        words = _folded(" | ".join(self.written))
        named = {deed for each in _languages() for deed in each.named(words.replace("_", " "))}
        return [_Record(frozenset(named | _deeds_in(words)), words, is_own=True)] if self.written else []

    @cached_property
    def _records(self) -> list[_Record]:
        entries = {id(each.value): each for each in self._entries}
        return [record for each in self.data for record in _records(each, "", entries)]

    @cached_property
    def _entries(self) -> list[Entry]:
        return [entry for each in self.data for entry in entries_in(each)]


def _records(
    value: Json, around: str, listed: Mapping[int, Entry], entry: Entry | None = None
) -> Iterator[_Record]:
    entry = entry or listed.get(id(value))
    if isinstance(value, str):
        for line in _folded(value).splitlines():
            yield _Record(frozenset(_deeds_in(line)), f"{around} {line}", entry=entry)
    elif isinstance(value, list):
        for each in cast(list[Json], value):
            yield from _records(each, around, listed, entry)
    elif isinstance(value, dict):
        entries = cast(JsonObject, value)
        plain = (str(each) for each in entries.values() if not isinstance(each, dict | list))
        words = " | ".join([around, *(_folded(each) for each in plain if "\n" not in each)])
        for key, each in entries.items():
            inner = f"{words} {_folded(key)}"
            yield _Record(
                frozenset(_deeds_of_entry(_folded(key), each)), f"{inner} {_ids_within(each)}", entry=entry
            )
            yield from _records(each, inner, listed, entry)


def _deeds_of_entry(key: str, value: Json) -> set[str]:
    """The deeds that a field shows, such as `"cancelled_on": "2030-03-03"` or `"type": "refund"`."""
    if not value or (isinstance(value, str) and every_language().words.no.has(_folded(value))):
        return set()
    text = _folded(str(value))
    nouns = (text, key) if any(map(str.isdigit, text)) else (text,)
    return _deeds_in(key) | {deed for each in _languages() for noun in nouns for deed in each.thing(noun)}


def _ids_within(value: Json) -> str:
    return " ".join(_ids(_folded(str(cast(object, value))))) if isinstance(value, dict | list) else ""


def _deeds_in(folded: str) -> set[str]:
    return {deed for each in _languages() for deed in each.borne_out_by(folded)}


def _ids(folded: str) -> list[str]:
    """What may be ids in a text, other than years."""
    found = (folded[start:end] for start, end in ID_LIKE.spans(folded))
    return [each for each in found if not (each.isdecimal() and len(each) == 4)]


def _subjects_of(telling: Telling) -> list[str]:
    """The last ids before its word that are listed together, as in "A1 and A2 were cancelled"."""
    text, listing, ids = telling.before, every_language().words.listing, list[str]()
    spans = ID_LIKE.spans(text)
    for span, gap in zip(spans, between(text, spans), strict=False):
        ids = [*(ids if made_of(plain_words(gap), listing) else ()), *_ids(text[slice(*span)])]
    return ids


def _has_a_figure(folded: str) -> bool:
    return any(map(str.isdigit, ID_LIKE.removed_from(folded)))


def _has_a_date(folded: str) -> bool:
    return any(each.value.month and each.value.day for each in every_language().moments(folded, ""))


def _folded(text: str) -> str:
    """The text in lower case. Accents are kept: they tell "cancelé" from "cancele"."""
    text, lexicon = visible(text).lower(), every_language()
    return lexicon.respelled(text) if is_unspaced(text) else text


def _languages() -> Iterable[Deeds]:
    """The deeds of every pack, since a model may write in a language that the bot does not have."""
    return (pack.language.deeds for pack in every_language().packs.values())
