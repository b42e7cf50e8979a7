"""A user's own output parser. It says what a reply means, and its calls still pass the gate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, cast

from ..errors import SetupError
from ..gate.parsers.tool_calls import ToolCallParser
from ..gate.syntax.source import ending_of
from ..gate.values.reading import Problem, Reading
from ..messages import LLMReply, RawCall
from ..tools import ToolCall

_Call: TypeAlias = RawCall | ToolCall | tuple[str, object]
OutputParser: TypeAlias = Callable[[str], str | _Call | Sequence[_Call] | Reading]
"""From a reply's text to its answer or its calls. To refuse the reply, it raises `ValueError`."""


def read_with(parse: OutputParser, gate: ToolCallParser, reply: LLMReply) -> Reading:
    blank = Reading(reasoning=reply.reasoning, raw=reply.text, provider_data=reply.provider_data)
    try:
        parsed = parse(reply.text)
    except ValueError as error:
        return replace(blank, problems=(Problem("syntax", str(error), reply.text),))
    if isinstance(parsed, Reading):
        blank = replace(blank, problems=parsed.problems, text=parsed.text)
        blank, parsed = replace(blank, reasoning=parsed.reasoning or reply.reasoning), parsed.calls
    if isinstance(parsed, str):
        return replace(blank, text=parsed)
    calls = _calls(parsed)
    if not calls:
        return blank if blank.text or blank.problems else replace(blank, text=reply.text)
    if ending_of(reply.finish_reason) == "cut":  # Only the gate's own reading can show that a call is whole.
        return replace(
            blank, problems=(Problem("truncated", "The reply was cut off. Be brief.", reply.text),)
        )
    checked = gate.parse_reply(LLMReply(tool_calls=calls))
    return replace(blank, calls=checked.calls, problems=(*blank.problems, *checked.problems))


def _calls(parsed: Any) -> list[RawCall]:
    match parsed:
        case RawCall():
            return [parsed]
        case ToolCall():
            return [RawCall(parsed.name, parsed.arguments, parsed.id)]
        case (str(), _):
            return [RawCall(*cast(tuple[str, Any], parsed))]
        case list() | tuple():
            return [call for item in cast(Sequence[object], parsed) for call in _calls(item)]
        case _:
            wanted = "the answer as text, a (name, arguments) pair or RawCall, or a list of calls"
            raise SetupError(f"The output parser gave {parsed!r:.60}. Return {wanted}.")
