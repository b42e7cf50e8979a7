"""One message, from holding its conversation to storing its turn."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from ...domain.dialogue.bot.definition import Bot
from ...domain.dialogue.conversation.incoming import Incoming
from ...domain.dialogue.conversation.notice import source_of
from ...domain.dialogue.conversation.turn import Turn, delivery_id
from ...domain.dialogue.flows.actions import Actions
from ...domain.dialogue.flows.agents import FindAgentSettings
from ...domain.dialogue.flows.saving import SaveState
from ...domain.dialogue.knowledge.documents import SearchDocuments
from ...domain.dialogue.privacy.vault import Vault
from ...domain.dialogue.replies.context import Arrival, TurnContext, patience_for
from ...domain.dialogue.replies.reply import as_event
from ...domain.dialogue.screening.door import Door
from ...domain.dialogue.screening.state import without_private_details
from ...domain.dialogue.turn.machine import Clarify, Parts, TurnMachine
from ...domain.dialogue.validation.validator import TurnPlanValidator
from ...domain.machine.effects import AskModel, Consult, Replied, ToolJob, ToolOutcome
from ...domain.tools import Context
from ...ports import LLM
from ...ports.llm import capabilities_of, timeout_of
from ..driver import Driver, OnEvent, ask_model
from ..toolbox import Toolbox
from ..tracing import span
from .agents import Agents
from .cascade import Cascade
from .clarify_responder import ClarifyResponder
from .conversation_log import Conversation, ConversationLog
from .desk import Desk
from .indexes import KnowledgeSearch
from .sealing import Safe
from .watching import Watch

_log = logging.getLogger(__name__)


@dataclass(slots=True, kw_only=True)
class TurnTaker:
    """All the parts that take a turn for one bot. An engine makes a new one when its bot is replaced."""

    bot: Bot
    log: ConversationLog
    desk: Desk
    now: Callable[[], datetime]
    door: Door
    safe: Safe
    watch: Watch
    llm: LLM | None
    render: Callable[..., str] | None
    actions: Toolbox
    cascade: Cascade
    validator: TurnPlanValidator | None
    responder: ClarifyResponder
    agents: Agents
    knowledge: KnowledgeSearch
    _parts: Parts | None = None

    async def take(
        self, incoming: Incoming, deps: Any, on_event: OnEvent | None = None, *, keeps_details: bool
    ) -> Turn:
        """The stored turn, which is the saved one if this message has come before."""
        received_at, key = time.time(), delivery_id(source_of(incoming), incoming.message_id)
        facts: dict[str, object] = {"conversation_id": incoming.conversation_id}
        with span("turn", facts):
            async with self.log.hold(incoming.conversation_id, key):
                conversation = await self.desk.open(incoming)
                turn, shown = await self.log.saved_turn(conversation, key), 0
                if turn is None:
                    turn, shown = await self._play(
                        conversation, incoming, deps, received_at, on_event, keeps_details
                    )
                facts["turn"] = turn
        if on_event is not None:
            for message in turn.messages[shown:]:
                on_event(as_event(message))
        return turn

    async def _play(
        self,
        conversation: Conversation,
        incoming: Incoming,
        deps: Any,
        received_at: float,
        on_event: OnEvent | None,
        keeps_details: bool,
    ) -> tuple[Turn, int]:
        """The stored turn, and how many of its messages have gone out already."""
        started, state = time.perf_counter(), conversation.state
        if self._parts is None:
            actions = Actions(await self.actions.specs(), self.bot.flows)
            takes_schema = self.llm is not None and capabilities_of(self.llm).response_schema
            self._parts = Parts(self.cascade.machine, self.validator, actions, self.render, takes_schema)
        vault = self.safe.open(state, conversation.sealed)
        context = TurnContext(self.bot, state, self.now(), vault=vault)
        incoming = self.door.screen(context, incoming)
        redelivered = state.pending is not None and state.pending == incoming.message
        context.arrival = Arrival(received_at, incoming.reply_to, incoming.message_id, redelivered)
        if self.llm is not None:
            context.patience = patience_for(timeout_of(self.llm))
        performer = _Performer(self.llm, self.actions, state.user, deps, state.conversation_id)
        driver = Driver(
            performer, state.conversation_id, on_event, partial(self._consult, conversation, vault)
        )
        machine = TurnMachine(self._parts, context).run(incoming)
        turn = await self.watch.finish(driver, machine, keeps_details=keeps_details)
        if state.question and state.question.turn == turn.id:
            if state.question.takes_yes_or_no or state.interjection:
                await asyncio.sleep(0)  # A yes sent with this message must arrive before the question.
            state.question.shown_at = time.time()
        turn = without_private_details(turn, vault)
        object.__setattr__(turn, "seconds", time.perf_counter() - started)  # Nobody else has it yet.
        await self._commit(conversation, vault, turn)
        if turn.errors:
            _log.warning("Turn %d of %r met a fault; see its `errors`.", turn.id, state.conversation_id)
        return turn, context.reply.shown

    async def _commit(self, conversation: Conversation, vault: Vault, turn: Turn | None) -> None:
        """Store the state and its sealed values: with a turn, or with none in the middle of one."""
        replaced = self.safe.seal(conversation, vault)
        await (self.log.append(conversation, turn) if turn else self.log.checkpoint(conversation, None))
        self.safe.forget(replaced)

    async def _consult(self, conversation: Conversation, vault: Vault, effect: Consult) -> object:
        match effect:
            case SaveState(progress=None):
                return await self._commit(conversation, vault, None)
            case SaveState():
                return await self.log.checkpoint(conversation, effect.progress)
            case SearchDocuments():
                return await self.knowledge.find(effect)
            case FindAgentSettings():
                return self.agents.settings
            case Clarify():
                return await self.responder.respond(effect.state, effect.verdict, effect.plan)
            case _:
                return await self.cascade.consult(effect)


@dataclass(slots=True)
class _Performer:
    """Performs a turn's effects. An action's result stays the value that it is, and is not made text."""

    llm: LLM | None
    toolbox: Toolbox
    user: str | None
    deps: Any
    conversation_id: str

    async def ask(self, effect: AskModel) -> Replied:
        assert self.llm is not None
        return await ask_model(self.llm, effect)

    async def run(self, job: ToolJob) -> tuple[ToolOutcome, float]:
        await asyncio.sleep(0)  # What was just said goes out, and a loop of quick actions lets others in.
        context = Context(self.user, self.deps, self.conversation_id, job.focus, job.key or None)
        started = time.perf_counter()
        result = await self.toolbox.call(job.call, context, job.timeout)
        text = "" if result.ok else result.text
        seconds = time.perf_counter() - started
        return ToolOutcome(result.status, text, result.output, result.slot, result.unfit), seconds
