"""Match a schema's `pattern` as JSON Schema means it, and within a time limit."""

import re
from functools import lru_cache
from typing import Any

_SECONDS = 0.1
_SECONDS_PER_CHARACTER = 1e-6
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\$", re.S)
_ESCAPE = re.compile(r"\\.", re.S)


def matches(pattern: str, text: str) -> bool:
    """Raises `TimeoutError` for a pattern that backtracks without end."""
    limit = _SECONDS + _SECONDS_PER_CHARACTER * len(text)
    return compile_pattern(pattern).search(text, timeout=limit) is not None


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> Any:
    """Raises `ValueError` for a pattern that is not a regular expression."""
    import regex

    try:
        return regex.compile(_TOKEN.sub(_translate, pattern))
    except regex.error as error:
        raise ValueError(f"the pattern {pattern!r} is not a regular expression ({error})") from error


def _translate(token: re.Match[str]) -> str:
    """In Python, `$` also matches before a final newline, and `\\d` matches full-width digits."""
    if token[0].startswith("["):
        return _ESCAPE.sub(lambda escape: "0-9" if escape[0] == r"\d" else escape[0], token[0])
    return {"$": r"\Z", r"\d": "[0-9]", r"\D": "[^0-9]"}.get(token[0], token[0])
