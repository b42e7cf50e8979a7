"""Catching up with a run of the first release, in one of whose replies today's gate finds other calls.

The journal names a call only by its fingerprint, so the old reading cannot be restored. The machine goes by
today's instead, and is told the recorded outcome of each effect that it still has in common with the record.
No write runs until it has itself asked for every write that the record holds.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from ...domain.jsonvalue import JsonObject, jsonable
from ...domain.machine.effects import NOT_RUN, AskModel, RunTools, Waiting
from ...domain.messages import LLMReply
from ...domain.records import Event
from ...domain.tools import fingerprint

Entry = tuple[str, JsonObject]
"""The kind and the data of an event."""

_NOT_RUN = {"status": NOT_RUN.status, "text": NOT_RUN.text, "is_json": False, "seconds": 0.0}


class Diverged(Exception):
    """Going on could repeat a write, or make one that a person was to decide."""


@dataclass(frozen=True, slots=True, eq=False)
class _Fact:
    """What came of one request, one question or one call."""

    about: str
    events: dict[str, JsonObject]
    number: int = 0
    """Among the calls. A write's idempotency key is made from it."""
    is_again: bool = False
    """Its reply had this call twice. Today's gate may find it once."""

    @property
    def is_reply(self) -> bool:
        return "reply" in self.events

    @property
    def is_write(self) -> bool:
        """One that the machine must ask for."""
        return "started" in self.events and (self.is_open or not self.is_again)

    @property
    def is_open(self) -> bool:
        """A write that may be tried again."""
        status = self.events.get("outcome", {}).get("status")
        return "started" in self.events and status not in ("ok", "refused")


class OldCourse:
    """The rest of the record, from the first effect that the machine did not repeat."""

    def __init__(self, effects: Iterable[Sequence[Event]]) -> None:
        numbers = count()
        self._facts = [fact for events in effects for fact in _facts_in(events, numbers)]
        self._numbers = count()

    @property
    def is_ahead(self) -> bool:
        return bool(self._facts)

    @property
    def holds_a_write(self) -> bool:
        return any(fact.is_write for fact in self._facts)

    def entries_for(self, effect: AskModel | RunTools | Waiting, about: str, said: str) -> list[Entry]:
        """What to take as recorded. Whatever is left out is performed. `said` is the latest reply's text."""
        if isinstance(effect, RunTools):
            return self._outcomes(effect, about.split()[1:])
        if fact := self._take(about):
            return list(fact.events.items())
        if isinstance(effect, Waiting) or not self.holds_a_write:
            self._give_up()
        elif rest := said.partition("\nObservation:")[2].partition("\n")[2]:
            # The first release also ran the calls after a result that the model had made up.
            reply = jsonable(LLMReply(rest))
            return [("reply", {"reply": reply, "seconds": 0.0, "error": None, "message": ""})]
        return []

    def _outcomes(self, effect: RunTools, marks: Sequence[str]) -> list[Entry]:
        facts = [self._take(mark) for mark in marks]
        for fact, number in zip(facts, self._numbers, strict=False):
            if fact and fact.is_open and fact.number != number:
                raise Diverged  # Another try would go under another key.
        entries: list[Entry] = []
        for index, (job, fact) in enumerate(zip(effect.jobs, facts, strict=True)):
            if fact:
                entries += [(kind, data | {"job": index}) for kind, data in fact.events.items()]
            elif job.writes and self._next(lambda each: each.is_reply) is not None:
                entries.append(("outcome", _NOT_RUN | {"job": index}))  # The model has spoken since.
            elif job.writes:
                self._give_up(f"approval {fingerprint(job.call)}")
        return entries

    def _give_up(self, unless: str | None = None) -> None:
        """Leave the record, for an effect that can only be performed."""
        if any(fact.is_write or fact.about == unless for fact in self._facts):
            raise Diverged
        self._facts.clear()

    def _take(self, about: str) -> _Fact | None:
        """The replies before it are passed over, with all that they led to."""
        if (index := self._next(lambda each: each.about == about)) is None:
            return None
        fact = self._facts[index]
        passed = max((at + 1 for at in range(index + 1) if self._facts[at].is_reply), default=0)
        self._facts = [each for each in self._facts[passed:] if each is not fact]
        return fact

    def _next(self, wanted: Callable[[_Fact], bool]) -> int | None:
        """No reply that followed a write is within reach before the write is taken."""
        follows_a_write = False
        for index, fact in enumerate(self._facts):
            if follows_a_write and fact.is_reply:
                return None
            if wanted(fact):
                return index
            follows_a_write |= fact.is_write
        return None


def _facts_in(events: Sequence[Event], numbers: Iterator[int]) -> Iterator[_Fact]:
    about, *marks = events[0].data["about"].split()
    if about != "tools":
        yield _Fact(events[0].data["about"], {e.kind: e.data for e in events if e.kind != "schema"})
        return
    seen: set[str] = set()
    for (index, mark), number in zip(enumerate(marks), numbers, strict=False):
        if own := {event.kind: event.data for event in events if event.data.get("job") == index}:
            yield _Fact(mark, own, number, is_again=mark in seen)
            seen.add(mark)
