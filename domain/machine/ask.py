"""Asking a model until its reply passes the gate. This is the one repair loop."""

from __future__ import annotations  # Or those of inner functions are worked out at each call.

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

from ..errors import LLMError
from ..gate.parsers.values import ValueParser
from ..gate.values.json import excerpt
from ..gate.values.policy import AskAgain, FixArguments, RepairPolicy
from ..gate.values.reading import Reading, ReadingError, ValueReading
from ..jsonvalue import JsonObject, dump_json
from ..messages import LLMReply, Message, Usage
from .budget import Budget
from .effects import AskModel, Machine, Replied, RunEvent

R = TypeVar("R", Reading, ValueReading)

_LONGEST_ECHO = 4_000
"""A reply that ran into the token limit would otherwise fill the next request too."""


def ask_once(budget: Budget, effect: AskModel) -> Machine[LLMReply]:
    """One request, within the budget. A failure that the effect tolerates is raised here, in the machine."""
    budget.check_request()
    left = budget.seconds_left()
    replied: Replied = yield effect if left is None else replace(effect, timeout=left)
    budget.seconds += replied.seconds
    budget.usage += replied.reply.usage if replied.reply else Usage(requests=1)
    if replied.reply is not None:
        return replied.reply
    raise LLMError(replied.message, kind=replied.error) if replied.error else budget.out_of_time()


def until_accepted(
    policy: RepairPolicy, first: Machine[R], repair: Callable[[R, FixArguments | AskAgain], Machine[R]]
) -> Machine[R]:
    """The first reading that the gate accepts or, once the retries are spent, the last that it refused."""
    reading, retries = (yield from first), 0
    while isinstance(decision := policy.decide(reading, retries), FixArguments | AskAgain):
        yield RunEvent("repair", decision.feedback, data=decision.problems)
        reading, retries = (yield from repair(reading, decision)), retries + 1
    return reading


def with_kept_calls(repaired: Reading, broken: Reading) -> Reading | None:
    """A repair that holds just the refused calls, after those that had passed. None if it is a new reply."""
    sent = Counter(each.name or "" for each in (*repaired.calls, *repaired.problems))
    named = Counter(problem.name or "" for problem in broken.problems if problem.code != "unknown_tool")
    # These are for tools that do not exist, unless one is named like a kept call, which it may replace.
    stand_ins = sent - named
    if (
        sent.total() != len(broken.problems)
        or named - sent
        or any(each.name in stand_ins for each in broken.calls)
    ):
        return None
    again = [(call.name, call.arguments) for call in repaired.calls]
    kept = [call for call in broken.calls if (call.name, call.arguments) not in again]
    return replace(repaired, calls=(*kept, *repaired.calls))


def ask_for_value(
    budget: Budget, effect: AskModel, parser: ValueParser, render: Callable[..., str]
) -> Machine[ValueReading]:
    """One JSON value that fits the parser's schema. Raises `ReadingError` if the gate gives up."""

    def read(effect: AskModel) -> Machine[ValueReading]:
        reply = yield from ask_once(budget, effect)
        return parser.parse(reply.text, reply.finish_reason)

    def repair(broken: ValueReading, decision: FixArguments | AskAgain) -> Machine[ValueReading]:
        # Only the latest failure is shown, so the request does not grow and old mistakes are not copied.
        asking = repair_messages(broken.raw, decision, {"": parser.schema}, render)
        request = replace(effect.request, messages=[*effect.request.messages, *asking])
        return read(replace(effect, request=request, role="repair"))

    reading = yield from until_accepted(parser.policy, read(effect), repair)
    if not reading.ok:
        raise ReadingError(reading.problems, reading.raw, budget.usage)
    return reading


def repair_messages(
    raw: str,
    decision: FixArguments | AskAgain,
    schemas: Mapping[str, JsonObject],
    render: Callable[..., str],
) -> list[Message]:
    """The refused reply, and what is wrong with it.

    `schemas` is by tool name, with a whole value's under "". `render` takes a prompt's name and variables.
    """
    if isinstance(decision, AskAgain):
        request = render("repair/ask_again", feedback=decision.feedback)
    else:
        problems = [
            {
                "name": problem.name,
                "message": problem.message,
                "raw": excerpt(problem.raw, _LONGEST_ECHO),
                "schema": dump_json(schema) if (schema := schemas.get(problem.name or "")) else "",
            }
            for problem in decision.problems
        ]
        request = render("repair/fix_arguments", problems=problems)
    # Some servers refuse an assistant message that is empty.
    return [Message("assistant", excerpt(raw, _LONGEST_ECHO).strip() or "…"), Message("user", request)]
