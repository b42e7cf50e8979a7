"""Sums that a text writes out, such as `¥299 + ¥129 = ¥428`, so that code can work them out again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise

from ...language.figures import Amount, without_currencies
from ...language.lexicon import Lexicon
from ...language.spans import Mention, Span

_REMARK = re.compile(r"\([^()]*\)")
_SIGN = re.compile(r"[+=×*÷]|(?<![^\W\d])[-–/]|[-–](?![^\W\d])|(?<![a-z])x(?![a-z])")
_SPELLINGS = {"*": "×", "x": "×", "/": "÷", "–": "-"}
_BREAK = re.compile(r"[\n,;:.。!?]")
_LONGEST_GAP = 40
_CENT = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Sum:
    span: Span
    terms: Sequence[Mention]
    results: tuple[Decimal, ...]
    """What the terms come to: exactly, and to the cent."""
    is_right: bool = True


def sums_in(folded: str, figures: Sequence[Mention], lexicon: Lexicon) -> Iterator[Sum]:
    """Each sum in a text. Its result may stand on either side, or apart: `¥428 (¥299 + ¥129)`.

    Words may follow a term: `¥299 for the lamp + ¥6 (postage)`.
    """
    amounts = [each for each in figures if isinstance(each.value, Amount)]
    for remark in _REMARK.finditer(folded):
        if "=" not in remark[0]:
            inside = [each for each in amounts if remark.start() < each.start < remark.end()]
            amounts = [each for each in amounts if each not in inside]
            yield from _sums(folded, inside, lexicon)
    yield from _sums(folded, amounts, lexicon)


def _sums(folded: str, figures: list[Mention], lexicon: Lexicon) -> Iterator[Sum]:
    gaps = (folded[before.end : after.start] for before, after in pairwise(figures))
    for amounts, signs in _chains(figures, [_sign_in(gap, lexicon) for gap in gaps]):
        span = amounts[0].start, amounts[-1].end
        if signs[0] == "=" and "=" not in signs[1:]:
            amounts, signs = [*amounts[1:], amounts[0]], [*signs[1:], "="]
        is_a_range = signs == ["-"] and amounts[0].value.number < amounts[1].value.number
        if "=" not in signs and not is_a_range:
            yield Sum(span, amounts, _results(amounts, signs))
        while "=" in signs and (at := signs.index("=")):
            terms, results = amounts[: at + 1], _results(amounts[: at + 1], signs[:at])
            yield Sum(span, terms, results, is_right=amounts[at + 1].value.number in results)
            amounts, signs = amounts[at + 1 :], signs[at + 1 :]


def _chains(amounts: list[Mention], between: list[str | None]) -> Iterator[tuple[list[Mention], list[str]]]:
    """Amounts with one sign between each two."""
    chain, signs = amounts[:1], list[str]()
    for sign, after in zip(between, amounts[1:], strict=True):
        if sign:
            chain, signs = [*chain, after], [*signs, sign]
            continue
        if signs:
            yield chain, signs
        chain, signs = [after], []
    if signs:
        yield chain, signs


def _sign_in(gap: str, lexicon: Lexicon) -> str | None:
    """The one sign between two amounts. A word such as "less" is one only where it stands alone."""
    gap = _REMARK.sub("", gap).replace("**", "")
    if len(gap) > _LONGEST_GAP or _BREAK.search(gap):
        return None
    signs = [_SPELLINGS.get(each, each) for each in _SIGN.findall(gap)]
    if signs:
        return signs[0] if len(signs) == 1 or signs == ["=", "-"] else None
    words, word = lexicon.words, without_currencies(gap, lexicon)
    spoken = (words.added_to, words.less, words.multiplied_by, words.divided_by, words.equals)
    return next((sign for sign, role in zip("+-×÷=", spoken, strict=True) if role.has(word)), None)


def _results(terms: Sequence[Mention], signs: Sequence[str]) -> tuple[Decimal, ...]:
    """What the terms come to, with products and quotients first. A division by zero has no result."""
    parts = [_factor(terms[0].value, signs[0])]
    for sign, term, following in zip(signs, terms[1:], [*signs[1:], ""], strict=True):
        if sign in "+-":
            parts.append(_factor(term.value, following) * (1 if sign == "+" else -1))
        elif sign == "×":
            parts[-1] *= _factor(term.value, sign)
        elif term.value.number:
            parts[-1] /= term.value.number
        else:
            return ()
    total = abs(sum(parts, Decimal()))
    return total, (total / _CENT).to_integral_value(ROUND_HALF_UP) * _CENT


def _factor(amount: Amount, beside: str) -> Decimal:
    return amount.number / 100 if amount.unit == "%" and beside == "×" else amount.number
