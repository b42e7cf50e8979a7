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
    TaskTurnPlan,
    TurnPlan,
)
from ..validation.identifiers import is_made_up
from ..validation.validator import TurnPlanValidationResult, can_start
from .draft import Draft, button, message

MOST_GUESSES = 3
_MOST_OPTIONS = 8
_NOT_UNDERSTOOD = (ClarifyReason.MISSING_TRACK, ClarifyReason.UNKNOWN_SLOT)
_APOLOGIES = {
    ClarifyReason.UNKNOWN_FLOW: "unsupported",
    ClarifyReason.UNKNOWN_INTENT: "no_answer",
    ClarifyReason.UNKNOWN_SLOT: "not_understood",
    ClarifyReason.UNAVAILABLE_FLOW: "unavailable",
    ClarifyReason.CLOSED_SLOT: "closed_slot",
}


def clarify(
    draft: Draft, plan: TurnPlan, verdict: TurnPlanValidationResult, guesses: Sequence[TurnPlan] = ()
) -> BotMessage:
    """The base message for a verdict. It is the reply's `prompt`, unless an open question is to follow it."""
    reason = verdict.reason or ClarifyReason.MISSING_TRACK
    draft.missed = reason is ClarifyReason.MISSING_TRACK or reason in _APOLOGIES
    earlier = draft.state.clarification
    if reason is ClarifyReason.MISSING_TRACK and earlier and earlier.kept and earlier.message:
        # A new question would lose what the last one kept.
        draft.state.clarification, draft.prompt = earlier.model_copy(), earlier.message
        return draft.say(draft.text("not_understood"))
    if draft.missed and draft.state.question and draft.state.stack:
        draft.state.clarification = Clarification(reason=reason, text=draft.heard)
        apology = "not_understood" if reason in _NOT_UNDERSTOOD else _APOLOGIES[reason]
        if reason is ClarifyReason.MISSING_TRACK and draft.state.question.takes_yes_or_no and not guesses:
            apology = "not_yes_or_no"
        return draft.say(draft.text(apology), _buttons(draft, guesses))
    if guesses and reason is ClarifyReason.MISSING_TRACK:
        perhaps = draft.text("guesses", options=_titles(draft, guesses))
        return _ask(draft, reason, f"{draft.text('missing_track')}\n{perhaps}", guesses)
    return _ask_about(draft, reason, plan, verdict)


def _ask_about(
    draft: Draft, reason: ClarifyReason, plan: TurnPlan, verdict: TurnPlanValidationResult
) -> BotMessage:
    name = verdict.name or ""
    match reason:
        case ClarifyReason.MISSING_TRACK:
            tracks = [(TurnPlan.of(), draft.bot.flows), (TurnPlan.about(), draft.bot.knowledge)]
            options = [track for track, offered in tracks if offered]
            return _ask(draft, reason, draft.text("missing_track"), options)
        case ClarifyReason.MULTIPLE_TRACKS:
            kept = _pinned(draft, plan)
            halves = [kept.only(track) for track in kept.tracks]
            return _ask(draft, reason, draft.text("multiple_tracks"), halves, kept)
        case ClarifyReason.MISSING_KNOWLEDGE_INTENT | ClarifyReason.UNKNOWN_INTENT:
            return _offer(draft, reason, _topics(draft))
        case ClarifyReason.MISSING_FOCUSED_OBJECT:
            return _ask(draft, reason, request_card(draft, plan, name, draft.heard))
        case ClarifyReason.OBJECT_REQUIRES_INTENT:
            return _ask_about_card(draft)
        case ClarifyReason.UNSEEN_IDENTIFIER if verdict.flow:
            return _ask_for_identifier(draft, plan, verdict.flow, name)
        case ClarifyReason.MISSING_FLOW if name:
            return _offer(draft, reason, _flows_taking(draft, plan))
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
            return _offer(draft, reason, _services(draft))
        case _:
            assert_never(reason)


def ask_which(draft: Draft, options: Sequence[TurnPlan]) -> None:
    _ask(draft, ClarifyReason.AMBIGUOUS_FLOW, draft.text("choose", options=_titles(draft, options)), options)


def request_card(draft: Draft, plan: TurnPlan, kind: str, question: str) -> str:
    """Ask for a card, and keep the question that it will answer."""
    draft.state.unanswered = Unanswered(intents=list(plan.intents), text=question)
    return draft.text("missing_focused_object", type=_card_name(draft, kind))


def say_abilities(draft: Draft, lead: str = "") -> None:
    options = [*islice(_services(draft), _MOST_OPTIONS)] or [*islice(_topics(draft), _MOST_OPTIONS)]
    abilities = draft.text("abilities", options=_titles(draft, options)) if options else ""
    draft.say(f"{lead}\n{abilities}".strip(), _buttons(draft, options))


def _ask(
    draft: Draft,
    reason: ClarifyReason,
    text: str,
    options: Sequence[TurnPlan] = (),
    kept: TurnPlan | None = None,
) -> BotMessage:
    state = draft.state
    state.clarification = Clarification(reason=reason, options=list(options), text=draft.heard, kept=kept)
    if state.question:
        state.question.count_as_unseen()
    draft.prompt = message(text, _buttons(draft, options))
    state.clarification.message = draft.prompt if kept else None
    return draft.prompt


def _offer(draft: Draft, reason: ClarifyReason, offered: Iterable[TurnPlan]) -> BotMessage:
    """List what the bot has: what was asked for if it has any, else its other kind of help."""
    options = [*islice(offered, _MOST_OPTIONS)] or [*islice(_services(draft), _MOST_OPTIONS)]
    options = options or [*islice(_topics(draft), _MOST_OPTIONS)]
    if not options:
        return _ask(draft, reason, draft.text("unsupported"))
    titles = _titles(draft, options)
    name = "missing_task_commands" if options[0].task else "missing_knowledge_intent"
    lead = draft.text(_APOLOGIES[reason]) if reason in _APOLOGIES else ""
    return _ask(draft, reason, f"{lead}\n{draft.text(name, flows=titles, topics=titles)}".strip(), options)


def _ask_about_card(draft: Draft) -> BotMessage:
    card = draft.state.focus or {}
    kind = card.get("type", "")
    flows = (
        TurnPlan.of(StartFlow(flow=flow.id))
        for flow in draft.bot.flows.values()
        if any(slot.from_focus == kind for slot in flow.slots.values()) and can_start(flow, draft.state)
    )
    topics = (TurnPlan.about(name) for name, each in draft.bot.knowledge.items() if each.needs_focus == kind)
    options = [*islice(flows, _MOST_OPTIONS), *islice(topics, _MOST_OPTIONS)]
    text = draft.text(
        "object_requires_intent",
        type=_card_name(draft, kind),
        id=card.get("id", ""),
        options=_titles(draft, options),
    )
    return _ask(draft, ClarifyReason.OBJECT_REQUIRES_INTENT, text, options)


def _ask_for_identifier(draft: Draft, plan: TurnPlan, flow: str, name: str) -> BotMessage:
    """Keep the plan up to the made-up value, so that the customer need only give that."""
    flows = draft.bot.flows
    slots = slots_of(flows[flow], flows)
    kept: list[Command] = []
    for command in plan.commands:
        if isinstance(command, SetSlots) and name in command.slots:
            sound = {
                key: value
                for key, value in command.slots.items()
                if key in slots and not is_made_up(key, slots[key], value, draft.state)
            }
            kept.append(SetSlots(slots=sound))
            if name not in sound:
                break
        elif not isinstance(command, Confirm):
            kept.append(command)
    text = draft.text("unseen_identifier", slot=slots[name].called(name, draft.language))
    asked = _ask(draft, ClarifyReason.UNSEEN_IDENTIFIER, text, kept=TurnPlan.of(*kept))
    owner = next(each for each in with_called(flows[flow], flows) if name in each.slots)
    draft.state.question = Question(kind="slot", flow=owner.id, slot=name)
    return asked


def _pinned(draft: Draft, plan: TurnPlan) -> TurnPlan:
    """Tie a kept yes or no to the summary that it answered."""
    question = draft.state.question
    if plan.task is None or question is None or not question.takes_yes_or_no:
        return plan
    token = question.token if draft.has_seen(question) else ""
    commands = [
        Confirm(answer=each.answer, token=token) if isinstance(each, Confirm) and each.token is None else each
        for each in plan.commands
    ]
    return plan.model_copy(update={"task": TaskTurnPlan(commands=tuple(commands))})


def _services(draft: Draft) -> Iterator[TurnPlan]:
    flows = draft.bot.flows.values()
    return (TurnPlan.of(StartFlow(flow=flow.id)) for flow in flows if can_start(flow, draft.state))


def _topics(draft: Draft) -> Iterator[TurnPlan]:
    return (TurnPlan.about(name) for name in draft.bot.knowledge)


def _flows_taking(draft: Draft, plan: TurnPlan) -> Iterator[TurnPlan]:
    """The flows that could use values which came with no request, first those just guessed at."""
    values = next(each for each in plan.commands if isinstance(each, SetSlots) and each.slots)
    guessed = draft.state.clarification.options if draft.state.clarification else []
    for flow in sorted(
        draft.bot.flows.values(), key=lambda each: TurnPlan.of(StartFlow(flow=each.id)) not in guessed
    ):
        slots = flow.slots
        if values.slots.keys() <= slots.keys() and can_start(flow, draft.state):
            # A tap counts as the customer's own word, so a made-up value must not get into a button.
            sound = not any(
                is_made_up(key, slots[key], each, draft.state) for key, each in values.slots.items()
            )
            yield TurnPlan.of(StartFlow(flow=flow.id), *([values] if sound else []))


def _buttons(draft: Draft, options: Sequence[TurnPlan]) -> list[Button]:
    return [button(_title(draft, option), _without_values(draft, option)) for option in options]


def _without_values(draft: Draft, option: TurnPlan) -> TurnPlan:
    """The task half of a kept plan has not been validated, so its button only points at it."""
    clarification = draft.state.clarification
    kept = clarification.kept if clarification else None
    if kept is None or option.task is None:
        return option
    return TurnPlan.of(*([each for each in option.commands if isinstance(each, StartFlow)] or [ResumeFlow()]))


def _titles(draft: Draft, options: Sequence[TurnPlan]) -> str:
    return draft.listed(_title(draft, option) for option in options)


def _title(draft: Draft, option: TurnPlan) -> str:
    flows, intents = draft.bot.flows, draft.bot.knowledge
    named = [each.flow for each in option.commands if isinstance(each, StartFlow | ResumeFlow)]
    titles = [flows[name].title(draft.language) for name in named if name in flows and name]
    titles += [intents[name].title(draft.language) for name in option.intents if name in intents]
    if titles:
        return draft.listed(titles)
    if any(isinstance(each, HandOff) for each in option.commands):
        return draft.text("button_person")
    if option.commands and draft.state.active:
        return draft.title(draft.state.active.flow)
    return draft.text(f"button_{option.tracks[0]}")


def _card_name(draft: Draft, kind: str) -> str:
    return draft.text(f"type_{kind or 'any'}") or kind
