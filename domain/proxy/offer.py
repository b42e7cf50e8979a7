"""The tools that a request offers, and what its `tool_choice` asks of a reply."""

import json
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ..errors import InputError, SetupError
from ..gate.parsers.tool_calls import ToolCallParser
from ..gate.syntax.source import ending_of
from ..gate.values.json import is_array, is_object, show
from ..gate.values.reading import Problem, Reading
from ..jsonvalue import Json, JsonObject, dump_json
from ..machine.ask import with_kept_calls
from ..messages import LLMReply
from ..tools import ToolCall, ToolSpec
from .settings import ProxySettings
from .wire import is_function, object_in, objects_in, text_in

_CUT = "The reply was cut off. Write it again in full, and shorter if it was long."
_PARSERS_KEPT = 32
_BARE_ARGUMENTS = r"(?:```\w*\s*)?(?:{name}\()?(\{{.*\}})\)?(?:\s*```)?"


@dataclass(frozen=True, slots=True)
class Offer:
    parser: ToolCallParser
    allowed: tuple[ToolSpec, ...]
    must_call: bool
    one_call: bool

    def read(self, reply: LLMReply, refused: Reading | None = None) -> Reading:
        """What the gate and the request make of a reply. `refused` is the one that it was to repair."""
        reading = _mindful_of_cuts(self.parser.parse_reply(reply), reply)
        if reply.finish_reason in ("refusal", "content_filter") and reading.ok and not reading.calls:
            return reading  # The server has declined. That is for the client to know, and no damage.
        if refused:
            reading = self._as_repair(reading, refused)
        names = [spec.name for spec in self.allowed]
        if any(call.name not in names for call in reading.calls):
            return _refused(reading, f"Only {' or '.join(names)} may be called now.")
        if self.must_call and reading.ok and not reading.calls:
            return _refused(reading, f"The reply held no call. Call {' or '.join(names)}.")
        return replace(reading, calls=reading.calls[:1]) if self.one_call else reading

    def _as_repair(self, reading: Reading, refused: Reading) -> Reading:
        """A model may send the whole reply again, or just the refused calls, or just their arguments."""
        wanted = sorted(problem.name or "" for problem in refused.problems)
        if reading.ok and not reading.calls:
            if not reading.text:
                return _refused(reading, "The reply was empty.")
            bare = re.fullmatch(_BARE_ARGUMENTS.format(name=re.escape(wanted[0])), reading.text, re.S)
            if bare and len(wanted) == 1 and wanted[0]:
                call = self.parser.check(wanted[0], bare[1])
                calls, problems = ((call,), ()) if isinstance(call, ToolCall) else ((), (call,))
                reading = replace(reading, calls=calls, problems=problems, text="")
        return reading if self.one_call else with_kept_calls(reading, refused) or reading


def _refused(reading: Reading, message: str) -> Reading:
    return replace(reading, calls=(), problems=(Problem("no_value", message, reading.raw),))


def _mindful_of_cuts(reading: Reading, reply: LLMReply) -> Reading:
    if not reply.tool_calls:
        cut_reasoning = [(problem.code, problem.raw) for problem in reading.problems] == [("truncated", "")]
        return replace(reading, problems=()) if cut_reasoning else reading  # No call was begun.
    if not reading.ok or ending_of(reply.finish_reason) != "cut":
        return reading
    # A server that turns tags into JSON may close what was cut, so its last call only looks whole.
    *_, last = (call for call in reading.calls if call.provider_data)
    problem = Problem("truncated", _CUT, dump_json(last.arguments), last.name, last.id)
    return replace(
        reading, calls=tuple(call for call in reading.calls if call is not last), problems=(problem,)
    )


def offer_of(request: JsonObject, settings: ProxySettings) -> Offer | None:
    """None if no function may be called. Raises `InputError` if the calls could not be checked."""
    tools = request.get("tools") or list[Json]()
    if not is_array(tools) or not all(map(is_object, tools)):
        raise InputError("`tools` must be a list of objects.")
    functions = [tool for tool in tools if is_function(tool)]
    mode, chosen = _choice(request.get("tool_choice"))
    if not functions or mode == "none":
        return None
    try:
        parser = _parser(json.dumps(functions), settings)
    except SetupError as error:
        raise InputError(f"`tools`: {error}") from error
    names = [text_in(object_in(tool, "function"), "name") for tool in chosen if is_function(tool)]
    if unknown := {*names} - {spec.name for spec in parser.tools}:
        raise InputError(f"`tool_choice` names {show(min(unknown))}, which is not among the `tools`.")
    allowed = tuple(spec for spec in parser.tools if spec.name in names or not chosen)
    # A call to another kind of tool would also meet the demand.
    must_call = mode == "required" and all(map(is_function, chosen or tools))
    return Offer(parser, allowed, must_call, request.get("parallel_tool_calls") is False) if allowed else None


def _choice(choice: Json) -> tuple[str, list[JsonObject]]:
    """The mode, and the tools to which the choice is limited, if any."""
    if not is_object(choice):
        return "required" if choice == "any" else str(choice), []
    if choice.get("type") == "allowed_tools":
        allowed = object_in(choice, "allowed_tools") or choice
        return text_in(allowed, "mode"), objects_in(allowed, "tools")
    if choice.get("type") in ("auto", "none", "required", "any"):
        return _choice(choice["type"])
    return "required", [choice]


@lru_cache(maxsize=_PARSERS_KEPT)  # A client sends the same tools with every request.
def _parser(tools: str, settings: ProxySettings) -> ToolCallParser:
    dialect = settings.dialect or "auto"
    return ToolCallParser(json.loads(tools), dialect, settings.policy, settings.starts_in_reasoning)
