"""The questions that a run asks, each with its buttons. Asking stops the run."""

from collections.abc import Mapping, Sequence
from typing import Literal, NoReturn

from ...jsonvalue import Json
from ..bot.steps import Collect, Confirmation
from ..conversation.messages import Button
from ..conversation.state import Question
from ..conversation.turn_plan import CancelFlow, Confirm, SetSlots, SkipQuestion, TurnPlan
from ..replies.draft import Draft, button, message
from ..slots import ListSlot, Option, Slot, in_language
from .effects import QuestionAsked
from .frame import Frame

_MOST_BUTTONS = 20


def ask_value(frame: Frame, at: str, step: Collect, options: Sequence[Option]) -> NoReturn:
    draft, name = frame.draft, step.collect
    slot = frame.slot(name)
    text = frame.text(step.ask) if step.ask else draft.text("ask", slot=slot.called(name, draft.language))
    buttons = [_choice(draft, name, slot, option) for option in options[:_MOST_BUTTONS]]
    if slot.optional:
        buttons.append(draft.button("skip", SkipQuestion()))
    why = step.why or slot.why
    question = Question(kind="slot", slot=name, options=list(options), why=frame.text(why) if why else None)
    _ask(frame, at, question, text, buttons, frame.card(step.data))


def ask_to_confirm(frame: Frame, at: str, step: Confirmation, token: str) -> NoReturn:
    buttons = _yes_and_no(frame.draft, token, "confirm", "decline")
    question = Question(kind="confirm", token=token)
    _ask(frame, at, question, frame.text(step.confirm), buttons, frame.card(step.data))


def ask_to_keep(frame: Frame, at: str, name: str) -> NoReturn:
    draft, token = frame.draft, frame.token(at, f"keep {name}")
    text = draft.text("keep", slot=frame.slot(name).called(name, draft.language), value=frame.shown.get(name))
    _ask(frame, at, Question(kind="keep", slot=name, token=token), text, _yes_and_no(draft, token))


def ask_to_retry(frame: Frame, at: str, why: Literal["action_failed", "write_in_doubt"]) -> NoReturn:
    draft, token = frame.draft, frame.token(at, "retry")
    buttons = [*_yes_and_no(draft, token), draft.person_button()]
    _ask(
        frame,
        at,
        Question(kind="retry", token=token),
        draft.text(why, flow=draft.title(frame.run.flow)),
        buttons,
    )


def ask_what_to_change(frame: Frame, at: str, slots: Mapping[str, Slot]) -> NoReturn:
    draft = frame.draft
    buttons = [
        draft.button("change", SetSlots(slots={name: None}), slot=slot.called(name, draft.language))
        for name, slot in slots.items()
    ]
    stop = draft.button("cancel", CancelFlow(flow=frame.run.flow))
    _ask(frame, at, Question(kind="change"), draft.text("declined"), [*buttons, stop])


def _choice(draft: Draft, name: str, slot: Slot, option: Option) -> Button:
    value = [option.value] if isinstance(slot, ListSlot) else option.value
    return button(in_language(option.label, draft.language), TurnPlan.of(SetSlots(slots={name: value})))


def _yes_and_no(draft: Draft, token: str, yes: str = "yes", no: str = "no") -> list[Button]:
    return [
        draft.button(yes, Confirm(answer=True, token=token)),
        draft.button(no, Confirm(answer=False, token=token)),
    ]


def _ask(
    frame: Frame, at: str, question: Question, text: str, buttons: Sequence[Button], data: Json = None
) -> NoReturn:
    question.run, question.flow, question.step = frame.run.id, frame.flow.id, at
    frame.draft.ask(question, message(text, buttons, data))
    raise QuestionAsked
