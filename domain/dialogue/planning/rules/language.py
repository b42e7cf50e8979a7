"""Which of a bot's languages to reply in. A brand, an id, a name or an address changes nothing."""

import re
from collections.abc import Sequence

from ....language.phrases import plain_words
from ....language.text import HAN, base_language
from ....language.words import grammar, values

_SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "ru": re.compile("[\u0400-\u04ff]"),
    "zh": re.compile(f"[{HAN}]"),
}
_LATIN_WORD = re.compile(r"(?<![a-z0-9'])(?:i|[a-z']{2,})(?![a-z0-9'])")


def detect_language(text: str, current: str | None, languages: Sequence[str]) -> str:
    """The language of a message, or `current` if it shows no real change."""
    fallback = current if current is not None and current in languages else languages[0]
    if len(languages) == 1 or text.lstrip().startswith("/"):
        return fallback
    written = _written_in(plain_words(text[:500]), is_first=current is None)
    if written is None or written == base_language(fallback):
        return fallback
    if written == "en" and base_language(fallback) not in _SCRIPTS:
        return fallback  # Latin letters do not tell English from French.
    return next((language for language in languages if base_language(language) == written), fallback)


def requested_language(plain: str) -> str | None:
    """The language that a message only asks for, as "English please" does."""
    requests = grammar.LANGUAGE_REQUESTS.items()
    return next((code for code, name in requests if name.consists_of(plain, also=grammar.SPEAK)), None)


def _written_in(plain: str, *, is_first: bool) -> str | None:
    if requested := requested_language(plain):
        return requested
    words = _LATIN_WORD.findall(plain.replace("thank you", "thanks"))
    latin = [word for word in words if is_first or word not in grammar.BORROWED]
    english = sum(word in grammar.ENGLISH_GRAMMAR for word in latin)
    for language, script in () if plain.isascii() else _SCRIPTS.items():
        if script.search(plain):
            if english >= 2 and not grammar.CHINESE_GRAMMAR.found_in(plain):
                return "en"
            return language if is_first or not _is_name_or_address(plain) else None
    if is_first:
        return "en" if set(latin) - {"ok"} else None
    return "en" if english and (len(latin) >= 2 or len(plain.split()) >= 2) else None


def _is_name_or_address(plain: str) -> bool:
    is_value = grammar.CHINESE_NAME.consists_of(plain) or values.ADDRESS.found_in(plain)
    return is_value and not grammar.CHINESE_GRAMMAR.found_in(plain)
