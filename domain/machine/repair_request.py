"""The messages that ask a model to put a refused reply right."""

from collections.abc import Callable, Mapping

from ..gate.values.json import excerpt
from ..gate.values.policy import AskAgain, FixArguments
from ..jsonvalue import JsonObject, dump_json
from ..messages import Message

_LONGEST_ECHO = 4_000
"""A reply that ran into the token limit would otherwise fill the next request too."""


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
