"""Lists of phrases, matched against typed text in Chinese and English alike."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import cast

import regex

from .text import fold

_PUNCTUATION = re.compile(r"[^\w'👍👌✅👎❌]+|_|(?<![a-z])'|'(?![a-z])")
# A place that is not inside an English word.
_EDGE = r"(?!(?<=[a-z0-9'])[a-z0-9'])"
_AT_AN_EDGE = re.compile(_EDGE)
_LONGEST = 120  # No set phrase is this long, and the limit bounds the search.


@lru_cache(maxsize=256)  # Every rule asks about the same message.
def plain_words(text: str) -> str:
    """A text folded, with each run of punctuation and spaces as one space."""
    return " ".join(_PUNCTUATION.sub(" ", fold(text)).split())


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """A text with spaces in place of these parts, so that offsets stay true."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def between(text: str, spans: Iterable[tuple[int, int]]) -> list[str]:
    """What comes before, between and after these parts of a text."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


class Phrases:
    """Regular expressions over folded text, compiled when first used.

    None matches inside an English word, and none may match an empty text.
    """

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns

    @classmethod
    def of(cls, names: Iterable[str]) -> "Phrases":
        """Phrases that are taken literally, such as the names in a bot file."""
        return _literal(tuple(names))

    def __or__(self, other: "Phrases") -> "Phrases":
        return Phrases(*self._patterns, *other._patterns)

    @cached_property
    def _any(self) -> re.Pattern[str]:
        """Tells whether a phrase is there. Mostly none is, and `re` finds that out sooner than `regex`."""
        return re.compile(f"{_EDGE}(?:{'|'.join(self._patterns)}){_EDGE}")

    @cached_property
    def _longest(self) -> re.Pattern[str]:
        """POSIX matching takes the longest alternative, so the order of a list does not matter."""
        return cast("re.Pattern[str]", regex.compile(self._any.pattern, regex.POSIX))

    def search(self, words: str, start: int = 0) -> re.Match[str] | None:
        first = self._any.search(words, start)
        return first and self._longest.match(words, first.start())

    def found_in(self, words: str) -> bool:
        return self._any.search(words) is not None

    def spans(self, words: str) -> list[tuple[int, int]]:
        found: list[tuple[int, int]] = []
        while match := self.search(words, found[-1][1] if found else 0):
            found.append(match.span())
        return found

    def opening(self, words: str) -> re.Match[str] | None:
        return self._any.match(words) and self._longest.match(words)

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

    def consists_of(self, words: str, also: "Phrases | None" = None) -> bool:
        """Whether the words are one or more of these phrases, with only politeness and `also` around them."""
        if len(words) > _LONGEST or not self.found_in(words):
            return False
        if self._any.fullmatch(words):
            return True
        fillers = (POLITE, also) if also else (POLITE,)
        reached = {0: False}  # Each place that phrases lead up to, and whether one of them can be ours.
        for start, character in enumerate(words):
            if start not in reached:
                continue
            if character == " ":
                passed = [start + 1]
            else:
                reached.update(dict.fromkeys(self._ends(words, start), True))
                passed = [end for each in fillers for end in each._ends(words, start)]
            for end in passed:
                reached[end] = reached[start] or reached.get(end, False)
        return reached.get(len(words), False)

    def _ends(self, words: str, start: int) -> list[int]:
        """Every place where a phrase that begins at `start` can end."""
        longest = self._any.match(words, start) and self._longest.match(words, start)
        if longest is None:
            return []
        whole = (end for end in range(start + 1, longest.end() + 1) if _AT_AN_EDGE.match(words, end))
        return [end for end in whole if self._any.fullmatch(words, start, end)]


def following(*texts: str) -> str:
    """A pattern for the place after any of these. In `re`, one look-behind can have only one width."""
    return "(?:" + "|".join(f"(?<={text})" for text in texts) + ")"


@lru_cache(maxsize=4096)
def _literal(names: tuple[str, ...]) -> Phrases:
    plain = sorted(set(map(plain_words, names)) - {""})
    return Phrases(*(re.escape(name) + ("s?" if name.isascii() else "") for name in plain), "(?!)")


POLITE = Phrases(
    "please|pls|plz|thanks?(?: you)?(?: (?:so|very) much| a lot)?|thx|ty|cheers|sorry|oh|ah|well|then|just",
    "now|and|actually",
    "请|麻烦你?|麻烦您|谢谢[你您]?|多谢|感谢|不好意思|抱歉|那|那就|就|亲|哦|噢|啊|呀|吧|啦|了|哈|呢|嘛|呗",
    "哟|喔|唉|哎",
)
