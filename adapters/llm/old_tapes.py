"""Find a request on a tape of the first release, whose prompts and stop words have changed since."""

import re
from collections.abc import Sequence

from ...domain.jsonvalue import JsonObject, dump_json

_REWORDED = re.compile(r"Review: |[\d.]+ \[\w+\] |Check the report against ")
"""The solver's lines that it no longer writes so. Elsewhere, words have only been added."""


def as_first_worded(asked: JsonObject, recorded: Sequence[JsonObject]) -> JsonObject | None:
    """The fullest request at the same step, all of whose lines are still asked. System messages aside."""
    step, text = _step(asked), "\n".join(_lines(asked))
    fitting = (
        each
        for each in recorded
        if _step(each) == step and all(line in text or _REWORDED.match(line) for line in _lines(each))
    )
    return max(fitting, key=lambda each: sum(line in text for line in _lines(each)), default=None)


def _step(request: JsonObject) -> str:
    calls = [call for _, _, *calls in request["messages"] for call in calls]
    results = sum(line.startswith("Observation:") for line in _lines(request))
    return dump_json([[tool[0] for tool in request["tools"]], calls, results])


def _lines(request: JsonObject) -> list[str]:
    said = (content for role, content, *_ in request["messages"] if role != "system")
    return [line.strip() for content in said for line in content.splitlines()]
