"""A reply that goes on from a scratchpad's `Thought:`, so that nothing marks its start as a thought."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..gate.dialects.labels import FINAL, THOUGHT
from ..gate.parsers.tool_calls import ToolCallParser
from ..gate.values.reading import FINAL_ANSWER, Reading
from ..messages import Delta, Message

GO_ON = f"That is only a thought. Make the call now, or write your answer after `{FINAL_ANSWER}:`."

_LABEL = 32
"""The characters of the longest label."""
_LAST_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\w))*\W*\Z")
_NOT_WORK = (
    "know|be|not|never|have|hope|expect|need your?"
    "|ask|tell|let|say|admit|warn|mention|note|point out|add that"  # These only lead up to what is said.
)
_INTENT = re.compile(
    r"(?<![\"“])\b(?:(?:I|we)(?: now| still| first| also)? (?:need|have) to|let me|let['’]s"
    r"|I(?: now| still| first| also)? (?:should|must)|I(?: will|['’]ll|(?: am|['’]m) going to)(?!.*\byou\b))"
    rf"(?! (?:also )?(?:{_NOT_WORK})\b)\b|\bI now know the final answer\W*\Z"
    r"|(?:我(?:现在|还|先)?(?:需要|应该|将|要|来)|(?<!\w)让我)(?!提醒|说明|指出|告诉|知道|你|您)",
    re.IGNORECASE,
)
_TO_THE_USER = re.compile(r"\b(?:if|when|once|unless) you\b|[?？请]|如果[你您]", re.IGNORECASE)


def awaits_thought(messages: Sequence[Message]) -> bool:
    return messages[-1].content.endswith("\nThought:")


def is_only_a_thought(reading: Reading, messages: Sequence[Message]) -> bool:
    """Small models often answer without the label, so an unlabelled reply counts unless it ends in a plan."""
    if reading.calls or reading.problems or re.search(FINAL, reading.raw):
        return False
    if not awaits_thought(messages) and not re.match(THOUGHT.opens, reading.raw.lstrip()):
        return False
    last = _LAST_SENTENCE.search(reading.text[-300:])
    return bool(last and _INTENT.search(last[0]) and not _TO_THE_USER.search(last[0]))


@dataclass(frozen=True, slots=True)
class AfterThought:
    """Streams such a reply: its words are held until a label, or its end, shows what they are."""

    parser: ToolCallParser

    def stream(self) -> "_HeldStream":
        return _HeldStream(self.parser)


class _HeldStream:
    def __init__(self, parser: ToolCallParser) -> None:
        self._parser, self._answer = parser, parser.stream()
        self._held: list[str] = []
        self._tail = ""
        self._saw_label = self._in_answer = False

    def feed(self, chunk: str) -> Sequence[object]:
        if self._in_answer:
            return self._answer.feed(chunk)
        self._held.append(chunk)
        self._tail = self._tail[-_LABEL:] + chunk
        if self._saw_label or not (label := re.search(FINAL, self._tail)):
            return ()
        self._saw_label, rest = True, self._tail[label.start() :]
        thought = self._parser.parse("".join(self._held).removesuffix(rest).rstrip("*"), "stop")
        if thought.calls or thought.problems:  # The label is inside a call, or made up after one.
            return ()
        self._in_answer = True
        return [Delta(reasoning=f"{thought.reasoning}\n{thought.text}".strip()), *self._answer.feed(rest)]

    def flush(self, finish_reason: str | None) -> Sequence[object]:
        if self._in_answer:
            return self._answer.flush(finish_reason)
        reading = self._parser.parse("".join(self._held), finish_reason)
        if reading.calls:
            return [Delta(reasoning=f"{reading.reasoning}\n{reading.text}".strip())]
        return [Delta(reading.text, reading.reasoning)]
