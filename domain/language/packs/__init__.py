"""The languages that are known: those shipped here, and those that a program registers."""

import re
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

from ...errors import SetupError
from ..language import Language
from ..lexicon import Lexicon, Pack
from ..roles import ROLES
from ..text import base_language
from .en import ENGLISH
from .es import SPANISH
from .zh import CHINESE

TEXT_NAMES = tuple(ENGLISH.texts)

_known = {each.code: each for each in (ENGLISH, CHINESE, SPANISH)}
_READ_TOGETHER = ("en", "zh")  # They share no letter, so a bot that has only these reads both.


def register_language(language: Language) -> None:
    """Make a language known to the bots that are loaded from now on. It replaces one with the same code."""
    if not language.code or language.code != base_language(language.code):
        raise SetupError(f"A language's code is in lower case and has no region, unlike {language.code!r}.")
    for kind, given, known in (("role", language.words, ROLES), ("default text", language.texts, TEXT_NAMES)):
        for name in given.keys() - set(known):
            raise SetupError(no_such(kind, name, known))
    for role, pattern in language.words.items():
        _check_words(role, pattern)
    try:
        Pack(language, {}).calendar.check()
    except (re.error, KeyError, TypeError) as error:
        raise SetupError(f"The dates and times of {language!r} cannot be read: {error!r}.") from None
    _known[language.code] = language


def _check_words(role: str, pattern: str) -> None:
    try:
        takes_nothing = re.compile(pattern).fullmatch("")
    except (re.error, TypeError) as error:
        raise SetupError(f"The words for {role!r} must be one regular expression: {error}.") from None
    if pattern and takes_nothing:
        raise SetupError(f"The words for {role!r} match an empty text. Look for a stray `|` or `?`.")


def no_such(kind: str, name: str, known: Collection[str]) -> str:
    closest = ", ".join(get_close_matches(name, known, n=3, cutoff=0))
    return f"No {kind} is named {name!r}. The closest are: {closest}."


def lexicon_for(languages: Sequence[str] = _READ_TOGETHER) -> Lexicon:
    """What a bot with these languages reads."""
    return _lexicon(tuple(_known[code] for code in _codes_to_read(tuple(languages)) if code in _known))


@lru_cache(maxsize=64)
def _codes_to_read(languages: tuple[str, ...]) -> tuple[str, ...]:
    codes = tuple(dict.fromkeys(map(base_language, languages)))
    return _READ_TOGETHER if {*codes} <= {*_READ_TOGETHER} else codes


def every_language() -> Lexicon:
    return _lexicon(tuple(_known.values()))


@lru_cache(maxsize=64)
def _lexicon(languages: tuple[Language, ...]) -> Lexicon:
    return Lexicon(languages)


def spoken(language: str) -> Language:
    """The pack to reply with. A language that has none is spoken as English."""
    return _known.get(base_language(language), ENGLISH)


def has_text(name: str, language: str) -> bool:
    return base_language(language) in _known and name in spoken(language).texts


def default_text(name: str, language: str) -> str:
    return spoken(language).texts.get(name) or ENGLISH.texts.get(name, "")


def translations(name: str) -> dict[str, str]:
    return {code: each.texts[name] for code, each in _known.items() if name in each.texts}


def joined(items: Iterable[str], language: str) -> str:
    return spoken(language).comma.join(items)
