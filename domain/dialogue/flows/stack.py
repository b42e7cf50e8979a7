"""How tasks come onto the stack and leave it."""

from ...language.text import appears_in
from ..bot.definition import Flow, fingerprint_of, slots_of
from ..bot.templates import TemplateFault, render
from ..conversation.state import Closure, Finished, FlowRun, Subject
from ..conversation.turn_plan import StartFlow, TurnPlan
from ..replies.context import TurnContext
from ..replies.reply import button

MOST_TASKS = 10


def new_run(turn: TurnContext, flow: Flow) -> FlowRun:
    """A run with empty slots, but for what is in focus or declared to persist."""
    state = turn.state
    state.runs += 1
    run = FlowRun(
        id=state.runs,
        flow=flow.id,
        fingerprint=fingerprint_of(flow, turn.bot.flows),
        started_at=turn.now,
        memory=dict(state.memory),
        is_adopted=True,
    )
    for name, slot in slots_of(flow, turn.bot.flows).items():
        card = state.focused(slot.from_focus) if slot.from_focus and not slot.closed else None
        # Someone who asks for the same thing again means another order, unless they sent this one's card.
        again = card is not state.focus and state.subject is not None and state.subject.flow == flow.id
        if card and "id" in card and not again:
            run.offered[name] = card["id"]
        elif slot.persist and name in state.persisted:
            run.offered[name] = state.persisted[name]
    return run


def finish(turn: TurnContext, run: FlowRun, outcome: str) -> None:
    """Take a run off the stack at its end, and keep what later turns may refer to."""
    state = turn.state
    if all(each is not run for each in state.stack):
        return  # It was turned away, and leaves nothing.
    _remove(turn, run)
    state.finished = _finished(run, outcome)
    for name, slot in slots_of(turn.bot.flows[run.flow], turn.bot.flows).items():
        value = state.finished.slots.get(run.key_of(name))
        if value is not None and slot.persist:
            state.persisted[name] = value
        if slot.from_focus and run.writes:  # It has been dealt with, so the next task asks afresh.
            state.subject = None
            if state.focused(slot.from_focus):
                state.focus = None
        elif slot.from_focus and value is not None:
            state.subject = Subject(type=slot.from_focus, id=value, flow=run.flow)


def drop(turn: TurnContext, run: FlowRun, text: str) -> None:
    """Take a run off the stack before its end, and say so with the default text of this name."""
    _remove(turn, run)
    title = turn.title(run.flow)
    if run.in_doubt:
        turn.say(turn.text("left_in_doubt", flow=title), [turn.person_button()])
    elif run.writes and text == "flow_failed":
        turn.say(turn.text("failed_after_write", flow=title), [turn.person_button()])
    elif run.writes:
        turn.say(turn.text("cancelled_after_write", flow=title))
    elif text == "expired" and run.flow not in turn.bot.flows:
        turn.say(turn.text("flow_gone"))
    elif text == "expired" and not turn.bot.flows[run.flow].startable:
        turn.say(turn.text("offer_lapsed", flow=title))
    elif text == "expired":
        turn.say(turn.text(text, flow=title), [button(title, TurnPlan.of(StartFlow(flow=run.flow)))])
    else:
        turn.say(turn.text(text, flow=title))
    turn.state.finished = _finished(run, "") if run.writes else None


def turn_away(turn: TurnContext, run: FlowRun, closure: Closure) -> None:
    """End a run that is closed off. The next one must not start from the same subject again."""
    state = turn.state
    _remove(turn, run)
    names = {"flow": turn.title(closure.flow), "by": turn.title(closure.by)}
    turn.say(turn.text("closed_off", value=closure.shown, **names))
    state.persisted.pop(closure.slot or "", None)
    if state.subject and str(state.subject.id) == closure.value:
        state.subject = None
    if run.writes:
        state.finished = _finished(run, "")


def follow_edits(turn: TurnContext) -> None:
    """Start a run over, with its answers checked again, if its flow is no longer what it began with."""
    state = turn.state
    for place, run in reversed(list(enumerate(state.stack))):
        flow = turn.bot.flows.get(run.flow)
        if flow and run.fingerprint == fingerprint_of(flow, turn.bot.flows):
            continue
        if flow is None or run.writes:
            drop(turn, run, "expired")
            continue
        fresh = state.stack[place] = _started_over(turn, run, flow)
        if state.question and state.question.run == run.id:
            turn.say(turn.text("flow_changed", flow=turn.title(run.flow)))
            state.question.run, state.question.message = fresh.id, None
            state.question.count_as_unseen()
    question = state.question
    if question:
        asker = turn.bot.flows.get(question.flow)
        if asker is None or (question.slot and question.slot not in asker.slots):
            state.question = None


def _started_over(turn: TurnContext, run: FlowRun, flow: Flow) -> FlowRun:
    """What the host fixed stays fixed. What was picked for the customer and not yet shown is picked anew."""
    fresh, slots = new_run(turn, flow), slots_of(flow, turn.bot.flows)
    fresh.restriction, fresh.delivery_id = run.restriction, run.delivery_id
    if run.delivery_id:
        fixed = {name for name in slots if slots[name].closed} | (slots.keys() & run.final) - flow.collects
        fresh.slots = {name: value for name, value in run.slots.items() if name in fixed}
        fresh.final = list(fresh.slots)
    fresh.offered = {
        name: value
        for name, value in (run.slots | run.offered).items()
        if name in slots
        and not (slots[name].closed or name in fresh.slots or run.picks.get(name) == "unseen")
    }
    return fresh


def say_too_late(turn: TurnContext, flow_id: str, *, in_doubt: bool, outcome: str = "") -> None:
    """Answer a correction to something that has been written."""
    title, flow = turn.title(flow_id), turn.bot.flows[flow_id]
    if in_doubt:
        turn.say(turn.text("left_in_doubt", flow=title), [turn.person_button()])
        return
    try:
        advice = render(flow.too_late, turn.language, {}) if flow.too_late else turn.text("too_late")
    except TemplateFault as fault:
        turn.trace.errors.append(str(fault))
        advice = turn.text("too_late")
    turn.say(f"{turn.text('already_done', flow=title, outcome=outcome)}\n{advice}", [turn.person_button()])


def _remove(turn: TurnContext, run: FlowRun) -> None:
    state = turn.state
    state.stack = [other for other in state.stack if other is not run]
    if state.question and run.id in (state.question.run, *state.question.rivals):
        state.question = None
    if not state.stack:
        state.wishes = []


def _finished(run: FlowRun, outcome: str) -> Finished:
    write = "in_doubt" if run.in_doubt else "done" if run.writes else "none"
    # What was picked for the customer and never shown must not reach another task as their own answer.
    slots = {
        key: value
        for key, value in run.slots.items()
        if run.picks.get(key) != "unseen" or appears_in(str(value), outcome)
    }
    return Finished(flow=run.flow, slots=slots, write=write, outcome=outcome)
