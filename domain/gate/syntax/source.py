"""The text being read, how it ended, and the two ways in which reading it can stop short."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..values.reading import ProblemCode

TextEnd: TypeAlias = Literal["open", "cut", "stop", "unknown"]
"""More will come; the server cut the text; the model chose to stop; or nobody said."""

# "tool_calls" is left out: some servers report it for a call that they cut.
_ENDINGS: dict[str, TextEnd] = {
    **dict.fromkeys(("length", "max_tokens", "content_filter", "error", "abort"), "cut"),
    **dict.fromkeys(("incomplete", "max_output_tokens", "model_context_window_exceeded", "refusal"), "cut"),
    **dict.fromkeys(("stop", "end_turn", "stop_sequence"), "stop"),
}
_SPACE = re.compile(r"[\s\ufeff]*+")


def ending_of(finish_reason: str | None) -> TextEnd:
    return _ENDINGS.get(str(finish_reason).lower(), "unknown")


def skip_space(text: str, at: int) -> int:
    """The place after any space, or byte order mark, at `at`."""
    found = _SPACE.match(text, at)
    return found.end() if found else at


class NeedMore(Exception):
    """What this text means depends on a part of the stream that has not arrived."""


class ParseFailure(Exception):
    """Text that has no single meaning. `at` is how far reading got."""

    def __init__(self, code: ProblemCode, message: str, at: int = 0, name: str | None = None) -> None:
        super().__init__(message)
        self.code: ProblemCode = code
        self.message = message
        self.at = at
        self.name = name
        """The tool that was being called, where that is known."""
        self.argument: str | None = None
        """The first argument that does not fit its schema."""


@dataclass(slots=True)
class Source:
    text: str
    ending: TextEnd = "unknown"
    strict_misses: int = 0
    """How often the standard JSON decoder has failed on this text."""

    def wait(self) -> None:
        """Raise `NeedMore` in a stream. Call it at the end of the text, before concluding anything."""
        if self.ending == "open":
            raise NeedMore

    def cut_off(self, where: str) -> ParseFailure:
        """The failure for a text that ends `where` it must not. In a stream, it waits for more instead."""
        self.wait()
        message = f"The text was cut off {where}. Write it again in full, and shorter if it was long."
        return ParseFailure("truncated", message, len(self.text))
