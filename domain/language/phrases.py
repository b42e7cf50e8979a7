"""Lists of phrases, matched against folded text in any script."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import cast

import regex

from .spans import Span, between
from .text import EDGE, fold, is_unspaced

# A sign or a face can change what a message means, so these count as words. Skin tones do not.
_SYMBOLS = (
    "%+<>$¢£¥฿°±÷‰′\u20a0-\u20cf\u2190-\u23ff\u2600-\u27bf\u2b00-\u2bff"
    "\U0001f000-\U0001f3fa\U0001f400-\U0001faff"
)
_PUNCTUATION = re.compile(rf"[^\w'{_SYMBOLS}]+|_|(?<![a-z])'|'(?![a-z])")
_AT_AN_EDGE = re.compile(EDGE)
_LONGEST = 120  # No set phrase is this long, and the limit bounds the search.


@lru_cache(maxsize=256)
def plain_words(text: str) -> str:
    """A text folded, with each run of punctuation and spaces as one space."""
    return " ".join(_PUNCTUATION.sub(" ", fold(text)).split())


class Phrases:
    """Regular expressions over folded text, compiled when first used.

    None matches inside a word, and none may match an empty text.
    """

    def __init__(self, *patterns: str) -> None:
        self.pattern = f"(?:{'|'.join(filter(None, patterns)) or '(?!)'})"

    @classmethod
    def of(cls, names: Iterable[str]) -> "Phrases":
        """Phrases that are taken literally, such as the names in a bot file, and their plurals."""
        return _literal(tuple(names))

    @cached_property
    def _any(self) -> re.Pattern[str]:
        """Tells whether a phrase is there. Mostly none is, and `re` finds that out sooner than `regex`."""
        return re.compile(EDGE + self.pattern + EDGE)

    @cached_property
    def _longest(self) -> re.Pattern[str]:
        """POSIX matching takes the longest alternative, so the order of a list does not matter."""
        return cast("re.Pattern[str]", regex.compile(self._any.pattern, regex.POSIX))

    def search(self, words: str, start: int = 0) -> re.Match[str] | None:
        first = self._any.search(words, start)
        return first and self._longest.match(words, first.start())

    def found_in(self, words: str) -> bool:
        return self._any.search(words) is not None

    def has(self, phrase: str) -> bool:
        return self._any.fullmatch(phrase) is not None

    def spans(self, words: str) -> list[Span]:
        found: list[Span] = []
        while match := self.search(words, found[-1][1] if found else 0):
            found.append(match.span())
        return found

    def opening(self, words: str, start: int = 0) -> re.Match[str] | None:
        return self._any.match(words, start) and self._longest.match(words, start)

    def ends(self, words: str) -> bool:
        return self.start_of_ending(words) is not None

    def start_of_ending(self, words: str) -> int | None:
        """Where the phrase begins that the words end with."""
        words = words.rstrip()
        tail = words[-_LONGEST:]
        start, end = next(reversed(self.spans(tail)), (0, None))
        return len(words) - len(tail) + start if end == len(tail) else None

    def removed_from(self, words: str) -> str:
        return " ".join(" ".join(between(words, self.spans(words))).split())

    def consists_of(self, words: str, *fillers: "Phrases") -> bool:
        """Whether the words are one or more of these phrases, with nothing but fillers around them."""
        if len(words) > _LONGEST or not self.found_in(words):
            return False
        return self.has(words) or _cover(words, self, fillers) is True

    def possible_ends(self, words: str, start: int) -> list[int]:
        """Every place where a phrase that begins at `start` can end."""
        longest = self.opening(words, start)
        if longest is None:
            return []
        whole = (end for end in range(start + 1, longest.end() + 1) if _AT_AN_EDGE.match(words, end))
        return [end for end in whole if self._any.fullmatch(words, start, end)]


NO_PHRASES = Phrases()


def made_of(words: str, *lists: Phrases) -> bool:
    """Whether every word belongs to a phrase of these lists. An empty text does."""
    return not words or (len(words) <= _LONGEST and _cover(words, NO_PHRASES, lists) is not None)


def without(words: str, *lists: Phrases) -> str:
    """What is left when the phrases of one list after another are taken out."""
    for phrases in lists:
        words = words and phrases.removed_from(words)
    return words


def _cover(words: str, wanted: Phrases, fillers: Sequence[Phrases]) -> bool | None:
    """None if the phrases cannot make up the words; otherwise whether one of them can be a wanted one."""
    reached = {0: False}
    for start, character in enumerate(words):
        if start not in reached:
            continue
        if character == " ":
            passed = [start + 1]
        else:
            reached.update(dict.fromkeys(wanted.possible_ends(words, start), True))
            passed = [end for each in fillers for end in each.possible_ends(words, start)]
        for end in passed:
            reached[end] = reached[start] or reached.get(end, False)
    return reached.get(len(words))


@lru_cache(maxsize=4096)
def _literal(names: tuple[str, ...]) -> Phrases:
    plain = sorted(set(map(plain_words, names)) - {""})
    return Phrases(*(re.escape(name) + ("" if is_unspaced(name) else "(?:e?s)?") for name in plain))
