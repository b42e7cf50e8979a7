"""All that is known about one conversation. It stays small: the past is in the log, not here."""

import re
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, get_origin

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from ...jsonvalue import Json, JsonObject
from ..bot.values import STORED, Value
from ..slots import Option
from .briefing import Briefing
from .messages import BotMessage, Button, Line, UserMessage
from .turn_plan import TurnPlan


def without_passes(key: str) -> str:
    """The key of a slot or a step, less the parts that name one pass of a loop."""
    return re.sub(r"\[[^\]]*\]", "", key)


class ClarifyReason(StrEnum):
    """Why a message was answered with a question, and none of its plan applied."""

    MISSING_TRACK = "missing_track"
    MULTIPLE_TRACKS = "multiple_tracks"
    MISSING_TASK_COMMANDS = "missing_task_commands"
    MISSING_KNOWLEDGE_INTENT = "missing_knowledge_intent"
    MISSING_FOCUSED_OBJECT = "missing_focused_object"
    OBJECT_REQUIRES_INTENT = "object_requires_intent"
    UNKNOWN_FLOW = "unknown_flow"
    UNKNOWN_SLOT = "unknown_slot"
    UNKNOWN_INTENT = "unknown_intent"
    UNAVAILABLE_FLOW = "unavailable_flow"
    AMBIGUOUS_FLOW = "ambiguous_flow"
    MISSING_FLOW = "missing_flow"
    CLOSED_SLOT = "closed_slot"
    UNSEEN_IDENTIFIER = "unseen_identifier"


class _Part(BaseModel):
    # Defaults are factories throughout: pydantic would deep-copy a literal `{}`, on every turn.
    model_config = ConfigDict(defer_build=True)

    if not TYPE_CHECKING:  # Pydantic's would note which fields were set, and are slow.
        __setattr__, __delattr__ = object.__setattr__, object.__delattr__

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Storing and loading call each factory, and `list()` is far quicker than `list[str]()`."""
        for field in cls.model_fields.values():
            field.default_factory = get_origin(field.default_factory) or field.default_factory

    def to_dict(self) -> JsonObject:
        return self.model_dump(mode="json")


class Memo(_Part):
    """A step that has been done, and stays done while its inputs are the same."""

    inputs: str
    result: Value = None
    action: str | None = None
    stale: bool = False


class Write(_Part):
    """An action that changes something. It is stored before it runs."""

    key: str
    locked: list[str]
    """What led to it and to no earlier write, and is now fixed: slots, reads, and `$` names in memory."""
    confirmed: list[str]
    """The confirmations that led to it."""
    done: bool = False
    result: Value = None
    error: str | None = None
    """What it raised, if that has sent the flow into `on_error`."""


class Progress(_Part):
    """The actions that the running task has begun or ended since its state was last stored."""

    memos: dict[str, Memo]
    writes: dict[str, Write]
    asked: list[str]

    def add_to(self, run: "FlowRun") -> None:
        run.memos |= self.memos
        run.writes |= self.writes
        run.asked += self.asked


Pick: TypeAlias = Literal["unseen", "agreed", "customer"]
"""Picked for the customer, before their yes to it or after; or left to the customer."""


class FlowRun(_Part):
    """One run of a flow and the flows it calls. A slot's key is its name, after a prefix if nested."""

    id: int
    flow: str
    fingerprint: str = ""
    started_at: datetime | None = None
    step: str | None = None
    """The id of the step it waits at, or at which it called the flow that waits. None until it begins."""
    slots: JsonObject = Field(default_factory=JsonObject)
    """Accepted values, by key. None is a skipped question."""
    offered: JsonObject = Field(default_factory=JsonObject)
    """Values from a plan that have not been checked yet."""
    options: dict[str, list[Option]] = Field(default_factory=dict[str, list[Option]])
    """The choices that actions have given so far, by the slot's name."""
    asked: list[str] = Field(default_factory=list[str])
    """Slots that the steps before their question must not see."""
    nested: dict[str, str] = Field(default_factory=dict[str, str])
    """The latest key of each slot that was reached in a loop or a called flow."""
    disputed: str | None = None
    """A slot whose replacement was turned down. Nothing goes on until that is settled."""
    final: list[str] = Field(default_factory=list[str])
    """The `final` steps that have been passed, and what they have locked."""
    memory: dict[str, Value] = Field(default_factory=dict[str, Any])
    """The conversation's memory as this run found it."""
    is_adopted: bool = False
    """False in a run as the first release stored it, until `adopt_stored_runs` has seen it."""
    sets_end_with_pass: bool = False
    """It had written when a `set` did not outlast its pass of a loop, and must replay as it ran."""
    digests_whole_passes: bool = False
    """The first release began it, so its fingerprints must go on taking in all that a loop's passes hold."""
    memos: dict[str, Memo] = Field(default_factory=dict[str, Memo])
    confirmed: dict[str, str] = Field(default_factory=dict[str, str])
    """The subject of each summary that got a yes, by its step."""
    agreed_in: list[str] = Field(default_factory=list[str])
    """The words of the latest such yes, and of each one since then to trying a read again."""
    schemas: dict[str, JsonObject] = Field(default_factory=dict[str, JsonObject])
    """Each write's parameters at the latest summary; empty if they had no defaults."""
    writes: dict[str, Write] = Field(default_factory=dict[str, Write])
    picks: dict[str, Pick] = Field(default_factory=dict[str, Pick])
    """Who has settled each slot among the choices that it has now, by key."""
    restriction: str = ""
    """The customer's latest words that limit this request to a part of something."""
    ahead_of: list[int] = Field(default_factory=list[int])
    """The runs that it closes off, and that the customer has chosen to put after it."""
    delivery_id: str | None = None
    """That of the host's message which started it, so that the same message never starts another."""

    def key_of(self, slot: str) -> str:
        """The key that a plan means by a slot's name."""
        return self.nested.get(slot, slot)

    def keys_in_loop(self, slot: str) -> list[str]:
        """That key and, once it is answered, those of the same question in the loop's other passes."""
        key = self.key_of(slot)
        if key not in self.slots:
            return [key]
        return [other for other in self.slots if without_passes(other) == without_passes(key)]

    @property
    def locked(self) -> set[str]:
        locked = set(self.final)
        for write in self.writes.values():
            locked.update(write.locked)
        return locked

    def mark_stale(self) -> None:
        """What it has read may have been changed since."""
        for memo in self.memos.values():
            memo.stale = True

    def withdraw_consent(self) -> bool:
        """Forget each yes that no write stands on. False if there is none."""
        before = self.confirmed
        standing = {step for write in self.writes.values() for step in write.confirmed}
        self.confirmed = {step: subject for step, subject in before.items() if step in standing}
        return self.confirmed != before

    @property
    def in_doubt(self) -> bool:
        """Whether a write was started whose outcome is unknown."""
        return any(not write.done for write in self.writes.values())


class Question(_Part):
    """What the bot is waiting to hear.

    - `slot`: a value for `slot`.
    - `confirm`: yes or no to a summary.
    - `keep`: yes to keep the old value of `slot`, or another value.
    - `retry`: yes or no to trying a failed action again.
    - `change`: after a no to the summary, what to change.
    - `first`: which goes first, this run or one of the `rivals` that it would close off.
    """

    kind: Literal["slot", "confirm", "keep", "retry", "change", "first"]
    flow: str = ""
    """The flow that asks, which may be one that the running flow called."""
    slot: str | None = None
    options: list[Option] = Field(default_factory=list[Option])
    """The choices that were listed, in order."""
    rivals: list[int] = Field(default_factory=list[int])
    run: int = 0
    step: str = ""
    message: BotMessage | None = None
    language: str = ""
    why: str | None = None
    token: str = ""
    """Names this asking of a yes-or-no question: its subject, a dot and the turn. Empty once answered."""
    opened: int = 0
    """The turn since which it has stood unanswered."""
    turn: int = 0
    """The turn that first showed it; 0 once another question has come between."""
    shown_at: float = 0
    is_doubted: bool = False
    """A message at this summary was not understood. It may have been a correction, so a yes is not enough."""
    is_secret: bool = False
    """Its answer is a secret, even if the bot has been edited since."""

    @property
    def takes_yes_or_no(self) -> bool:
        return self.kind in ("confirm", "keep", "retry")

    @property
    def subject(self) -> str:
        """Stands for the run, the step and the exact values that were shown."""
        return self.token.partition(".")[0]

    def is_named_by(self, token: str) -> bool:
        """A button counts for as long as its question stands, although that has been shown again."""
        subject, _, turn = token.partition(".")
        asked_in = int(turn) if turn.isdecimal() and len(turn) < 20 else 0
        return subject == self.subject != "" and asked_in >= self.opened

    def use_up(self) -> None:
        """It has had its answer. No other counts until it is asked anew, even if this turn is cut short."""
        self.token, self.turn, self.message = "", 0, None

    def count_as_unseen(self) -> None:
        """A "yes" may now be meant for something else, so this has to be shown again first."""
        self.turn = 0


class Clarification(_Part):
    """The question that the last reply asked in place of acting."""

    reason: ClarifyReason
    options: list[TurnPlan] = Field(default_factory=list[TurnPlan])
    """What each button stands for, in order."""
    text: str = ""
    """The message that was unclear."""
    message: BotMessage | None = None
    kept: TurnPlan | None = None
    """What was understood of it, to be carried out once the rest is known."""


class Unanswered(_Part):
    """A customer's question that waits for a card."""

    intents: list[str]
    text: str


class Finished(_Part):
    """The task that ended last, for a correction that comes after it."""

    flow: str
    slots: JsonObject = Field(default_factory=JsonObject)
    write: Literal["none", "done", "in_doubt"] = "none"
    outcome: str = ""
    """The last thing it said."""


class Closure(_Part):
    """A flow that a write has closed off: where `slot` has this `value`, or with no slot altogether."""

    flow: str
    by: str
    run: int
    slot: str | None = None
    value: Json = None
    label: str | None = None
    """How the value was shown, if that leaves out the id, which then means nothing to the customer."""

    @property
    def shown(self) -> str:
        return self.label or self.value or ""


class Subject(_Part):
    """The order or product that a task was last about."""

    type: str
    id: Json
    flow: str


class Interjection(_Part):
    """Someone spoke without being asked, so the customer's next "yes" may have crossed it or be for it."""

    turn: int
    is_rival: bool = False
    """There are now two things that a yes could answer."""
    displaced: int = 0
    """The run whose question a plan put aside. It is a rival for as long as it is open."""


class Handoff(_Part):
    """What a person needs in order to take over. The whole transcript is in the conversation's history."""

    reason: Literal["customer", "flow", "operator"]
    transcript: list[Line] = Field(default_factory=list[Line])
    slots: dict[str, JsonObject] = Field(default_factory=dict[str, JsonObject])
    """The values collected so far, by flow."""
    since: datetime | None = None
    """When it began. The first release did not record that."""
    taken: bool = False
    operator: str | None = None
    """Who has it, if they gave a name."""
    attended_at: datetime | None = None
    """When an operator last took it or wrote in it."""

    @property
    def is_taken(self) -> bool:
        return self.taken or self.reason == "operator"


class DialogueState(_Part):
    """Where a conversation stands.

    A program may rely on `active`, `paused`, `stack`, `queued`, `slots`, `question`, `asks_secret`, `focus`,
    `language` and `handoff`. The rest is the engine's bookkeeping.
    """

    conversation_id: str = ""
    user: str | None = None
    is_unclaimed: bool = False
    """The host began it and named no user, so it goes to the first who writes."""
    language: str | None = None
    turns: int = 0
    updated_at: datetime | None = None
    """The time of the latest message, in the bot's zone."""
    pending: UserMessage | None = None
    """The message that is being handled."""
    briefing: SkipJsonSchema[Briefing | None] = Field(default=None, exclude=True, repr=False)
    """The facts and the policy, once they have been read for that message. They are never stored."""
    recent: list[Line] = Field(default_factory=list[Line])
    """The end of the transcript, before the pending message."""
    focus: JsonObject | None = None
    """The card that was sent last."""
    subject: Subject | None = None
    stack: list[FlowRun] = Field(default_factory=list[FlowRun])
    """Unfinished tasks. The last one is running."""
    queued: list[FlowRun] = Field(default_factory=list[FlowRun])
    """Tasks that the host has started, and that wait until the customer is free. The first is next."""
    question: Question | None = None
    interjection: Interjection | None = None
    clarification: Clarification | None = None
    unanswered: Unanswered | None = None
    finished: Finished | None = None
    handoff: Handoff | None = None
    memory: dict[str, Value] = Field(default_factory=dict[str, Any])
    """What `remember` steps have set."""
    persisted: JsonObject = Field(default_factory=JsonObject)
    """The latest value of each slot that has `persist`."""
    closures: list[Closure] = Field(default_factory=list[Closure])
    wishes: list[str] = Field(default_factory=list[str])
    """Messages since the last task ended that may say which option is wanted, once there are options."""
    topics: list[str] = Field(default_factory=list[str])
    """The knowledge intents that the last reply answered."""
    last_reply: list[BotMessage] = Field(default_factory=list[BotMessage])
    identifiers: list[str] = Field(default_factory=list[str])
    """The latest words with a digit in them that the customer or an action gave."""
    spent: list[str] = Field(default_factory=list[str])
    """The ids of messages whose answer has been used up, although their turn was never stored."""
    untold: list[BotMessage] = Field(default_factory=list[BotMessage])
    """What was said before a write, in a turn that has not been stored. The next reply begins with it."""
    misses: int = 0
    """Messages in a row that got nowhere."""
    runs: int = 0

    @classmethod
    def from_dict(cls, data: Mapping[str, Json]) -> Self:
        return cls.model_validate(data, context=STORED)

    @property
    def heard(self) -> str:
        """The text of the message that is being handled."""
        return self.pending.text if self.pending else ""

    @property
    def asks_secret(self) -> bool:
        """Whether the next message is taken for a secret, so that a page should not show it."""
        return self.question is not None and self.question.is_secret and self.handoff is None

    @property
    def buttons(self) -> list[Button]:
        """Those of the last reply."""
        return [button for message in self.last_reply for button in message.buttons]

    @property
    def active(self) -> FlowRun | None:
        return self.stack[-1] if self.stack else None

    @property
    def paused(self) -> list[FlowRun]:
        """The interrupted tasks, the next to resume first."""
        return self.stack[-2::-1]

    @property
    def slots(self) -> Mapping[str, Any]:
        """The values of the running task."""
        return self.stack[-1].slots if self.stack else {}

    def focused(self, kind: str) -> JsonObject | None:
        """The order, product or other thing of this type that the conversation is about."""
        card = self.focus if self.focus and self.focus.get("type") == kind else None
        if self.subject and self.subject.type == kind and not (card and card.get("id") == self.subject.id):
            return {"type": kind, "id": self.subject.id}
        return card


def last_said(state: DialogueState) -> str:
    """The customer's latest line before the pending message."""
    for line in reversed(state.recent):
        if line.role == "user":
            return line.text
    return ""


def tapped_title(state: DialogueState, text: str) -> str | None:
    """The title of the last reply's button that has this text as its payload."""
    for message in state.last_reply:
        for button in message.buttons:
            if button.payload == text:
                return button.title
    return None
