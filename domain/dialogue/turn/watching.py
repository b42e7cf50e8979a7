"""Gather a turn's details from the effects that pass between its machine and the driver."""

from __future__ import annotations  # Or those of inner functions are worked out at each call.

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic_core import to_json

from ...ids import storable
from ...machine.effects import AskModel, Effect, Machine, Replied, RunTools, ToolJob, ToolOutcome, ToolsRan
from ...machine.relay import relayed
from ...messages import Message
from ..bot.definition import Bot, lexicon_of, masks_of
from ..bot.values import storable_copy
from ..conversation.details import (
    ActionResult,
    Candidate,
    Matching,
    ModelCall,
    ModelRequest,
    PassageUsed,
    PromptPart,
    TurnDetails,
    Verdict,
)
from ..conversation.turn import Turn
from ..matching.finder import Found, drawn_on
from ..matching.matcher import Match
from ..matching.passages import Passage
from ..planning.cascade import MatchExamples, ProposePlan
from ..planning.rules.situation import Planned
from .machine import Clarify

T = TypeVar("T")

LONGEST_TEXT = 24_000
MOST_CHARACTERS = 48_000
"""Of a turn's prompts and passages together, and again of its replies and results."""
MOST_ENTRIES = 50
_MOST_MATCHES, _MOST_CANDIDATES, _MOST_CALLS, _MOST_PARTS = 6, 5, 10, 100
_SHORT = 20


class _Allowance:
    """So many characters to spend."""

    def __init__(self) -> None:
        self._left, self.is_short = MOST_CHARACTERS, False

    @property
    def is_spent(self) -> bool:
        return self._left <= 0

    def take(self, text: str) -> str:
        """The text, or as much of its two ends as there is room for."""
        room = max(min(self._left, LONGEST_TEXT), _SHORT)
        self._left -= min(len(text), room)
        if len(text) <= room:
            return text
        self.is_short = True
        return f"{text[: room // 2]}\n[…]\n{text[-room // 2 :]}"


@dataclass(slots=True)
class _Search:
    found: Found
    written: str = ""
    """What a model answered from it."""


class Watcher:
    """Lasts for one turn. Secrets never pass the driver, and masked values are taken out here."""

    def __init__(self, bot: Bot) -> None:
        self._bot, self._hide = bot, masks_of(bot).hide
        self._details = TurnDetails()
        self._verdict: Verdict | None = None
        # A test is made of what came in, so long prompts must not crowd that out.
        self._going_out, self._coming_in = _Allowance(), _Allowance()
        self._pending: Effect | None = None
        self._asking: ModelRequest | None = None
        self._searches: list[_Search] = []
        self._is_full = False

    def watch(self, machine: Machine[T]) -> Machine[T]:
        """The same machine. One that an action drives is not watched: its prompts may hold a secret."""
        outer = self._pending

        def relay(effect: Effect) -> Machine[object]:
            if isinstance(effect, AskModel):
                self._note_request(effect, is_planning=isinstance(outer, ProposePlan))
            self._pending = effect
            outcome = yield effect
            self._pending = outer
            self._note(effect, outcome)
            return outcome

        return machine if isinstance(outer, RunTools) else relayed(machine, relay)

    def details(self, turn: Turn) -> TurnDetails:
        flows, said = self._bot.flows, "\n".join(message.text for message in turn.messages)
        for search in self._searches:
            for passage in self._passages_in(said, search):
                self._note_passage(passage)
        seen = {step.rpartition(":")[0] for step in turn.steps} | {run.flow for run in turn.state.stack}
        ending = {
            "verdict": self._verdict,
            "fingerprints": {name: flows[name].fingerprint for name in sorted(seen & flows.keys())},
            "is_cut": self._is_full or self._going_out.is_short or self._coming_in.is_short,
        }
        return self._details.model_copy(update=ending)

    def _note(self, effect: Effect, outcome: object) -> None:
        match effect, outcome:
            case AskModel(), Replied():
                self._note_reply(outcome)
                if effect.role == "knowledge/answer" and outcome.reply and self._searches:
                    self._searches[-1].written = outcome.reply.text.strip()
            case ProposePlan(), Planned(failure=str(failure)):  # The planner raised, so nothing was replied.
                self._note_reply(Replied(None, message=failure))
            case RunTools(), ToolsRan():
                for job, each in zip(effect.jobs, outcome.outcomes, strict=True):
                    self._note_result(job, each)
            case MatchExamples(), Match():
                self._note_match(effect.text, outcome)
            case Clarify(verdict=verdict), _:
                name, flow = (each and self._text(each) for each in (verdict.name, verdict.flow))
                self._verdict = Verdict(reason=verdict.reason, name=name, flow=flow)
            case _, Found():
                self._searches.append(_Search(outcome))
            case _:
                pass

    def _note_request(self, effect: AskModel, *, is_planning: bool) -> None:
        self._asking = None
        if self._has_room(self._details.requests):
            messages = effect.request.messages
            parts = [self._part(each) for each in messages[-_MOST_PARTS:] if not self._going_out.is_spent]
            self._is_full |= len(parts) < len(messages)
            self._asking = ModelRequest(purpose=effect.role, messages=parts, is_planning=is_planning)
            self._details.requests.append(self._asking)

    def _part(self, message: Message) -> PromptPart:
        calls = (f"{call.name}({_as_text(call.arguments)})" for call in message.tool_calls)
        text = "\n".join(filter(None, [message.content, *calls]))
        return PromptPart(role=message.role, text=self._going_out.take(self._hide(storable(text))))

    def _note_reply(self, replied: Replied) -> None:
        asked, self._asking = self._asking, None
        if asked is None:
            return
        answer: dict[str, object] = {"seconds": replied.seconds}
        if (reply := replied.reply) is None:
            answer["error"] = self._text(replied.message or "No reply came in time.")
        else:
            calls = [
                ModelCall(name=self._text(call.name), arguments=self._value(call.arguments)[0])
                for call in reply.tool_calls[:_MOST_CALLS]
            ]
            self._is_full |= len(calls) < len(reply.tool_calls)
            answer |= {"reply": self._text(reply.text), "calls": calls, "finish_reason": reply.finish_reason}
            answer["reasoning"] = self._going_out.take(self._hide(storable(reply.reasoning)))
        self._details.requests[-1] = asked.model_copy(update=answer)

    def _note_result(self, job: ToolJob, outcome: ToolOutcome) -> None:
        if self._has_room(self._details.results):
            output, is_cut = self._value(outcome.output)
            result = ActionResult(
                name=job.call.name,
                status=outcome.status,
                output=output,
                text=self._text(outcome.text),
                slot=outcome.slot,
                unfit=outcome.unfit,
                is_cut=is_cut,
            )
            self._details.results.append(result)

    def _note_match(self, text: str, match: Match) -> None:
        matches, text = self._details.matches, self._going_out.take(text)
        if len(matches) < _MOST_MATCHES and all(each.text != text for each in matches):
            best = zip(match.ranked[:_MOST_CANDIDATES], match.scores, strict=False)
            matches.append(Matching(text=text, sure=match.sure, candidates=[_candidate(*b) for b in best]))

    def _passages_in(self, said: str, search: _Search) -> list[Passage]:
        """Those that the reply quotes, or that a model's answer in it draws on."""
        found, ending = search.found, search.written[-_SHORT:]  # Reasoning may come before the answer.
        if ending and ending in said:
            shown = [each for each in found.ranked if each in found.for_model] or found.for_model
            return drawn_on(search.written, shown, lexicon_of(self._bot))
        return [each for each in found.ranked if each.text in said][:1]

    def _note_passage(self, passage: Passage) -> None:
        text = self._going_out.take(self._hide(passage.text))
        used = PassageUsed(source=passage.source, heading=passage.heading, text=text)
        if used not in self._details.passages and self._has_room(self._details.passages):
            self._details.passages.append(used)

    def _has_room(self, entries: Sequence[object]) -> bool:
        self._is_full |= len(entries) >= MOST_ENTRIES
        return len(entries) < MOST_ENTRIES

    def _text(self, text: str) -> str:
        return self._coming_in.take(self._hide(storable(text)))

    def _value(self, value: object) -> tuple[Any, bool]:
        """What can be kept of a value, and whether that is less than the whole."""
        try:
            copy = self._hide(storable_copy(value))
        except Exception as error:  # Copying a tool's own object runs its own code.
            return f"It cannot be stored ({type(error).__name__}).", True
        kept = self._coming_in.take(whole := to_json(copy).decode())
        return (copy, False) if kept == whole else (kept, True)


def _as_text(value: object) -> str:
    return to_json(storable_copy(value)).decode()


def _candidate(label: str, score: float) -> Candidate:
    kind, _, name = label.partition(":")
    known = "flow" if kind == "flow" else "topic" if kind == "knowledge" else "other"
    return Candidate(kind=known, id=name or label, score=round(score, 3))
