"""A turn while it is being worked out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic_core import to_jsonable_python

from ...jsonvalue import Json
from ...language.default_texts import DEFAULT_TEXTS
from ...language.text import base_language, joined
from ...messages import Usage
from ..bot.definition import Bot
from ..bot.templates import TemplateFault, render
from ..conversation.buttons import to_payload
from ..conversation.messages import BotMessage, Button
from ..conversation.state import DialogueState, Question
from ..conversation.turn import ActionRun
from ..conversation.turn_plan import Command, HandOff, TurnPlan


@dataclass(frozen=True, slots=True)
class Arrival:
    """When a message came, which tells what its sender can have seen."""

    now: datetime
    """By the bot's clock, in its zone."""
    received_at: float = 0
    """By the machine's clock, before the message waited for its turn."""
    reply_to: int | None = None


@dataclass(slots=True)
class Draft:
    """The decisions of one turn are written here and into `state`, which is this turn's own copy.

    Nothing is real until the application commits it.
    """

    bot: Bot
    state: DialogueState
    arrival: Arrival
    redelivered: bool = False
    """This very message was being handled when a worker stopped."""
    quiet: bool = False
    """A person had the conversation when the message came."""
    messages: list[BotMessage] = field(default_factory=list[BotMessage])
    prompt: BotMessage | None = None
    """The one question that closes the reply."""
    closed: bool = False
    """No question is to follow."""
    answer: tuple[str, bool] | None = None
    """The token of the yes-or-no question that this message answers, and the answer."""
    missed: bool = False
    """The message got nowhere."""
    model_failed: bool = False
    """So the customer is not kept waiting for it a second time."""
    actions: list[ActionRun] = field(default_factory=list[ActionRun])
    steps: dict[str, None] = field(default_factory=dict[str, None])
    errors: list[str] = field(default_factory=list[str])
    usage: Usage = field(default=Usage())

    @property
    def language(self) -> str:
        return self.state.language or self.bot.languages[0]

    @property
    def turn_id(self) -> int:
        return self.state.turns + 1

    @property
    def heard(self) -> str:
        """The text of the message."""
        return self.state.heard

    def text(self, name: str, /, **variables: object) -> str:
        """A default text, or the bot's replacement if it has a working one in this language."""
        own = self.bot.texts.get(name, {})
        if isinstance(own, str) or (own and (self.language in own or base_language(self.language) in own)):
            try:
                return render(own, self.language, variables)
            except TemplateFault as fault:
                self.errors.append(str(fault))
        return render(DEFAULT_TEXTS.get(name, ""), self.language, variables)

    def title(self, flow: str) -> str:
        known = self.bot.flows.get(flow)
        return known.title(self.language) if known else flow

    def listed(self, items: Iterable[str]) -> str:
        return joined(items, self.language)

    def button(self, name: str, command: Command, /, **variables: object) -> Button:
        """A button whose title is the default text `button_<name>`."""
        return button(self.text(f"button_{name}", **variables), TurnPlan.of(command))

    def person_button(self) -> Button:
        return self.button("person", HandOff())

    def say(self, text: str, buttons: Sequence[Button] = (), data: Json = None) -> BotMessage:
        said = message(text, buttons, data)
        if said.text or said.data is not None:
            self.messages.append(said)
        return said

    def ask(self, question: Question, prompt: BotMessage) -> None:
        """Make this the open question. Asking the same again does not undo that it was seen."""
        before = self.state.question
        if before and before.turn and (before.token, before.run) == (question.token, question.run):
            question.turn, question.shown_at = before.turn, before.shown_at
        else:
            question.turn = self.turn_id
        question.message, question.language = prompt, self.language
        self.state.question, self.prompt = question, prompt

    def has_seen(self, question: Question) -> bool:
        """Whether the customer can have read the question before sending this message."""
        reply_to = self.arrival.reply_to
        if not question.turn:
            return False
        if reply_to is not None:
            return question.turn <= reply_to <= self.state.turns
        return question.shown_at <= self.arrival.received_at


def button(title: str, plan: TurnPlan) -> Button:
    return Button(title=title, payload=to_payload(plan))


def message(text: str, buttons: Sequence[Button] = (), data: Json = None) -> BotMessage:
    card = None if data is None else to_jsonable_python(data, fallback=str, inf_nan_mode="null")
    return BotMessage(text=text, buttons=tuple(buttons), data=card)
