"""What a reply must be, beyond holding calls that fit their schemas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..gate.parsers.values import ValueParser
from ..gate.values.reading import Problem, Reading
from ..jsonvalue import Json, dump_json
from ..tools import ToolCall

CUT_SHORT = ("length", "content_filter")
"""The finish reasons of a reply that the model did not end itself."""


@dataclass(frozen=True, slots=True)
class Expectations:
    """Every objection becomes one of the reading's problems, and so draws on the gate's one budget."""

    finish: str | None = None
    """The function that ends the loop."""
    or_text: bool = False
    """A reply with no call is an answer, although there is a `finish`."""
    output: ValueParser | None = None
    check: Callable[[Json], str | None] | None = None
    """Given the answer, returns an objection or None."""
    submits_answer: bool = False
    """The answer is the conclusion inside `subtask_submit`, not the whole of its arguments."""
    may_be_empty: bool = False
    """The caller can do without the text, so an empty reply is not asked for again."""
    several: bool = False
    """`finish` may be called more than once in a reply, and the answer lists the arguments of each."""

    @property
    def text_ends(self) -> bool:
        return self.or_text or self.finish is None

    def judge(
        self, reading: Reading, must_call: str | None, finish_reason: str | None
    ) -> tuple[Reading, Json]:
        """The reading with any further problems, and the answer if it holds one."""
        if reading.problems:
            return reading, None
        if not reading.calls:
            return self._judge_text(reading, must_call, finish_reason)
        if must_call is not None:
            wanted = tuple(call for call in reading.calls if call.name == must_call)
            if not wanted:
                return _lacking(reading, f"Only {must_call} may be called now."), None
            if must_call == self.finish:
                reading = replace(reading, calls=wanted if self.several else wanted[:1])
        if self.finish is None or all(call.name != self.finish for call in reading.calls):
            return reading, None
        if len(reading.calls) > 1 and not self.several:
            return _lacking(reading, f"Call {self.finish} by itself, once you have seen every result."), None
        return self._judge_finish(reading, reading.calls)

    def _judge_text(
        self, reading: Reading, must_call: str | None, finish_reason: str | None
    ) -> tuple[Reading, Json]:
        if self.or_text:
            if reading.text.strip() and finish_reason != "length":
                return reading, reading.text
            return _lacking(
                reading, f"The reply was empty or cut off. Be brief, or call {self.finish}."
            ), None
        if must_call is not None:
            return _lacking(reading, f"The reply held no call. Call {must_call}."), None
        if not self.text_ends:
            return reading, None
        if not (reading.text.strip() or self.may_be_empty or self.output or finish_reason in CUT_SHORT):
            return _lacking(reading, "The reply was empty. Write your answer."), None
        return self._judge_answer(reading, reading.text, finish_reason)

    def _judge_finish(self, reading: Reading, calls: Sequence[ToolCall]) -> tuple[Reading, Json]:
        call = calls[0]
        if self.submits_answer:
            result = call.arguments["result"]
            if not result["success"]:
                return reading, result["conclusion"]
            return self._judge_answer(reading, result["conclusion"], None)
        answer = [each.arguments for each in calls] if self.several else call.arguments
        if self.check and (objection := self.check(answer)):
            said = "\n".join(dump_json(each.arguments) for each in calls)
            problem = Problem("invalid_argument", objection, said, call.name, call.id)
            return replace(reading, calls=(), problems=(problem,)), None
        return reading, answer

    def _judge_answer(
        self, reading: Reading, answer: Json, finish_reason: str | None
    ) -> tuple[Reading, Json]:
        if self.output is not None:
            read = (
                self.output.parse(answer, finish_reason)
                if isinstance(answer, str)
                else self.output.check(answer)
            )
            if not read.ok:
                return replace(reading, calls=(), problems=read.problems), None
            answer = read.value
        if self.check and (objection := self.check(answer)):
            return replace(reading, calls=(), problems=(Problem("invalid_argument", objection),)), None
        return reading, answer


def _lacking(reading: Reading, message: str) -> Reading:
    return replace(reading, calls=(), problems=(Problem("no_value", message, reading.raw),))
