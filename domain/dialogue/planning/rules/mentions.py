"""Give each value in a message to one slot: the one it is said to be for, else the one that was asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ....jsonvalue import Json, JsonObject
from ....language.phrases import Phrases, between, blanked, plain_words
from ....language.text import fold, narrow
from ....language.words import values as words
from ...slots import AmountSlot, IntegerSlot, ListSlot, Mention, Slot, YesNoSlot
from ...slots.base import MOST_MENTIONS, longest_first
from .situation import OpenSlots

_NEAR = 40  # Characters on each side of a value that can say what it is for.
_CHANGED_TO = re.compile(r"\s*(?:to|into|->|→)\s")

# The parts of a proper name.
_WORD = r"(?!I\b)(?:(?:St|Mt|Ft|Dr|Mrs?|Ms)\.|(?:[A-Z]\.){2,}|[A-ZÀ-Þ][A-Za-zÀ-ÿ'’-]*(?![\d@]))(?![A-Za-z])"
_RUN = rf"{_WORD}(?: (?:(?:of|de|del|la|on|upon|the|&) )?{_WORD})*"
_NAME = re.compile(rf" +({_RUN})")
_REGION = re.compile(rf", {_RUN}(?=[.!?]|$)")
_HOUSE_NUMBER = re.compile(rf" +(\d+[A-Za-z]?(?: \d+(?:st|nd|rd|th))? {_RUN}(?: ?# ?\w+)?)")


@dataclass(frozen=True, slots=True)
class Found:
    slots: JsonObject
    withdrawn: tuple[str, ...]
    """Slots whose present value the message takes back ("not A1001")."""
    spans: tuple[tuple[int, int], ...]
    """The parts of the text that these account for."""


@dataclass(frozen=True, slots=True)
class _Spot:
    """A piece of the text, each slot's reading of it, and the words on either side."""

    start: int
    end: int
    readings: JsonObject
    before: str
    after: str


def find_values(text: str, form: OpenSlots) -> Found:
    if not (spots := _spots(text, form)):
        return Found({}, (), ())
    taken_back = [spot for spot in spots if _is_taken_back(spot, form)]
    withdrawn = tuple(name for spot in taken_back for name in spot.readings if _is_current(spot, name, form))
    given: dict[str, list[_Spot]] = {}
    waiting = [spot for spot in spots if spot not in taken_back]
    for spot in waiting[:]:
        if name := _marked_for(spot, form):
            given.setdefault(name, []).append(spot)
            waiting.remove(spot)
    for spot in waiting:
        if name := _likeliest(spot, form, withdrawn, given):
            given.setdefault(name, []).append(spot)
    slots = {name: value for name in given if (value := _value(name, given[name], form)) is not None}
    used = [*taken_back, *(spot for name in slots for spot in given[name])]
    return Found(slots, withdrawn, tuple((spot.start, spot.end) for spot in used))


def spans_of_values(text: str, form: OpenSlots) -> list[tuple[int, int]]:
    return [(each.start, each.end) for each in _pieces(text, form)]


def left_over(text: str, found: Found, form: OpenSlots) -> str:
    """The words of a text that neither are its values nor just lead up to them."""
    rest = plain_words(blanked(text, found.spans))
    for name in (*found.slots, *found.withdrawn):
        rest = names_of(name, form.slots[name]).removed_from(rest)
        for units in _units(name, form.slots[name]):
            rest = units.removed_from(rest)
    return words.AROUND.removed_from(rest)


def is_only_values(text: str, form: OpenSlots) -> bool:
    found = find_values(text, form)
    return bool(found.slots) and not left_over(text, found, form)


def names_of(name: str, slot: Slot) -> Phrases:
    return Phrases.of(slot.names(name))


def _pieces(text: str, form: OpenSlots) -> list[Mention]:
    """The pieces of a text that are values. Each holds every slot's reading of it."""
    if text not in form.mentions:
        readings: dict[tuple[int, int], JsonObject] = {}
        for name, found in _mentions(text, form).items():
            for mention in found[:MOST_MENTIONS]:
                readings.setdefault((mention.start, mention.end), {})[name] = mention.value
        pieces = [Mention(start, end, each) for (start, end), each in readings.items()]
        kept = [each for each in pieces if not _is_house_number(each, fold(text))]
        form.mentions[text] = longest_first(kept)
    return form.mentions[text]


def _spots(text: str, form: OpenSlots) -> list[_Spot]:
    kept, folded = _pieces(text, form), fold(text)
    gaps = between(folded, ((each.start, each.end) for each in kept))
    return [
        _Spot(each.start, each.end, each.value, gaps[at][-_NEAR:], gaps[at + 1][:_NEAR])
        for at, each in enumerate(kept)
    ]


def _is_house_number(mention: Mention, folded: str) -> bool:
    is_number = folded[mention.start : mention.end].isdigit()
    return is_number and words.ADDRESS.opening(folded[mention.start : mention.end + _NEAR]) is not None


def _mentions(text: str, form: OpenSlots) -> dict[str, list[Mention]]:
    found = {
        name: _switches(text, name, slot)
        if isinstance(slot, YesNoSlot)
        else slot.find(text, form.contexts[name])
        for name, slot in form.slots.items()
    }
    others = [mention for mentions in found.values() for mention in mentions[:MOST_MENTIONS]]
    return found | {name: _proper_names(text, name, form, others) for name in form.free_text}


def _switches(text: str, name: str, slot: Slot) -> list[Mention]:
    """A yes/no slot that is set by its name: "with breakfast", "不要早餐"."""
    folded = fold(text)
    return [
        Mention(before, end, value)
        for start, end in names_of(name, slot).spans(folded)[:MOST_MENTIONS]
        for value, lead_in in ((False, words.WITHOUT), (True, words.WITH))
        if (before := lead_in.start_of_ending(folded[:start])) is not None
    ]


def _is_current(spot: _Spot, name: str, form: OpenSlots) -> bool:
    return name in form.filled and str(form.filled[name]) == str(spot.readings[name])


def _is_taken_back(spot: _Spot, form: OpenSlots) -> bool:
    if words.NOT_BEFORE.ends(spot.before) or words.NOT_AFTER.opening(spot.after.lstrip()):
        return True
    is_current = any(_is_current(spot, name, form) for name in spot.readings)
    return is_current and "change" in spot.before and _CHANGED_TO.match(spot.after) is not None


def _units(name: str, slot: Slot) -> list[Phrases]:
    if not isinstance(slot, IntegerSlot | AmountSlot):
        return []
    usual = [units for keys, units in words.UNITS if keys.found_in(plain_words(name))]
    return [Phrases.of(slot.units), *usual, *([words.MONEY] if isinstance(slot, AmountSlot) else [])]


def _marked_for(spot: _Spot, form: OpenSlots) -> str | None:
    """The one slot that the words beside a value point to most clearly."""
    marks = {name: _mark(spot, name, form.slots[name]) for name in spot.readings}
    best = [name for name in marks if marks[name] == max(marks.values()) > 0]
    return best[0] if len(best) == 1 else None


def _mark(spot: _Spot, name: str, slot: Slot) -> int:
    before, after = plain_words(re.split("[,;。]", spot.before)[-1]), spot.after.lstrip()
    key, names = plain_words(name), names_of(name, slot)
    if any(units.opening(after) for units in _units(name, slot)):
        return 4
    if isinstance(slot, AmountSlot) and spot.before.rstrip().endswith(("$", "¥", "€", "£")):
        return 4
    if said := names.search(before):
        return 3 if " " in said[0] or not said[0].isascii() else 2
    if len(spot.readings) > 1:
        for role, keys in ((words.FROM, words.FROM_SLOTS), (words.TO, words.TO_SLOTS)):
            if role.ends(before.removesuffix(" my").removesuffix(" the")) and keys.found_in(key):
                return 1
    return 1 if names.opening(after) else 0


def _likeliest(
    spot: _Spot, form: OpenSlots, withdrawn: Sequence[str], given: dict[str, list[_Spot]]
) -> str | None:
    """The slot for a value that nothing marks."""
    able = list(spot.readings)
    free = [name for name in able if name not in given or isinstance(form.slots[name], ListSlot)]
    for name in (*withdrawn, form.asked):
        if name in free and not _counts_something_else(spot, name, form):
            return name
    if form.asked in able and words.EITHER.ends(spot.before):
        return form.asked
    if len(able) == 1:
        return None if _counts_something_else(spot, able[0], form) else able[0]
    filled = [name for name in free if name in form.filled]
    if form.asked is None and len(filled) == 1:  # At a summary, it is the shown value that is changed.
        return filled[0]
    unfilled = [name for name in free if name not in form.filled]
    # "Friday to Sunday" fills two dates in order, but a bare number is not guessed at.
    if unfilled and not isinstance(form.slots[unfilled[0]], IntegerSlot | AmountSlot):
        return unfilled[0] if len(unfilled) == 1 or words.TO.opening(spot.after.lstrip()) else None
    return None


def _counts_something_else(spot: _Spot, name: str, form: OpenSlots) -> bool:
    """Whether a number is followed by a unit that is not this slot's, as "3 days" is for a quantity."""
    if not isinstance(form.slots[name], IntegerSlot | AmountSlot) or name == form.asked:
        return False
    return words.OTHER_UNITS.opening(spot.after.lstrip()) is not None


def _value(name: str, spots: list[_Spot], form: OpenSlots) -> Json:
    """One slot's value from all its mentions, or None if they disagree."""
    if isinstance(form.slots[name], ListSlot):
        return [item for spot in sorted(spots, key=lambda each: each.start) for item in spot.readings[name]]
    changed = [spot for spot in spots if not _is_current(spot, name, form)] or spots
    last = changed[-1]
    agree = all(spot.readings[name] == last.readings[name] for spot in changed)
    return last.readings[name] if agree or words.SECOND_THOUGHT.found_in(last.before) else None


def _proper_names(text: str, name: str, form: OpenSlots, others: Sequence[Mention]) -> list[Mention]:
    """The people or places in an English sentence, known by their capitals and the preposition before them.

    A name ends where one of the `others`, such as a date, begins.
    """
    prepositions = _prepositions(name)
    if prepositions is None or text.isupper() or text.istitle():
        return []
    if name != form.asked and sum(_prepositions(each) is prepositions for each in form.slots) > 1:
        return []
    folded, cased = fold(text), narrow(text)
    taken = [*((each.start, each.end) for each in others), *words.NO_NAME.spans(folded)]
    spans = (_name_after(cased, end, taken) for _, end in prepositions.spans(folded)[:MOST_MENTIONS])
    return [Mention(*span, text[span[0] : span[1]]) for span in spans if span]


@lru_cache(maxsize=4096)
def _prepositions(name: str) -> Phrases | None:
    return next((before for keys, before in words.NAMED_AFTER if keys.found_in(plain_words(name))), None)


def _name_after(text: str, place: int, taken: list[tuple[int, int]]) -> tuple[int, int] | None:
    if (address := _HOUSE_NUMBER.match(text, place)) and words.ADDRESS.opening(plain_words(address[1])):
        return address.span(1)
    limit = min((start for start, end in taken if end > place), default=len(text))
    found = _NAME.match(text, place, max(limit, place))
    if found is None:
        return None
    region = _REGION.match(text, found.end())
    is_region = region and region.end() <= limit and words.AROUND.removed_from(plain_words(region[0]))
    return found.start(1), region.end() if region and is_region else found.end()
