"""Rules for buttons: tapped, typed out, or pointed at ("the second one", "not the first one")."""

from collections.abc import Iterable

from ....language.phrases import plain_words
from ....language.words import commands
from ...conversation.messages import Button
from ...conversation.turn_plan import Confirm, SetSlots, StartFlow, TurnPlan, from_payload
from ...slots import Option, Options
from ...slots.options import NEGATION
from ...slots.yes_no import trails_off, yes_or_no
from .mentions import find_values
from .situation import Guess, Planned, Situation


def tapped(situation: Situation) -> Planned | None:
    plan = from_payload(situation.text)
    return None if plan is None else Planned(plan)


def typed_title(situation: Situation) -> Planned | None:
    buttons = situation.state.buttons
    typed = (button for button in buttons if plain_words(button.title) == situation.words != "")
    plans = [plan for _, plan in _with_plans(typed)]
    if len(plans) != 1 or (trails_off(situation.text) and _confirms(plans[0])):
        return None
    return Planned(plans[0])


def pointed_at(situation: Situation) -> Planned | None:
    """An answer to "did you mean one of these?"."""
    question = situation.state.question
    is_offering = situation.state.clarification or (question and question.kind == "change")
    if not is_offering or not (shown := _with_plans(situation.state.buttons)):
        return None
    plans = [plan for _, plan in shown]
    answer = None if situation.expects_yes_or_no else yes_or_no(situation.text)
    if answer is False or commands.NONE_OF_THESE.consists_of(situation.words, also=commands.AROUND):
        return Planned(TurnPlan())
    options = Options(Option(value="_" * (at + 1), label=each.title) for at, (each, _) in enumerate(shown))
    if answer is None and not options.only_pointed_at(situation.text):
        return None
    meant = [plans[options.index(each)] for each in (options if answer else options.meant(situation.text))]
    if len(meant) == 1 and not _confirms(meant[0]):
        return Planned(meant[0])
    if meant and (answer or NEGATION.search(situation.words)):
        return Planned(TurnPlan(), options=tuple(guess for plan in meant if (guess := _guess_in(plan))))
    return None


def _with_plans(buttons: Iterable[Button]) -> list[tuple[Button, TurnPlan]]:
    return [(button, plan) for button in buttons if (plan := from_payload(button.payload)) is not None]


def _confirms(plan: TurnPlan) -> bool:
    return any(isinstance(command, Confirm) and command.answer for command in plan.commands)


def _guess_in(plan: TurnPlan) -> Guess | None:
    match plan.commands, plan.intents:
        case (StartFlow(flow=flow), *_), _:
            return Guess("flow", flow)
        case (), (intent,):
            return Guess("knowledge", intent)
        case _:
            return None


def with_earlier_values(plan: TurnPlan, situation: Situation) -> TurnPlan:
    """The unclear message may have held an order number or a date, which the chosen flow should get."""
    unclear = situation.state.clarification
    match plan.commands:
        case (StartFlow(flow=flow) as start,) if unclear and not unclear.kept and plan.tracks == ("task",):
            slots = find_values(unclear.text, situation.new_form(flow)).slots
            return TurnPlan.of(start, SetSlots(slots=slots)) if slots else plan
        case _:
            return plan
