"""Turn all that a message asks for into one plan: start or go on with each flow, with its values."""

from dataclasses import replace

from ....jsonvalue import JsonObject
from ....language.phrases import blanked, plain_words
from ....language.words import grammar
from ....language.words import values as words
from ...conversation.turn_plan import (
    CancelFlow,
    Command,
    KnowledgeTurnPlan,
    ResumeFlow,
    SetSlots,
    StartFlow,
    TaskTurnPlan,
    TurnPlan,
)
from ...slots import ListSlot
from ...slots.yes_no import YES
from . import answers
from .catalog import is_only_about, says_something
from .clause_requests import Request, Requests
from .free_text import is_remark, kind_of_text, recognised_text, text_in
from .mentions import find_values, left_over, spans_of_values
from .sentences import Clause, clauses_of, is_question, is_small_talk, trimmed
from .situation import Guess, OpenSlots, Planned, Situation, meaning

_LONGEST_LONE_ID = 200  # Characters. Such a message is read with the slots of every flow.
_NO_THING = words.SOMETHING | words.AROUND


def plan_for_requests(situation: Situation, requests: Requests) -> Planned | None:
    tasks = _one_each([request for request in requests.wanted if request.guess.kind == "flow"])
    questions = [request for request in requests.wanted if request.guess.kind == "knowledge"]
    topics = tuple(dict.fromkeys(request.guess for request in questions))
    if len(topics) > 1:  # Resemblance is too weak a ground for two answers at once.
        return Planned(TurnPlan(), sure=False, planned_by="examples", options=topics)
    rest = _without(situation.text, [*requests.set_aside, *(request.clause for request in questions)])
    if not requests.wanted and (not requests.dropped or find_values(rest, situation.form).slots):
        return None  # "Never mind, just one ticket" changes a value, and ends nothing.
    commands = _task_commands(situation, requests, tasks, rest) or _answer_beside_a_question(situation, rest)
    plan = TurnPlan(
        task=TaskTurnPlan(commands=commands) if commands else None,
        knowledge=KnowledgeTurnPlan(intents=(topics[0].name,)) if topics else None,
    )
    is_sure = requests.sure and not _may_say_more(situation, tasks, rest)
    return Planned(plan, is_sure, "examples" if requests.wanted else "rules")


def _may_say_more(situation: Situation, tasks: list[Request], rest: str) -> bool:
    """Whether a model might find more in the message than the one thing that it asks for."""
    if situation.expects_free_text or (situation.expects_yes_or_no and YES.opening(situation.words)):
        return True
    if tasks:
        return _may_hold_more(situation, tasks[0].guess.name)
    if situation.running is None:
        return False
    return bool(clauses_of(rest) or spans_of_values(situation.text, situation.form))


def _task_commands(
    situation: Situation, requests: Requests, tasks: list[Request], text: str
) -> tuple[Command, ...]:
    """Each task takes its values from the part of the text between its request and the next."""
    replaced = _replaced_task(situation, tasks)
    ended = dict.fromkeys([*requests.dropped, *replaced])
    commands: list[Command] = [CancelFlow(flow=flow) for flow in ended]
    cuts = [0, *(request.clause.start for request in tasks[1:]), len(text)]
    for at, request in enumerate(tasks):
        flow, part = request.guess.name, text[cuts[at] : cuts[at + 1]]
        form = situation.new_form(flow)
        known = _shared_identifiers(situation.form, form) if replaced else {}
        if len(tasks) == 1:
            known |= _remark_as_reason(part, form, requests)
        going_on = [] if commands else _go_on_with(situation, flow, part)
        commands += going_on or _start(situation, flow, part, known)
    return tuple(commands)


def _one_each(tasks: list[Request]) -> list[Request]:
    """A flow that two clauses in a row ask for is asked for once."""
    return [request for at, request in enumerate(tasks) if at == 0 or request.guess != tasks[at - 1].guess]


def _replaced_task(situation: Situation, tasks: list[Request]) -> list[str]:
    """With "make it a takeaway instead", the new task takes the place of the running one."""
    run = situation.state.active
    if run is None or len(tasks) != 1 or not words.INSTEAD.found_in(situation.words):
        return []
    flow = tasks[0].guess.name
    has_own_values = _opening_values(situation.text, situation.new_form(flow))
    return [] if flow == run.flow or has_own_values else [run.flow]


def _shared_identifiers(old: OpenSlots, new: OpenSlots) -> JsonObject:
    names = [name for name, slot in new.slots.items() if slot.is_identifier]
    return {name: old.filled[name] for name in names if name in old.filled}


def _remark_as_reason(text: str, form: OpenSlots, requests: Requests) -> JsonObject:
    """Whatever is stated beside a request is its reason, if the flow takes one."""
    names = [name for name in form.free_text if kind_of_text(name) is words.REASON]
    remarks = [
        each.text
        for each in clauses_of(_without(text, [request.clause for request in requests.wanted]))
        if not text[: each.start].rstrip().endswith(" and")
        and is_remark(each)
        and says_something(each.words)
        and not spans_of_values(each.text, form)
    ]
    return {names[0]: remarks[0]} if len(names) == len(remarks) == 1 else {}


def _without(text: str, clauses: list[Clause]) -> str:
    return blanked(text, [(clause.start, clause.end) for clause in clauses])


def _answer_beside_a_question(situation: Situation, rest: str) -> tuple[Command, ...]:
    """The "Friday" of "Friday. Also, is there parking?". It is never consent: "ok, but ...?" is not."""
    clauses = [
        each for each in clauses_of(rest) if says_something(each.words) and not is_small_talk(each.text)
    ]
    if situation.running is None or not clauses:
        return ()
    beside = replace(situation, text=trimmed(rest[clauses[0].start : clauses[-1].end]))
    found = answers.plain_values(beside) or answers.pointed_choice(beside)
    # Without "also", what comes with a question may only be leading up to it.
    if not found and (grammar.ALSO.found_in(situation.words) or recognised_text(beside.text, beside.form)):
        found = answers.free_text(beside) or answers.values_among_words(beside)
    return found.plan.commands if found else ()


def follow_up(situation: Situation) -> Planned | None:
    """After an answer, "那周末呢？" stays on its topic."""
    topics = situation.state.topics
    if topics and grammar.FOLLOW_UP.found_in(situation.words) and is_question(situation.text):
        return Planned(TurnPlan.about(*topics), sure=False)
    return None


def lone_identifier(situation: Situation) -> Planned | None:
    """An id with no request. After a look-up it means "and this one?"; otherwise the engine asks what for."""
    finished, is_short = situation.state.finished, len(situation.text) <= _LONGEST_LONE_ID
    if situation.running or not is_short or not words.ID_LIKE.found_in(situation.words):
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


def plan_for_guess(situation: Situation, guess: Guess) -> TurnPlan:
    """The plan for a message that asks for one thing as a whole."""
    if guess.kind == "knowledge":
        return guess.plan
    text = situation.text
    return TurnPlan.of(*(_go_on_with(situation, guess.name, text) or _start(situation, guess.name, text, {})))


def _go_on_with(situation: Situation, flow: str, text: str) -> list[Command]:
    """Nothing, unless the flow is open and the text is about that same run of it."""
    run = next((run for run in reversed(situation.state.stack) if run.flow == flow), None)
    if run is None:
        return []
    if run is situation.state.active and not words.IN_ADDITION.found_in(plain_words(text)):
        return _setting(_opening_values(text, situation.form)) or [ResumeFlow(flow=flow)]
    slots = _opening_values(text, situation.new_form(flow))
    is_same_run = all(run.slots.get(name) in (None, value) for name, value in slots.items())
    return [ResumeFlow(flow=flow), *_setting(slots)] if is_same_run else []


def _start(situation: Situation, flow: str, text: str, known: JsonObject) -> list[Command]:
    """`known` holds values from elsewhere, which those in the text replace."""
    form = situation.new_form(flow)
    slots = {**known, **_items_to_come(situation, flow, text), **_opening_values(text, form)}
    runs = _one_run_per_identifier(text, form, slots)
    return [command for each in runs for command in (StartFlow(flow=flow), *_setting({**each, **slots}))]


def _setting(slots: JsonObject) -> list[Command]:
    return [SetSlots(slots=slots)] if slots else []


def _opening_values(text: str, form: OpenSlots) -> JsonObject:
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
    loaded = [name for name, slot in form.slots.items() if slot.choices_expression]
    lists = [name for name in loaded if isinstance(form.slots[name], ListSlot)]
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


def _may_hold_more(situation: Situation, flow: str) -> bool:
    """Whether a request has words in which a model might find a value or a correction."""
    form, text = situation.new_form(flow), situation.text
    unreadable = {name for name, slot in form.slots.items() if slot.is_free_text or slot.choices_expression}
    if len(clauses_of(text)) == 1:  # A reason takes a clause of its own.
        unreadable = {name for name in unreadable if kind_of_text(name) is not words.REASON}
    if flow != situation.running and not (unreadable and unreadable - _opening_values(text, form).keys()):
        return False
    clauses = (each.text for each in clauses_of(_without_free_text(text, form)))
    unread = (left_over(each, find_values(each, form), form) for each in clauses if not is_small_talk(each))
    return not all(is_only_about(each, situation.flows[flow], by_examples=True) for each in unread)
