"""All that the parts of one turn share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ...jsonvalue import Json
from ...language.lexicon import Lexicon
from ...language.packs import default_text, joined
from ...language.text import base_language
from ...language.utterance import Utterance, read
from ...machine.budget import Budget
from ...messages import Usage
from ..bot.definition import Bot, lexicon_of, titles_of
from ..bot.names import words_of_names
from ..bot.templates import TemplateFault, render
from ..conversation.messages import BotMessage, Button
from ..conversation.state import DialogueState, FlowRun
from ..conversation.turn import ActionRun
from ..conversation.turn_plan import Command, HandOff, TurnPlan
from ..privacy.vault import Vault
from ..slots import SlotContext
from .reply import Reply, button, message

_USUAL_TIMEOUT = 120


def patience_for(timeout: float | None) -> float:
    """Limits of time grow as the model's own `timeout` does, beyond the usual one."""
    return 1 if timeout is None or timeout <= _USUAL_TIMEOUT else timeout / _USUAL_TIMEOUT


@dataclass(frozen=True, slots=True)
class Arrival:
    """When a message came, which tells what its sender can have seen."""

    received_at: float = 0
    """By the machine's clock, before the message waited for its turn."""
    reply_to: int | None = None
    message_id: str | None = None
    redelivered: bool = False
    """This very message was being handled when a worker stopped."""


@dataclass(slots=True)
class Trace:
    """What was done, for the operator."""

    actions: list[ActionRun] = field(default_factory=lambda: [])
    steps: dict[str, None] = field(default_factory=lambda: {})
    errors: list[str] = field(default_factory=lambda: [])
    usage: Usage = field(default=Usage())
    model_failed: bool = False

    def give_up_on_model(self, failure: str) -> None:
        """The model has failed, and the customer is not kept waiting for it a second time."""
        self.errors.append(failure)
        self.model_failed = True


@dataclass(slots=True)
class TurnContext:
    """`state` is this turn's own copy. Nothing in it is real until the application commits it."""

    bot: Bot
    state: DialogueState
    now: datetime
    """By the bot's clock, in its zone."""
    arrival: Arrival = Arrival()
    reply: Reply = field(default_factory=Reply)
    trace: Trace = field(default_factory=Trace)
    vault: Vault = field(default_factory=Vault)
    patience: float = 1
    """The factor on each limit of a model's time. It is above 1 for a model that is set up to be slow."""
    _agent_budget: Budget | None = None

    @property
    def agent_budget(self) -> Budget:
        """What all agents of the turn may spend together."""
        if self._agent_budget is None:
            self._agent_budget = Budget(max_requests=30, max_seconds=60 * self.patience)
        return self._agent_budget

    @property
    def language(self) -> str:
        return self.state.language or self.bot.languages[0]

    @property
    def id(self) -> int:
        return self.state.turns + 1

    @property
    def heard(self) -> str:
        """The text of the message."""
        return self.state.heard

    @property
    def lexicon(self) -> Lexicon:
        return lexicon_of(self.bot)

    @property
    def said(self) -> Utterance:
        return read(self.heard, self.lexicon)

    def slot_context(self, run: FlowRun, name: str) -> SlotContext:
        lexicon, flow = self.lexicon, self.bot.flows[run.flow]
        options, own = tuple(run.options.get(name, ())), words_of_names(titles_of(flow), lexicon)
        return SlotContext(
            self.now, self.language, options, "", lexicon, name, own, vault=self.vault, filled=run.slots
        )

    def text(self, name: str, /, **variables: object) -> str:
        """A default text, or the bot's replacement if it has a working one in this language."""
        own = self.bot.texts.get(name, {})
        if isinstance(own, str) or (own and (self.language in own or base_language(self.language) in own)):
            try:
                return render(own, self.language, variables)
            except TemplateFault as fault:
                self.trace.errors.append(str(fault))
        return render(default_text(name, self.language), self.language, variables)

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
            self.reply.messages.append(said)
        return said
