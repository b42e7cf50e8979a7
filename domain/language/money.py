"""Amounts that are said in parts: "12 dollars and 50 cents", 十二块五, 一块半, "doce euros con cincuenta"."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from .phrases import Phrases, made_of, plain_words
from .spans import MOST_MENTIONS, Mention, longest_first
from .text import is_unspaced
from .utterance import Utterance

_MINUS_AND_A_SIGN = re.compile(r"(?:^|\s)-[$€£¥]$")


def with_small_change(
    numbers: Sequence[Mention], said: Utterance, money: Phrases, *, has_coins: bool
) -> Iterator[Mention]:
    """The numbers as amounts, each with the smaller parts that follow it. `money` has the whole units."""
    if not has_coins:
        yield from (_with_a_half(number, said, money) for number in numbers)
        return
    amount, unit = None, 0
    for number in longest_first([*(_signed(each, said) for each in numbers), *_single_units(said, money)]):
        parts, end = _change_after(number.end, said)
        gap = plain_words(said.folded[amount.end : number.start]) if amount else ""
        if (
            amount
            and (unit or amount.value % 1 == 0)
            and (parts := _parts_in(number, parts, gap, unit, said, money))
        ):
            amount, unit = (
                Mention(amount.start, end, amount.value + (number.value / parts).copy_sign(amount.value)),
                parts,
            )
            continue
        if amount:
            yield _with_a_half(amount, said, money)
        unit, end = _change_after(number.end, said)
        amount = Mention(number.start, end, number.value / (unit or 1))
    if amount:
        yield _with_a_half(amount, said, money)


def _signed(number: Mention, said: Utterance) -> Mention:
    """The minus of -$12 stands apart from its number."""
    if _MINUS_AND_A_SIGN.search(said.folded, max(0, number.start - 3), number.start):
        return Mention(number.start - 2, number.end, -number.value)
    return number


def _single_units(said: Utterance, money: Phrases) -> Iterator[Mention]:
    """The "a" of "a dollar fifty". That of "a $20 card" counts no money."""
    for start, end in said.words.a.spans(said.folded)[:MOST_MENTIONS]:
        if (unit := money.opening(said.folded, end + 1)) and unit[0].isalpha():
            yield Mention(start, end, Decimal(1))


def _change_after(at: int, said: Utterance) -> tuple[int, int]:
    """How many of the coin that is named here make one, and where its name ends. 0 if none is."""
    start = at + said.folded.startswith(" ", at)
    for words, parts in said.lexicon.small_change.items():
        if match := said.lexicon.phrases((words,)).opening(said.folded, start):
            return parts, match.end()
    return 0, at


def _parts_in(number: Mention, named: int, gap: str, unit: int, said: Utterance, money: Phrases) -> int:
    """What to divide a number by, if it goes on from the amount before it, whose last coin was `unit`."""
    words, written = said.words, said.folded[number.start : number.end]
    goes_on = not gap if unit else money.consists_of(gap, words.plus, words.with_)
    if not goes_on or number.value != int(number.value) or not 0 <= number.value < 100:
        return 0
    if named:
        return named if named > unit and number.value < named else 0
    if not made_of(plain_words(said.folded[number.end :][:40]), words.courtesy, words.polite):
        return 0  # It counts something else.
    if len(written) > 1 and (number.value >= 10 or written[0] == "0" or is_unspaced(written)):
        return 0 if unit else 100
    # A lone digit counts in the next unit down, where a language has one: 五块五 is 5.50.
    return 10 * (unit or 1) if is_unspaced(said.folded[: number.start][-1:]) and unit < 100 else 0


def _with_a_half(amount: Mention, said: Utterance, money: Phrases) -> Mention:
    unit = money.opening(said.folded, amount.end)
    half = unit and said.words.half.opening(said.folded, unit.end())
    return Mention(amount.start, half.end(), amount.value + Decimal("0.5")) if half else amount
