"""Rules for messages that fill or correct the slots of the running flow."""

import re
from contextlib import suppress

from ....jsonvalue import Json, JsonObject
from ....language.phrases import plain_words
from ....language.text import fold
from ....language.words import commands
from ....language.words import values as words
from ...slots import InvalidValue, ListSlot, Options, YesNoSlot
from ...slots.options import BARE_NUMBER, NEGATION
from ...slots.yes_no import yes_or_no
from .free_text import introduced_text, is_name_like, kind_of_text, short_answer, text_in
from .mentions import find_values, left_over, spans_of_values
from .sentences import asks_for_something, clauses_of, is_question, trimmed
from .situation import OpenSlots, Planned, Situation, filling

_SHORT = 3  # Words in what may be an attempt at an answer.


def is_correcting(text: str) -> bool:
    plain = plain_words(text)
    return words.CORRECTING.found_in(plain) or words.MISTAKE.found_in(plain)


def whole_value(situation: Situation) -> Planned | None:
    """Just the value that was asked for. It comes first, since a choice may be called "cancel" or "none"."""
    name, slot = situation.form.asked, situation.asked
    if name is None or slot is None:
        return None
    for mention in slot.find(situation.text, situation.form.contexts[name])[:1]:
        if plain_words(situation.text[mention.start : mention.end]) == situation.words:
            return filling({name: mention.value})
    return None


def plain_values(situation: Situation) -> Planned | None:
    """A message that is nothing but values: "三位", "Monday, not Sunday", "yes, but on Friday"."""
    form, text = situation.form, situation.text
    stretch = introduced_text(text, form)
    if stretch and not (stretch.slot == form.asked and kind_of_text(stretch.slot) is words.REASON):
        text = stretch.cut_from(text)
    else:
        stretch = None
    found = find_values(text, form)
    slots = {**({stretch.slot: stretch.value} if stretch else {}), **found.slots}
    if not slots or left_over(text, found, form):
        return None
    if situation.running is None:
        return filling(slots) if is_correcting(text) else None
    if form.asked and form.asked not in slots and _points_at_an_option(situation, form.asked):
        return None
    if situation.expects_free_text and not stretch and not _is_meant_for_other_slots(situation, slots):
        return None
    return filling({**_leading_yes_or_no(situation), **_added_to_lists(slots, situation)})


def _points_at_an_option(situation: Situation, name: str) -> bool:
    """After a list, "the 3rd" is a place in it and not a date."""
    text, options = situation.text, situation.form.options(name)
    return options.only_pointed_at(text) and _choice(text, situation.form, name, options) is not None


def _is_meant_for_other_slots(situation: Situation, slots: JsonObject) -> bool:
    """Asked for a name, "May" is a name and not a month; an order number is still an order number."""
    form = situation.form
    asked = form.asked or ""
    if is_correcting(situation.text) or (is_name_like(asked) and any(map(is_name_like, slots))):
        return True
    has_id = any(form.slots[name].is_identifier for name in slots)
    return has_id or bool(kind_of_text(asked) and slots.keys() - form.filled.keys())


def _leading_yes_or_no(situation: Situation) -> JsonObject:
    """The "yes" of "yes, for two", where the question takes one."""
    name = situation.form.asked
    if name is None or not isinstance(situation.asked, YesNoSlot):
        return {}
    answer = yes_or_no(next((clause.text for clause in clauses_of(situation.text)), ""))
    return {} if answer is None else {name: answer}


def _added_to_lists(slots: JsonObject, situation: Situation) -> JsonObject:
    """With "the soup too", a list grows; otherwise it is replaced."""
    form = situation.form
    if not words.IN_ADDITION.found_in(situation.words):
        return slots
    return {
        name: [*form.filled[name], *without_items(value, form.filled[name])]
        if isinstance(form.slots[name], ListSlot) and name in form.filled
        else value
        for name, value in slots.items()
    }


def without_items(items: list[Json], others: list[Json]) -> list[Json]:
    known = set(map(repr, others))  # The items of a list of lists cannot be hashed.
    return [item for item in items if repr(item) not in known]


def pointed_choice(situation: Situation) -> Planned | None:
    """An option that is pointed at and not named. If several fit, the engine asks which."""
    form, question = situation.form, situation.state.question
    if form.asked and (options := form.options(form.asked)):
        listed = Options.of(question.options) if question and question.options else options
        value = _choice(situation.text, form, form.asked, listed)
        if value is None and listed is not options:
            value = _choice(situation.text, form, form.asked, options)
        if value is not None:
            return filling({form.asked: value})
    return _changed_choice(situation) if situation.running and not situation.expects_free_text else None


def _changed_choice(situation: Situation) -> Planned | None:
    """Another option for a slot that is already filled."""
    form = situation.form
    offers = {name: options for name in form.filled if (options := form.options(name))}
    if not offers or not (is_correcting(situation.text) or words.IN_ADDITION.found_in(situation.words)):
        return None
    text = words.CHANGING.removed_from(situation.words)
    # Away from its question, a bare number is no place in a list.
    if NEGATION.search(text) or BARE_NUMBER.fullmatch(words.AROUND.removed_from(text)):
        return None
    fitting = {name: v for name in offers if (v := _choice(text, form, name, offers[name])) is not None}
    return filling(_added_to_lists(fitting, situation), sure=False) if len(fitting) == 1 else None


def _choice(text: str, form: OpenSlots, name: str, options: Options) -> Json:
    if not options or isinstance(form.slots[name], YesNoSlot):
        return None
    is_pointing = options.only_pointed_at(text)
    if isinstance(form.slots[name], ListSlot):
        values = options.picked(text) if is_pointing or not is_question(text) else []
        is_known = all(options.with_value(value) or options.meant(str(value)) for value in values)
        return values if values and is_known else None
    meant = options.meant(text) if is_pointing else []
    return None if not meant else meant[0].value if len(meant) == 1 else text


def bare_answer(situation: Situation) -> Planned | None:
    """What only the question makes a value, such as "7" for a time."""
    name, slot = situation.form.asked, situation.asked
    if name is None or slot is None or slot.is_free_text or situation.form.options(name):
        return None
    if spans_of_values(situation.text, OpenSlots({name: slot}, {}, situation.form.contexts)):
        return None
    for text in (situation.text, words.HEDGED_NUMBER.removed_from(situation.words)):
        if len(text) >= 20:
            break
        with suppress(InvalidValue):
            return filling({name: slot.check(text, situation.form.contexts[name])})
    return None


def free_text(situation: Situation) -> Planned | None:
    """The answer to a question that takes any text. Ids and command words inside it stay text."""
    form, text = situation.form, situation.text.strip()
    if form.asked is None or not situation.expects_free_text or not situation.words:
        return None
    kind = kind_of_text(form.asked)
    has_its_shape = bool(kind and kind.shape and kind.shape.search(situation.words))
    only_asks = all(is_question(clause.text) for clause in clauses_of(text))
    if only_asks and (fold(text).endswith("?") or not has_its_shape):
        return None
    is_plain = not (asks_for_something(text) or commands.CANCEL.found_in(situation.words))
    is_sure = is_plain and (has_its_shape or not is_correcting(text))
    if kind is None or kind is words.REASON:
        return filling({form.asked: text}, sure=is_sure and not _may_fill_others(text, form))
    return _name_or_address(situation, form.asked, sure=is_sure, has_its_shape=has_its_shape)


def _name_or_address(situation: Situation, name: str, *, sure: bool, has_its_shape: bool) -> Planned | None:
    """Such an answer is stored without the sentence around it."""
    form, text = situation.form, situation.text.strip()
    if (stretch := introduced_text(text, form)) and stretch.slot == name:
        return values_among_words(situation)
    answer, named = short_answer(text), find_values(text, form).slots
    if words.NOT_BEFORE.ends(fold(text.partition(answer)[0])):
        return None
    if name in named and named != {name: answer} and not answer.istitle():
        return values_among_words(situation)
    is_bare = has_its_shape or not (len(answer.split()) > _SHORT or spans_of_values(answer, form))
    is_vague = words.REFERRING.found_in(plain_words(answer))
    return filling({name: answer}, sure=sure and is_bare and not is_vague)


def _may_fill_others(text: str, form: OpenSlots) -> bool:
    """Whether an answer also holds a value for a slot that is still empty."""
    return bool(find_values(text, form).slots.keys() - form.filled.keys())


def values_among_words(situation: Situation) -> Planned | None:
    """Values in a message that also says things which no rule understands."""
    form, text = situation.form, situation.text
    if situation.running is None or (is_question(text) and not is_correcting(text)):
        return None
    stretch = text_in(text, form)
    rest = stretch.cut_from(text) if stretch else text
    slots = find_values(rest, form).slots
    if stretch and form.asked and form.asked not in slots and form.slots[form.asked].is_identifier:
        slots = {**find_values(text, form).slots, **slots}
    if stretch:
        slots[stretch.slot] = stretch.value
    if form.asked in slots and isinstance(situation.asked, ListSlot):
        # The slot reads the whole text, so that an item which is not recognised is not silently left out.
        slots[form.asked] = trimmed(rest)
    if not (is_correcting(text) or situation.expects_yes_or_no):
        slots = {name: slots[name] for name in slots if name == form.asked or name not in form.filled}
    slots = {**_leading_yes_or_no(situation), **_added_to_lists(slots, situation)}
    return filling(slots, sure=False) if slots else None


def attempted_answer(situation: Situation) -> Planned | None:
    """An answer that may not fit. It is passed on as typed, so that the slot can say what is wrong."""
    form = situation.form
    if form.asked is None or form.asked in form.free_text or is_question(situation.text):
        return None
    rest = words.AROUND.removed_from(situation.words)
    is_token = re.fullmatch(r"[a-z-]{0,4} ?\d[a-z\d-]*(?: \d+)*", rest) is not None
    has_options = bool(form.options(form.asked))
    if is_token or has_options or len(re.findall(r"[a-z']+|\w{1,2}", rest)) <= _SHORT:
        return filling({form.asked: trimmed(situation.text)}, sure=is_token)
    return None
