"""Small questions about JSON values and names, and the limits past which the gate reads none."""

import json
import math
import re
from collections.abc import Iterable
from typing import TypeGuard

from ...jsonvalue import Json, JsonObject, dump_json

MAX_CHARACTERS = 32_000_000
MAX_DEPTH = 200
MAX_DIGITS = 4_300
"""Python's own limit on turning text into an integer."""

TOO_LONG = f"The reply is longer than the limit of {MAX_CHARACTERS:,} characters."
TOO_DEEP = f"Values may nest {MAX_DEPTH} levels deep at most."
NOT_PLAIN = f"The value must be plain JSON: finite numbers, whole characters, and {MAX_DEPTH} levels at most."

_FIRST_TOO_LONG = 10**MAX_DIGITS
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[._-](?=[^\W\d_])")
_SEPARATOR = re.compile(r"[._-]")


class RawText(str):
    """Text that stood between tags. It has no type of its own, so the schema gives it one."""

    __slots__ = ()


def is_object(value: Json) -> TypeGuard[JsonObject]:
    return isinstance(value, dict)


def is_array(value: Json) -> TypeGuard[list[Json]]:
    return isinstance(value, list)


def canonical(value: Json) -> str:
    """Equal for equal values. Unlike `==`, it keeps `true` apart from `1`."""
    return json.dumps(value, sort_keys=True, default=str)


def has_surrogate(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def is_too_long(number: int) -> bool:
    return abs(number) >= _FIRST_TOO_LONG


def is_plain(value: Json, depth: int = 0) -> bool:
    """Whether a value that someone else decoded is JSON, within the limits, and can be written as UTF-8."""
    if isinstance(value, str):
        return not has_surrogate(value)
    if is_object(value):
        keys: list[object] = list(value)
        return all(isinstance(key, str) for key in keys) and is_plain([*keys, *value.values()], depth)
    if is_array(value):
        return depth < MAX_DEPTH and all(is_plain(item, depth + 1) for item in value)
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or (isinstance(value, int) and not is_too_long(value))


def excerpt(text: str, limit: int = 80) -> str:
    """The start of a model's text, fit to put in a message."""
    short = text if len(text) <= limit else text[:limit] + "…"
    return short.encode("utf-8", "backslashreplace").decode()


def show(value: Json, limit: int = 80) -> str:
    return excerpt(dump_json(value), limit)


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
