"""Play one conversation: some moves, and then a customer who only wants to finish."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

from ....domain.dialogue.bot.definition import Bot, with_called
from ....domain.dialogue.bot.steps import Action, walk
from ....domain.dialogue.conversation.state import DialogueState
from ....domain.dialogue.conversation.turn import ActionRun, Turn
from ....domain.dialogue.conversation.turn_plan import Confirm, SetSlots
from ....domain.errors import InputError
from ....domain.jsonvalue import JsonObject
from ...conversation_tests.expectations import same, slots_of
from ...conversation_tests.script import Exchange, Setting
from ...conversation_tests.stage import Stage
from .customer import OUTAGE, Customer, Move

_MOST_ANSWERS = 200
_SHOWN_OF_A_LOOP = 10


@dataclass(frozen=True, slots=True)
class Trouble:
    kind: Literal["crash", "stuck", "unconfirmed_write"]
    where: str
    """Tells one trouble from another of its kind."""
    message: str = field(compare=False)


@dataclass(slots=True)
class _Consent:
    flow: str
    shown: JsonObject
    given_since: set[str]


class _Watch:
    """Judges each turn from the outside: did it crash, or write what the customer had not agreed to?"""

    def __init__(self, bot: Bot, need_no_consent: Collection[str]) -> None:
        self._bot, self._need_no_consent = bot, need_no_consent
        self._consents: dict[int, _Consent] = {}

    def judge(self, before: DialogueState, turn: Turn, stubbed: Collection[str]) -> Trouble | None:
        for error in turn.errors:
            if error.partition(":")[0] not in stubbed:
                return Trouble("crash", _without_values(error), error)
        if not turn.messages and not turn.handoff:
            return Trouble("stuck", "silence", "The bot says nothing.")
        self._note_consent(before, turn)
        for write in turn.actions:
            if write.writes and write.name not in self._need_no_consent and not self._is_agreed(write):
                message = f"{write.name} ran with values that the customer had not confirmed."
                return Trouble("unconfirmed_write", write.name, message)
        running = {run.id for run in turn.state.stack}
        self._consents = {run: consent for run, consent in self._consents.items() if run in running}
        return None

    def _note_consent(self, before: DialogueState, turn: Turn) -> None:
        run, question = before.active, before.question
        for command in turn.plan.commands:
            if isinstance(command, SetSlots) and run and run.id in self._consents:
                self._consents[run.id].given_since |= command.slots.keys()
            if isinstance(command, Confirm) and run and question and question.kind == "confirm":
                self._consents.pop(run.id, None)
                if command.answer:
                    self._consents[run.id] = _Consent(run.flow, slots_of(before), set())

    def _is_agreed(self, write: ActionRun) -> bool:
        return any(
            self._has_action(consent.flow, write.name)
            and all(
                same(consent.shown.get(name), write.arguments[name])
                for name in consent.given_since & write.arguments.keys()
            )
            for consent in self._consents.values()
        )

    def _has_action(self, flow: str, action: str) -> bool:
        flows = with_called(self._bot.flows[flow], self._bot.flows)
        return any(
            isinstance(step, Action) and step.action == action
            for each in flows
            for _, step in walk(each.steps)
        )


def _without_values(error: str) -> str:
    """An action's name and the type of its error, or the text that failed."""
    found = re.match(r"\w+: \w+|.* failed:", error, re.DOTALL)
    return found[0] if found else error


@dataclass(slots=True)
class Played:
    sent: list[Exchange] = field(default_factory=list[Exchange])
    turns: list[Turn] = field(default_factory=list[Turn])
    trouble: Trouble | None = None


class Player:
    def __init__(
        self, stage: Stage, customer: Customer, setting: Setting, need_no_consent: Collection[str]
    ) -> None:
        self._stage, self._customer, self._setting = stage, customer, setting
        self._need_no_consent = need_no_consent
        self._played, self._watch = Played(), _Watch(stage.files.bot, need_no_consent)
        self.conversations = 0
        self.steps: set[str] = set()

    async def play(self, moves: Iterable[Move | Exchange], style: int = 0) -> Played:
        """`style` picks the answer that the customer tries first when finishing."""
        await self._stage.begin(self._setting)
        self._played, self._watch = Played(), _Watch(self._stage.files.bot, self._need_no_consent)
        self.conversations += 1
        for move in moves:
            if not await self._send(move if isinstance(move, Exchange) else self._customer.exchange(*move)):
                return self._played
        await self._finish(style)
        return self._played

    async def _send(self, exchange: Exchange) -> bool:
        """False once the conversation is over."""
        before, played = self._customer.state, self._played
        try:
            turn = await self._stage.send(exchange)
        except InputError:  # A button that is gone, after an earlier turn was left out.
            return False
        except Exception as error:
            played.sent.append(exchange)
            played.trouble = Trouble("crash", type(error).__name__, f"{type(error).__name__}: {error}")
            return False
        played.sent.append(exchange)
        played.turns.append(turn)
        played.trouble = self._watch.judge(before, turn, self._stage.stubs)
        self.steps.update(turn.steps)
        return played.trouble is None and turn.handoff is None

    async def _finish(self, style: int) -> None:
        """Answer until no task is left. A question that takes none of the answers is stuck."""
        asked, misses, taken = Counter[str](), 0, 0
        while taken < _MOST_ANSWERS:
            before = self._customer.state
            replies, where = self._customer.replies(), _question_of(before)
            if not replies or not await self._send(replies[(style + asked[where]) % len(replies)]):
                return
            asked[where] += 1
            misses = misses + 1 if _position(self._customer.state) == _position(before) else 0
            taken += misses == 0
            if misses > len(replies):  # One more, as a first yes may only bring the summary back.
                remedy = "If a right one exists, write a test that gives it, and it will be tried too."
                self._stuck(where, f"{where} takes none of {len(replies)} answers. {remedy}", misses - 1)
                return
        message = f"The task is still asking after {_MOST_ANSWERS} answers."
        self._stuck(max(asked, key=asked.__getitem__), message, asked.total() - _SHOWN_OF_A_LOOP)

    def _stuck(self, where: str, message: str, repetitions: int) -> None:
        """After a write, or in an outage, there may rightly be no answer left: every order is refunded."""
        played = self._played
        wrote = any(each.writes and each.status == "ok" for turn in played.turns for each in turn.actions)
        active = self._customer.state.active
        if (wrote and not (active and active.writes)) or OUTAGE in self._stage.stubs.values():
            return
        end = len(played.sent) - repetitions
        played.sent, played.turns = played.sent[:end], played.turns[:end]
        played.trouble = Trouble("stuck", where, message)


def _question_of(state: DialogueState) -> str:
    if question := state.question:
        return f"The question for {question.slot or question.kind!r} ({question.flow}:{question.step})"
    return f"The flow {state.active.flow!r}, which asks nothing," if state.active else ""


def _position(state: DialogueState) -> object:
    """It changes whenever a task gets any further, also by asking the same question for another item."""
    run, question = state.active, state.question
    return run and (run.id, len(run.slots)), question and question.subject, _question_of(state)
