"""What the scanner has found so far, as events for a stream and as a reading at the end."""

from typing import NamedTuple, TypeAlias

from ...messages import Delta
from ...tools import ToolCall
from ..calls.checker import CallChecker, WrittenCall, make_call_id
from ..syntax.source import ParseFailure
from ..values.reading import Problem, Reading
from .unread import unread_call

StreamEvent: TypeAlias = Delta | ToolCall | Problem

_PROSE_KEPT = 600


def id_at(index: int, raw: str) -> str:
    """The id of a reply's call number `index`, when the model gave it none."""
    return make_call_id(index, raw[:4096])


class _Run(NamedTuple):
    """Pieces in a row that make one `Delta`."""

    field: str
    pieces: list[str]


class _Channel:
    """Text that is trimmed at both ends, though it is released piece by piece."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._space: list[str] = []

    def add(self, piece: str) -> str:
        """Add a piece, and give what can be released now. Space is held until more text follows it."""
        words = piece.rstrip()
        if not words:
            self._space.append(piece)
            return ""
        released = "".join(self._space) + words if self.pieces else words.lstrip()
        self._space = [piece[len(words) :]]
        self.pieces.append(released)
        return released

    def separate(self) -> None:
        """Put a line break before the next text, unless space is already held."""
        if not any(self._space[-2:]):
            self._space = ["\n"]

    def take(self) -> str:
        """Give all of the text, and start again."""
        whole, self.pieces, self._space = "".join(self.pieces), [], []
        return whole


class Output:
    def __init__(self, tools: CallChecker) -> None:
        self.tools = tools
        self._events: list[ToolCall | Problem | _Run] = []
        self.outcomes: list[ToolCall | Problem] = []
        self.prose = ""
        """The end of the text since the last call."""
        self._text, self._reasoning = _Channel(), _Channel()
        self._ids: set[str] = set()
        self._passage: list[str] = []
        """The text since the last call, without the calls that it only shows."""

    @property
    def is_empty(self) -> bool:
        return not self.outcomes and not self._text.pieces

    @property
    def reasoning(self) -> str:
        return "".join(self._reasoning.pieces)

    def say(self, text: str, *, is_shown: bool = False) -> None:
        """Add text for the user. `is_shown` marks an example of a call, which must not be refused."""
        self.prose = (self.prose + text)[-_PROSE_KEPT:]
        if text.isspace() and not (self._text.pieces or self._passage or is_shown):
            return  # Space before any text would be trimmed.
        self._passage.append(" shown " if is_shown else text)
        if released := self._text.add(text):
            self._release("text", released)

    def think(self, text: str) -> None:
        if released := self._reasoning.add(text):
            self._release("reasoning", released)

    def start_part(self) -> None:
        """Keep the words on either side of a dropped marker apart."""
        if self._text.pieces:
            self._text.separate()
        if self._reasoning.pieces:
            self._reasoning.separate()

    def drop(self, marker: str) -> None:
        """Leave a marker out of the text, but keep it as a sign that the passage was meant as a call."""
        if self.prose.strip():
            self._passage.append(marker)

    def end_passage(self, *, before_call: bool = False) -> None:
        """Refuse the text since the last call, if it holds a call that no rule could read."""
        if self._passage and (text := "".join(self._passage).strip()):
            self._passage = []
            after_call = bool(self.outcomes)
            if error := unread_call(text, self.tools, after_call=after_call, before_call=before_call):
                self.refuse(error, text)

    def call(self, call: WrittenCall) -> None:
        self.end_passage(before_call=True)
        self._add(self.tools.check(call, self._id(call.id, call.raw)))

    def refuse(self, error: ParseFailure, raw: str, call_id: str | None = None) -> None:
        self._add(self.tools.refuse(error, raw, self._id(call_id, raw)))

    def was_reasoning(self, everything: str | None = None) -> None:
        """Move the text so far to the reasoning or, with `everything`, that instead, and drop the calls."""
        text = self._text.take()
        self._reasoning.separate()
        self._reasoning.add(text if everything is None else everything)
        self.prose, self._passage = "", []
        if everything is not None:
            self.outcomes.clear()
            while self._events and getattr(self._events[-1], "field", None) != "reasoning":
                self._events.pop()  # What a stream has not yet handed out can still be taken back.

    def was_answer(self) -> None:
        """Move the reasoning so far to the text."""
        self.say(self._reasoning.take())

    def take_events(self) -> list[StreamEvent]:
        events, self._events = self._events, []
        return [
            Delta(**{each.field: "".join(each.pieces)}) if isinstance(each, _Run) else each for each in events
        ]

    def reading(self, raw: str) -> Reading:
        calls: list[ToolCall] = []
        problems: list[Problem] = []
        for outcome in self.outcomes:
            if isinstance(outcome, ToolCall):
                calls.append(outcome)
            else:
                problems.append(outcome)
        return Reading(tuple(calls), tuple(problems), "".join(self._text.pieces), self.reasoning, raw)

    def _release(self, field: str, piece: str) -> None:
        last = self._events[-1] if self._events else None
        if isinstance(last, _Run) and last.field == field:
            last.pieces.append(piece)
        else:
            self._events.append(_Run(field, [piece]))

    def _id(self, given: str | None, raw: str) -> str:
        call_id = given if given and given not in self._ids else id_at(len(self._ids), raw)
        self._ids.add(call_id)
        return call_id

    def _add(self, outcome: ToolCall | Problem) -> None:
        self.outcomes.append(outcome)
        self._events.append(outcome)
        self.prose, self._passage = "", []
