"""Numbers as people write them: 1,200.50, two and a half thousand, 两百五, medio millón.

One grammar serves every language, which only gives its words. No library is used, since mixed text needs
exact offsets, and what is no number must be refused rather than summed up.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Literal, TypeAlias

from .language import Language
from .roles import Words
from .spans import Mention, blanked
from .text import EDGE, SPACED, START, is_unspaced

_Kind: TypeAlias = Literal[
    "digits", "word", "scale", "fraction", "minus", "point", "half", "plus", "a", "parts_of"
]
_SIGNS: tuple[_Kind, ...] = ("minus", "point", "half", "plus", "a", "parts_of")
_MOST_TOKENS = 24
_HALF = Decimal("0.5")
_GAP = re.compile(r"[\s-]+")

# Digits that follow a letter, or are joined to more digits, are part of an id, a date or a time.
_DIGITS = (
    rf"(?:(?<![{SPACED}.#])|(?<={START}x))(?<!\d[:/,-])(?<![a-z][-$¥])(?P<sign>-)?"
    r"(?>(?P<digits>\d/\d(?!\d)|\d{1,18}(?:[.,]\d{1,18}){0,6}|(?<![^\s$¥€£(-])\.\d{1,12}))(?![:/.,-]?\d)"
)


@dataclass(frozen=True, slots=True)
class _Token:
    kind: _Kind
    text: str
    start: int
    end: int
    value: Decimal = Decimal(0)


_Tokens: TypeAlias = Sequence[_Token]


def alternatives(words: Mapping[str, object]) -> str:
    """A pattern for these words, longest first, with any spaces or hyphens between their parts."""
    ordered = sorted(words, key=len, reverse=True)
    return "|".join(r"[\s-]+".join(map(re.escape, _GAP.split(word))) for word in ordered) or "(?!)"


class Numerals:
    """Reads the numbers of one language in folded text."""

    def __init__(self, language: Language, words: Words, spell: Mapping[int, str]) -> None:
        self._words = words
        self._tables: dict[_Kind, dict[str, int]] = {
            "word": _spelled(language.numbers, spell),
            "scale": _spelled(language.scales, spell),
            "fraction": _spelled(language.fractions, spell),
        }
        self._ordinals = _spelled(language.ordinals, spell)
        self.small = alternatives({word: n for word, n in self._tables["word"].items() if n < 100})
        """A pattern for a number below a hundred, in words."""
        self.ordinal = alternatives(self._ordinals)

    def find(self, folded: str, decimal_marks: str) -> Iterator[Mention]:
        """Each number as an exact `Decimal`. Words that make no number together are read one by one."""
        masked = blanked(folded, self._words.not_a_number.spans(folded), "\0")
        tokens, at = list(self._tokens(masked, decimal_marks)), 0
        while at < len(tokens):
            run = _run(tokens[at : at + _MOST_TOKENS], masked)
            if len(run) == _MOST_TOKENS:  # No number is this long, and trying each part of it is slow.
                at += len(run)
                continue
            readings = ((size, _signed(run[:size])) for size in range(len(run), 0, -1))
            size, value = next((each for each in readings if each[1] is not None), (1, None))
            if value is not None:
                yield Mention(run[0].start, run[size - 1].end, value)
            at += size

    def find_ordinals(self, folded: str) -> list[Mention]:
        return [Mention(*each.span(), self.value_of(each[0])) for each in self._ordinal.finditer(folded)]

    def value_of(self, written: str) -> Decimal | None:
        """The value of a text that is known to be a count or an ordinal. "A" or "half" may stand alone."""
        if (ordinal := self._ordinals.get(_GAP.sub(" ", written))) is not None:
            return Decimal(ordinal)
        return _count(list(self._tokens(written, ".")))

    @cached_property
    def _ordinal(self) -> re.Pattern[str]:
        return re.compile(f"{EDGE}(?:{self.ordinal}){EDGE}")

    @cached_property
    def _token(self) -> re.Pattern[str]:
        """Matches any one token. A scale may touch the digits before it, as in 10k."""
        known = {word: None for table in self._tables.values() for word in table}
        signs = "|".join(f"(?P<{kind}>{getattr(self._words, kind).pattern})" for kind in _SIGNS)
        return re.compile(rf"{_DIGITS}|(?:{EDGE}|(?<=\d))(?:(?P<known>{alternatives(known)})|{signs}){EDGE}")

    def _tokens(self, text: str, decimal_marks: str) -> Iterator[_Token]:
        for match in self._token.finditer(text):
            if digits := match["digits"]:
                value = _digits(digits, decimal_marks)
                if value is not None and not self._ordinal.match(text, match.start("digits")):
                    yield _Token("digits", digits, *match.span(), -value if match["sign"] else value)
            elif known := _GAP.sub(" ", match["known"] or ""):
                kind: _Kind = next(kind for kind, table in self._tables.items() if known in table)
                yield _Token(kind, known, *match.span(), Decimal(self._tables[kind][known]))
            else:
                yield _Token(next(kind for kind in _SIGNS if match[kind]), match[0], *match.span())


def _spelled(table: Mapping[str, int], spell: Mapping[int, str]) -> dict[str, int]:
    return {_GAP.sub(" ", word.translate(spell)): value for word, value in table.items()}


def _digits(written: str, decimal_marks: str) -> Decimal | None:
    """The value of a run of digits and marks, if it is a number.

    A mark before exactly three digits groups thousands, unless it is the language's only decimal mark.
    """
    if "/" in written:
        above, below = map(Decimal, written.split("/"))
        return above / below if above < below else None
    for point, group in (".,", ",."):
        grouped = rf"[1-9]\d{{0,2}}(?:\{group}\d{{3}})+(?:\{point}\d+)?"
        if point in decimal_marks and re.fullmatch(grouped, written):
            return Decimal(written.replace(group, "").replace(point, "."))
    is_plain = re.fullmatch(rf"\d*(?:[{decimal_marks}]\d+)?", written)
    return Decimal(written.replace(",", ".")) if is_plain else None


def _run(tokens: _Tokens, text: str) -> _Tokens:
    """The tokens at the start that only spaces part, or between words a hyphen."""
    for count, (first, second) in enumerate(pairwise(tokens), 1):
        gap = text[first.end : second.start].strip(" ")
        if first.kind == second.kind == "digits" and "/" not in second.text:
            return tokens[:count]
        if gap and (gap != "-" or "digits" in (first.kind, second.kind)):
            return tokens[:count]
    return tokens


def _kinds(tokens: _Tokens) -> str:
    return " ".join(token.kind for token in tokens)


def _split(tokens: _Tokens, kind: _Kind) -> tuple[_Tokens, _Tokens] | None:
    """What stands before and after the last token of this kind."""
    at = max((at for at, token in enumerate(tokens) if token.kind == kind), default=None)
    return None if at is None else (tokens[:at], tokens[at + 1 :])


def _signed(tokens: _Tokens) -> Decimal | None:
    if tokens[0].kind != "minus":
        return _number(tokens)
    value = _number(tokens[1:])
    return None if value is None or value < 0 else -value


def _number(tokens: _Tokens) -> Decimal | None:
    if not tokens:
        return None
    readers = (_simple, _decimal, _divided, _mixed, _fraction, _scaled)
    return next((value for read in readers if (value := read(tokens)) is not None), None)


def _count(tokens: _Tokens) -> Decimal | None:
    """A number before a scale or a unit, where "a" and "half" count too."""
    match _kinds(tokens):
        case "a":
            return Decimal(1)
        case "half" | "half a":
            return _HALF
        case _:
            return _number(tokens)


def _simple(tokens: _Tokens) -> Decimal | None:
    """One token; hundreds and the rest; or a year or a code, character by character."""
    values = [token.value for token in tokens]
    if _kinds(tokens) in ("digits", "word"):
        return values[0]
    if _kinds(tokens) == "word word" and values[0] >= 100 > values[1] > 0:
        return values[0] + values[1]
    is_spelled = all(
        token.kind == "word" and token.value < 10 and is_unspaced(token.text) for token in tokens
    )
    return Decimal("".join(map(str, values))) if is_spelled and (len(values) > 2 or 0 in values) else None


def _decimal(tokens: _Tokens) -> Decimal | None:
    before, after = _split(tokens, "point") or ((), ())
    is_digits = all(each.kind == "word" and each.value < (10 if len(after) > 1 else 100) for each in after)
    whole = _whole(before) if before else 0 if after and not is_unspaced(after[0].text) else None
    if whole is None or not after or not is_digits:
        return None
    return Decimal(f"{whole}.{''.join(str(each.value) for each in after)}")


def _whole(tokens: _Tokens) -> int | None:
    value = _number(tokens)
    return int(value) if value is not None and value >= 0 and value % 1 == 0 else None


def _divided(tokens: _Tokens) -> Decimal | None:
    """A fraction whose denominator comes first: 五分之一."""
    below, above = map(_whole, _split(tokens, "parts_of") or ((), ()))
    return Decimal(above) / below if below and above else None


def _fraction(tokens: _Tokens) -> Decimal | None:
    """A fraction such as "three quarters". "Twenty fifth" is an ordinal, and "half" alone is unclear."""
    *count, last = tokens
    if last.kind not in ("fraction", "half") or _kinds(count) not in ("a", "word", "digits"):
        return None
    above, below = _count(count) or 0, last.value or 2
    return Decimal(above) / below if above % 1 == 0 and 0 < above < below else None


def _mixed(tokens: _Tokens) -> Decimal | None:
    """A whole number and a fraction. After a large scale it is unclear what that is a fraction of."""
    if split := _split(tokens, "plus"):
        before, after = split
        part = _HALF if _kinds(after) == "half" else _fraction(after) if after else None
    elif tokens[-1].kind == "half" and is_unspaced(tokens[-1].text):
        before, part = tokens[:-1], _HALF
    else:
        before, part = tokens[:-1], tokens[-1].value if "/" in tokens[-1].text else None
    if not before or part is None or before[-1].kind == "scale":
        return None
    return whole + part if (whole := _whole(before)) else None


def _scaled(tokens: _Tokens) -> Decimal | None:
    """The largest scale multiplies what stands before it, and what follows it is added."""
    scales = [at for at, token in enumerate(tokens) if token.kind == "scale"]
    if not scales:
        return None
    at = max(scales, key=lambda at: tokens[at].value)
    scale, before = tokens[at], tokens[:at]
    if any(tokens[other].value == scale.value for other in scales if other != at):
        return None
    times = _count(before) if before else Decimal(1) if len(scale.text) > 2 else None
    rest = _rest(tokens[at + 1 :], scale)
    if not times or rest is None or not 0 <= rest < scale.value or (rest and (times < 0 or times % 1)):
        return None
    return times * scale.value + rest


def _rest(tokens: _Tokens, scale: _Token) -> Decimal | None:
    """What the tokens after a scale add to it."""
    if not tokens:
        return Decimal(0)
    if _kinds(tokens) in ("half", "plus half", "plus a half"):
        return None if scale.value in (100, 1000) else scale.value / 2  # Which may be 100.5 or 150.
    first = tokens[0]
    if is_unspaced(scale.text) and _kinds(tokens) in ("word", "digits") and 0 < first.value < 10:
        return first.value * scale.value / 10  # A lone digit counts in the next unit down: 两百五 is 250.
    is_link = first.kind == "plus" or (first.kind == "word" and first.value == 0)
    rest = _whole(tokens[is_link:])
    return Decimal(rest) if rest and scale.value % 10 == 0 else None
