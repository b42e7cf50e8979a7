"""The entry point for conversations."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from typing import Any, Self, TypeAlias

from ...domain.dialogue.bot.definition import Bot, Flow, KnowledgeIntent
from ...domain.dialogue.conversation.handoff import hand_back, hand_over
from ...domain.dialogue.conversation.incoming import Incoming, checked_text
from ...domain.dialogue.conversation.messages import BotMessage
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import Turn
from ...domain.dialogue.conversation.turn_plan import TurnPlan
from ...domain.dialogue.replies.draft import Arrival, Draft
from ...domain.dialogue.turn.edges import close_turn, open_turn, record_operator
from ...domain.errors import InputError, WrongUser
from ...domain.ids import checked_id
from ...domain.jsonvalue import Json, JsonObject
from ...domain.tools import ToolSpec
from ...ports import LLM, Embedder, Store
from ...ports.closing import close
from ...prompts import Prompts
from ..blocking import run_blocking
from ..toolbox import Toolbox, Tools
from ..tracing import span
from .cascade import Cascade, PlannerMode
from .conversation_log import Conversation, ConversationLog
from .knowledge_responder import KnowledgeResponder
from .turn_handler import Services, TurnHandler
from .wording import Wording

_log = logging.getLogger(__name__)
Clock: TypeAlias = Callable[[], datetime]


class DialogueEngine:
    """Holds a bot's conversations. It keeps no state of its own, so any number of engines can share a store.

    `clock` gives the time; one with no zone is taken to be in the bot's. `compact` chooses the
    planning prompt for small models; by default the model's name decides.
    """

    def __init__(
        self,
        bot: Bot,
        *,
        store: Store,
        actions: Tools = (),
        llm: LLM | None = None,
        embedder: Embedder | None = None,
        planner: PlannerMode = "cascade",
        clock: Clock | None = None,
        prompts: Prompts | None = None,
        compact: bool | None = None,
    ) -> None:
        self.bot, self.store, self.llm, self.planner = bot, store, llm, planner
        self.actions = Toolbox(actions)
        self.cascade = Cascade(
            bot, llm=llm, embedder=embedder, planner=planner, prompts=prompts, compact=compact
        )
        wording = Wording(llm, prompts)
        knowledge = KnowledgeResponder(bot, wording, embedder)
        self._services = Services(self.cascade, wording, knowledge, self.actions)
        self._log = ConversationLog(store)
        self._clock = clock or partial(datetime.now, bot.zone)
        self._specs: Mapping[str, ToolSpec] | None = None

    @property
    def flows(self) -> Mapping[str, Flow]:
        return self.bot.flows

    @property
    def knowledge_intents(self) -> Mapping[str, KnowledgeIntent]:
        return self.bot.knowledge

    async def send(
        self,
        conversation_id: str,
        text: str | None = "",
        *,
        user: str | None = None,
        deps: Any = None,
        focus: Mapping[str, Json] | None = None,
        message_id: str | None = None,
        reply_to: int | str | None = None,
        plan: TurnPlan | Mapping[str, Json] | None = None,
    ) -> Turn:
        """Handle one message, and return the turn once it is stored.

        `user` is the host's id for the customer; a conversation belongs to its first. `deps` reaches actions
        and is never stored. `focus` is a card. A repeated `message_id` gets the saved turn. `reply_to` is the
        id of the last turn that the customer had seen. `plan` stands in for the planner's.
        """
        received_at = time.time()
        incoming = Incoming.of(self.bot, conversation_id, text, user, focus, message_id, reply_to, plan)
        facts: dict[str, object] = {"conversation_id": incoming.conversation_id}
        with span("turn", facts):
            async with self._log.hold(incoming.conversation_id, incoming.message_id):
                conversation = await self._open(incoming)
                saved = (
                    await self._log.saved_turn(conversation, incoming.message_id)
                    if incoming.message_id
                    else None
                )
                facts["turn"] = turn = saved or await self._take_turn(
                    conversation, incoming, deps, received_at
                )
                return turn

    def send_sync(
        self,
        conversation_id: str,
        text: str | None = "",
        *,
        user: str | None = None,
        deps: Any = None,
        focus: Mapping[str, Json] | None = None,
        message_id: str | None = None,
        reply_to: int | str | None = None,
        plan: TurnPlan | Mapping[str, Json] | None = None,
    ) -> Turn:
        """`send`, for callers that block."""
        send = partial(self.send, user=user, deps=deps, focus=focus, message_id=message_id, reply_to=reply_to)
        return run_blocking(send(conversation_id, text, plan=plan))

    async def history(self, conversation_id: str, after: int = 0, limit: int | None = None) -> list[Turn]:
        """The turns whose id is above `after`, oldest first. An unknown conversation has none."""
        if after < 0 or (limit or 0) < 0:
            raise InputError("`after` and `limit` cannot be negative.")
        return await self._log.turns(checked_id(conversation_id), after, limit)

    async def state(self, conversation_id: str) -> DialogueState | None:
        conversation = await self._log.load(checked_id(conversation_id))
        return conversation.state if conversation else None

    async def export(self, conversation_id: str) -> JsonObject:
        """The state and every turn, as JSON."""
        return await self._log.export(checked_id(conversation_id))

    async def delete(self, conversation_id: str) -> None:
        """Remove all that is stored about a conversation, if there is any."""
        await self._log.delete(checked_id(conversation_id))

    async def take_over(self, conversation_id: str) -> Turn:
        """Give the conversation to a person. Messages are still recorded, but the bot says nothing."""
        return await self._operate(conversation_id, _take_over)

    async def say(self, conversation_id: str, text: str) -> Turn:
        """Record what a person from the business wrote. It takes the conversation over."""
        return await self._operate(conversation_id, _take_over, BotMessage(text=checked_text(text)))

    async def release(self, conversation_id: str) -> Turn:
        """Give the conversation back to the bot, which goes on from the customer's next message."""
        return await self._operate(conversation_id, hand_back)

    async def aclose(self) -> None:
        """Close the model and the store. If other engines share them, leave this to the last one."""
        for part in (self.llm, self.store):
            await close(part)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _open(self, incoming: Incoming) -> Conversation:
        conversation = await self._log.load(incoming.conversation_id)
        if conversation is None:
            return Conversation(DialogueState(conversation_id=incoming.conversation_id, user=incoming.user))
        if conversation.state.user != incoming.user:
            raise WrongUser(f"The conversation {incoming.conversation_id!r} belongs to another user.")
        return conversation

    async def _take_turn(
        self, conversation: Conversation, incoming: Incoming, deps: Any, received_at: float
    ) -> Turn:
        started = time.perf_counter()
        if self._specs is None:
            self._specs = {spec.name: spec for spec in await self.actions.specs()}
        state = conversation.state
        draft = Draft(self.bot, state, Arrival(self._now(), received_at, incoming.reply_to))
        open_turn(draft, incoming.message)
        handler = TurnHandler(
            self._services, self._specs, draft, deps, partial(self._log.checkpoint, conversation)
        )
        planned, reason = await handler.handle(incoming.plan, too_long=incoming.too_long)
        if state.question and state.question.takes_yes_or_no:
            await asyncio.sleep(0)  # A yes sent together with this message must arrive before the question.
        messages = close_turn(draft, shown_at=time.time())
        turn = Turn(
            id=state.turns,
            at=draft.arrival.now,
            text=incoming.message.text,
            focus=incoming.message.focus,
            message_id=incoming.message_id,
            messages=messages,
            handoff=state.handoff,
            plan=planned.plan,
            planned_by=planned.planned_by,
            clarify_reason=reason,
            repairs=tuple(planned.repairs),
            actions=draft.actions,
            steps=tuple(draft.steps),
            errors=tuple(draft.errors),
            usage=draft.usage,
            seconds=time.perf_counter() - started,
            state=state,
        )
        await self._log.append(conversation, turn)
        if turn.errors:
            _log.warning("Turn %d of %r met a fault; see its `errors`.", turn.id, state.conversation_id)
        return turn

    async def _operate(
        self, conversation_id: str, change: Callable[[DialogueState], None], *said: BotMessage
    ) -> Turn:
        conversation_id = checked_id(conversation_id)
        async with self._log.hold(conversation_id):
            conversation = await self._log.require(conversation_id)
            state, messages = conversation.state, list(said)
            change(state)
            record_operator(state, messages)
            turn = Turn(
                id=state.turns,
                at=self._now(),
                messages=messages,
                handoff=state.handoff,
                planned_by="caller",
                actions=[],
                state=state,
            )
            await self._log.append(conversation, turn)
            return turn

    def _now(self) -> datetime:
        now = self._clock()
        return now.astimezone(self.bot.zone) if now.tzinfo else now.replace(tzinfo=self.bot.zone)


def _take_over(state: DialogueState) -> None:
    if state.handoff is None:
        hand_over(state, "operator")
