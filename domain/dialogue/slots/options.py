"""Options, with an index of their names, so that reading a text does not go through all of them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, takewhile
from operator import eq
from typing import TypeVar

from ...jsonvalue import Json
from ...language.lexicon import Lexicon
from ...language.phrases import plain_words
from ...language.spans import Mention, longest_first
from ...language.text import END, SPACED, UNSPACED, fold, is_unspaced, wordings
from .base import Option

Key = TypeVar("Key")

_MOST_SEARCHED = 10_000
_MOST_CHARACTERS = 500_000

_TERM = re.compile(f"[{UNSPACED}]+|(?:[^\\W{UNSPACED}]|')+|\\S")
_GAP = re.compile(r"[\s_-]+")
_NOT_A_GAP = re.compile(r"[^\s_-]")
_INSIDE_A_WORD = re.compile(f"(?<=[{SPACED}])[{SPACED}]")
_PLURAL = re.compile(f"(?:e?s)?{END}")


class Options(tuple[Option, ...]):
    lexicon: Lexicon

    @staticmethod
    def of(options: Iterable[Option], lexicon: Lexicon) -> "Options":
        """The options with their index. Equal ones share it, since each turn loads them anew."""
        if not isinstance(options, Options):
            return _shared(Options(options), lexicon)
        return options if getattr(options, "lexicon", None) is lexicon else _shared(options, lexicon)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(str(option.value) for option in self))

    def with_value(self, value: Json) -> list[Option]:
        return [self[place] for place in self._by_value.get(value, ())] if isinstance(value, Hashable) else []

    def written_as(self, text: str) -> list[Option]:
        """The options whose value this is, but for case and width."""
        return [self[place] for place in self._by_folded_value.get(fold(text).strip(), ())]

    def with_id(self, text: str) -> list[Option]:
        """The options whose value this is, but for punctuation too, as W12 is #W12."""
        return [self[place] for place in self._by_plain_value.get(plain_words(text), ())]

    @cached_property
    def is_searchable(self) -> bool:
        """Whether the names can be indexed within a turn. If not, an option answers only to its value."""
        names = chain.from_iterable(map(_names, self))
        return len(self) <= _MOST_SEARCHED and sum(map(len, names)) <= _MOST_CHARACTERS

    def named(self, text: str) -> list[Mention]:
        """Where a text has an option's whole name. A name that several options share names none."""
        folded = self.lexicon.fold(text)
        found: list[Mention] = []
        ends: dict[str, int] = {}
        for at, name, place in self._candidates(folded):
            span = _span_of(name, folded, at)
            if span and at >= ends.get(name, 0):
                ends[name] = span[1]
                found.append(Mention(*span, place))
        found.sort(key=lambda each: each.value)
        return [replace(each, value=self[int(each.value)].value) for each in longest_first(found)]

    def places_of(self, value: Json) -> list[int]:
        return self._by_value.get(value, [])

    def places_called(self, plain: str) -> list[int]:
        """The options that have this whole name."""
        return self._by_name.get(plain, [])

    def places_with(self, term: str) -> set[int]:
        """The options that have a word, or all the characters of a run and some two of them side by side."""
        if not is_unspaced(term):
            return set(self._by_stem.get(self.lexicon.stem(term), ()))
        places = set[int].intersection(*(set(self._by_character.get(each, ())) for each in set(term)))
        pairs = [term[at : at + 2] for at in range(max(len(term) - 1, 1))]
        return {place for place in places if any(pair in self.plain_names[place] for pair in pairs)}

    def places_numbered(self, number: int) -> list[int] | None:
        """The options whose value begins with this number. None unless they are such as sizes or hours."""
        return None if self._by_number is None else self._by_number.get(number, [])

    @cached_property
    def plain_names(self) -> list[str]:
        """For each option, all its names in one text."""
        return [self.lexicon.plain(" ".join(dict.fromkeys(names))) for names in self._searched_names]

    def _candidates(self, folded: str) -> Iterator[tuple[int, str, int]]:
        """Each offset at which a name stands if gaps are ignored, with that name and its option."""
        keys, squeezed = self._sorted_keys, _GAP.sub("", folded)
        for count, letter in enumerate(_NOT_A_GAP.finditer(folded) if keys else ()):
            if letter[0] not in self._longest or _INSIDE_A_WORD.match(folded, letter.start()):
                continue
            rest = squeezed[count : count + self._longest[letter[0]]]
            # Any key that `rest` starts with is also a start of the last key that sorts before `rest`.
            while rest and (after := bisect_right(keys, rest)):
                key = keys[after - 1]
                if rest.startswith(key):
                    yield from ((letter.start(), *owned) for owned in self._unshared_names[key])
                rest = rest[: sum(takewhile(bool, map(eq, rest, key[:-1])))]

    @cached_property
    def _searched_names(self) -> list[list[str]]:
        return [_names(option) for option in self] if self.is_searchable else []

    @cached_property
    def _unshared_names(self) -> dict[str, list[tuple[str, int]]]:
        """The names that only one option has, with its place, by the name without its gaps."""
        owners = _places_by(
            {self.lexicon.fold(name).strip() for name in names} for names in self._searched_names
        )
        unshared: dict[str, list[tuple[str, int]]] = {}
        for name, places in owners.items():
            if len(places) == 1 and (key := _GAP.sub("", name)):
                unshared.setdefault(key, []).append((name, places[0]))
        return unshared

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._unshared_names)

    @cached_property
    def _longest(self) -> dict[str, int]:
        """The length of the longest key with each first character."""
        return {key[0]: len(key) for key in sorted(self._sorted_keys, key=len)}

    @cached_property
    def _by_value(self) -> dict[Json, list[int]]:
        return _places_by([option.value] for option in self)

    @cached_property
    def _by_folded_value(self) -> dict[str, list[int]]:
        return _places_by([fold(str(option.value))] for option in self)

    @cached_property
    def _by_plain_value(self) -> dict[str, list[int]]:
        return _places_by([plain_words(str(option.value))] for option in self)

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return _places_by(set(map(self.lexicon.plain, set(names))) - {""} for names in self._searched_names)

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        return _places_by(set(map(self.lexicon.stem, terms_of(names))) for names in self.plain_names)

    @cached_property
    def _by_character(self) -> dict[str, list[int]]:
        return _places_by(map(set, self.plain_names))

    @cached_property
    def _by_number(self) -> dict[int, list[int]] | None:
        numbers = [re.findall(r"^\d{1,18}", str(option.value)) for option in self]
        is_numbered = any(len(number) <= 2 for number in chain.from_iterable(numbers))
        return _places_by(map(int, each) for each in numbers) if is_numbered else None


def terms_of(plain: str) -> list[str]:
    """Words, runs of Chinese characters, and signs."""
    return _TERM.findall(plain)


@lru_cache(maxsize=64)
def _shared(options: Options, lexicon: Lexicon) -> Options:
    indexed = Options(options)
    indexed.lexicon = lexicon
    return indexed


def _places_by(keys_of_each: Iterable[Iterable[Key]]) -> dict[Key, list[int]]:
    places: dict[Key, list[int]] = defaultdict(list)
    for place, keys in enumerate(keys_of_each):
        for key in keys:
            places[key].append(place)
    return places


def _names(option: Option) -> list[str]:
    return [str(option.value), *wordings(option.label), *option.aliases]


def _span_of(name: str, folded: str, at: int) -> tuple[int, int] | None:
    """Where a name that begins at `at` lies, if it stands as a word and has gaps wherever the text does."""
    start = end = at
    if name[0] in "-_":  # As in -5.
        if name[0] not in folded:
            return None
        start = len(folded[:at].rstrip(" _-"))
    for count, piece in enumerate(_GAP.split(name)):
        end = gap.end() if count and (gap := _GAP.match(folded, end)) else end
        if not folded.startswith(piece, end):
            return None
        end += len(piece)
    if name[-1].isascii() and name[-1].isalpha() and len(name) > 2:
        plural = _PLURAL.match(folded, end)
        return plural and (start, plural.end())
    is_quoted = "'" in (folded[start - 1 : start], folded[end : end + 1])  # The size M is not in "I'm".
    return None if is_quoted or (name[-1].isalnum() and _INSIDE_A_WORD.match(folded, end)) else (start, end)
