"""Which options someone points at: by name, by place ("the second one") or by a word ("the red one").

Every word must be a filler, or fit the option. So "a green one" and "credit card" point at no "gift card".
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from ...jsonvalue import Json
from ...language.accounting import is_in_doubt
from ...language.phrases import Phrases, made_of, plain_words, without
from ...language.spans import MOST_MENTIONS, Span, blanked
from ...language.text import in_language, trimmed
from ...language.utterance import Utterance
from .base import InvalidValue, Option, SlotContext
from .options import Options, terms_of
from .windows import places_at

_Places: TypeAlias = set[int] | None
"""None for words that are all fillers. Empty for words that fit no option."""

_STOP = re.compile(r"[,;。!\n]|(?<!\bno)\.(?!\d)")
_AND = re.compile("[、+&]")
_DIGITS = re.compile(r"\d{3,}")
_NAME = "\0"


def list_parts(said: Utterance) -> list[Span]:
    """The items of a list in free text."""
    breaks = [each.span() for each in re.finditer("[,;、\n+&]", said.folded)]
    return [each.span for each in said.cut_at([*breaks, *said.words.listing.spans(said.folded)])]


@dataclass(frozen=True, slots=True)
class _Part:
    text: str
    is_denied: bool = False
    is_denied_after: bool = False
    may_correct: bool = False
    """It may as well take the place of the part before it: "blue, no red"."""


class Pointer:
    """`known` are the words that may stand beside an option, such as the slot's name."""

    def __init__(
        self, options: Iterable[Option], context: SlotContext, known: Sequence[Phrases] = ()
    ) -> None:
        self._options, self._context, self._known = Options.of(options, context.lexicon), context, known
        words = self._words = context.lexicon.words
        self._fillers = (words.courtesy, words.lead, words.tail, words.offering, words.changing, words.polite)

    def meant(self, text: str) -> list[Option]:
        """The options that fit all of a text: one if it is clear, several if not, none if nothing fits."""
        said = self._context.read(text)
        places = [] if "?" in said.folded else self._options.places_called(said.plain)
        if not places and self._is_a_formula(said):
            return []
        if not places:
            places = places_at(said, self._options, self._context, self._known)
            places = places and list({*places, *self._also_a_place(said.plain)})
        if places is None:
            places = self._meant(said)
        return [self._options[place] for place in sorted(places)]

    def picked(self, text: str) -> list[Json]:
        """The values in "the soup and both salads". An unclear part stays as words, for `check` to refuse."""
        said, options = self._context.read(text), self._options
        if "?" not in said.folded and (whole := options.with_id(text)):
            return [option.value for option in whole]
        unnamed = self._unnamed(said)
        parts = self._parts(said, unnamed, is_list=True)
        if parts is None or is_in_doubt(unnamed, said) or self._words.listing.ends(unnamed):
            return []
        if (_NAME not in unnamed and self._is_a_formula(said)) or self._changes_midway(said, unnamed):
            return []
        if len(parts) == 2 == len(options.named(text)) and (both := self._words.both.opening(said.folded)):
            parts[0] = replace(parts[0], text=parts[0].text[both.end() :])  # Both this and that.
        found: dict[Json, None] = {}
        ruled_out: set[Json] = set()
        for part in parts:
            places = self._several(part.text, is_denied=part.is_denied)
            if part.is_denied and not places:
                return []
            values = [options[place].value for place in sorted(places or ())]
            if part.is_denied:
                ruled_out.update(values)
            elif places is not None:
                found |= dict.fromkeys(values or [trimmed(part.text)])
        if ruled_out and not found and self._words.every.found_in(unnamed):
            found = dict.fromkeys(option.value for option in options)
        return [value for value in found if value not in ruled_out]

    def _changes_midway(self, said: Utterance, unnamed: str) -> bool:
        """Whether an item may take the place of one before it, as in "the soup, sorry, the salad"."""
        words = self._words
        if said.says(words.adding, words.not_before):
            return False
        fillers = (*self._fillers, *self._known, words.no, words.objecting, words.mistake, words.own_mistake)
        return any(
            not any(made_of(self._plain(side), *fillers) for side in (said.text[:start], said.text[end:]))
            for start, end in words.changing.spans(unnamed)[:MOST_MENTIONS]
        )

    def _also_a_place(self, plain: str) -> list[int]:
        """The place that a bare number may name too: "1" is one o'clock or the first option."""
        number = int(plain) if plain.isdecimal() and len(plain) <= 2 else 0
        is_a_place = 0 < number <= len(self._options) and not self._options.places_numbered(number)
        return [number - 1] if is_a_place else []

    def _is_a_formula(self, said: Utterance) -> bool:
        """Whether it is a set phrase that points at nothing, as "just a second" and "that's all" are."""
        return said.is_small_talk or said.is_only(self._words.wait) or said.is_only(self._words.nothing)

    def _meant(self, said: Utterance) -> set[int]:
        unnamed, unwanted = self._unnamed(said), set[int]()
        wanted: list[set[int]] = []
        for part in () if is_in_doubt(unnamed, said) else self._parts(said, unnamed) or ():
            places = self._fitting(part.text, self._words.others) if unwanted else self._fitting(part.text)
            if places == set() or (part.is_denied and not places) or (wanted and part.may_correct):
                return set()
            if places and part.is_denied:
                unwanted |= places
            elif places:
                wanted.append(places)
        rest = set(range(len(self._options))) if unwanted and not wanted else set[int]()
        return (set[int].intersection(*wanted) if wanted else rest) - unwanted

    def _unnamed(self, said: Utterance) -> str:
        """The text with the options' names masked, since a name may hold a comma, an "and" or a "not"."""
        return blanked(said.folded, (each.span for each in self._options.named(said.text)), _NAME)

    def _parts(self, said: Utterance, unnamed: str, *, is_list: bool = False) -> list[_Part] | None:
        """The parts between stops, each wanted or denied. None if it is unclear what is denied."""
        words, parts = self._words, list[_Part]()
        stops = [each.span() for each in _STOP.finditer(unnamed)]
        joints = (
            [*words.listing.spans(unnamed), *(m.span() for m in _AND.finditer(unnamed))] if is_list else []
        )
        is_excepting = is_list and words.excepting.found_in(unnamed)
        start, is_joined = 0, False
        for end, following in sorted([*stops, *joints, (len(unnamed), len(unnamed))]):
            for part in self._with_denials(said.text[start:end], unnamed[start:end], is_first=not parts):
                goes_on = bool(parts) and parts[-1].is_denied and not part.is_denied
                if is_joined and (goes_on or part.is_denied_after) and not is_excepting:
                    return None  # In "not the lamp and the mug", the denial may be for both.
                is_the_rest = not is_joined and words.every.found_in(self._plain(part.text))
                is_excepted = goes_on and is_excepting and not is_the_rest
                parts.append(replace(part, is_denied=True) if is_excepted else part)
            start, is_joined = max(start, following), (end, following) in joints
        parts = list(dict.fromkeys(parts))
        if sum(not self._options.places_called(self._plain(each.text)) for each in parts) > MOST_MENTIONS:
            if is_list:
                raise InvalidValue("too_many_described", limit=MOST_MENTIONS)
            return None
        return parts

    def _with_denials(self, text: str, unnamed: str, *, is_first: bool) -> Iterator[_Part]:
        words = self._words
        if is_first and _NAME not in unnamed and self._context.read(unnamed).answer is False:
            return
        while is_first and (lead := words.objecting.search(unnamed)) and self._only_leads(unnamed, lead):
            text, unnamed = text[lead.end() :], unnamed[lead.end() :]
        denial = words.not_before.search(unnamed)
        if denial and self._plain(text[denial.end() :]):
            if self._plain(text[: denial.start()]):
                yield _Part(text[: denial.start()])
            end = words.excepting.search(unnamed, denial.end())
            closing = [end.span()] if end and words.not_after.has(end[0]) else []  # As in 除了……以外.
            may_correct = words.retracting.opening(unnamed, denial.start()) is not None
            yield _Part(blanked(text, closing)[denial.end() :], is_denied=True, may_correct=may_correct)
        elif (after := words.not_after.start_of_ending(unnamed)) is not None:
            yield _Part(text[:after], is_denied=True, is_denied_after=True)
        elif self._plain(text):
            yield _Part(text)

    def _only_leads(self, unnamed: str, objection: re.Match[str]) -> bool:
        """Whether a "but" opens the message, and denies nothing: "yes but the blue one"."""
        denial = self._words.not_before.opening(unnamed, objection.start())
        is_a_denial = denial and denial.end() >= objection.end() and unnamed[denial.end() :].strip()
        return not is_a_denial and made_of(plain_words(unnamed[: objection.start()]), *self._fillers)

    def _several(self, text: str, *, is_denied: bool) -> _Places:
        """One item of a list, or as many as it says: "both mugs", "all three"."""
        words, plain = self._words, self._plain(text)
        places = self._fitting(text, words.adding)
        if places is None or len(places) == 1:
            return places
        named = self._options.named(text)
        if len(named) > 1 and self._fitting(blanked(text, (each.span for each in named))) is None:
            return {place for each in named for place in self._options.places_of(each.value)}
        numbers = self._context.lexicon.numbers(plain, self._context.language)
        counts = {int(each.value) for each in numbers} | ({2} if words.both.found_in(plain) else set[int]())
        is_every = words.every.found_in(plain) or words.both.found_in(plain)
        rest = without(blanked(plain, (each.span for each in numbers)), words.every, words.both, words.others)
        places = self._fitting(rest, words.adding)
        if places == set():
            places = self._fitting(rest, words.adding, words.counters)
        if places is None:
            is_all = is_every and not is_denied and not words.tail.ends(rest)  # "All good" picks nothing.
            places = set(range(len(self._options))) if is_all else set[int]()
        is_clear = counts == {len(places)} if counts else is_every and (not is_denied or len(places) == 1)
        return places if is_clear else set[int]()

    def _fitting(self, text: str, *fillers: Phrases) -> _Places:
        """The options that every word of a part fits."""
        plain, words = self._plain(text), self._words
        if called := self._options.places_called(plain):
            return set(called)
        if (numbered := self._by_number_alone(plain)) is not None:
            return numbered
        # Since fillers can be words of a name too, the reading that drops the fewest is tried first.
        named = self._options.named(plain)
        readings = [(blanked(plain, [each.span]), self._options.places_of(each.value)) for each in named[:1]]
        every = (*self._fillers, words.pointing, *fillers)
        for rest, places in [*readings, (plain, None)]:
            for dropped in ((), every, (*self._known, *every)):
                found = self._described(rest, dropped)
                if found is None:
                    return None if places is None else set(places)
                found = found if places is None else found & set(places)
                if found and (dropped or not made_of(plain, *every)):
                    return found
        return set()

    def _described(self, plain: str, fillers: Sequence[Phrases]) -> _Places:
        if made_of(plain.strip(), *fillers):
            return None
        rest, constraints = self._by_position(plain)
        constraints += [self._options.places_with(term) for term in set(terms_of(without(rest, *fillers)))]
        if not constraints:
            return None
        return set[int].intersection(*constraints) | self._among_its_kind(plain, fillers)

    def _among_its_kind(self, plain: str, fillers: Sequence[Phrases]) -> set[int]:
        """What "the second tablet" is if only tablets are counted, and the "Tablet 2" that it may also be."""
        words, options, ordinals = self._words, self._options, self._context.lexicon.ordinals(plain)
        if len(ordinals) != 1 or not made_of(plain[: ordinals[0].start].strip(), *fillers):
            return set()
        noun, number = without(plain[ordinals[0].end :].strip(), words.counters), int(ordinals[0].value)
        terms = terms_of(without(noun, *fillers))
        if not terms or not noun.startswith(terms[0]):  # As in "the second one in blue".
            return set()
        kind = sorted(set[int].intersection(*map(options.places_with, terms)))
        labels = (self._plain(in_language(options[at].label, self._context.language)) for at in kind)
        # An order may hold two tablets, and "first class" is a name.
        if any(each.count(terms[0]) > 1 or self._context.lexicon.ordinals(each) for each in labels):
            return set()
        counted = set(kind[number - 1 : number])
        return counted and counted | (options.places_with(str(number)) & set(kind))

    def _by_number_alone(self, plain: str) -> set[int] | None:
        words, lexicon = self._words, self._context.lexicon
        bare = without(plain, words.courtesy, words.polite)
        numbers = lexicon.numbers(bare, self._context.language)
        if [each.span for each in numbers] != [(0, len(bare))] or (number := numbers[0].value) % 1:
            return None
        if (places := self._options.places_numbered(int(number))) is not None:
            return set(places) or None
        return {int(number) - 1} if 0 < number <= len(self._options) else None

    def _by_position(self, plain: str) -> tuple[str, list[set[int]]]:
        """Take out what names a place in the list, or the first or last digits of an option."""
        words, count = self._words, len(self._options)
        if (digits := _DIGITS.search(plain)) and (edge := self._edge_beside(digits[0], plain)):
            having = {at for at, names in enumerate(self._options.plain_names) if edge.search(names)}
            return without(blanked(plain, [digits.span()]), words.ending, words.starting), [having]
        if ordinal := self._ordinal_in(plain):
            rest, number = blanked(plain, [ordinal[0]]), ordinal[1]
            place = count - number if words.from_the_end.found_in(rest) else number - 1
            return words.from_the_end.removed_from(rest), [{place} if 0 <= place < count else set()]
        middle = {count // 2} if count % 2 else set[int]()
        for role, places in ((words.top, {0}), (words.bottom, {count - 1}), (words.middle, middle)):
            if (found := role.search(plain)) and not self._options.places_with(found[0]):
                return blanked(plain, [found.span()]), [places]
        return plain, []

    def _edge_beside(self, digits: str, plain: str) -> re.Pattern[str] | None:
        """A pattern for numbers that begin or end so, if the words say that. "The 138 one" may be either."""
        words, first, last = self._words, rf"(?<!\d){digits}", rf"{digits}(?!\d)"
        if words.ending.found_in(plain) or words.starting.found_in(plain):
            return re.compile(last if words.ending.found_in(plain) else first)
        is_a_part = words.pointing.found_in(plain) and not self._options.places_with(digits)
        return re.compile(rf"{first}\d{{3}}|\d{{3}}{last}") if is_a_part else None

    def _ordinal_in(self, plain: str) -> tuple[Span, int] | None:
        lexicon = self._context.lexicon
        for each in lexicon.ordinals(plain):
            return each.span, int(each.value)
        for each in lexicon.numbers(plain, self._context.language)[:1]:
            start = self._words.numbered.start_of_ending(plain[: each.start])
            if start is not None and each.value == int(each.value) and each.value <= len(self._options):
                return (start, each.end), int(each.value)
        return None

    def _plain(self, text: str) -> str:
        return self._context.lexicon.plain(text)
