"""Which entry of a list a sentence means without giving its id: "your yoga class", "the March bill"."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from ...jsonvalue import Json, JsonObject
from ...language.packs import every_language
from ...language.phrases import Phrases
from ...language.text import is_unspaced, texts_in
from .grounds import Grounds
from .identifiers import ID_LIKE

_LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Entry:
    """One of several records of a kind, such as an order."""

    value: JsonObject
    among: object
    """The same for all entries of one list."""
    key: str = ""

    @cached_property
    def id(self) -> str:
        """The first text of its own that looks like an id."""
        texts = (each for each in (self.key, *self.value.values()) if isinstance(each, str))
        return next((each for each in texts if ID_LIKE.opening(each.lower().lstrip("#"))), "")

    @cached_property
    def names(self) -> set[str]:
        """The words of its short texts. Those that tell of a deed name nothing."""
        lexicon = every_language()
        texts = (lexicon.plain(each) for each in texts_in(self.value) if len(each) <= _LONGEST_NAME)
        words = {word for text in texts for word in text.split() if word.isalpha()}
        deeds = [pack.language.deeds for pack in lexicon.packs.values()]
        return {
            word
            for word in words
            if len(word) > (1 if is_unspaced(word) else 2)
            and not (lexicon.is_function_word(word) or any(each.borne_out_by(word) for each in deeds))
        }


def entries_in(value: Json) -> Iterator[Entry]:
    """The entries of the outermost lists, and tables by id, that hold several records."""
    if isinstance(value, list):
        parts, is_a_listing = [("", each) for each in cast(list[Json], value)], True
    elif isinstance(value, dict):
        parts = list(cast(JsonObject, value).items())
        is_a_listing = any(ID_LIKE.found_in(key.lower()) for key, _ in parts)
    else:
        return
    records = [Entry(cast(JsonObject, each), parts, key) for key, each in parts if isinstance(each, dict)]
    if is_a_listing and len(records) > 1:
        yield from records
    else:
        yield from (entry for _, each in parts for entry in entries_in(each))


def pointed_at(
    text: str, entries: Sequence[Entry], grounds_of: Callable[[Entry], Grounds] | None
) -> list[Entry]:
    """The entries that fit a text best, by their names and then by their figures. None if all fit alike."""
    plain = every_language().plain(text)
    said = {name for name in set[str]().union(*(each.names for each in entries)) if _has(plain, name)}
    # A month is known by its capital.
    fits = [
        (len(each.names & said), grounds_of(each).held(text.title()) if grounds_of else 0) for each in entries
    ]
    best = max(fits, default=None)
    return (
        [each for each, fit in zip(entries, fits, strict=True) if fit == best] if len(set(fits)) > 1 else []
    )


def _has(plain: str, name: str) -> bool:
    return name in plain and Phrases.of([name]).found_in(plain)
