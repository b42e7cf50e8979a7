"""Numbers as people write them: 1,200.50, twenty-one, 两百五, 3万.

Read here and not by a library, because mixed Chinese and English text needs exact offsets.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from ...language.text import END, START
from .base import Mention

_DIGITS = {
    character: value
    for value, characters in enumerate(
        ("零〇", "一壹幺", "二两兩贰俩", "三叁仨", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖")
    )
    for character in characters
}
_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_MYRIADS = {"万": 10**4, "萬": 10**4, "亿": 10**8}

_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split("|"))} | {
    word: 10 * value for value, word in enumerate(_TENS.split("|"), 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "k": 1000, "w": 10**4}

_ORDINAL_WORDS = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth"
    "|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth"
)
_ORDINALS = {word: value for value, word in enumerate(_ORDINAL_WORDS.split("|"), 1)} | {"thirtieth": 30}

_DIGIT = f"[{''.join(_DIGITS)}]"
CHINESE = f"[{''.join(_DIGITS)}十拾][{''.join([*_DIGITS, *_UNITS, *_MYRIADS])}]{{0,20}}"
BELOW_100 = rf"(?:(?:{_TENS})(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?|{_SMALL}){END}"
ORDINAL = rf"(?:(?:(?:twenty|thirty)[ -])?(?:{'|'.join(_ORDINALS)})|\d{{1,2}}(?:st|nd|rd|th)){END}"

_SCALE = rf"(?:dozen|hundred|thousand|million){END}"
_ENGLISH = rf"(?:{BELOW_100}|a(?= {_SCALE}))(?: {_SCALE}(?:(?: and)? {BELOW_100})?){{0,4}}"
_ARABIC = r"(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18})(?:\.\d{1,12})?"
_NUMBER = re.compile(
    # Digits that touch a letter, or are joined to more digits, are part of an id, a date or a time.
    r"(?:(?<![a-z0-9.#])|(?<=(?<![a-z0-9])x))(?<!\d[:/-])(?<![a-z]-)(?P<sign>-|负|minus )?"
    rf"(?P<arabic>(?>{_ARABIC}))"
    rf"(?:(?P<scale>[kw]{END}|[百千万萬亿]| {_SCALE})(?P<tail>(?<=[千万])\d(?!\d))?|(?:x|kg|pcs?|ml|cm"
    rf"|g)?{END}(?![:/.-]\d))"
    rf"|(?P<minus>负)?(?P<chinese>{CHINESE})(?:点(?P<fraction>{_DIGIT}{{1,6}})(?![十刻]))?"
    rf"|{START}(?P<negative>minus |negative )?(?P<english>{_ENGLISH})"
    rf"|{START}(?P<idiom>half a dozen|a couple|a single){END}"
)
_IDIOMS = {"half a dozen": 6, "a couple": 2, "a single": 1}

# Words that hold a numeral and count nothing.
_NOT_A_COUNT = re.compile(
    r"[第周期拜]"
    + CHINESE
    + r"|第\d+|一(?:下|些|点(?![零一二三四五六七八九])|会|起|共|直|定|样|般|切|旦|边|模|半)"
    r"|[万唯统同这那哪上下另每]一(?![十百千万])|十分(?![钟之]|$)|零(?:食|件|钱|售)|[队退]伍|[大登]陆|二维"
    r"|四川|三亚"
    rf"|{START}(?:the|this|that|which|other|another|no|any|every|last|next|wrong|right|new|old"
    rf"|{ORDINAL}) one{END}"
    rf"|{START}the [a-z]+ one{END}|{START}one (?:of|moment|sec|second|more thing){END}"
)


def find_numbers(folded: str) -> Iterator[Mention]:
    """The numbers in a folded text, each as an exact `Decimal`."""
    masked = _NOT_A_COUNT.sub(lambda match: "\0" * len(match[0]), folded)
    for match in _NUMBER.finditer(masked):
        if (value := _value(match)) is not None:
            negative = match["sign"] or match["minus"] or match["negative"]
            yield Mention(match.start(), match.end(), -value if negative else value)


def _value(match: re.Match[str]) -> Decimal | None:
    if match["idiom"]:
        return Decimal(_IDIOMS[match["idiom"]])
    if match["english"]:
        return Decimal(_english(match["english"]))
    if match["chinese"]:
        if re.fullmatch(f"(?!.*[零〇]){_DIGIT}{{2}}[十百千万]?", match["chinese"]):
            return None  # 两三 is "two or three".
        fraction = _digit_by_digit(match["fraction"] or "")
        return Decimal(f"{_chinese(match['chinese'])}.{fraction}")
    scale = (_SCALES | _UNITS | _MYRIADS).get((match["scale"] or "").strip(), 1)
    return (Decimal(match["arabic"].replace(",", "")) + Decimal(match["tail"] or 0) / 10) * scale


def whole_number(written: str) -> int:
    """The value of digits, or of a match of `CHINESE`, `BELOW_100` or `ORDINAL`."""
    if digits := re.match(r"\d+", written):
        return int(digits[0])
    return _english(written) if written.isascii() else _chinese(written)


def _english(written: str) -> int:
    total = group = 0
    for word in re.split("[ -]", written):
        if word in ("hundred", "dozen"):
            group = (group or 1) * _SCALES[word]
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word) or _ORDINALS.get(word, 0)
    return total + group


def _digit_by_digit(written: str) -> str:
    return "".join(str(_DIGITS[character]) for character in written)


def _chinese(written: str) -> int:
    if all(character in _DIGITS for character in written):
        return int(_digit_by_digit(written))
    total = group = digit = 0
    for character in written:
        if character in _DIGITS:
            digit = _DIGITS[character]
        elif character in _UNITS:
            group, digit = group + (digit or 1) * _UNITS[character], 0
        else:
            total, group, digit = total + (group + digit) * _MYRIADS[character], 0, 0
    # A last digit straight after a unit counts in the next unit down: 两百五 is 250.
    unit = (_UNITS | _MYRIADS).get(written[-2:-1], 10)
    return total + group + digit * (unit // 10)
