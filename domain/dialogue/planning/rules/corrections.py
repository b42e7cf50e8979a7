"""Rules for corrections that are more than a new value: "wrong address", "not the soup", "make it A12"."""

import re
from dataclasses import replace

from ....language.phrases import blanked, plain_words
from ....language.text import fold, phrase_pattern
from ....language.words import values as words
from ...slots import ListSlot, Options
from .answers import is_correcting, without_items
from .free_text import after_name, is_name_like, kind_of_text, short_answer, slot_by_shape
from .mentions import find_values, left_over, names_of
from .sentences import is_question, trimmed
from .situation import OpenSlots, Planned, Situation, filling


def wrong_value(situation: Situation) -> Planned | None:
    """A slot is named as wrong, with no new value. Only it is cleared."""
    form, question = situation.form, situation.state.question
    was_asked_which = question is not None and question.kind == "change"
    if not form.filled or not (was_asked_which or is_correcting(situation.text)):
        return None
    found = find_values(situation.text, form)
    named = (*named_slots(situation.words, form), *found.withdrawn)
    wrong = tuple(name for name in named if name in form.filled)
    if not wrong or found.slots or left_over(situation.text, replace(found, withdrawn=wrong), form):
        return None
    is_blamed = bool(found.withdrawn or words.MISTAKE.search(situation.words))
    is_owned_up = situation.running is not None and words.OWN_MISTAKE.found_in(situation.words)
    # Asked why something is sent back, "wrong size" is the reason.
    is_a_reason = kind_of_text(form.asked or "") is words.REASON and not form.slots[wrong[0]].is_identifier
    is_meant = was_asked_which or is_owned_up or (is_blamed and not is_a_reason)
    return filling(dict.fromkeys(wrong)) if is_meant else None


def named_slots(plain: str, form: OpenSlots) -> list[str]:
    """The slots that are named. Of "address" and "billing address", the longer name counts."""
    said = {name: found for name, slot in form.slots.items() if (found := names_of(name, slot).search(plain))}
    longest = max((len(found[0]) for found in said.values()), default=0)
    return [name for name, found in said.items() if len(found[0]) == longest]


def removed_items(situation: Situation) -> Planned | None:
    """Take items off a list that is already filled: "not the soup"."""
    form = situation.form
    if situation.running is None or not words.REMOVING.found_in(situation.words):
        return None
    for name, slot in form.slots.items():
        if isinstance(slot, ListSlot) and name in form.filled and name != form.asked:
            rest = words.REMOVING.removed_from(situation.words)
            filled = set(map(repr, form.filled[name]))
            chosen = Options.of(each for each in form.options(name) if repr(each.value) in filled)
            dropped = chosen.picked(rest) if chosen and chosen.only_pointed_at(rest) else []
            if dropped and not without_items(dropped, form.filled[name]):
                return filling({name: without_items(form.filled[name], dropped) or None})
    return None


def malformed_identifier(situation: Situation) -> Planned | None:
    """A new id that does not fit is passed on as typed, so that the engine holds back the write."""
    form, text = situation.form, situation.text
    if situation.running is None or not (is_correcting(text) or situation.expects_yes_or_no):
        return None
    found = find_values(text, form)
    targets = found.withdrawn or tuple(name for name in form.filled if form.slots[name].is_identifier)
    token = words.ID_LIKE.search(fold(blanked(text, found.spans)))
    if token is None or found.slots or len(targets) != 1 or is_question(text):
        return None
    if left_over(text, replace(found, withdrawn=targets, spans=(*found.spans, token.span())), form):
        return None
    return filling({targets[0]: text[token.start() : token.end()]})


def unusable_replacement(situation: Situation) -> Planned | None:
    """Likewise for "change the room to penthouse", where there is no such room."""
    form, text = situation.form, situation.text
    if situation.running is None or situation.expects_free_text or not is_correcting(text):
        return None
    if is_question(text) or find_values(text, form).slots:
        return None
    for name in named_slots(situation.words, form):
        span = after_name(text, names_of(name, form.slots[name]))
        if span and not form.slots[name].is_free_text and plain_words(text[span[1] :]):
            return filling({name: trimmed(text[span[1] :])}, sure=False)
    return None


def restated_text(situation: Situation) -> Planned | None:
    """At a summary, "no, 14 Baker Street" replaces the text of that shape."""
    text, question = situation.text, situation.state.question
    if question is None or question.kind not in ("confirm", "change") or is_question(text):
        return None
    text = _without_lead_in(text)
    name = slot_by_shape(plain_words(text), situation.form)
    is_clear = name and (kind_of_text(name) is not words.REASON or words.RESTATING.search(situation.words))
    return filling({name: text}, sure=False) if name and is_clear else None


def replaced_text(situation: Situation) -> Planned | None:
    """Free text is corrected by quoting it: "Bob, not Alice", "不是张伟，是张薇"."""
    form, folded = situation.form, fold(situation.text)
    for name in form.free_text if situation.running else ():
        old = name in form.filled and re.search(phrase_pattern(fold(form.filled[name])), folded)
        denials = words.NOT_BEFORE.spans(folded[: old.start()]) if old else []
        if old and denials and not folded[denials[-1][1] : old.start()].strip():
            new = _without_lead_in(blanked(situation.text, [(denials[-1][0], old.end())]))
            new = short_answer(new) if is_name_like(name) else new
            return filling({name: new if words.AROUND.removed_from(plain_words(new)) else None}, sure=False)
    return None


def _without_lead_in(text: str) -> str:
    text = trimmed(text)
    folded = fold(text)
    while (lead := words.CHANGING.opening(folded[len(folded) - len(text) :])) and lead.end() < len(text):
        text = trimmed(text[lead.end() :])
    return text
