"""The commands for one request: start its flow, or go on with it, with the values that came along."""

from ....jsonvalue import JsonObject
from ....language.phrases import blanked, plain_words
from ....language.words import values as words
from ...conversation.turn_plan import Command, ResumeFlow, SetSlots, StartFlow, TurnPlan
from ...slots import ListSlot
from .catalog import is_only_about
from .free_text import kind_of_text, text_in
from .mentions import find_values, left_over
from .sentences import clauses_of
from .situation import Guess, OpenSlots, Situation
from .small_talk import is_small_talk

_NO_THING = words.SOMETHING | words.AROUND


def plan_for_guess(situation: Situation, guess: Guess) -> TurnPlan:
    """The plan for a message that asks for one thing as a whole."""
    if guess.kind == "knowledge":
        return guess.plan
    text = situation.text
    return TurnPlan.of(*(go_on_with(situation, guess.name, text) or start(situation, guess.name, text, {})))


def go_on_with(situation: Situation, flow: str, text: str) -> list[Command]:
    """Nothing, unless the flow is open and the text is about that same run of it."""
    run = next((run for run in reversed(situation.state.stack) if run.flow == flow), None)
    if run is None:
        return []
    if run is situation.state.active and not words.IN_ADDITION.found_in(plain_words(text)):
        return _setting(opening_values(text, situation.form)) or [ResumeFlow(flow=flow)]
    slots = opening_values(text, situation.new_form(flow))
    is_same_run = all(run.slots.get(name) in (None, value) for name, value in slots.items())
    return [ResumeFlow(flow=flow), *_setting(slots)] if is_same_run else []


def start(situation: Situation, flow: str, text: str, known: JsonObject) -> list[Command]:
    """`known` holds values from elsewhere, which those in the text replace."""
    form = situation.new_form(flow)
    slots = {**known, **_items_to_come(situation, flow, text), **opening_values(text, form)}
    commands: list[Command] = []
    for identifier in _one_run_per_identifier(text, form, slots):
        commands += [StartFlow(flow=flow), *_setting({**identifier, **slots})]
    return commands


def _setting(slots: JsonObject) -> list[Command]:
    return [SetSlots(slots=slots)] if slots else []


def opening_values(text: str, form: OpenSlots) -> JsonObject:
    """The values that come with a request: "Cancel H123, my flight is late"."""
    anywhere = find_values(text, form).slots
    stretch = text_in(text, form)
    if stretch is None:
        return anywhere
    # "H123 was a mistake" is the reason, and also says which booking.
    identifiers = {name: value for name, value in anywhere.items() if form.slots[name].is_identifier}
    return {**identifiers, **find_values(stretch.cut_from(text), form).slots, stretch.slot: stretch.value}


def _one_run_per_identifier(text: str, form: OpenSlots, slots: JsonObject) -> list[JsonObject]:
    """In "check H123 and H456" there are two runs of one flow."""
    names = [name for name, slot in form.slots.items() if slot.is_identifier]
    if len(names) != 1 or names[0] in slots or words.EITHER.found_in(plain_words(text)):
        return [{}]
    name = names[0]
    values = {str(each.value): each.value for each in form.slots[name].find(text, form.contexts[name])}
    return [{name: value} for value in values.values()] if len(values) > 1 else [{}]


def _items_to_come(situation: Situation, flow: str, text: str) -> JsonObject:
    """In "order the soup and both salads" the items are not loaded yet, so the words are kept until then."""
    form = situation.new_form(flow)
    lists = [
        name for name, slot in form.slots.items() if isinstance(slot, ListSlot) and slot.choices_expression
    ]
    if len(lists) != 1:
        return {}
    rest = _without_free_text(text, form)
    things = [
        each.text
        for each in clauses_of(blanked(rest, find_values(rest, form).spans))
        if words.A_THING.found_in(each.words)
        and not words.PROBLEM.found_in(each.words)
        and not is_only_about(_NO_THING.removed_from(each.words), situation.flows[flow], by_examples=True)
    ]
    return {lists[0]: ", ".join(things)} if things else {}


def _without_free_text(text: str, form: OpenSlots) -> str:
    stretch = text_in(text, form)
    return stretch.cut_from(text) if stretch else text


def may_hold_more(situation: Situation, flow: str) -> bool:
    """Whether a request has words in which a model might find a value or a correction."""
    form, text = situation.new_form(flow), situation.text
    unreadable = {name for name, slot in form.slots.items() if slot.is_free_text or slot.choices_expression}
    if len(clauses_of(text)) == 1:  # A reason takes a clause of its own.
        unreadable = {name for name in unreadable if kind_of_text(name) is not words.REASON}
    if flow != situation.running and not (unreadable and unreadable - opening_values(text, form).keys()):
        return False
    clauses = [
        each.text for each in clauses_of(_without_free_text(text, form)) if not is_small_talk(each.text)
    ]
    unread = (left_over(each, find_values(each, form), form) for each in clauses)
    return not all(is_only_about(each, situation.flows[flow], by_examples=True) for each in unread)
