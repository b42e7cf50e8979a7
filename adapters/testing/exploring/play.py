"""Play one conversation: some moves, and then a customer who only wants to finish."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ....domain.dialogue.state import Question
from ....domain.dialogue.turn import Turn
from ....domain.dialogue.turn_plan import ResumeFlow, TurnPlan
from ....domain.errors import InputError
from ..conversations.script import Exchange, Setting
from ..conversations.stage import Stage
from .customer import OUTAGE, Customer, Move
from .watch import Trouble, Watch

_MOST_CLOSING_TURNS = 200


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
        self._played, self._watch = Played(), Watch(stage.files.bot, need_no_consent)
        self.conversations = 0
        self.steps: set[str] = set()

    async def play(self, moves: Iterable[Move | Exchange], style: int = 0) -> Played:
        """`style` picks the answer that the customer tries first when finishing."""
        await self._stage.begin(self._setting)
        self._played, self._watch = Played(), Watch(self._stage.files.bot, self._need_no_consent)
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
        asked, misses = Counter[tuple[str, str, str]](), 0
        for _ in range(_MOST_CLOSING_TURNS):
            run, question = self._customer.state.active, self._customer.state.question
            if run is None or (question and question.kind == "retry"):
                return
            if question is None:
                replies, key = [Exchange(plan=TurnPlan.of(ResumeFlow(flow=run.flow)))], (run.flow, "", "")
            else:
                replies, key = self._customer.replies(question), (question.flow, question.step, question.kind)
            if not await self._send(replies[(style + asked[key]) % len(replies)]):
                return
            asked[key] += 1
            after = self._customer.state.active
            stands_still = after is not None and (after.id, after.step, len(after.slots)) == (
                run.id,
                run.step,
                len(run.slots),
            )
            misses = misses + 1 if stands_still and self._is_asked_again(question) else 0
            if misses >= len(replies):
                self._give_up(question, run.flow, misses)
                return
        flow = asked.most_common(1)[0][0][0]
        self._stuck(
            flow,
            f"The flow {flow!r} is still asking after {_MOST_CLOSING_TURNS} answers.",
            _MOST_CLOSING_TURNS - 10,
        )

    def _is_asked_again(self, question: Question | None) -> bool:
        now = self._customer.state.question
        if question is None or now is None:
            return question is now
        return (now.flow, now.step, now.kind, now.token) == (
            question.flow,
            question.step,
            question.kind,
            question.token,
        )

    def _give_up(self, question: Question | None, flow: str, misses: int) -> None:
        if question is None:
            return self._stuck(flow, f"The flow {flow!r} is running, and asks nothing.", 0)
        message = (
            f"{question.flow} takes none of {misses} answers for {question.slot or question.kind!r}. "
            "If a right one exists, write a test that gives it, and it will be tried too."
        )
        return self._stuck(f"{question.flow}:{question.step}", message, misses - 1)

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
