"""Card numbers, phone numbers, email addresses and id cards, as people type them.

Each function takes narrowed text, and leaves alone what is more likely an order id, a date or an amount.
"""

import re
from collections.abc import Iterator

from ...language.spans import Span
from ...language.text import UNSPACED

_GAP = r"(?:[\s\u200b-\u200f\u2060\ufeff]{1,3}|\s?[-\u2010-\u2015.,、·_/]\s?)"
_CHAIN = re.compile(rf"\d+(?:{_GAP}\d+)*")
_DIGITS = re.compile(r"\d+")
_OF_A_LIST = re.compile(r"[,、\n]")
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5\d|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|(?:6\d|81)\d{14,17}"
)
_AS_PRINTED = ([4, 4, 4, 4, 3], [4, 4, 4, 4], [4, 6, 5], [4, 6, 4])
_LONGEST_CARD = 19
_ANY_CARD = re.compile(r"(?<![A-Za-z\d#-])(?:[3-6]\d|2[2-7])(?:[ -]?\d){12,18}(?!\d)")

_START, _END = r"(?<!\d)(?<!\d[-.,:/])", r"(?!\d|[-.:/]\d)"
_S = r"(?:[^\S\n]|[-\u2010-\u2015.])"
_WIDE = r"(?:[^\S\n]{1,3}|[ ]?[-\u2010-\u2015.,][ ]?)"
_PHONE = re.compile(
    rf"""
    (?<!\d)(?:(?:\(\+?86\)|(?:\+|00)?86){_S}?)?
        (?:
            1[3-9]\d(?:{_WIDE}?\d{{4}}{_WIDE}?\d{{4}}|{_S}\d{{3}}{_S}\d{{5}})
            | 1[3-9]\d\d(?:[ -]\d{{4}}[ -]\d{{3}}|\d[ -]\d{{6}})
            | 1[ -][3-9](?:[ -]\d){{9}}
        )(?!\d|\.\d\d?\b)
    | (?<!\d)(?:\((?=\+\d{{1,3}}\)))?\+[1-9](?:[-. ()]{{0,2}}\d){{7,14}}(?!\d)
    | {_START}(?:
        (?:1{_S}?)?(?:\([2-9]\d\d\){_S}?|[2-9]\d\d{_S})\d{{3}}{_S}?\d{{4}}
        | (?<!\d{{4}}[ ])(?:\(0\d{{2,4}}\){_S}?|0\d{{2,4}}{_S})(?:\d{{3,4}}{_S}?\d{{4}}|\d{{3}}{_S}?\d{{3}})
        | 07\d{{9}}
        | 0[1-9](?:{_S}\d\d){{4}}
        | [6-9]\d\d(?:[ -]\d{{3}}[ -]\d{{3}}|(?:{_S}\d\d){{3}})
    ){_END}
    """,
    re.VERBOSE,
)
_ANY_NUMBER = re.compile(rf"{_START}\d(?:{_S}?\d){{6,11}}{_END}")
_BORN = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_DATE = re.compile(rf"(?:19|20)\d\d[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.](?:19|20)\d\d|\d+\.\d\d?$|{_BORN}$")
_PRICES = re.compile(r"(?:[1-9]\d{0,2}(?:00|50|99)\D+)+[1-9]\d{0,2}(?:00|50|99)")
_OF_AN_ID_OR_AMOUNT = re.compile(r"(?:(?<![A-Za-z])[A-Z]{1,4}-?|[#$€£¥])$")

_LETTER = rf"[^\W_{UNSPACED}]"
_DOMAIN = rf"(?:(?:{_LETTER}|-){{1,63}}[.。]){{1,8}}"
_EMAIL = re.compile(
    rf"(?:{_LETTER}(?:{_LETTER}|[._%+'-]){{0,63}} ?|[\w.+-]{{0,63}}[{UNSPACED}])@"
    rf"(?:{_DOMAIN}[A-Za-z]{{2,24}}| {_DOMAIN}(?i:com|cn|net|org|edu)(?![a-z])"
    rf"|(?:[\w-]{{1,63}}\.){{1,8}}(?:[A-Za-z]{{2,24}}|[{UNSPACED}]{{2}}))"
)

_EIGHTEEN = re.compile(r"(?<!\d)(?=((?:\d[ -]?){17}[\dXx])(?!\d))")
_RESIDENT = re.compile(rf"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])\d{{4}}{_BORN}")
_SOCIAL_SECURITY = re.compile(rf"{_START}\d{{3}}(?P<gap>[ .-])\d\d(?P=gap)\d{{4}}{_END}")
_ANY_ID_CARD = re.compile(rf"{_START}(?:\d{{9}}|\d{{15}}|\d{{16,18}}[\dXx]|\d{{8}}[A-Za-z]\b){_END}")
_SPANISH_ID = re.compile(
    r"(?<![A-Z\d])([XYZ]-?\d|\d\d)\.?(\d{3})\.?(\d{3})[ -]?([A-Z])(?![A-Z\d])", re.IGNORECASE
)


def cards(text: str) -> Iterator[Span]:
    """A number with a right check digit or, so that a slip gives none away, in the groups of a card."""
    for chain in _CHAIN.finditer(text):
        groups, at = list(_DIGITS.finditer(text, *chain.span())), 0
        while at < len(groups):
            count = _groups_of_a_card(groups[at : at + _LONGEST_CARD])
            if count:
                yield groups[at].start(), groups[at + count - 1].end()
            at += count or 1


def possible_cards(text: str) -> Iterator[Span]:
    """Numbers with a wrong or a missing digit, for a text that is known to be about a card."""
    return (each.span() for each in _ANY_CARD.finditer(text) if not any(cards(each[0])))


def _groups_of_a_card(found: list[re.Match[str]]) -> int:
    """How many of these groups of digits make a card's number, or 0.

    Groups with commas or line breaks between them are a list, unless they are printed and checked.
    """
    groups = [each[0] for each in found]
    sizes = list(map(len, groups))
    slip = 0
    for count in range(len(groups), 0, -1):
        if not _ISSUED.fullmatch(digits := "".join(groups[:count])):
            continue
        is_printed = sizes[:count] in _AS_PRINTED
        is_listed = _OF_A_LIST.search(found[0].string, found[0].start(), found[count - 1].end())
        is_evenly_cut = min(sizes[: count - 1], default=4) >= 4 or len(set(sizes[:count])) == 1
        if (is_printed or (is_evenly_cut and not is_listed)) and _passes_luhn(digits):
            return count
        slip = slip or (count if is_printed and not is_listed else 0)
    return slip


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(each), 10)) for each in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def phones(text: str) -> Iterator[Span]:
    """The numbers that show by their form that they are phones."""
    return (each.span() for each in _PHONE.finditer(text) if not _is_something_else(each))


def possible_phones(text: str) -> Iterator[Span]:
    """Any number of a fitting length, for a text that is known to be about a phone."""
    numbers = _ANY_NUMBER.finditer(text)
    return (each.span() for each in numbers if not (_is_something_else(each) or _DATE.match(each[0])))


def _is_something_else(number: re.Match[str]) -> bool:
    before = number.string[max(0, number.start() - 6) : number.start()]
    if _PRICES.fullmatch(number[0]):
        return True
    return number[0][0].isdigit() and _OF_AN_ID_OR_AMOUNT.search(before) is not None


def emails(text: str) -> Iterator[Span]:
    """Addresses. One whose name ends in Chinese characters takes in all the text that touches it."""
    return (each.span() for each in _EMAIL.finditer(text if "@" in text else ""))


def possible_id_cards(text: str) -> Iterator[Span]:
    """Any number of a fitting length, for a text that is known to be about an id card."""
    return (each.span() for each in _ANY_ID_CARD.finditer(text) if not _is_something_else(each))


def id_cards(text: str) -> Iterator[Span]:
    """China's resident number, the social security number of the US, and Spain's DNI and NIE."""
    yield from (
        each.span(1) for each in _EIGHTEEN.finditer(text) if _RESIDENT.match(re.sub("[ -]", "", each[1]))
    )
    yield from (each.span() for each in _SOCIAL_SECURITY.finditer(text))
    for each in _SPANISH_ID.finditer(text):
        number = "".join(each.groups()[:3]).upper().translate(str.maketrans("XYZ", "012", "-"))
        if "TRWAGMYFPDXBNJZSQVHLCKE"[int(number) % 23] == each[4].upper():
            yield each.span()
