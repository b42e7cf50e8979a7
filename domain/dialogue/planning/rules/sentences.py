"""Cut a message into clauses, and tell a question, a request or small talk from a statement."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from ....language.phrases import Phrases, blanked, plain_words
from ....language.text import HAN, fold
from ....language.words import grammar, social, values

_STOP = re.compile(
    r"[;!?。\n…]+|,(?!\d{3}(?!\d))|\.+(?![a-z0-9])| - |—+"
    rf"|(?<=[{HAN}\d]) +(?=[{HAN}]{{4}})"  # In Chinese, a space often does for a comma.
)
_WITH_DIGIT = re.compile(r"(?<![a-z])[a-z]*\d[a-z\d]*")
_EDGES = " \t\n,，.。;；:：、!！"

Kind: TypeAlias = Literal["greeting", "thanks", "identity", "goodbye", "other"]

# In "thanks, bye" and "hi, who are you?", the kind that is listed first decides.
_KINDS: dict[Kind, Phrases] = {
    "identity": social.IDENTITY,
    "goodbye": social.GOODBYE,
    "thanks": social.THANKS,
    "greeting": social.GREETING,
    "other": social.BANTER,
}
_ANY = social.IDENTITY | social.GOODBYE | social.THANKS | social.GREETING | social.BANTER


@dataclass(frozen=True, slots=True)
class Clause:
    start: int
    end: int
    text: str
    """As it was typed, with its question mark."""

    @property
    def words(self) -> str:
        return plain_words(self.text)


@lru_cache(maxsize=64)
def clauses_of(text: str) -> tuple[Clause, ...]:
    folded = fold(text)
    stops = [(match.start() + match[0].startswith("?"), match.end()) for match in _STOP.finditer(folded)]
    found: list[Clause] = []
    start = 0
    for end, following in sorted([*stops, *grammar.JOINT.spans(folded), (len(text), len(text))]):
        if plain_words(text[start:end]):
            found.append(Clause(start, end, text[start:end].strip()))
        start = max(start, following)
    return tuple(found)


def is_question(text: str) -> bool:
    return fold(text).rstrip().endswith("?") or grammar.QUESTION.found_in(plain_words(text))


def is_request(text: str) -> bool:
    return grammar.REQUEST.found_in(plain_words(text))


def asks_for_something(text: str) -> bool:
    return any(is_question(clause.text) or is_request(clause.text) for clause in clauses_of(text))


def trimmed(text: str) -> str:
    return text.strip(_EDGES)


def without_numbers(text: str) -> str:
    return " ".join(_WITH_DIGIT.sub(" ", plain_words(text)).split())


def without_identifiers(text: str) -> str:
    return blanked(text, values.ID_LIKE.spans(fold(text)))


def is_small_talk(text: str) -> bool:
    plain = plain_words(text)
    return _ANY.consists_of(plain, also=social.PLEASANTRY) or social.JOKE.found_in(plain)


def kind_of(text: str) -> Kind:
    plain = plain_words(text)
    for kind, phrases in _KINDS.items():
        if phrases.found_in(plain):
            return kind
    return "other"
