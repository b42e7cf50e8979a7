"""Taking secrets and masked values out of a plan, whoever made it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import cast

from ...jsonvalue import Json, JsonObject
from ...language.accounting import is_accounted_for
from ...language.spans import Mention, Span
from ...language.text import appears_in, narrow
from ..bot.definition import has_secrets, masks_of, slots_of, with_called
from ..conversation.turn_plan import Command, ResumeFlow, SetSlots, StartFlow, TurnPlan, with_commands
from ..planning.rules.situation import Planned
from ..privacy.masks import MARKS, Masked, merged, replaced
from ..privacy.vault import HIDDEN, is_reference, written
from ..replies.context import TurnContext
from ..slots import InvalidValue, SecretSlot, Slot, SlotContext, TextSlot
from ..slots.defaults import defaults_for
from .state import hide_in_state

_FEWEST_DIGITS = 3


def screen_planned(turn: TurnContext, planned: Planned, masked: Masked) -> Planned:
    """Screen a planner's plan. A secret that it found and the door did not is at least never stored."""
    if not (has_secrets(turn.bot) or turn.bot.mask or turn.vault):
        return planned
    screen, held = PlanScreen(turn, masked), len(turn.vault.values)
    planned = planned.with_plan(screen.proposed(planned.plan))
    if planned.options:
        planned = replace(planned, options=tuple(map(screen.proposed, planned.options)))
    screen.note_volunteered(planned.plan)
    if len(turn.vault.values) > held:
        hide_in_state(turn)
    return planned


class PlanScreen:
    """Gives a plan back with references for its secrets, and stand-ins or marks for its masked values."""

    def __init__(self, turn: TurnContext, masked: Masked | None = None, *, is_notice: bool = False) -> None:
        self._turn, self._vault, self._masked = turn, turn.vault, masked or Masked()
        self._is_notice = is_notice

    def given(self, plan: TurnPlan) -> TurnPlan:
        """Screen the host's plan, or a button's."""
        return self._screened(plan, is_proposed=False)

    def proposed(self, plan: TurnPlan) -> TurnPlan:
        """Screen a planner's plan, which can give a secret only by quoting the message."""
        return self._screened(plan, is_proposed=True)

    def note_volunteered(self, plan: TurnPlan) -> None:
        """In "unlock my SIM 73519284", only the flow that is asked for shows what the number is."""
        flows, text = self._turn.bot.flows, self._turn.heard
        started = (each.flow for each in plan.commands if isinstance(each, StartFlow))
        for slots in (slots_of(flows[name], flows).items() for name in started if name in flows):
            secrets = [(name, slot.plain) for name, slot in slots if isinstance(slot, SecretSlot)]
            taken = self._spans(slots) if secrets else []
            for start, end in self._spans(secrets):
                is_taken = any(start < stop and begin < end for begin, stop in taken)
                if not is_taken and sum(map(str.isdigit, text[start:end])) >= _FEWEST_DIGITS:
                    self._vault.keep(text[start:end])

    def _spans(self, slots: Iterable[tuple[str, Slot]]) -> list[Span]:
        return [
            each.span for name, slot in slots for each in slot.find(self._turn.heard, self._context(name))
        ]

    def _screened(self, plan: TurnPlan, *, is_proposed: bool) -> TurnPlan:
        plan = with_commands(plan, self._commands(plan, is_proposed=is_proposed))
        if plan.knowledge and plan.answer:
            answer = masks_of(self._turn.bot).outgoing.hide(self._vault.hide(plan.answer, exactly=True))
            plan = plan.model_copy(update={"knowledge": plan.knowledge.model_copy(update={"answer": answer})})
        return plan

    def _commands(self, plan: TurnPlan, *, is_proposed: bool) -> Iterator[Command]:
        state = self._turn.state
        flows = [each.flow for each in (*state.stack[::-1], state.finished) if each]
        for command in plan.commands:
            if isinstance(command, StartFlow | ResumeFlow):
                flows = [command.flow, *flows] if command.flow else flows[1:] + flows[:1]
            if not isinstance(command, SetSlots) or not command.slots:
                yield command
            elif values := dict(self._values(command.slots, flows, is_proposed=is_proposed)):
                yield command if values == command.slots else SetSlots(slots=values)

    def _values(
        self, values: JsonObject, flows: list[str], *, is_proposed: bool
    ) -> Iterator[tuple[str, Json]]:
        for name, value in values.items():
            slot = self._slot(name, flows)
            if value is None:
                yield name, value
            elif is_reference(value):
                continue  # It was read in a prompt or a transcript, and proves nothing.
            elif slot and not slot.secret and self._is_the_hosts_own(name, flows):
                yield name, masks_of(self._turn.bot).outgoing.hide(value, self._vault.stand_in, name)
            elif slot is None or not slot.secret:
                yield name, self._masked_value(name, slot, value)
            elif HIDDEN not in str(value) and (not is_proposed or appears_in(str(value), self._turn.heard)):
                yield name, self._vault.keep(value)

    def _is_the_hosts_own(self, name: str, flows: list[str]) -> bool:
        """A slot of a notice's flow that nobody is asked for, such as the number of the engineer."""
        known = self._turn.bot.flows
        return self._is_notice and not any(
            name in each.collects for each in with_called(known[flows[0]], known)
        )

    def _slot(self, name: str, flows: list[str]) -> Slot | None:
        """That of the likeliest flow which has one. A value for no open flow may be a secret too."""
        known = self._turn.bot.flows
        tasks = [with_called(known[flow], known) for flow in flows if flow in known]
        for task in (*tasks, known.values()):
            if slots := [flow.slots[name] for flow in task if name in flow.slots]:
                return next((slot for slot in slots if slot.secret), slots[0])
        return None

    def _masked_value(self, name: str, slot: Slot | None, value: Json) -> Json:
        """A slot that asks for just such a value gets a stand-in. Any other gets the mark."""
        masks, item = masks_of(self._turn.bot), slot and slot.item
        if not masks:
            return value
        if isinstance(value, list):
            items = [self._masked_value(name, item, each) for each in cast(list[Json], value)]
            cut_up = (
                self._found_in(" ".join(map(str, items)), name)
                if self._masked.found and items == value
                else []
            )
            return cut_up[0].value if cut_up and not (item and item.offered(self._context(name))) else items
        if not isinstance(value, str | int):
            return masks.hide(value)
        typed = self._masked.values(str(value)) if value in MARKS else []
        text = typed[0] if len(typed) == 1 else str(value)
        if not (found := self._found_in(text, name)):
            return value
        context = self._context(name)
        if isinstance(item, TextSlot) and (taken := _taken(item, text, found, context)):
            stand_in = self._vault.stand_in(taken)
            if stand_in not in self._turn.state.identifiers:
                self._turn.state.identifiers.append(stand_in)
            return stand_in
        if item is not None and item.offered(context):  # An option is the bot's own, and is stored as it is.
            try:
                return item.check(text, context)
            except InvalidValue:
                pass
        return replaced(text, found)

    def _found_in(self, text: str, name: str) -> list[Mention]:
        """The rules may have respaced a value, or parted it from the words that showed what it is."""
        typed = ((mark, each) for mark in MARKS for each in self._masked.values(mark))
        again = [
            Mention(*found.span(), mark)
            for mark, each in typed
            for found in re.finditer(written(each), narrow(text), re.IGNORECASE)
        ]
        return merged([*masks_of(self._turn.bot).find(text, name), *again])

    def _context(self, name: str) -> SlotContext:
        turn, run = self._turn, self._turn.state.active
        options = tuple(run.options.get(name, ())) if run else ()
        return SlotContext(turn.now, turn.language, options, lexicon=turn.lexicon, key=name)


def _taken(slot: TextSlot, text: str, found: list[Mention], context: SlotContext) -> str | None:
    """The slot's value, if the text is one masked value and no more."""
    if slot.is_free_text:
        said, is_a_story = context.read(text), (slot.kind or defaults_for(context.key).kind) == "reason"
        known = (*slot.known_words(context), said.words.link, said.words.mine, said.words.answer_opening)
        if is_a_story or len(found) != 1 or not is_accounted_for(said, [found[0].span], known=known):
            return None
        text = narrow(text[found[0].start : found[0].end])
    try:
        return slot.check(text, context)
    except InvalidValue:
        return None
