"""Which options someone points at: by name, by place ("the second one") or by a word ("靠窗的那个")."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise, takewhile
from operator import eq
from typing import TypeVar

from ...jsonvalue import Json
from ...language.phrases import POLITE, Phrases, between, plain_words
from ...language.text import END, HAN, START, fold, has_han, wordings
from .base import MOST_MENTIONS, Mention, Option, longest_first
from .numbers import BELOW_100, CHINESE, ORDINAL, find_numbers, whole_number

Key = TypeVar("Key")

_MOST_SEARCHED = 10_000
_MOST_CHARACTERS = 500_000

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
_LIST_SEPARATOR = re.compile(rf"[,;、\n+&]|{START}(?:and|plus){END}|还有|以及|和|跟")
_EVERY = Phrases("both|all|every|everything|each|two|three|four", "都|全部|全|所有|[两三四俩][个件只]?")
_OF_THEM = Phrases(
    "of|them|the|it|items?|things|i|want|^(?!no|keep|don)[a-z]+(?= (?:all|both|every))",
    "的|我|要|想|东西|商品|(?<=[都全部])\\w",
)
_EXCEPT = re.compile(
    r"(?m:^)(?>.*?(?=except|but|apart from|other than|除了))"  # Only the first in a line need be tried.
    r"(?:except(?: for)?|but(?: not)?|apart from|other than|除了)(.+?)(?:以?外|都|其[他余它]|[,.]|$)"
)
_GAP = re.compile(r"[\s_-]+")
_NOT_A_GAP = re.compile(r"[^\s_-]")
_INSIDE_A_WORD = re.compile("(?<=[a-z0-9])[a-z0-9]")
_PLURAL = re.compile(f"(?:e?s)?{END}")


class Options(tuple[Option, ...]):
    """Options with an index of their names, so that reading a text does not go through all of them."""

    @staticmethod
    def of(options: Iterable[Option]) -> "Options":
        """Equal options share one index, since each turn loads them anew."""
        return options if isinstance(options, Options) else _shared(Options(options))

    def __hash__(self) -> int:
        return hash(tuple(str(option.value) for option in self))

    def with_value(self, value: Json) -> list[Option]:
        return [self[place] for place in self._by_value.get(value, ())] if isinstance(value, Hashable) else []

    def written_as(self, text: str) -> list[Option]:
        """The options whose value this is, but for case and width."""
        return [self[place] for place in self._by_folded_value.get(fold(text).strip(), ())]

    def with_id(self, text: str) -> list[Option]:
        """The options whose value this is, but for punctuation too, as W12 is #W12."""
        return [self[place] for place in self._by_plain_value.get(plain_words(text), ())]

    @cached_property
    def is_searchable(self) -> bool:
        """If not, there is too much to index within a turn, and an option answers only to its value."""
        names = chain.from_iterable(map(_names, self))
        return len(self) <= _MOST_SEARCHED and sum(map(len, names)) <= _MOST_CHARACTERS

    def named(self, text: str) -> list[Mention]:
        """Where a text has an option's whole name. A name that several options share names none."""
        folded = fold(text)
        found: list[Mention] = []
        ends: dict[str, int] = {}
        for at, name, place in self._candidates(folded):
            span = _span_of(name, folded, at)
            if span and at >= ends.get(name, 0):
                ends[name] = span[1]
                found.append(Mention(*span, place))
        found.sort(key=lambda each: each.value)
        return [replace(each, value=self[int(each.value)].value) for each in longest_first(found)]

    def meant(self, text: str) -> list[Option]:
        """The options that fit a text best: one if it is clear, several if not, none if nothing fits."""
        return [self[place] for place in self._meant(text)]

    def picked(self, text: str, *, exceptions: int = 2) -> list[Json]:
        """The values in "the soup and both salads". An unclear part stays as words, for `check` to refuse."""
        if excepted := _EXCEPT.search(fold(text)):
            left_out = set(self.picked(excepted[1], exceptions=exceptions - 1) if exceptions else ())
            if left_out and left_out <= self._by_value.keys() and _EVERY.search(fold(text)):
                return [option.value for option in self if option.value not in left_out]
            return []
        if _EVERY.consists_of(plain_words(text), also=_OF_THEM) and _count_fits(text, len(self)):
            return [option.value for option in self]
        if (whole := self.with_id(text)) or self.describes_too_many(text):
            return [option.value for option in whole]
        found: list[Json] = []
        for part in dict.fromkeys(list_parts(text)):
            meant, named = self._meant(part), {mention.value for mention in self.named(part)}
            is_clear = len(meant) == 1 or len(named) == len(meant) or _EVERY.search(fold(part))
            found += [self[place].value for place in meant] if meant and is_clear else [part]
        return list(dict.fromkeys(found))

    def describes_too_many(self, text: str) -> bool:
        """A part that is just a name costs one look-up. Any other may have to be held to every option."""
        clauses = {clause for part in list_parts(text) for clause in _CLAUSE_BREAK.split(fold(part))}
        if len(clauses) <= MOST_MENTIONS:
            return False
        described = {plain_words(clause) for clause in clauses} - {""}
        return sum(each not in self._by_name for each in described) > MOST_MENTIONS

    def only_pointed_at(self, text: str) -> bool:
        """Whether a text does nothing but point at options."""
        rest = _PLACE.sub(" ", fold(text))
        runs = _TERM.findall(_FILLER.removed_from(NEGATION.removed_from(plain_words(rest))))
        return all(
            run in self._by_name or run.rstrip("s子") in self._all_names or BARE_NUMBER.fullmatch(run)
            for run in dict.fromkeys(runs)
        )

    def _meant(self, text: str) -> Sequence[int]:
        if exact := self._by_name.get(plain_words(text)):
            return exact
        clauses = _CLAUSE_BREAK.split(fold(text))
        negated = {clause for clause in set(clauses) if self._is_negated(clause)}
        if len(negated) > MOST_MENTIONS:
            return []
        unwanted = {place for clause in negated for place in self._pointed_at(NEGATION.removed_from(clause))}
        meant = self._pointed_at(" ".join(clause for clause in clauses if clause not in negated))
        return [place for place in meant or range(len(self)) if place not in unwanted] if unwanted else meant

    def _is_negated(self, clause: str) -> bool:
        """Whether a clause says "not", other than as part of a name such as 不锈钢."""
        unnamed = between(clause, ((each.start, each.end) for each in self.named(clause)))
        return NEGATION.found_in(" ".join(unnamed))

    def _pointed_at(self, folded: str) -> Sequence[int]:
        if values := {mention.value for mention in self.named(folded)}:
            return sorted(place for value in values for place in self._by_value[value])
        if (places := self._places_in(folded)) is not None:
            return [place for place in places if 0 <= place < len(self)]
        scores = Counter(chain.from_iterable(map(self._having, _terms(folded))))
        best = max(scores.values(), default=0)
        return sorted(place for place, score in scores.items() if score == best)

    def _having(self, term: str) -> Iterable[int]:
        """The options whose names have a term. A lone character, as in 红的 and 杯子, counts anywhere."""
        places = self._by_term.get(term, ())
        is_lone = has_han(term) and len(term.removesuffix("子")) == 1
        return {*places, *self._by_character.get(term[0], ())} if is_lone else places

    def _places_in(self, folded: str) -> list[int] | None:
        """The positions that a text names, counted from 0, or None if it names none."""
        bare = POLITE.removed_from(plain_words(folded))
        if BARE_NUMBER.fullmatch(bare):
            number = whole_number(bare)
            return [number - 1] if self._by_number is None else self._by_number.get(number, [])
        places = [_place(match, len(self)) for match in _PLACE.finditer(folded)]
        return list(dict.fromkeys(places)) or None

    def _candidates(self, folded: str) -> Iterator[tuple[int, str, int]]:
        """Each offset at which a name stands if gaps are ignored, with that name and its option."""
        keys, squeezed = self._sorted_keys, _GAP.sub("", folded)
        for count, letter in enumerate(_NOT_A_GAP.finditer(folded) if keys else ()):
            if letter[0] not in self._longest or _INSIDE_A_WORD.match(folded, letter.start()):
                continue
            rest = squeezed[count : count + self._longest[letter[0]]]
            # Any key that `rest` starts with is also a start of the last key that sorts before `rest`.
            while rest and (after := bisect_right(keys, rest)):
                key = keys[after - 1]
                if rest.startswith(key):
                    yield from ((letter.start(), *owned) for owned in self._unshared_names[key])
                rest = rest[: sum(takewhile(bool, map(eq, rest, key[:-1])))]

    @cached_property
    def _searched_names(self) -> list[list[str]]:
        return [_names(option) for option in self] if self.is_searchable else []

    @cached_property
    def _unshared_names(self) -> dict[str, list[tuple[str, int]]]:
        """The names that only one option has, with its place, by the name without its gaps."""
        owners = _places_by({fold(name).strip() for name in names} for names in self._searched_names)
        unshared: dict[str, list[tuple[str, int]]] = {}
        for name, places in owners.items():
            if len(places) == 1 and (key := _GAP.sub("", name)):
                unshared.setdefault(key, []).append((name, places[0]))
        return unshared

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._unshared_names)

    @cached_property
    def _longest(self) -> dict[str, int]:
        """The length of the longest key with each first character."""
        return {key[0]: len(key) for key in sorted(self._sorted_keys, key=len)}

    @cached_property
    def _all_names(self) -> str:
        return fold(" ".join(chain.from_iterable(self._searched_names)))

    @cached_property
    def _by_value(self) -> dict[Json, list[int]]:
        return _places_by([option.value] for option in self)

    @cached_property
    def _by_folded_value(self) -> dict[str, list[int]]:
        return _places_by([fold(str(option.value))] for option in self)

    @cached_property
    def _by_plain_value(self) -> dict[str, list[int]]:
        return _places_by([plain_words(str(option.value))] for option in self)

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return _places_by({plain_words(name) for name in set(names)} - {""} for names in self._searched_names)

    @cached_property
    def _by_term(self) -> dict[str, list[int]]:
        return _places_by(_terms(" ".join(dict.fromkeys(names))) for names in self._searched_names)

    @cached_property
    def _by_character(self) -> dict[str, list[int]]:
        return _places_by(set("".join(names)) for names in self._searched_names)

    @cached_property
    def _by_number(self) -> dict[int, list[int]] | None:
        """Among sizes or hours, "2" is a size or an hour, and not the second of them. None among others."""
        numbers = [re.findall(r"^\d{1,18}", str(option.value)) for option in self]
        is_numbered = any(len(number) <= 2 for number in chain.from_iterable(numbers))
        return _places_by(map(int, each) for each in numbers) if is_numbered else None


@lru_cache(maxsize=32)
def _shared(options: Options) -> Options:
    return options


def _places_by(keys_of_each: Iterable[Iterable[Key]]) -> dict[Key, list[int]]:
    places: dict[Key, list[int]] = defaultdict(list)
    for place, keys in enumerate(keys_of_each):
        for key in keys:
            places[key].append(place)
    return places


def _names(option: Option) -> list[str]:
    return [str(option.value), *wordings(option.label), *option.aliases]


def _span_of(name: str, folded: str, at: int) -> tuple[int, int] | None:
    """Where a name that begins at `at` lies, if it stands as a word and has gaps wherever the text does."""
    start = end = at
    if name[0] in "-_":  # As in -5.
        if name[0] not in folded:
            return None
        start = len(folded[:at].rstrip(" _-"))
    for count, piece in enumerate(_GAP.split(name)):
        end = gap.end() if count and (gap := _GAP.match(folded, end)) else end
        if not folded.startswith(piece, end):
            return None
        end += len(piece)
    if name[-1].isascii() and name[-1].isalpha() and len(name) > 2:
        plural = _PLURAL.match(folded, end)
        return plural and (start, plural.end())
    is_quoted = "'" in (folded[start - 1 : start], folded[end : end + 1])  # The size M is not in "I'm".
    return None if is_quoted or (name[-1].isalnum() and _INSIDE_A_WORD.match(folded, end)) else (start, end)


def differs_from(text: str, option: Option) -> bool:
    """Whether a text shares a word with an option but names something else: "credit card", "gift card"."""
    if Options([option]).named(text):
        return False
    known = _terms(" ".join(_names(option)))
    pairs = pairwise(map(_terms, plain_words(text).split()))
    return any(first and not first & known and second & known for first, second in pairs)


def _place(match: re.Match[str], count: int) -> int:
    if written := match["zh"] or match["en"] or match["numbered"]:
        number = whole_number(written)
        return count - number if match["back"] or match["en_back"] else number - 1
    if match["middle"]:
        return count // 2 if count % 2 else -1
    return 0 if match["top"] or match["zh_top"] else count - 1


def _terms(text: str) -> set[str]:
    """The telling words of a text: English words without a plural s, and pairs of Chinese characters."""
    terms: set[str] = set()
    for run in _TERM.findall(_FILLER.removed_from(plain_words(text))):
        if run.isascii():
            terms.add(run.removesuffix("s") if len(run) > 3 else run)
        else:
            terms.update(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
    return terms


def _count_fits(text: str, count: int) -> bool:
    """Whether "both" or 三个都 agrees with the number of options."""
    folded = fold(text).replace("both", "two")
    return all(number.value == count for number in find_numbers(folded))


def list_parts(text: str) -> list[str]:
    pieces = between(text, (match.span() for match in _LIST_SEPARATOR.finditer(fold(text))))
    return [part for piece in pieces if (part := piece.strip(" .。!！"))]
