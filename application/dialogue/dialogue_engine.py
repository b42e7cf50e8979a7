"""The entry point for conversations."""

from collections.abc import AsyncGenerator, Callable, Mapping
from datetime import datetime
from functools import partial
from typing import Any, Self, TypeAlias

from ...domain.dialogue.bot.definition import Bot, Flow, KnowledgeIntent
from ...domain.dialogue.checks.facts import fact_faults
from ...domain.dialogue.conversation.incoming import Incoming
from ...domain.dialogue.conversation.listing import Page
from ...domain.dialogue.conversation.notice import Notice
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import Turn
from ...domain.dialogue.conversation.turn_plan import TurnPlan
from ...domain.dialogue.planning.cascade import PlannerMode
from ...domain.dialogue.screening.door import Door
from ...domain.dialogue.validation.validator import TurnPlanValidator
from ...domain.errors import InputError, SetupError
from ...domain.gate.values.policy import RepairPolicy
from ...domain.ids import checked_id
from ...domain.jsonvalue import Json, JsonObject
from ...domain.machine.effects import RunEvent
from ...ports import LLM, Embedder, Store
from ...ports.closing import close
from ...prompts.loader import PromptsLike, as_prompts
from ..blocking import run_blocking
from ..driver import OnEvent, check_listener, events_of
from ..toolbox import Toolbox, Tools, names_in
from .agents import Agents
from .cascade import Cascade
from .clarify_responder import ClarifyResponder
from .conversation_log import ConversationLog
from .desk import Desk, Updates
from .indexes import KnowledgeSearch
from .sealing import Safe, SecretKey
from .turn_planner import TurnPlanner
from .turn_taker import TurnTaker
from .watching import Watch

Clock: TypeAlias = Callable[[], datetime]


class DialogueEngine:
    """Holds a bot's conversations. It keeps no state of its own, so any number of engines can share a store.

    `clock` gives the time; one with no zone is taken to be in the bot's. `compact` chooses the
    planning prompt for small models; by default the model's replies decide. `policy` says what the gate may
    repair in a plan. `turn_planner` and `responder` replace the built-in ones, and `validator` may refuse
    plans that the built-in one would accept. `secret_key` seals secret slots; a list has the newest first.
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
        prompts: PromptsLike | None = None,
        compact: bool | None = None,
        policy: RepairPolicy | None = None,
        turn_planner: TurnPlanner | None = None,
        validator: TurnPlanValidator | None = None,
        responder: ClarifyResponder | None = None,
        secret_key: SecretKey | None = None,
    ) -> None:
        self.store, self.llm, self.planner = store, llm, planner
        self.actions = Toolbox(actions)
        self.keeps_details = False
        """Whether each turn is stored with its `details`. Serving the inspector sets it."""
        self._log = ConversationLog(store)
        self._clock = clock or partial(datetime.now, bot.zone)
        prompts = as_prompts(prompts)
        if turn_planner is None and llm is not None:
            turn_planner = TurnPlanner(llm, prompts, compact=compact, policy=policy)
        safe = Safe(secret_key)

        def turn_taker_for(bot: Bot) -> TurnTaker:
            if faults := list(fact_faults(bot, self.actions.known, names_in(self.actions))):
                raise SetupError("\n".join(each.message for each in faults))
            return TurnTaker(
                bot=bot,
                log=self._log,
                desk=Desk(bot, self._log, self._now, safe),
                now=self._now,
                door=Door(bot),
                safe=safe,
                watch=Watch(bot),
                llm=llm,
                render=None if llm is None else prompts.render,
                actions=self.actions,
                cascade=Cascade(bot, embedder=embedder, planner=planner, turn_planner=turn_planner),
                validator=validator,
                responder=responder or ClarifyResponder(bot),
                agents=Agents(bot, self.actions.known, llm, prompts, policy),
                knowledge=KnowledgeSearch(bot, embedder),
            )

        self._turn_taker_for = turn_taker_for
        self.bot = bot

    @property
    def bot(self) -> Bot:
        """Another may be assigned. Turns that begin after that follow it."""
        return self._turns.bot

    @bot.setter
    def bot(self, bot: Bot) -> None:
        self._turns = self._turn_taker_for(bot)
        self.cascade = self._turns.cascade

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
        on_event: OnEvent | None = None,
        language: str | None = None,
    ) -> Turn:
        """Handle one message, and return the turn once it is stored.

        `user` is the host's id for the customer; a conversation belongs to its first. `deps` reaches actions
        and is never stored. `focus` is a card. A repeated `message_id` gets the saved turn. `reply_to` is the
        id of the last turn that the customer had seen. `plan` stands in for the planner's. `on_event` is
        given each message of the reply as soon as it is sure. `language` sets the language of the replies.
        """
        check_listener(on_event)
        incoming = Incoming.of(
            self.bot, conversation_id, text, user, focus, message_id, reply_to, plan, language
        )
        return await self._turns.take(incoming, deps, on_event, keeps_details=self.keeps_details)

    def stream(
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
        language: str | None = None,
    ) -> AsyncGenerator[RunEvent]:
        """`send`, as a `message` event for each message and then an `end` with the stored turn.

        Closing the iterator early does not stop the turn: it waits until that is stored.
        """
        send = partial(self.send, user=user, deps=deps, focus=focus, message_id=message_id, reply_to=reply_to)
        send = partial(send, conversation_id, text, plan=plan, language=language)
        return events_of(lambda show: send(on_event=show), stoppable=False)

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
        on_event: OnEvent | None = None,
        language: str | None = None,
    ) -> Turn:
        """`send`, for callers that block."""
        send = partial(self.send, user=user, deps=deps, focus=focus, message_id=message_id, reply_to=reply_to)
        return run_blocking(send(conversation_id, text, plan=plan, on_event=on_event, language=language))

    async def notify(
        self,
        conversation_id: str,
        text: str | None = None,
        *,
        flow: str | None = None,
        slots: Mapping[str, Any] | None = None,
        message_id: str | None = None,
        user: str | None = None,
        deps: Any = None,
        language: str | None = None,
    ) -> Turn:
        """Speak first: send `text`, or start any `flow` with these `slots`, once for each `message_id`.

        A flow that asks something waits behind a summary or a handoff, and the turn then has no messages.
        A new conversation belongs to `user`, or else to the first who writes in it. Values are checked at
        once, but choices that come from an action only at their step.
        """
        notice = Notice.checked(self.bot, conversation_id, text, flow, slots, message_id, user, language)
        return await self._turns.take(notice, deps, keeps_details=self.keeps_details)

    async def history(self, conversation_id: str, after: int = 0, limit: int | None = None) -> list[Turn]:
        """The turns whose id is above `after`, oldest first. An unknown conversation has none."""
        if after < 0 or (limit or 0) < 0:
            raise InputError("`after` and `limit` cannot be negative.")
        return await self._log.turns(checked_id(conversation_id), after, limit)

    async def conversations(
        self, status: str | None = None, *, after: str | None = None, limit: int = 50
    ) -> Page:
        """A page of those that are "waiting", "taken", "misunderstood" or "failed"; by default, of all.

        The first two come longest first, and the others newest first. `after` is the last page's `next`.
        """
        return await self._log.conversations(status, after, limit)

    async def state(self, conversation_id: str) -> DialogueState | None:
        conversation = await self._log.load(checked_id(conversation_id))
        return conversation.state if conversation else None

    async def export(self, conversation_id: str) -> JsonObject:
        """The state and every turn, as JSON."""
        return await self._log.export(checked_id(conversation_id))

    async def delete(self, conversation_id: str) -> None:
        """Remove all that is stored about a conversation, if there is any."""
        await self._log.delete(checked_id(conversation_id))

    async def updates(
        self, conversation_id: str, after: int = 0, *, user: str | None = None, limit: int = 100
    ) -> Updates:
        """`history` for a customer who listens: it checks `user`, and ends a handoff that is overdue."""
        return await self._turns.desk.updates(conversation_id, after, user, limit)

    async def take_over(
        self, conversation_id: str, *, operator: str | None = None, force: bool = False
    ) -> Turn:
        """Give the conversation to a person. Messages are still recorded, but the bot says nothing.

        With an `operator`'s name, this, `say` and `release` raise `AlreadyTaken` while another has it.
        """
        return await self._turns.desk.take_over(conversation_id, operator, force=force)

    async def say(
        self,
        conversation_id: str,
        text: str,
        *,
        operator: str | None = None,
        message_id: str | None = None,
        force: bool = False,
    ) -> Turn:
        """Record what a person from the business wrote. It takes the conversation over."""
        return await self._turns.desk.say(conversation_id, text, operator, message_id, force=force)

    async def release(
        self, conversation_id: str, *, operator: str | None = None, force: bool = False
    ) -> Turn:
        """Give the conversation back to the bot, which goes on from the customer's next message."""
        return await self._turns.desk.release(conversation_id, operator, force=force)

    def _now(self) -> datetime:
        """By the bot's clock, in its zone."""
        now = self._clock()
        return now.astimezone(self.bot.zone) if now.tzinfo else now.replace(tzinfo=self.bot.zone)

    async def aclose(self) -> None:
        """Close the model and the store. If other engines share them, leave this to the last one."""
        for part in (self.llm, self.store):
            await close(part)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def turn_taker_of(engine: DialogueEngine) -> TurnTaker:
    """For turnplan's own tools, which need parts of an engine that are no promise to its users."""
    return engine._turns  # pyright: ignore[reportPrivateUsage]


def share_safe(old: DialogueEngine, new: DialogueEngine) -> None:
    """Let a reloaded bot open the old engine's secrets. With no key, only that engine has them."""
    turn_taker_of(new).safe.share(turn_taker_of(old).safe)
