"""Which options someone points at: by name, by place ("the second one") or by a word ("靠窗的那个")."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...language.phrases import POLITE, Phrases, plain_words
from ...language.text import END, HAN, START, fold, has_han, phrase_pattern, wordings
from .base import Mention, Option, longest_first
from .numerals import BELOW_100, CHINESE, ORDINAL, whole_number

_PLACE = re.compile(
    rf"(?P<back>倒数)?第\s*(?P<zh>\d{{1,3}}|{CHINESE})"
    rf"|{START}(?P<en>{ORDINAL})(?P<en_back>[ -](?:to |from )?last)?"
    rf"|(?:{START}(?:number|option|choice|no\.)|#|选项?)\s*(?P<numbered>\d{{1,2}}{END}|{BELOW_100}|{CHINESE})"
    rf"|{START}(?P<last>last|final|bottom|latter){END}|(?P<zh_last>最后|最下面|后者|后面那|后一个|下面那)"
    rf"|{START}(?P<top>top|former){END}|(?P<zh_top>最上面|前者|头一|前面那|前一个|上面那)"
    rf"|(?P<middle>{START}middle{END}|中间)"
)
BARE_NUMBER = re.compile(rf"\d{{1,2}}|{BELOW_100}|[一二三四五六七八九十]{{1,3}}")
NEGATION = Phrases(
    "not|no|don'?t|isn'?t|wasn'?t|never|neither|nor|except|without|other than|instead of|rather than",
    "apart from|keep",
    "不是|不要|不想|不用|不选|并非|除了|别(?!的)|不|没",
)
_FILLER = POLITE | Phrases(
    "the|a|an|my|that|this|those|these|ones?|it|it'?s|is|was|i|i'?(?:d|ll)|me|want|like|take|choose|pick",
    "prefer|go|mean",
    "meant|with|for|of|in|on|to|about|has|have|had|option|both|all|them|everything|each|every|but|add|two",
    "too|also|will|would|let'?s|use|ok",
    "okay|yes|or",
    "我|要|想|选|用|是|的|那个?|这个?|一?[个件条项种款单笔只张位]|有|带|含|买|都|全部|所有|其[他余]|加|也",
    "和|还有|两|好",
)
_TERM = re.compile(f"[a-z0-9']+|[{HAN}]+")
_CLAUSE_BREAK = re.compile(rf"[,;.。、!]|{START}but{END}|而是|(?<!不)是(?<!就是)")


def named_options(text: str, options: Sequence[Option]) -> list[Mention]:
    """Where a text has an option's whole name. A name that several options share names none."""
    folded = fold(text)
    owners: dict[str, list[Option]] = {}
    for option in options:
        for name in {fold(name).strip() for name in _names(option)} - {""}:
            owners.setdefault(name, []).append(option)
    return longest_first(
        [
            Mention(match.start(), match.end(), owner.value)
            for name, (owner, *others) in owners.items()
            if not others and name[:1] in folded
            for match in re.finditer(_name_pattern(name), folded)
        ]
    )


def _name_pattern(name: str) -> str:
    if name[-1].isascii() and name[-1].isalpha() and len(name) > 2:
        return phrase_pattern(name).removesuffix(END) + f"(?:e?s)?{END}"
    return f"(?<!'){phrase_pattern(name)}(?!')"  # The size M is not in "I'm".


def _names(option: Option) -> list[str]:
    return [str(option.value), *wordings(option.label), *option.aliases]


def options_meant(text: str, options: Sequence[Option]) -> list[Option]:
    """The options that fit a text best: one if it is clear, several if not, none if nothing fits."""
    words = plain_words(text)
    if exact := [each for each in options if words in map(plain_words, _names(each)) and words]:
        return exact
    wanted: list[str] = []
    unwanted: list[Option] = []
    for clause in _CLAUSE_BREAK.split(fold(text)):
        if _is_negated(clause, options):
            unwanted += _pointed_at(NEGATION.removed_from(clause), options)
        else:
            wanted.append(clause)
    meant = _pointed_at(" ".join(wanted), options) or (list(options) if unwanted else [])
    return [option for option in meant if option not in unwanted]


def _is_negated(clause: str, options: Sequence[Option]) -> bool:
    """Whether a clause says "not", other than as part of a name such as 不锈钢."""
    for mention in reversed(named_options(clause, options)):
        clause = f"{clause[: mention.start]} {clause[mention.end :]}"
    return NEGATION.search(clause) is not None


def _pointed_at(folded: str, options: Sequence[Option]) -> list[Option]:
    if values := [mention.value for mention in named_options(folded, options)]:
        return [option for option in options if option.value in values]
    if (places := places_in(folded, options)) is not None:
        return [options[place] for place in places if 0 <= place < len(options)]
    terms = terms_of(folded)
    scores = [_shared(terms, " ".join(_names(option))) for option in options]
    best = max(scores, default=0)
    return [option for option, score in zip(options, scores, strict=True) if score == best > 0]


def _shared(terms: set[str], names: str) -> int:
    """How many of the terms a name has. A lone character, as in 红的 and 杯子, counts anywhere."""
    lone = {
        term for term in terms if has_han(term) and len(term.removesuffix("子")) == 1 and term[0] in names
    }
    return len(terms & terms_of(names) | lone)


def differs_from(text: str, option: Option) -> bool:
    """Whether a text shares a word with an option but names something else: "credit card", "gift card"."""
    if named_options(text, [option]):
        return False
    known = terms_of(" ".join(_names(option)))
    pairs = pairwise(map(terms_of, plain_words(text).split()))
    return any(first and not first & known and second & known for first, second in pairs)


def places_in(folded: str, options: Sequence[Option]) -> list[int] | None:
    """The positions that a text names, counted from 0, or None if it names none."""
    bare = POLITE.removed_from(plain_words(folded))
    if BARE_NUMBER.fullmatch(bare):
        number = whole_number(bare)
        # Among sizes or hours, "2" is a size or an hour, and not the second of them.
        numbered = [re.match(r"\d+", str(option.value)) for option in options]
        if any(each and len(each[0]) <= 2 for each in numbered):
            return [place for place, each in enumerate(numbered) if each and int(each[0]) == number]
        return [number - 1]
    places = [_place(match, len(options)) for match in _PLACE.finditer(folded)]
    return list(dict.fromkeys(places)) or None


def _place(match: re.Match[str], count: int) -> int:
    if written := match["zh"] or match["en"] or match["numbered"]:
        number = whole_number(written)
        return count - number if match["back"] or match["en_back"] else number - 1
    if match["middle"]:
        return count // 2 if count % 2 else -1
    return 0 if match["top"] or match["zh_top"] else count - 1


def terms_of(text: str) -> set[str]:
    """The telling words of a text: English words without a plural s, and pairs of Chinese characters."""
    terms: set[str] = set()
    for run in _TERM.findall(_FILLER.removed_from(plain_words(text))):
        if run.isascii():
            terms.add(run.removesuffix("s") if len(run) > 3 else run)
        else:
            terms.update(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
    return terms


def only_points(text: str, options: Sequence[Option]) -> bool:
    """Whether a text does nothing but point at options."""
    rest = _PLACE.sub(" ", fold(text))
    known = " ".join(fold(name) for option in options for name in _names(option))
    runs = _TERM.findall(_FILLER.removed_from(NEGATION.removed_from(plain_words(rest))))
    return all(run.rstrip("s子") in known or BARE_NUMBER.fullmatch(run) for run in runs)
