"""Answer from a tape of the first release, whose prompts, stop words and gate have changed since.

A request is known by its place: what it is about, and how far the work on that has come.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...domain.errors import LLMError
from ...domain.jsonvalue import Json, JsonObject
from ...domain.messages import LLMReply

_Messages = Sequence[Sequence[Json]]
"""Each is a role, a text and any calls."""

_REPAIR = "Your reply could not be used."
_SCRATCHPAD = "\n\nHere is your work so far."
_DEMAND = re.compile(r"\n\nCall \S+ now\.$")
_NO_QUESTION = re.compile(
    r"[<\[]|```tool_output|Observation:|Result of |## Return of |functions\.|Your reply held|Call \S+ now\.$"
)

_TO_PLAN = "The message to plan for:\n"
_TO_LABEL = "Classify the customer's message"
_BOTS = ("You plan one turn", "You are a friendly, brief ")
_CUSTOMERS_MESSAGE = re.compile(rf"^(?:{_TO_PLAN}|Question: |The customer just said: ).*", re.MULTILINE)

_TO_SUMMARISE = "An agent is part way through subtask "
_SOLVERS = ("The agent's tools:\n", "The whole plan:\n", "The work has ended. ", _TO_SUMMARISE)
_GOAL_OR_SUBTASK = re.compile(
    rf"^1 \[\w+\] (.*)|^(The goal:\n.*|(?:Your subtask is|Review subtask|{_TO_SUMMARISE}|Subtask) ?[\d.]+)",
    re.MULTILINE,
)
_SOLVERS_STEP = re.compile(r"^This is step (\d+) of \d+ for subtask ", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class _Place:
    lines: frozenset[str]
    is_repair: bool
    subject: str = ""
    """An agent's question, a solver's goal and subtask, or a customer's message."""
    step: int = 0
    latest: str = ""
    """An agent's reply before. It says more than `step`, which is too low once old steps are dropped."""
    may_share: bool = False
    """The reply can hold no call, so it may be given for several requests."""

    def closeness(self, other: "_Place") -> tuple[bool, bool]:
        return bool(self.latest) and self.latest == other.latest, self.step == other.step


@dataclass(slots=True)
class _Take:
    place: _Place
    reply: LLMReply
    given_for: _Place | None = None
    """No other request gets the reply, or a write in it would be made twice."""

    def fits(self, asked: _Place) -> bool:
        is_free = asked.may_share or self.given_for in (None, asked)
        return is_free and self.place.is_repair == asked.is_repair and any(asked.closeness(self.place))


class OldTape:
    def __init__(self, recorded: Iterable[tuple[JsonObject, LLMReply]]) -> None:
        self._takes: defaultdict[str, list[_Take]] = defaultdict(list)
        self._labelled: list[str] = []
        for request, reply in recorded:
            messages, place = request["messages"], _place_of(request)
            self._takes[place.subject].append(_Take(place, reply))
            if messages and messages[0][1].startswith(_TO_LABEL):
                self._labelled.append(messages[-1][1])

    def reply_to(self, request: JsonObject) -> LLMReply | None:
        """Raises `LLMError` for a plan where the tape has a label, which makes the planner ask for that."""
        asked = _place_of(request)
        if fitting := [take for take in self._takes.get(asked.subject, ()) if take.fits(asked)]:
            take = _next_of(fitting, asked)
            take.given_for = asked
            return take.reply
        if asked.subject.startswith(_TO_SUMMARISE):
            return LLMReply()  # The solver then shortens the steps by itself.
        message = asked.subject.removeprefix(_TO_PLAN)
        if message != asked.subject and any(each.startswith(message) for each in self._labelled):
            raise LLMError("The tape was recorded with the compact prompt.", kind="context_overflow")
        return None


def _next_of(fitting: Sequence[_Take], asked: _Place) -> _Take:
    """The most alike. Those that are equally so come in turn, and then the last one again."""
    scores = [(asked.closeness(take.place), -len(asked.lines ^ take.place.lines)) for take in fitting]
    best = max(scores)
    alike = [take for take, score in zip(fitting, scores, strict=True) if score == best]
    return next((take for take in alike if take.given_for is None), alike[-1])


def _place_of(request: JsonObject) -> _Place:
    messages: _Messages = request["messages"]
    repairs = {at for at, each in enumerate(messages) if each[0] == "user" and each[1].startswith(_REPAIR)}
    chat = [each for at, each in enumerate(messages) if at not in repairs and at + 1 not in repairs]
    place = _Place(frozenset(_lines_of(request)), is_repair=len(messages) - 1 in repairs)
    if chat and chat[0][1].startswith(_BOTS) and (found := _CUSTOMERS_MESSAGE.findall(chat[-1][1])):
        return replace(place, subject=found[-1], may_share=True)
    said = {at: text for at, (role, text, *_) in enumerate(chat) if role == "user"}
    if not said:
        return replace(place, subject=json.dumps(messages, sort_keys=True))
    if (opening := said[min(said)]).startswith(_SOLVERS):
        subject = "\n".join(map("".join, _GOAL_OR_SUBTASK.findall(opening)[:2]))
        step = int([0, *_SOLVERS_STEP.findall("\n".join(said.values()))][-1])
        return replace(place, subject=subject, step=step)
    at = max((at for at, text in said.items() if not _NO_QUESTION.match(text)), default=min(said))
    question, replies = _DEMAND.sub("", said[at].partition(_SCRATCHPAD)[0]), [*_replies_in(chat[at:])]
    return replace(place, subject=question, step=len(replies), latest=replies[-1] if replies else "")


def _lines_of(request: JsonObject) -> Iterator[str]:
    """All that tells one request from another. A bot's history showed no buttons."""
    yield from (json.dumps(part, sort_keys=True) for part in request.items() if part[0] != "messages")
    for _, text, *calls in request["messages"]:
        yield from (line.strip().partition(" [1] ")[0] for line in text.splitlines())
        yield from (json.dumps(call, sort_keys=True) for call in calls)


def _replies_in(chat: _Messages) -> Iterator[str]:
    for role, text, *calls in chat:
        if role == "assistant":
            yield json.dumps([text, calls], sort_keys=True)
        elif role == "user":
            steps = text.partition(_SCRATCHPAD)[2].split("\nThought:")
            yield from (step.partition("\nObservation:")[0] for step in steps if "\nObservation:" in step)
