"""The question to ask when a plan cannot be carried out, and what to keep meanwhile."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import assert_never

from ..bot.definition import slots_of, with_called
from ..conversation.messages import BotMessage, Button
from ..conversation.state import Clarification, ClarifyReason, Question, Unanswered
from ..conversation.turn_plan import (
    Command,
    Confirm,
    HandOff,
    ResumeFlow,
    SetSlots,
    StartFlow,
    TurnPlan,
    from_payload,
    with_commands,
)
from ..validation.identifiers import is_made_up
from ..validation.validator import TurnPlanValidationResult, can_start
from .consent import counts
from .context import TurnContext
from .reply import button, message

MOST_GUESSES = 3
_MOST_OPTIONS = 8
NOT_UNDERSTOOD = (ClarifyReason.MISSING_TRACK, ClarifyReason.UNKNOWN_SLOT)
_TO_A_PERSON = TurnPlan.of(HandOff())
_APOLOGIES = {
    ClarifyReason.UNKNOWN_FLOW: "unsupported",
    ClarifyReason.UNKNOWN_INTENT: "no_answer",
    ClarifyReason.UNKNOWN_SLOT: "not_understood",
    ClarifyReason.UNAVAILABLE_FLOW: "unavailable",
    ClarifyReason.CLOSED_SLOT: "closed_slot",
}


def clarify(turn: TurnContext, plan: TurnPlan, verdict: TurnPlanValidationResult) -> BotMessage:
    """The base message for a verdict. It is the reply's `prompt`, unless an open question is to follow it."""
    reason, guesses = verdict.reason or ClarifyReason.MISSING_TRACK, verdict.guesses
    turn.reply.missed = reason is ClarifyReason.MISSING_TRACK or reason in _APOLOGIES
    earlier = turn.state.clarification
    if reason is ClarifyReason.MISSING_TRACK and earlier and earlier.kept and earlier.message:
        # A new question would lose what the last one kept.
        turn.state.clarification, turn.reply.prompt = earlier.model_copy(), earlier.message
        return turn.say(turn.text("not_understood"))
    if turn.reply.missed and turn.state.question and turn.state.stack:
        return _apologise(turn, reason, turn.state.question, guesses)
    if guesses and reason is ClarifyReason.MISSING_TRACK:
        perhaps = turn.text("guesses", options=_titles(turn, guesses))
        return _ask(turn, reason, f"{turn.text('missing_track')}\n{perhaps}", guesses)
    return _ask_about(turn, reason, plan, verdict)


def _apologise(
    turn: TurnContext, reason: ClarifyReason, question: Question, guesses: Sequence[TurnPlan]
) -> BotMessage:
    """Say that the message got nowhere, before the open question. Beside a yes or no, nothing is asked."""
    takes_yes = question.takes_yes_or_no or question.kind == "change"
    is_a_reading = (
        len(guesses) == 1 and not takes_yes and (_values_in(turn, guesses[0]) or guesses[0] == _TO_A_PERSON)
    )
    options = list(guesses) if is_a_reading else []
    turn.state.clarification = Clarification(reason=reason, text=turn.heard, options=options)
    buttons = [button(_title(turn, each, is_checked=True), each) for each in guesses]
    is_unread = reason is ClarifyReason.MISSING_TRACK and not guesses
    if is_a_reading:
        apology = "did_you_mean"
    elif is_unread and question.takes_yes_or_no and not question.is_doubted:
        apology = "not_yes_or_no"
    else:
        apology = "not_understood" if reason in NOT_UNDERSTOOD else _APOLOGIES[reason]
    return turn.say(turn.text(apology, reading=buttons[0].title if buttons else ""), buttons)


def _values_in(turn: TurnContext, option: TurnPlan) -> list[str]:
    """As the customer reads them, if the plan only gives the running task values."""
    run, flows = turn.state.active, turn.bot.flows
    match option.commands:
        case (SetSlots(slots=values),) if (
            run and values.keys() <= (slots := slots_of(flows[run.flow], flows)).keys()
        ):
            return [slots[name].show(value, turn.slot_context(run, name)) for name, value in values.items()]
        case _:
            return []


def use_responders_message(turn: TurnContext, base: BotMessage, own: BotMessage) -> None:
    """Put a responder's own message where the base message stands. Its buttons are then the options."""
    reply, asked = turn.reply, turn.state.clarification
    reply.messages = [own if each is base else each for each in reply.messages]
    if reply.prompt is base and asked:
        reply.prompt, asked.message = own, asked.message and own
        if own.buttons != base.buttons:
            asked.options = [plan for each in own.buttons if (plan := from_payload(each.payload))]


def _ask_about(
    turn: TurnContext, reason: ClarifyReason, plan: TurnPlan, verdict: TurnPlanValidationResult
) -> BotMessage:
    name = verdict.name or ""
    match reason:
        case ClarifyReason.MISSING_TRACK:
            tracks = [(TurnPlan.of(), turn.bot.flows), (TurnPlan.about(), turn.bot.knowledge)]
            options = [track for track, offered in tracks if offered]
            return _ask(turn, reason, turn.text("missing_track"), options)
        case ClarifyReason.MULTIPLE_TRACKS:
            kept = _pinned(turn, plan)
            halves = [kept.only(track) for track in kept.tracks]
            return _ask(turn, reason, turn.text("multiple_tracks"), halves, kept)
        case ClarifyReason.MISSING_KNOWLEDGE_INTENT | ClarifyReason.UNKNOWN_INTENT:
            return _offer(turn, reason, _topics(turn))
        case ClarifyReason.MISSING_FOCUSED_OBJECT:
            return _ask(turn, reason, request_card(turn, plan, name, turn.heard))
        case ClarifyReason.OBJECT_REQUIRES_INTENT:
            return _ask_about_card(turn)
        case ClarifyReason.UNSEEN_IDENTIFIER if verdict.flow:
            return _ask_for_identifier(turn, plan, verdict.flow, name)
        case ClarifyReason.AMBIGUOUS_FLOW if verdict.guesses:
            return ask_which(turn, verdict.guesses)
        case ClarifyReason.MISSING_FLOW if name:
            return _offer(turn, reason, _flows_taking(turn, plan))
        case (
            ClarifyReason.MISSING_TASK_COMMANDS
            | ClarifyReason.AMBIGUOUS_FLOW
            | ClarifyReason.UNKNOWN_FLOW
            | ClarifyReason.UNKNOWN_SLOT
            | ClarifyReason.UNAVAILABLE_FLOW
            | ClarifyReason.CLOSED_SLOT
            | ClarifyReason.UNSEEN_IDENTIFIER
            | ClarifyReason.MISSING_FLOW
        ):
            return _offer(turn, reason, _services(turn))
        case _:
            assert_never(reason)


def ask_which(turn: TurnContext, options: Sequence[TurnPlan]) -> BotMessage:
    text = turn.text("choose", options=_titles(turn, options))
    return _ask(turn, ClarifyReason.AMBIGUOUS_FLOW, text, options)


def request_card(turn: TurnContext, plan: TurnPlan, kind: str, question: str) -> str:
    """Ask for a card, and keep the question that it will answer."""
    turn.state.unanswered = Unanswered(intents=list(plan.intents), text=question)
    return turn.text("missing_focused_object", type=_card_name(turn, kind))


def say_abilities(turn: TurnContext, lead: str = "") -> None:
    options = _abilities(turn)
    abilities = turn.text("abilities", options=_titles(turn, options)) if options else ""
    turn.say(f"{lead}\n{abilities}".strip(), _buttons(turn, options))


def _ask(
    turn: TurnContext,
    reason: ClarifyReason,
    text: str,
    options: Sequence[TurnPlan] = (),
    kept: TurnPlan | None = None,
) -> BotMessage:
    """Close the reply with this question, and keep what its buttons stand for."""
    state = turn.state
    state.clarification = Clarification(reason=reason, options=list(options), text=turn.heard, kept=kept)
    if state.question:
        state.question.count_as_unseen()
    turn.reply.prompt = message(text, _buttons(turn, options))
    state.clarification.message = turn.reply.prompt if kept else None
    return turn.reply.prompt


def _offer(turn: TurnContext, reason: ClarifyReason, offered: Iterable[TurnPlan]) -> BotMessage:
    """List what the bot has: what was asked for if it has any, else its other kind of help."""
    options = [*islice(offered, _MOST_OPTIONS)] or _abilities(turn)
    if not options:
        return _ask(turn, reason, turn.text("unsupported"))
    titles = _titles(turn, options)
    name = "missing_task_commands" if options[0].task else "missing_knowledge_intent"
    lead = turn.text(_APOLOGIES[reason]) if reason in _APOLOGIES else ""
    return _ask(turn, reason, f"{lead}\n{turn.text(name, flows=titles, topics=titles)}".strip(), options)


def _ask_about_card(turn: TurnContext) -> BotMessage:
    card = turn.state.focus or {}
    kind = card.get("type", "")
    flows = (
        TurnPlan.of(StartFlow(flow=flow.id))
        for flow in turn.bot.flows.values()
        if any(slot.from_focus == kind for slot in flow.slots.values()) and can_start(flow, turn.state)
    )
    topics = (TurnPlan.about(name) for name, each in turn.bot.knowledge.items() if each.needs_focus == kind)
    options = [*islice(flows, _MOST_OPTIONS), *islice(topics, _MOST_OPTIONS)]
    text = turn.text(
        "object_requires_intent",
        type=_card_name(turn, kind),
        id=card.get("id", ""),
        options=_titles(turn, options),
    )
    return _ask(turn, ClarifyReason.OBJECT_REQUIRES_INTENT, text, options)


def _ask_for_identifier(turn: TurnContext, plan: TurnPlan, flow: str, name: str) -> BotMessage:
    """Keep the plan up to the made-up value, so that the customer need only give that."""
    flows = turn.bot.flows
    slots = slots_of(flows[flow], flows)
    kept: list[Command] = []
    for command in plan.commands:
        if isinstance(command, SetSlots) and name in command.slots:
            sound = {
                key: value
                for key, value in command.slots.items()
                if key in slots and not is_made_up(key, slots[key], value, turn.state)
            }
            kept.append(SetSlots(slots=sound))
            if name not in sound:
                break
        elif not isinstance(command, Confirm):
            kept.append(command)
    text = turn.text("unseen_identifier", slot=slots[name].called(name, turn.language))
    asked = _ask(turn, ClarifyReason.UNSEEN_IDENTIFIER, text, kept=TurnPlan.of(*kept))
    owner = next(each for each in with_called(flows[flow], flows) if name in each.slots)
    turn.state.question = Question(kind="slot", flow=owner.id, slot=name)
    return asked


def _pinned(turn: TurnContext, plan: TurnPlan) -> TurnPlan:
    """Tie a kept yes or no to the summary that it answered."""
    question = turn.state.question
    if plan.task is None or question is None or not question.takes_yes_or_no:
        return plan
    commands = [
        Confirm(answer=each.answer, token=question.token if counts(turn, each, question) else "")
        if isinstance(each, Confirm)
        else each
        for each in plan.commands
    ]
    return with_commands(plan, commands)


def _abilities(turn: TurnContext) -> list[TurnPlan]:
    return [*islice(_services(turn), _MOST_OPTIONS)] or [*islice(_topics(turn), _MOST_OPTIONS)]


def _services(turn: TurnContext) -> Iterator[TurnPlan]:
    flows = turn.bot.flows.values()
    return (TurnPlan.of(StartFlow(flow=flow.id)) for flow in flows if can_start(flow, turn.state))


def _topics(turn: TurnContext) -> Iterator[TurnPlan]:
    return (TurnPlan.about(name) for name in turn.bot.knowledge)


def _flows_taking(turn: TurnContext, plan: TurnPlan) -> Iterator[TurnPlan]:
    """The flows that could use values which came with no request, first those just guessed at."""
    values = next(each for each in plan.commands if isinstance(each, SetSlots) and each.slots)
    guessed = turn.state.clarification.options if turn.state.clarification else []
    for flow in sorted(
        turn.bot.flows.values(), key=lambda each: TurnPlan.of(StartFlow(flow=each.id)) not in guessed
    ):
        slots = flow.slots
        if values.slots.keys() <= slots.keys() and can_start(flow, turn.state):
            # A tap counts as the customer's own word, so a made-up value must not get into a button.
            sound = not any(
                is_made_up(key, slots[key], each, turn.state) for key, each in values.slots.items()
            )
            yield TurnPlan.of(StartFlow(flow=flow.id), *([values] if sound else []))


def _buttons(turn: TurnContext, options: Sequence[TurnPlan]) -> list[Button]:
    return [button(_title(turn, option), _without_values(turn, option)) for option in options]


def _without_values(turn: TurnContext, option: TurnPlan) -> TurnPlan:
    """The plan for a button. The task half of a kept plan is unchecked, so it only points at that."""
    clarification = turn.state.clarification
    kept = clarification.kept if clarification else None
    if kept is None or option.task is None:
        return option
    return TurnPlan.of(*([each for each in option.commands if isinstance(each, StartFlow)] or [ResumeFlow()]))


def _titles(turn: TurnContext, options: Sequence[TurnPlan]) -> str:
    return turn.listed(_title(turn, option) for option in options)


def _title(turn: TurnContext, option: TurnPlan, *, is_checked: bool = False) -> str:
    flows, intents = turn.bot.flows, turn.bot.knowledge
    named = [each.flow for each in option.commands if isinstance(each, StartFlow | ResumeFlow)]
    titles = [flows[name].title(turn.language) for name in named if name in flows and name]
    titles += [intents[name].title(turn.language) for name in option.intents if name in intents]
    if titles := titles or (_values_in(turn, option) if is_checked else []):
        return turn.listed(titles)
    if any(isinstance(each, HandOff) for each in option.commands):
        return turn.text("button_person")
    if option.commands and turn.state.active:
        return turn.title(turn.state.active.flow)
    return turn.text(f"button_{option.tracks[0]}")


def _card_name(turn: TurnContext, kind: str) -> str:
    return turn.text(f"type_{kind or 'any'}") or kind
