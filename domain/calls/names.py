"""Match a name or enum value that is spelled a little differently."""

import re
from collections.abc import Iterable

_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[._-](?=[^\W\d_])")
_SEPARATOR = re.compile(r"[._-]")


def loose_spelling(word: str) -> str:
    """Equal for words that differ only in case, or in `.`, `_` and `-`.

    A separator may be left out only between letters: `A-` is not `A`, and `1.5` is neither `15` nor `1-5`.
    """
    if word.lower() == word.upper() and word.isascii():
        return word
    return _SEPARATOR.sub("_", _BETWEEN_LETTERS.sub("", word)).casefold()


def only_match(word: str, choices: Iterable[str]) -> str | None:
    spelling = loose_spelling(word)
    matches = [choice for choice in choices if loose_spelling(choice) == spelling]
    return matches[0] if len(matches) == 1 else None


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """For a message only. The gate never acts on a near miss."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    found = get_close_matches(word[:100].lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[found[0]] if found else None
