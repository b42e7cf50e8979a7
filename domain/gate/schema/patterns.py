"""A schema's `pattern` is an ECMAScript regular expression, which Python reads in its own way."""

import re
from functools import lru_cache
from typing import Any

import regex

_SECONDS = 0.1
_SECONDS_PER_CHARACTER = 1e-6

_PAIR = r"u[Dd][89ABab][0-9A-Fa-f]{2}\\u[Dd][C-Fc-f][0-9A-Fa-f]{2}"
_ESCAPE = rf"\\{_PAIR}|" + r"\\(?:c[A-Za-z]|u\{[0-9A-Fa-f]{1,6}\}|k<\w+>|.)"
_TOKEN = re.compile(rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*\]|[$.]", re.S)
_IN_CLASS = re.compile(rf"(?P<before>-?)\\(?P<set>[dDwWsS])(?P<after>-?)|{_ESCAPE}", re.S)

# What stands between brackets for each class. Python's own take in the letters and digits of every script.
_SETS = {
    "d": "0-9",
    "D": r"\x00-/:-\U0010ffff",
    "w": "0-9A-Z_a-z",
    "W": r"\x00-/:-@\[-^`{-\U0010ffff",
    "s": r"\t-\r\u2028\u2029\ufeff\p{Zs}",
    "S": r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff",
}
_WORD = f"[{_SETS['w']}]"
_MEANINGS = {
    **{rf"\{letter}": f"[{members}]" for letter, members in _SETS.items()},
    r"\b": f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
    r"\B": f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
    "$": r"\Z",  # Python's also matches before a final line break.
    ".": r"(?:(?![\r\u2028\u2029]).)",
    "[^]": "(?s:.)",
    "[]": "(?!)",
}


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern is found in the text. Raises `TimeoutError` if it backtracks without end."""
    return compiled(pattern).search(text, timeout=_SECONDS + _SECONDS_PER_CHARACTER * len(text)) is not None


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """The pattern in Python's terms. Raises `ValueError` if it is not a regular expression."""
    try:
        return regex.compile(_TOKEN.sub(_translated, pattern))
    except regex.error as error:
        raise ValueError(f"the pattern {pattern!r} is not a regular expression ({error})") from error


def _translated(token: re.Match[str]) -> str:
    if token[0] in _MEANINGS:
        return _MEANINGS[token[0]]
    return _IN_CLASS.sub(_member, token[0]) if token[0].startswith("[") else _escape(token[0])


def _member(found: re.Match[str]) -> str:
    if not found["set"]:
        return _escape(found[0])
    hyphen = r"\-" if found["before"] or found["after"] else ""  # Beside a class, it makes no range.
    return hyphen + _SETS[found["set"]]


def _escape(escape: str) -> str:
    """The escape for Python, which has no `\\cI`, `\\u{1F336}` or `\\k<name>`, and joins no surrogates."""
    if len(escape) == 2:
        return escape
    if escape[1] == "u" and escape[2] != "{":
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    if escape[1] == "k":
        return f"(?P={escape[3:-1]})"
    return rf"\U{ord(escape[2]) % 32 if escape[1] == 'c' else int(escape[3:-1], 16):08x}"
