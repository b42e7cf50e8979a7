"""Recognise a flow or an intent by its own words, where too few examples leave the matcher unsure."""

import re

from ....language.phrases import blanked, plain_words
from ....language.text import fold
from ....language.words import values
from ...matching.matcher import Match
from .catalog import Catalog, is_named_in, is_only_about, opens_like, opens_with_name, says_something
from .free_text import introduced_text
from .mentions import spans_of_values
from .sentences import is_question, is_request
from .situation import Guess, Situation

_WITH_DIGIT = re.compile(r"(?<![a-z])[a-z]*\d[a-z\d]*")


def guess_by_words(text: str, match: Match, catalog: Catalog, situation: Situation) -> Guess | None:
    if not catalog.is_small:
        return None
    likely = catalog.likeliest(match)
    asks = is_question(text) and not is_request(text)
    said = {guess: without_values(text, guess, situation) for guess in likely}
    return _with_all_words(said, catalog, asks) or (None if asks else _named_flow(text, likely, catalog))


def _with_all_words(said: dict[Guess, str], catalog: Catalog, asks: bool) -> Guess | None:
    """The one entry whose names or examples have every telling word. `said` is in the matcher's order."""
    fitting = [
        guess
        for guess, words in said.items()
        if says_something(words) and is_only_about(words, catalog.entries[guess], by_examples=True)
    ]
    named = [guess for guess in fitting if is_only_about(said[guess], catalog.entries[guess])]
    expected = "knowledge" if asks else "flow"
    for group in (fitting, named):
        for narrowed in (group, [guess for guess in group if guess.kind == expected]):
            if len(narrowed) == 1 and (narrowed[0] == next(iter(said)) or narrowed[0] in named):
                return narrowed[0]
    return None


def _named_flow(text: str, likely: list[Guess], catalog: Catalog) -> Guess | None:
    """The one flow that a request names, whatever else it says."""
    flows = [guess for guess in likely if guess.kind == "flow"]
    for names in (is_named_in, opens_with_name, opens_like):
        if named := [guess for guess in flows if names(plain_words(text), catalog.entries[guess])]:
            return named[0] if len(named) == 1 and named[0] in likely[:2] else None
    return None


def without_values(text: str, guess: Guess, situation: Situation) -> str:
    """The plain words of a text, less the values that it gives for a flow."""
    if guess.kind == "knowledge":
        return without_numbers(text)
    form = situation.new_form(guess.name)
    stretch = introduced_text(text, form)
    spans = [*spans_of_values(text, form), *([(stretch.value_start, stretch.end)] if stretch else [])]
    return without_numbers(blanked(text, spans))


def without_numbers(text: str) -> str:
    return " ".join(_WITH_DIGIT.sub(" ", plain_words(text)).split())


def without_identifiers(text: str) -> str:
    return blanked(text, values.ID_LIKE.spans(fold(text)))
