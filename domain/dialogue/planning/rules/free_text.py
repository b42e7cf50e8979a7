"""Find text that has no set form, such as a reason or an address, by what introduces it or by its shape."""

from dataclasses import dataclass
from functools import lru_cache

from ....language.phrases import Phrases, blanked, plain_words
from ....language.text import fold
from ....language.words import commands
from ....language.words import values as words
from .mentions import names_of, spans_of_values
from .sentences import Clause, clauses_of, is_question, is_request, is_small_talk, trimmed
from .situation import OpenSlots

_NO_REMARK = words.POINTING | commands.DONT_KNOW


@dataclass(frozen=True, slots=True)
class Stretch:
    """A slot's value, which with its introduction takes up `text[start:end]`."""

    slot: str
    value: str
    start: int
    value_start: int
    end: int

    def cut_from(self, text: str) -> str:
        return blanked(text, [(self.start, self.end)])


@lru_cache(maxsize=4096)
def kind_of_text(name: str) -> words.TextKind | None:
    return next((kind for kind in words.TEXT_KINDS if kind.slots.found_in(plain_words(name))), None)


def is_name_like(name: str) -> bool:
    """Whether a slot holds a few words, such as a person or a city, and never a sentence."""
    kind = kind_of_text(name)
    return kind is not None and kind.shape is None


def short_answer(text: str) -> str:
    """The name, place or address in an answer: the "Leeds" of "Somewhere in Leeds, please."."""
    folded = fold(text)
    first_clause = next((each for each in clauses_of(text) if not _is_aside(each.words)), None)
    start, end = (first_clause.start, first_clause.end) if first_clause else (0, len(text))
    for lead_start, lead_end in words.ANSWER_OPENING.spans(folded[:end]):
        # Only small words may come before a lead-in, or "Stoke on Trent" would lose its head.
        if lead_end >= end or words.BEFORE_AN_ANSWER.removed_from(plain_words(text[start:lead_start])):
            break
        start = max(start, lead_end)
    return trimmed(text[start : _end_of_statement(text, start, one_clause=False)]) or text


def text_in(text: str, form: OpenSlots) -> Stretch | None:
    return introduced_text(text, form) or recognised_text(text, form)


def introduced_text(text: str, form: OpenSlots) -> Stretch | None:
    """The value in "the address is ...", "地址改成...", "because ..." or "my name is ..."."""
    found: list[Stretch] = []
    for name in sorted(form.free_text, key=lambda name: name != form.asked):
        kind = kind_of_text(name)
        lead_in = kind.lead_in.search(fold(text)) if kind and kind.lead_in else None
        span = after_name(text, names_of(name, form.slots[name])) or (lead_in.span() if lead_in else None)
        stretch = _stretch(text, name, *span) if span else None
        # "To their savings account" names no one, if savings is a choice of another slot.
        is_phrase = stretch and is_name_like(name) and " " in stretch.value
        if stretch and not (is_phrase and spans_of_values(stretch.value, form)):
            found.append(stretch)
    return min(found, key=lambda stretch: stretch.start, default=None)


def after_name(text: str, names: Phrases) -> tuple[int, int] | None:
    """Where a slot's name begins, and where the value that it announces does."""
    folded = fold(text)
    spans = names.spans(folded)
    link = words.IS.search(folded) if spans else None
    for start, end in spans:
        if folded[end:].lstrip().startswith((":", "=")):
            return start, len(folded) - len(folded[end:].lstrip()) + 1
        if link and link.start() < end:
            link = words.IS.search(folded, end)
        if link and (not (owner := folded[end : link.start()].strip()) or words.OWNER.consists_of(owner)):
            return start, link.end()
    return None


def _stretch(text: str, name: str, start: int, value_start: int) -> Stretch | None:
    is_a_name = is_name_like(name)
    end = _end_of_statement(text, value_start, one_clause=is_a_name)
    if is_a_name and (following := words.AFTER_A_NAME.search(fold(text[value_start:end]))):
        end = value_start + following.start()
    value = trimmed(text[value_start:end])
    is_complaint = words.NO_VALUE.consists_of(plain_words(value), also=words.AROUND)
    return Stretch(name, value, start, value_start, end) if plain_words(value) and not is_complaint else None


def _end_of_statement(text: str, start: int, *, one_clause: bool) -> int:
    """Free text runs on until the message turns to something else."""
    end = start
    for at, clause in enumerate(clauses_of(text[start:])):
        moves_on = at and (one_clause or is_request(clause.text) or _is_aside(clause.words))
        if moves_on or is_question(clause.text):
            break
        end = start + clause.end
    return end


def _is_aside(plain: str) -> bool:
    return not words.AROUND.removed_from(plain) or commands.DONT_ASK.found_in(plain)


def is_remark(clause: Clause) -> bool:
    """Whether a clause states something, other than which thing is meant or how soon it is wanted."""
    if is_question(clause.text) or is_request(clause.text) or _is_aside(clause.words):
        return False
    return not (_NO_REMARK.found_in(clause.words) or is_small_talk(clause.text))


def recognised_text(text: str, form: OpenSlots) -> Stretch | None:
    """A complaint or an address that nothing introduces, if the flow has one empty slot for it."""
    for clause in filter(is_remark, clauses_of(text)):
        if (name := slot_by_shape(clause.words, form)) and name not in form.filled:
            return _stretch(text, name, clause.start, clause.start)
    return None


def slot_by_shape(plain: str, form: OpenSlots) -> str | None:
    for kind in words.TEXT_KINDS:
        names = [name for name in form.free_text if kind_of_text(name) is kind]
        if len(names) == 1 and kind.shape and kind.shape.found_in(plain):
            return names[0]
    return None
