"""Judge each turn from the outside: did it crash, or write what the customer had not agreed to?"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from ....domain.dialogue.bot.definition import Bot, with_called
from ....domain.dialogue.bot.steps import Action, walk
from ....domain.dialogue.conversation.state import DialogueState
from ....domain.dialogue.conversation.turn import ActionRun, Turn
from ....domain.dialogue.conversation.turn_plan import Confirm, SetSlots
from ....domain.jsonvalue import JsonObject
from ...conversation_tests.expectations import same, slots_of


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


class Watch:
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
