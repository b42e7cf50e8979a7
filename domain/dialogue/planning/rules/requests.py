"""Turn all that a message asks for into one plan."""

from dataclasses import replace

from ....jsonvalue import JsonObject
from ....language.phrases import blanked
from ....language.words import grammar
from ....language.words import values as words
from ...conversation.turn_plan import (
    CancelFlow,
    Command,
    KnowledgeTurnPlan,
    SetSlots,
    StartFlow,
    TaskTurnPlan,
    TurnPlan,
)
from ...slots.yes_no import YES
from . import answers, opening
from .catalog import says_something
from .clause_requests import Request, Requests
from .free_text import free_text_slots, is_remark, kind_of_text, recognised_text
from .mentions import find_values, left_over, spans_of_values
from .sentences import Clause, clauses_of, is_question, trimmed
from .situation import OpenSlots, Situation, Understood, meaning
from .small_talk import is_small_talk

_LONGEST_LONE_ID = 200  # Characters. Such a message is read with the slots of every flow.


def plan_for_requests(situation: Situation, requests: Requests) -> Understood | None:
    tasks = _one_each([request for request in requests.wanted if request.guess.kind == "flow"])
    questions = [request for request in requests.wanted if request.guess.kind == "knowledge"]
    topics = tuple(dict.fromkeys(request.guess for request in questions))
    if len(topics) > 1:  # Resemblance is too weak a ground for two answers at once.
        return Understood(TurnPlan(), sure=False, by="examples", options=topics)
    rest = _without(situation.text, [*requests.set_aside, *(request.clause for request in questions)])
    if not requests.wanted and (not requests.dropped or find_values(rest, situation.form).slots):
        return None  # "Never mind, just one ticket" changes a value, and ends nothing.
    commands = _task_commands(situation, requests, tasks, rest) or _answer_beside_a_question(situation, rest)
    plan = TurnPlan(
        task=TaskTurnPlan(commands=commands) if commands else None,
        knowledge=KnowledgeTurnPlan(intents=(topics[0].name,)) if topics else None,
    )
    is_sure = requests.sure and not _may_say_more(situation, tasks, rest)
    return Understood(plan, is_sure, "examples" if requests.wanted else "rules")


def _may_say_more(situation: Situation, tasks: list[Request], rest: str) -> bool:
    """Whether a model might find more in the message than the one thing that it asks for."""
    if situation.expects_free_text or (situation.expects_yes_or_no and YES.opening(situation.words)):
        return True
    if tasks:
        return opening.may_hold_more(situation, tasks[0].guess.name)
    return situation.running is not None and bool(
        clauses_of(rest) or spans_of_values(situation.text, situation.form)
    )


def _task_commands(
    situation: Situation, requests: Requests, tasks: list[Request], text: str
) -> tuple[Command, ...]:
    """Each task takes its values from the part of the text between its request and the next."""
    replaced = _replaced_task(situation, tasks)
    commands: list[Command] = [
        CancelFlow(flow=flow) for flow in dict.fromkeys([*requests.dropped, *replaced])
    ]
    cuts = [0, *(request.clause.start for request in tasks[1:]), len(text)]
    for at, request in enumerate(tasks):
        flow, part = request.guess.name, text[cuts[at] : cuts[at + 1]]
        form = situation.new_form(flow)
        known = {
            **(_shared_identifiers(situation.form, form) if replaced else {}),
            **(_remark_as_reason(part, form, requests) if len(tasks) == 1 else {}),
        }
        going_on = [] if commands else opening.go_on_with(situation, flow, part)
        commands += going_on or opening.start(situation, flow, part, known)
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
    has_own_values = opening.opening_values(situation.text, situation.new_form(flow))
    return [] if flow == run.flow or has_own_values else [run.flow]


def _shared_identifiers(old: OpenSlots, new: OpenSlots) -> JsonObject:
    names = [name for name, slot in new.slots.items() if slot.is_identifier]
    return {name: old.filled[name] for name in names if name in old.filled}


def _remark_as_reason(text: str, form: OpenSlots, requests: Requests) -> JsonObject:
    """Whatever is stated beside a request is its reason, if the flow takes one."""
    names = [name for name in free_text_slots(form) if kind_of_text(name) is words.REASON]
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


def follow_up(situation: Situation) -> Understood | None:
    """After an answer, "那周末呢？" stays on its topic."""
    topics = situation.state.topics
    if topics and grammar.FOLLOW_UP.found_in(situation.words) and is_question(situation.text):
        return Understood(TurnPlan.about(*topics), sure=False)
    return None


def lone_identifier(situation: Situation) -> Understood | None:
    """An id with no request. After a look-up it means "and this one?"; otherwise the engine asks what for."""
    finished = situation.state.finished
    if (
        situation.running
        or len(situation.text) > _LONGEST_LONE_ID
        or not words.ID_LIKE.found_in(situation.words)
    ):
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
