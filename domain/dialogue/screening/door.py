"""The door: what comes in loses its secrets and masked values before anything plans, stores or traces it."""

import re
from dataclasses import replace
from typing import cast

from ...jsonvalue import Json, JsonObject
from ...language.text import UNSPACED
from ..bot.definition import Bot, has_expired, masks_of
from ..conversation.incoming import KEPT_OF_TOO_LONG, Incoming
from ..conversation.messages import UserMessage
from ..conversation.notice import Notice
from ..conversation.turn_plan import ResumeFlow, TurnPlan, from_payload, to_payload
from ..planning.rules.situation import Situation
from ..privacy.masks import Masked, replaced
from ..privacy.vault import HIDDEN, names_in
from ..replies.context import TurnContext
from .plans import PlanScreen
from .state import asked_secret
from .text import BotSlots, Screened, SecretReader

_LAST_WORD = re.compile(rf"(?:[^\s{UNSPACED}]*|[\d\s.-]*)$")


class Door:
    """Screens each message to one bot."""

    def __init__(self, bot: Bot) -> None:
        self._bot, self._slots = bot, BotSlots(bot.flows)

    def screen(self, turn: TurnContext, incoming: Incoming) -> Incoming:
        """The message without its private values, which go into the turn's vault.

        It sees the conversation as the customer left it, before time or an edit has dropped anything.
        """
        question = turn.state.question
        if self._slots.secrets or masks_of(self._bot) or turn.vault or (question and question.is_secret):
            incoming = self._screened(turn, incoming)
        if not incoming.too_long:
            return incoming
        text = f"{incoming.message.text[:KEPT_OF_TOO_LONG]}…"
        return replace(incoming, message=incoming.message.model_copy(update={"text": text}))

    def _screened(self, turn: TurnContext, incoming: Incoming) -> Incoming:
        text, card, masks = incoming.message.text, incoming.message.focus, masks_of(self._bot)
        if incoming.too_long:  # What was cut through cannot be recognised.
            text = _LAST_WORD.sub("", text)
        if isinstance(incoming, Notice):
            plan = incoming.plan and PlanScreen(turn, is_notice=True).given(incoming.plan)
            return replace(incoming, plan=plan, words=turn.vault.hide(incoming.words, exactly=True))
        plan = incoming.plan and PlanScreen(turn).given(incoming.plan)
        if (tapped := from_payload(text)) is not None:
            screened, masked = self._tap(turn, text, tapped), Masked()
        else:
            screened = self._without_secrets(turn, text) if text else Screened(text)
            masked = self._masked(turn, self._with_options_named(turn, screened.text))
        if card is not None:  # Its id is the host's own name for a thing, which actions must be given.
            own = {key: card[key] for key in ("type", "id") if key in card}
            card = turn.vault.hide(masks.hide(self._without_secret_fields(card)), exactly=True) | own
        message = UserMessage(text=masked.hidden if tapped is None else screened.text, focus=card)
        return replace(incoming, message=message, plan=plan, reading=screened.reading, masked=masked)

    def _without_secret_fields(self, value: Json) -> Json:
        """A card with its secret slots' fields hidden, since a form may be sent as one."""
        if isinstance(value, list):
            return list(map(self._without_secret_fields, cast(list[Json], value)))
        if not isinstance(value, dict):
            return value
        secrets, fields = dict(self._slots.secrets), cast(JsonObject, value).items()
        return {key: HIDDEN if key in secrets else self._without_secret_fields(each) for key, each in fields}

    def _with_options_named(self, turn: TurnContext, text: str) -> str:
        """The text with its stand-in in place of any listed option that was typed in full."""
        if not (turn.vault and (run := turn.state.active)):
            return text
        options = [[each.value, each.label] for listed in run.options.values() for each in listed]
        listed = names_in(options, turn.vault.stand_ins)
        return replaced(text, (each for each in turn.vault.mentions(text) if each.value in listed))

    def _masked(self, turn: TurnContext, text: str) -> Masked:
        asked = turn.state.question.slot if turn.state.question else None
        return Masked(text, masks_of(self._bot).find(text, asked or ""))

    def _tap(self, turn: TurnContext, payload: str, plan: TurnPlan) -> Screened:
        """Screen a payload. One from a button of the last reply holds nothing that is not stored already."""
        if any(button.payload == payload for button in turn.state.buttons):
            return Screened(payload)
        screened = PlanScreen(turn).given(plan)
        return Screened(payload) if screened == plan else Screened(to_payload(screened), screened)

    def _without_secrets(self, turn: TurnContext, text: str) -> Screened:
        state, question = turn.state, turn.state.question
        situation = Situation(text, state, self._bot.flows, turn.now, turn.lexicon)
        reader = SecretReader(situation, self._slots, turn.vault, self._masked(turn, text).found)
        slot = asked_secret(self._bot, question)
        if not (question and question.slot and (slot or question.is_secret)):
            return reader.elsewhere()
        if state.handoff and any(each.by == "person" for each in state.last_reply):
            return reader.elsewhere()
        if state.handoff or has_expired(self._bot, state.updated_at, turn.now):
            return reader.after_the_question(question.slot, slot)
        if slot is not None:
            return reader.as_the_answer(question.slot, slot)
        edited = (run.flow for run in state.stack[-1:] if run.flow in self._bot.flows)
        return Screened(HIDDEN, next((TurnPlan.of(ResumeFlow(flow=flow)) for flow in edited), None))
