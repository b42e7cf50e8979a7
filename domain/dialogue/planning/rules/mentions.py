"""Give each value in a message to one slot: the one it is said to be for, else the one that was asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ....jsonvalue import Json, JsonObject
from ....language.accounting import is_accounted_for, sort_out
from ....language.phrases import plain_words
from ....language.series import DASHES
from ....language.spans import MOST_MENTIONS, Mention, Span, between, longest_first
from ....language.utterance import Utterance
from ...slots import AmountSlot, IntegerSlot, ListSlot
from ...slots.defaults import defaults_for
from .proper_names import cues_for, find_proper_names
from .situation import OpenSlots

_NEAR = 40  # Characters on each side of a value that can say what it is for.


@dataclass(slots=True)
class FoundValues:
    slots: JsonObject
    withdrawn: tuple[str, ...] = ()
    """Slots whose present value the message takes back ("not A1001")."""
    kept: tuple[Span, ...] = ()
    """Where the values of `slots` stand."""
    denied: tuple[Span, ...] = ()
    """Where others are taken back."""
    about: tuple[str, ...] = ()
    """The slots that any of those could be for."""
    has_unused: bool = False
    """Some value went to no slot."""

    @property
    def spans(self) -> tuple[Span, ...]:
        return *self.kept, *self.denied


@dataclass(frozen=True, slots=True)
class _Spot:
    """A piece of the text, each slot's reading of it, and the words on either side."""

    span: Span
    readings: JsonObject
    before: str
    after: str


def find_values(said: Utterance, form: OpenSlots) -> FoundValues:
    if not (pieces := _pieces(said, form)):
        return FoundValues({})
    readers = dict.fromkeys(name for piece in pieces for name in piece.value)
    standing, denied = sort_out(said, pieces, form.known_words(*readers))
    gaps = between(said.folded, (each.span for each in pieces))
    spots = [
        _Spot(each.span, each.value, gaps[at][-_NEAR:], gaps[at + 1][:_NEAR])
        for at, each in enumerate(pieces)
    ]
    stands = {each.span for each in standing}
    taken_back = [spot for spot in spots if spot.span not in stands]
    withdrawn = tuple(name for spot in taken_back for name in spot.readings if _is_current(spot, name, form))
    given = _by_slot([spot for spot in spots if spot.span in stands], said, form, withdrawn)
    slots: JsonObject = {}
    kept: list[Span] = []
    for name, own in given.items():
        if last := _last_word(name, own, said, form):
            slots[name] = _value(name, last, form)
            kept += [spot.span for spot in last]
            denied += [spot.span for spot in own if spot not in last]
    about = dict.fromkeys([*slots, *(name for spot in taken_back for name in spot.readings)])
    has_unused = sum(len(given[name]) for name in slots) < len(stands)
    return FoundValues(slots, withdrawn, tuple(kept), tuple(denied), tuple(about), has_unused)


def says_nothing_else(
    said: Utterance,
    found: FoundValues,
    form: OpenSlots,
    *,
    also: Sequence[Span] = (),
    about: Sequence[str] = (),
) -> bool:
    """Whether all beside the values, and the parts in `also`, is fillers and what these slots are called."""
    known = form.known_words(*dict.fromkeys([*found.about, *about]))
    if any(defaults_for(name).cue == "to" and form.slots[name].may_be_suggested for name in found.slots):
        known = (*known, said.words.to)  # As in "until Sunday".
    may_ask = bool(found.slots) and all(form.slots[name].may_be_suggested for name in found.slots)
    return is_accounted_for(said, [*found.kept, *also], found.denied, known, may_ask=may_ask)


def is_only_values(said: Utterance, form: OpenSlots) -> bool:
    found = find_values(said, form)
    return bool(found.slots) and says_nothing_else(said, found, form)


def spans_of_values(said: Utterance, form: OpenSlots) -> list[Span]:
    return [each.span for each in _pieces(said, form)]


def _pieces(said: Utterance, form: OpenSlots) -> list[Mention]:
    """The pieces of a text that are values. Each holds every slot's reading of it."""
    if said.text not in form.mentions:
        found = {name: slot.find(said.text, form.contexts[name]) for name, slot in form.slots.items()}
        found |= {name: find_proper_names(said, name, form) for name in form.free_text}
        if not any(found.values()):
            return form.mentions.setdefault(said.text, [])
        readings: dict[Span, JsonObject] = {}
        for name, mentions in found.items():
            for mention in mentions[:MOST_MENTIONS]:
                readings.setdefault(mention.span, {})[name] = mention.value
        form.mentions[said.text] = longest_first(
            Mention(*span, each)
            for span, each in readings.items()
            if not (_is_house_number(span, said) or said.has_in_a_formula(span))
        )
    return form.mentions[said.text]


def _is_house_number(span: Span, said: Utterance) -> bool:
    start, end = span
    return said.folded[start:end].isdigit() and bool(
        said.words.address.opening(said.folded[start : end + _NEAR])
    )


def _is_current(spot: _Spot, name: str, form: OpenSlots) -> bool:
    return name in form.filled and str(form.filled[name]) == str(spot.readings[name])


def _by_slot(
    spots: list[_Spot], said: Utterance, form: OpenSlots, withdrawn: Sequence[str]
) -> dict[str, list[_Spot]]:
    given: dict[str, list[_Spot]] = {}
    unmarked: list[_Spot] = []
    for spot in spots:
        marks = {name: _mark(spot, name, said, form) for name in spot.readings}
        best = [name for name in marks if marks[name] == max(marks.values()) > 0]
        (given.setdefault(best[0], []) if len(best) == 1 else unmarked).append(spot)
    for spot in unmarked:
        name = _likeliest(spot, said, form, withdrawn, given)
        if name and not (_is_a_number(name, form) and _is_a_stray_number(spot, name, said, form)):
            given.setdefault(name, []).append(spot)
    return {name: sorted(own, key=lambda spot: spot.span) for name, own in given.items()}


def _mark(spot: _Spot, name: str, said: Utterance, form: OpenSlots) -> int:
    """How clearly the words beside a value point to this slot."""
    before, after = plain_words(re.split("[,;。]", spot.before)[-1]), spot.after.lstrip()
    slot, names = form.slots[name], form.names(name)
    units = slot.own_units(form.contexts[name])
    if units.opening(after) or (isinstance(slot, AmountSlot) and units.ends(before[-1:])):
        return 4
    if named := names.search(before):
        return 3 if " " in named[0] or not named[0].isascii() else 2
    last_words = " ".join(before.split()[-2:])
    if len(spot.readings) > 1 and any(cue.found_in(last_words) for cue in cues_for(name, form)):
        return 1
    return 1 if names.opening(after) else 0


def _likeliest(
    spot: _Spot, said: Utterance, form: OpenSlots, withdrawn: Sequence[str], given: dict[str, list[_Spot]]
) -> str | None:
    """The slot for a value that nothing marks."""
    able = list(spot.readings)
    if len(able) > 1 and form.asked not in able:
        able = [name for name in able if form.takes(name, spot.readings[name])] or able
    free = [name for name in able if name not in given or isinstance(form.slots[name], ListSlot)]
    if expected := next((name for name in (*withdrawn, form.asked) if name in free), None):
        return expected
    if len(able) == 1:
        return able[0]
    if form.asked in able and _is_a_second_thought(spot, said):
        return form.asked
    filled = [name for name in free if name in form.filled]
    if form.asked is None and len(filled) == 1:  # At a summary, it is the shown value that is changed.
        return filled[0]
    unfilled = [name for name in free if name not in form.filled]
    # "Friday to Sunday" fills two dates in order, but a bare number is not guessed at.
    if unfilled and not _is_a_number(unfilled[0], form):
        is_a_range = said.words.to.opening(spot.after.lstrip()) or said.words.to.ends(spot.before)
        is_a_range = is_a_range or (spot.before.strip() in DASHES and form.asked in able)
        return unfilled[0] if is_a_range or len(unfilled) == len(able) == 1 else None
    return None


def _is_a_number(name: str, form: OpenSlots) -> bool:
    return isinstance(form.slots[name].item, IntegerSlot | AmountSlot)


def _is_a_stray_number(spot: _Spot, name: str, said: Utterance, form: OpenSlots) -> bool:
    """Whether a number with no unit and no name may well be something else than this slot's value."""
    after, subject = spot.after.lstrip(), form.contexts[name].flow_subject
    things = (subject, *(form.names(other) for other in form.slots if other != name))
    if said.words.measures.opening(after) or any(each.ends(spot.before) for each in things):
        return True  # As in "5 minutes" and "account 4471".
    if isinstance(form.slots[name], AmountSlot) and subject.opening(after):  # As in "2 invoices".
        return True
    if form.asked in (None, name) or said.corrects:
        return False
    return name in form.filled or not plain_words(spot.before) or not form.takes(name, spot.readings[name])


def _is_a_second_thought(spot: _Spot, said: Utterance) -> bool:
    words = said.words
    return any(role.found_in(spot.before) for role in (words.no, words.objecting, words.changing))


def _last_word(name: str, spots: list[_Spot], said: Utterance, form: OpenSlots) -> list[_Spot]:
    """Of one slot's mentions, those that hold, as the 60 of "50, no, 60". None if it is unclear."""
    if isinstance(form.slots[name], ListSlot) or len(spots) == 1:
        return spots
    is_changed = len(spots) == 2 and _is_current(spots[0], name, form) and said.says(said.words.changing)
    return spots[-1:] if is_changed or _is_a_second_thought(spots[-1], said) else []


def _value(name: str, spots: list[_Spot], form: OpenSlots) -> Json:
    if isinstance(form.slots[name], ListSlot):
        return [item for spot in spots for item in spot.readings[name]]
    return spots[0].readings[name]
