"""What the gate makes of a reply: what may be acted on, and what was refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ...errors import TurnplanError
from ...jsonvalue import Json, JsonObject, dump_json
from ...messages import Message, Usage
from ...tools import ToolCall
from .json import excerpt

ProblemCode: TypeAlias = Literal[
    "truncated",
    "syntax",
    "not_literal",
    "duplicate_key",
    "non_finite",
    "ambiguous",
    "positional_arguments",
    "unknown_tool",
    "missing_argument",
    "invalid_argument",
    "call_in_reasoning",
    "unknown_markup",
    "no_value",
    "too_large",
]

FINAL_ANSWER = "Final Answer"
"""The action that carries the answer instead of a call."""

_MAY_BE_MARKUP = re.compile(r"\w\(|[<\[{]|```|Action|Final Answer")


@dataclass(frozen=True, slots=True)
class Problem:
    """A refusal. `message` is written for the model, and `raw` is the text that was refused."""

    code: ProblemCode
    message: str
    raw: str = ""
    name: str | None = None
    call_id: str | None = None


class ReadingError(TurnplanError):
    """A reply did not pass the gate. `raw` is the whole reply; `usage` is what the attempts cost."""

    def __init__(self, problems: Sequence[Problem], raw: str, usage: Usage | None = None) -> None:
        super().__init__(tuple(problems), raw, usage)
        self.problems = tuple(problems)
        self.raw = raw
        self.usage = usage or Usage()

    def __str__(self) -> str:
        return f"{describe(self.problems)}\nThe model wrote: {excerpt(self.raw, 2000)}"


def describe(problems: Sequence[Problem]) -> str:
    """One line for each problem."""
    return "\n".join(
        f"The call to {excerpt(each.name)} was not run. {each.message}" if each.name else each.message
        for each in problems
    )


class _AnyReading:
    __slots__ = ()
    problems: tuple[Problem, ...]
    raw: str

    @property
    def ok(self) -> bool:
        """Nothing was refused."""
        return not self.problems

    def feedback(self) -> str:
        """What to tell the model so that it can put things right; empty if nothing was refused."""
        return describe(self.problems)

    def raise_for_problems(self) -> None:
        if self.problems:
            raise ReadingError(self.problems, self.raw)


@dataclass(frozen=True, slots=True)
class Reading(_AnyReading):
    """`calls` holds valid calls only. `text` is for the user, and `reasoning` is what the model thought."""

    calls: tuple[ToolCall, ...] = ()
    problems: tuple[Problem, ...] = ()
    text: str = ""
    reasoning: str = ""
    raw: str = field(default="", repr=False)
    provider_data: Json = field(default=None, repr=False)

    def as_message(self) -> Message:
        """The history entry for an `LLM` adapter, with what the provider wants back."""
        return Message("assistant", self.text, self.calls, None, None, self.reasoning, self.provider_data)

    def to_message(self) -> JsonObject:
        """The history entry in OpenAI's form. Refused calls are left out, so a server always accepts it."""
        if not self.calls:
            return {"role": "assistant", "content": self.text}
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": dump_json(call.arguments)},
            }
            for call in self.calls
        ]
        return {"role": "assistant", "content": self.text or None, "tool_calls": calls}

    def to_action(self) -> str:
        """The standard `Action:` block, which every dialect reads back.

        Text beside calls is left out if it could be read back as a call, as an example in it could.
        """
        if not self.calls:
            self.raise_for_problems()  # A refusal must not turn into an empty answer.
        actions = [{"action": call.name, "action_input": call.arguments} for call in self.calls]
        actions = actions or [{"action": FINAL_ANSWER, "action_input": self.text}]
        block = f"Action:\n```json\n{dump_json(actions if len(actions) > 1 else actions[0])}\n```"
        has_preface = self.calls and self.text and not _MAY_BE_MARKUP.search(self.text)
        return f"{self.text}\n\n{block}" if has_preface else block


@dataclass(frozen=True, slots=True)
class ValueReading(_AnyReading):
    """One JSON value that fits its schema, or the problems. `value` means nothing unless `ok`."""

    value: Json = None
    repairs: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    raw: str = field(default="", repr=False)
    reasoning: str = ""
