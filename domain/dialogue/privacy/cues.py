"""What the words beside a number say about it."""

import re
from collections.abc import Iterator
from functools import cached_property

from ...language.lexicon import Lexicon
from ...language.phrases import Phrases
from ...language.spans import Span
from ...language.text import is_unspaced

_NEAR = 40
_SIGNS = " \t:#=.\"'"


class Cues:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def speaks_of(self, kind: str, text: str) -> bool:
        return Phrases.of(self._names(kind)).found_in(self._fold(text))

    def ends_in_a_reference(self, text: str) -> bool:
        """Whether it leads up to a reference, as "my order number is" and the field `order_id` do."""
        before = self._fold(text[-_NEAR:]).rstrip(_SIGNS)
        before = before[: self._lexicon.words.link.start_of_ending(before)]
        return Phrases.of(self._names("reference")).ends(before)

    def is_another_number(self, text: str, span: Span) -> bool:
        """Whether it is said to be a reference or a sum of money."""
        start, end = span
        money = self._lexicon.phrases(tuple(self._lexicon.words_for_money("")))
        after = self._fold(text[end : end + _NEAR]).lstrip()
        is_a_sum = (unit := money.opening(after)) is not None and not after[unit.end() :][:1].isdigit()
        return is_a_sum or self.ends_in_a_reference(text[max(0, start - _NEAR) : start])

    def without_lead_in(self, text: str, email: Span) -> Span:
        """The span of an address without words that touch it, such as 我的邮箱是."""
        start, end = email
        name, words = self._fold(text[start : text.index("@", start)]), self._lexicon.words
        leads = (Phrases.of(self._names("email")), words.link, words.send_to) if is_unspaced(name) else ()
        return start + max((at for each in leads for _, at in each.spans(name[:-1])), default=0), end

    def card_codes(self, text: str) -> Iterator[Span]:
        """The three or four digits after "CVV"."""
        return (each.span(1) for each in self._card_code.finditer(text))

    def plainer(self, text: str) -> str:
        """The text at the same offsets, with "一三八…" in digits, and no "TEL" to look like a prefix."""
        text = self._glued_name.sub(lambda name: name[0].lower(), text)
        return (
            text if text.isascii() else self._dictated.sub(lambda row: row[0].translate(self._digits), text)
        )

    def _names(self, kind: str) -> list[str]:
        return [name for topic in (kind, f"{kind}_cues") for name in self._lexicon.names_for(topic)]

    def _fold(self, text: str) -> str:
        return self._lexicon.fold(text.replace("_", " "))

    @cached_property
    def _card_code(self) -> re.Pattern[str]:
        name, link = Phrases.of(self._names("card_code")).pattern, self._lexicon.words.link.pattern
        return re.compile(rf"(?<![a-z])(?:{name}) ?{link}?[{_SIGNS}]{{0,4}}(\d{{3,4}})(?!\d)", re.IGNORECASE)

    @cached_property
    def _glued_name(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![a-z]){Phrases.of(self._names('phone')).pattern}(?=-?\d)", re.IGNORECASE)

    @cached_property
    def _digits(self) -> dict[int, str]:
        numbers = (each for pack in self._lexicon.packs.values() for each in pack.language.numbers.items())
        return {ord(word): str(number) for word, number in numbers if len(word) == 1 and number < 10}

    @cached_property
    def _dictated(self) -> re.Pattern[str]:
        digit = Phrases(*map(chr, self._digits)).pattern
        return re.compile(rf"(?:{digit}[ -]?){{7,}}")
