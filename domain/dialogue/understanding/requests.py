"""Turn what a message asks for into a plan, with the values that came along."""

from dataclasses import replace

from ...jsonvalue import JsonObject
from ..slots import ListSlot
from ..slots.phrases import blanked, plain_words
from ..turn_plan import (
    CancelFlow,
    Command,
    KnowledgeTurnPlan,
    ResumeFlow,
    SetSlots,
    StartFlow,
    TaskTurnPlan,
    TurnPlan,
)
from . import answers
from .catalog import is_only_about, says_something
from .free_text import free_text_slots, is_remark, kind_of_text, recognised_text, text_in
from .mentions import find_values, left_over, spans_of_values
from .sentences import Clause, clauses_of, is_question, trimmed
from .situation import Form, Guess, Situation, Understood, meaning
from .small_talk import is_small_talk
from .wishes import Wish, Wishes
from .words import grammar
from .words import values as words

_NO_THING = words.SOMETHING | words.AROUND


def plan_for_wishes(situation: Situation, wishes: Wishes) -> Understood | None:
    tasks = _one_each([wish for wish in wishes.wanted if wish.guess.kind == "flow"])
    questions = [wish for wish in wishes.wanted if wish.guess.kind == "knowledge"]
    intents = tuple(dict.fromkeys(wish.guess.name for wish in questions))
    if len(intents) > 1:  # Resemblance is too weak a ground for two answers at once.
        return Understood(
            TurnPlan(), False, "examples", tuple(dict.fromkeys(each.guess for each in questions))
        )
    replaced = _replaced_task(situation, tasks)
    commands: list[Command] = [CancelFlow(flow=flow) for flow in dict.fromkeys([*wishes.dropped, *replaced])]
    about_tasks = _without(situation.text, [*wishes.set_aside, *(wish.clause for wish in questions)])
    starts = [0, *(wish.clause.start for wish in tasks[1:]), len(about_tasks)]
    for at, wish in enumerate(tasks):
        part = about_tasks[starts[at] : starts[at + 1]]
        form = situation.new_form(wish.guess.name)
        known = {
            **(_shared_identifiers(situation.form, form) if replaced else {}),
            **(_remark_as_reason(part, form, wishes) if len(tasks) == 1 else {}),
        }
        commands += commands_for(situation, wish.guess.name, part, known, afresh=bool(commands))
    if intents and not commands:
        commands += _answer_beside_a_question(situation, about_tasks)
    if not commands and not intents:
        return None
    plan = TurnPlan(
        task=TaskTurnPlan(commands=tuple(commands)) if commands else None,
        knowledge=KnowledgeTurnPlan(intents=intents) if intents else None,
    )
    is_sure = wishes.sure and len(plan.tracks) == 1 and not situation.expects_free_text
    is_sure = is_sure and not any(_may_hold_more(situation, wish) for wish in tasks)
    return Understood(plan, is_sure, "examples" if wishes.wanted else "rules")


def plan_for_guess(situation: Situation, guess: Guess) -> TurnPlan:
    """The plan for a message that asks for one thing as a whole."""
    if guess.kind == "knowledge":
        return guess.plan
    return TurnPlan.of(*commands_for(situation, guess.name, situation.text))


def _one_each(tasks: list[Wish]) -> list[Wish]:
    """A flow that two clauses in a row ask for is asked for once."""
    return [wish for at, wish in enumerate(tasks) if at == 0 or wish.guess != tasks[at - 1].guess]


def _replaced_task(situation: Situation, tasks: list[Wish]) -> list[str]:
    """With "make it an exchange instead", the new task takes the place of the running one."""
    run = situation.state.active
    if run is None or len(tasks) != 1 or tasks[0].guess.name == run.flow:
        return []
    if not words.INSTEAD.search(situation.words):
        return []
    return [] if opening_values(situation.text, situation.new_form(tasks[0].guess.name)) else [run.flow]


def _shared_identifiers(old: Form, new: Form) -> JsonObject:
    return {
        name: old.filled[name]
        for name, slot in new.slots.items()
        if slot.is_identifier and name in old.filled
    }


def _remark_as_reason(text: str, form: Form, wishes: Wishes) -> JsonObject:
    """Whatever is stated beside a request is its reason, if the flow takes one."""
    names = [name for name in free_text_slots(form) if kind_of_text(name) is words.REASON]
    remarks = [
        each.text
        for each in clauses_of(_without(text, [wish.clause for wish in wishes.wanted]))
        if not text[: each.start].rstrip().endswith(" and")
        and is_remark(each)
        and says_something(each.words)
        and not spans_of_values(each.text, form)
    ]
    return {names[0]: remarks[0]} if len(names) == len(remarks) == 1 else {}


def _without(text: str, clauses: list[Clause]) -> str:
    return blanked(text, [(clause.start, clause.end) for clause in clauses])


def _may_hold_more(situation: Situation, wish: Wish) -> bool:
    """Whether a model might find a value, or a correction, that the rules did not."""
    flow, form = situation.flows[wish.guess.name], situation.new_form(wish.guess.name)
    if flow.id != situation.running and len(clauses_of(situation.text)) == 1:
        return False
    values = opening_values(situation.text, form)
    has_room = any(
        slot.is_free_text or slot.choices_expression for k, slot in form.slots.items() if k not in values
    )
    stretch = text_in(situation.text, form)
    text = blanked(situation.text, [(stretch.start, stretch.end)]) if stretch else situation.text
    said = [left_over(each.text, find_values(each.text, form), form) for each in clauses_of(text)]
    unknown = [
        each for each in said if not is_only_about(each, flow, by_examples=True) and not is_small_talk(each)
    ]
    return bool(unknown) and (flow.id == situation.running or has_room)


def commands_for(
    situation: Situation, flow: str, text: str, known: JsonObject | None = None, *, afresh: bool = False
) -> list[Command]:
    """Start a flow with the values in a text, or go on with it if it is already open."""
    run = next((run for run in reversed(situation.state.stack) if run.flow == flow), None)
    if (
        run
        and not afresh
        and run is situation.state.active
        and not words.IN_ADDITION.search(plain_words(text))
    ):
        slots = opening_values(text, situation.form)
        return [SetSlots(slots=slots)] if slots else [ResumeFlow(flow=flow)]
    form = situation.new_form(flow)
    slots = opening_values(text, form)
    if run and not afresh and all(run.slots.get(name) in (None, value) for name, value in slots.items()):
        return [ResumeFlow(flow=flow), *([SetSlots(slots=slots)] if slots else [])]
    slots = {**(known or {}), **_items_to_come(situation, flow, text), **slots}
    runs = [{**each, **slots} for each in _one_run_per_identifier(text, form, slots)]
    return [
        each for slots in runs for each in (StartFlow(flow=flow), *([SetSlots(slots=slots)] if slots else []))
    ]


def opening_values(text: str, form: Form) -> JsonObject:
    """The values that come with a request: "Refund A1001, it arrived cracked"."""
    anywhere = find_values(text, form).slots
    stretch = text_in(text, form)
    if stretch is None:
        return anywhere
    outside = find_values(blanked(text, [(stretch.start, stretch.end)]), form).slots
    # "A1001 arrived cracked" is the reason, and also says which order.
    identifiers = {name: value for name, value in anywhere.items() if form.slots[name].is_identifier}
    return {**identifiers, **outside, stretch.slot: stretch.value}


def _one_run_per_identifier(text: str, form: Form, slots: JsonObject) -> list[JsonObject]:
    """In "track A1001 and A1002" there are two runs of one flow."""
    names = [name for name, slot in form.slots.items() if slot.is_identifier]
    if len(names) != 1 or names[0] in slots or words.EITHER.search(plain_words(text)):
        return [{}]
    values = dict.fromkeys(each.value for each in form.slots[names[0]].find(text, form.scenes[names[0]]))
    return [{names[0]: value} for value in values] if len(values) > 1 else [{}]


def _items_to_come(situation: Situation, flow: str, text: str) -> JsonObject:
    """In "return the lamp and both mugs" the items are not loaded yet, so the words are kept until then."""
    form = situation.new_form(flow)
    lists = [
        name for name, slot in form.slots.items() if isinstance(slot, ListSlot) and slot.choices_expression
    ]
    if len(lists) != 1:
        return {}
    stretch = text_in(text, form)
    spans = [*find_values(text, form).spans, *([(stretch.start, stretch.end)] if stretch else [])]
    things = [
        each.text
        for each in clauses_of(blanked(text, spans))
        if words.A_THING.search(each.words)
        and not words.PROBLEM.search(each.words)
        and not is_only_about(_NO_THING.removed_from(each.words), situation.flows[flow], by_examples=True)
    ]
    return {lists[0]: ", ".join(things)} if things else {}


def _answer_beside_a_question(situation: Situation, rest: str) -> tuple[Command, ...]:
    """The "A1001" of "A1001. Also, who pays postage?". It is never consent: "ok, but ...?" is not."""
    clauses = [
        each for each in clauses_of(rest) if says_something(each.words) and not is_small_talk(each.text)
    ]
    if situation.running is None or not clauses:
        return ()
    beside = replace(situation, text=trimmed(rest[clauses[0].start : clauses[-1].end]))
    found = answers.plain_values(beside) or answers.pointed_choice(beside)
    # Without "also", what comes with a question may only be leading up to it.
    if not found and (grammar.ALSO.search(situation.words) or recognised_text(beside.text, beside.form)):
        found = answers.free_text(beside) or answers.values_among_words(beside)
    return found.plan.commands if found else ()


def follow_up(situation: Situation) -> Understood | None:
    """After an answer, "那信用卡呢？" stays on its topic."""
    topics = situation.state.topics
    if topics and grammar.FOLLOW_UP.search(situation.words) and is_question(situation.text):
        return Understood(TurnPlan.about(*topics), sure=False)
    return None


def lone_identifier(situation: Situation) -> Understood | None:
    """An id with no request. After a look-up it means "and this one?"; otherwise the engine asks what for."""
    finished = situation.state.finished
    if situation.running or not words.ID_LIKE.search(situation.words):
        return None
    looked_up = finished.flow if finished and finished.write == "none" else None
    for flow in [looked_up] if looked_up else [] if finished else situation.flows:
        form = situation.new_form(flow)
        found = find_values(situation.text, form)
        has_id = any(form.slots[name].is_identifier for name in found.slots)
        if has_id and not left_over(situation.text, found, form):
            start = [StartFlow(flow=flow)] if looked_up else []
            return meaning(*start, SetSlots(slots=found.slots), sure=False)
    return None
