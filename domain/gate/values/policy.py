"""Which repairs may be made, and what to do about a reading that still has problems."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from ...errors import SetupError
from .reading import Problem, ProblemCode, Reading, ValueReading, describe

REPAIRS = {
    "dialect_drift": "Write the call in the format that you were shown.",
    "missing_closer": "End the call with its closing marker.",
    "outer_brace": "Balance the brackets around the call.",
    "json5": "Write strict JSON: double quotes, quoted keys, no comments and no trailing commas.",
    "python_literals": "Write JSON, with true, false and null, not Python.",
    "raw_newlines": "Inside a string, write a line break as \\n and a tab as \\t.",
    "fullwidth_punctuation": "Outside strings, use ASCII punctuation.",
    "stray_backslash": "Inside a string, write a backslash as \\\\.",
    "repeated_key": "Give each key once.",
    "markdown_escape": "Do not put a backslash before an underscore.",
    "tool_name": "Spell the tool's name exactly as it is declared.",
    "empty_arguments": "Write {} for a call without arguments.",
    "double_encoded": "Write objects and arrays as JSON, not as strings that hold JSON.",
    "bare_string": "Write the arguments as an object, with the parameter's name as its key.",
    "wrapped_arguments": "Give the arguments directly, not inside another object.",
    "coerce_types": "Give each value the type that its schema asks for.",
    "drop_null": "Leave out an optional argument instead of giving it null.",
    "enum_spelling": "Spell each value exactly as its schema lists it.",
}
"""Every repair in the order it is made, with what the model is told when that repair is switched off."""

_UNFIXABLE: set[ProblemCode] = {
    "truncated",
    "unknown_tool",
    "call_in_reasoning",
    "unknown_markup",
    "no_value",
    "too_large",
}


@dataclass(frozen=True, slots=True)
class Accept:
    """Act on the reading."""


@dataclass(frozen=True, slots=True)
class _Refusal:
    problems: tuple[Problem, ...]

    @property
    def feedback(self) -> str:
        return describe(self.problems)


class FixArguments(_Refusal):
    """Show the model its broken text, the schema and the error, and ask for just that to be fixed."""

    __slots__ = ()


class AskAgain(_Refusal):
    """There is nothing to fix, as after a cut: ask again from the start."""

    __slots__ = ()


class GiveUp(_Refusal):
    """The budget is spent."""

    __slots__ = ()


Decision: TypeAlias = Accept | FixArguments | AskAgain | GiveUp


@dataclass(frozen=True, slots=True)
class RepairPolicy:
    """The repairs that are switched on, and the one budget for every kind of retry."""

    repairs: Sequence[str] = tuple(REPAIRS)
    max_retries: int = 2

    def __post_init__(self) -> None:
        chosen = _known([self.repairs] if isinstance(self.repairs, str) else list(self.repairs))
        object.__setattr__(self, "repairs", tuple(name for name in REPAIRS if name in chosen))
        if self.max_retries < 0:
            raise SetupError(f"max_retries must be 0 or more, not {self.max_retries}.")

    def without(self, *names: str) -> "RepairPolicy":
        """This policy with some repairs switched off. What needs one of them is then refused."""
        _known(names)
        return replace(self, repairs=[name for name in self.repairs if name not in names])

    def objection(self, needed: Collection[str]) -> str:
        """What to tell the model if it needs a repair that is switched off; otherwise empty."""
        return " ".join(REPAIRS[name] for name in in_order(needed) if name not in self.repairs)

    def decide(self, reading: Reading | ValueReading, retries: int = 0) -> Decision:
        """What comes next, given how many retries of any kind have been spent."""
        problems = reading.problems
        if not problems:
            return Accept()
        if retries >= self.max_retries:
            return GiveUp(problems)
        is_named = isinstance(reading, ValueReading) or all(problem.name for problem in problems)
        is_fixable = is_named and _UNFIXABLE.isdisjoint(problem.code for problem in problems)
        return FixArguments(problems) if is_fixable else AskAgain(problems)


def in_order(repairs: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in REPAIRS if name in repairs) if repairs else ()


def _known(names: Collection[str]) -> Collection[str]:
    for name in names:
        if name not in REPAIRS:
            raise SetupError(f"No repair is named {name!r}. The repairs are: {', '.join(REPAIRS)}.")
    return names
