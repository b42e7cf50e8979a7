"""The gate for tool calls, whether they stand in the text or a server has already extracted them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import cast

from ...functions import ToolLike, spec_of
from ...jsonvalue import Json, dump_json
from ...messages import LLMReply, RawCall
from ...tools import ToolCall, ToolSpec
from ..calls.checker import CallChecker, WrittenCall, make_call_id
from ..dialects import find_dialect
from ..dialects.dialect import Dialect
from ..scanning.lexicon import Lexicon, check_patterns, lexicon_for
from ..scanning.output import id_at
from ..scanning.scanner import IN_REASONING, Scanner, clean_call, holds_call
from ..syntax.source import ParseFailure, Source, ending_of
from ..values.json import MAX_CHARACTERS, NOT_PLAIN, TOO_LONG, canonical, has_surrogate, is_plain
from ..values.policy import RepairPolicy
from ..values.reading import Problem, Reading
from .messages import reply_of
from .stream import CallStream

_NOTHING = Reading()


class ToolCallParser:
    """Reads a model's calls, repairs what has one meaning, and refuses the rest.

    `dialect` is an id, `"auto"`, `"loose"` or a `Dialect` of your own. `starts_in_reasoning` says that the
    prompt opened a reasoning block. Build a parser once and share it: it keeps nothing from a reply.

    Rarer cases:

    - A call that is said again in another form counts once. Text ends at the first turn marker.
    - Broken syntax in one item of a list of calls refuses the whole list.
    - One marker or bracket that is lost, doubled or misplaced gives the same calls or a refusal, unless it
      spells another valid call, as `a</param> b` can. Two such faults can give other calls.
    - In a tag dialect, a value that holds its closing tag just before another parameter or the call's end is
      split there. One that holds a stray tag is refused, unless that is quoted or in a code block.
    - A lone `</think>`, an argument's tags after the closing marker, or in `loose` a remark that the tool
      does not fit, withdraws a call. A reply that is cut before that point still yields it.
    - XML outside a code block that has call-like tags and names a tool is refused. A call in an unknown
      notation without angle brackets, such as `>>>search`, stays text.
    - `loose` reads no arguments from a bulleted list or from variables. With `parse_message`, it can find an
      alternative that the text offers beside the server's call.
    - Apertus may call without ending its reasoning, which is refused.
    - A ReAct stream can release text that a later `Final Answer:` makes reasoning.
    - Formats are ASCII, and the offset of a `date-time` is optional. A value behind several hundred
      references in a row is refused.
    - `patternProperties` beside `unevaluatedProperties` is matched as Python would, with no time limit.
    """

    def __init__(
        self,
        tools: Iterable[ToolLike] | ToolLike,
        dialect: str | Dialect = "auto",
        policy: RepairPolicy | None = None,
        starts_in_reasoning: bool = False,
    ) -> None:
        is_one = isinstance(tools, Mapping | ToolSpec) or not isinstance(tools, Iterable)
        self.tools = tuple(map(spec_of, cast(Iterable[ToolLike], [tools] if is_one else tools)))
        self.dialect = find_dialect(dialect)
        self.policy = policy or RepairPolicy()
        self.starts_in_reasoning = starts_in_reasoning
        self._checker = CallChecker(self.tools, self.policy)
        self._takes_hermes = dialect in ("hermes", "auto", "loose")
        if isinstance(dialect, Dialect):
            check_patterns(dialect)

    def parse(self, text: str | None, finish_reason: str | None = None) -> Reading:
        """Read a whole reply. Never raises, whatever the model wrote."""
        return self._parse(text or "", finish_reason, self.starts_in_reasoning)

    def stream(self) -> CallStream:
        """Read a reply in chunks, as it arrives."""
        return CallStream(Scanner(self._lexicon, self._checker, self.starts_in_reasoning), self.parse)

    def parse_message(self, message: object, finish_reason: str | None = None) -> Reading:
        """Read the calls that a server extracted, and any left in the text.

        Takes a message, a whole response or its blocks, as OpenAI, Anthropic or LangChain shape them.
        Raises `InputError` for any other shape.
        """
        return self.parse_reply(reply_of(message, finish_reason))

    def parse_reply(self, reply: LLMReply) -> Reading:
        """Like `parse_message`, for what an `LLM` adapter returns."""
        written = _NOTHING
        if reply.text:
            # A server that has split off reasoning or calls has taken the opened block out of the text.
            in_reasoning = self.starts_in_reasoning and not reply.reasoning and not reply.tool_calls
            written = self._parse(reply.text, reply.finish_reason, in_reasoning)
        calls, problems, raw, reasoning = written.calls, written.problems, reply.text, reply.reasoning
        if reply.tool_calls:
            calls, problems, raw = self._with_extracted(reply, written)
        elif not (calls or problems or written.text) and holds_call(reasoning, self._lexicon, self._checker):
            problems = (Problem("call_in_reasoning", IN_REASONING, reasoning),)
        if written.reasoning:
            reasoning = f"{reasoning}\n{written.reasoning}".lstrip()
        return Reading(calls, problems, written.text, reasoning, raw, reply.provider_data)

    def check(self, name: str, arguments: Json, call_id: str | None = None) -> ToolCall | Problem:
        """Repair and check one call, whose arguments are JSON text or a value."""
        call = RawCall(name, arguments)
        raw = _as_text(call)
        return self._check(call, raw, call_id or make_call_id(name, raw), may_be_cut=False)

    def with_new_ids(self, reading: Reading, used: Iterable[str]) -> Reading:
        """The reading with new ids for those that a history has `used`, as equal text gets equal ids."""
        taken, calls = set(used), list[ToolCall]()
        for call in reading.calls:
            while call.id in taken:
                call = replace(call, id=make_call_id(call.id, len(taken)))
            taken.add(call.id)
            calls.append(call)
        return replace(reading, calls=tuple(calls))

    @cached_property
    def _lexicon(self) -> Lexicon:
        return lexicon_for(self.dialect, self._checker.names)

    def _parse(self, text: str, finish_reason: str | None, in_reasoning: bool) -> Reading:
        if len(text) > MAX_CHARACTERS:
            return Reading(problems=(Problem("too_large", TOO_LONG, text),), raw=text)
        if self._takes_hermes and not in_reasoning and (clean := clean_call(text)):
            call = self._checker.check(clean, id_at(0, clean.raw))
            if isinstance(call, ToolCall):
                return Reading((call,), (), "", "", text)
        scanner = Scanner(self._lexicon, self._checker, in_reasoning)
        scanner.scan(Source(text, ending_of(finish_reason)))
        return scanner.out.reading(text)

    def _with_extracted(
        self, reply: LLMReply, written: Reading
    ) -> tuple[tuple[ToolCall, ...], tuple[Problem, ...], str]:
        """The calls, problems and raw text of what the server extracted and what was `written` too."""
        calls: list[ToolCall] = []
        problems: list[Problem] = []
        lines = [reply.text] if reply.text else []
        ids: set[str] = set()
        last_if_cut = len(reply.tool_calls) - 1 if ending_of(reply.finish_reason) == "cut" else None
        for index, call in enumerate(reply.tool_calls):
            raw = _as_text(call)
            call_id = call.id if call.id and call.id not in ids else make_call_id(index, call.name, raw)
            ids.add(call_id)
            lines.append(f"{call.name}({raw})")
            outcome = self._check(call, raw, call_id, may_be_cut=index == last_if_cut)
            if isinstance(outcome, ToolCall):
                calls.append(outcome)
            else:
                problems.append(outcome)
        if written.calls:  # Some servers extract a call and leave it in the text as well.
            extracted = {canonical([call.name, call.arguments]) for call in calls}
            calls += [
                replace(call, id=make_call_id(call.id)) if call.id in ids else call
                for call in written.calls
                if canonical([call.name, call.arguments]) not in extracted
            ]
        names = {None, *(call.name for call in calls)}
        left = (
            problem
            for problem in written.problems
            if problem.code != "call_in_reasoning"
            and not (problem.code == "unknown_markup" and problem.name in names)
        )
        return tuple(calls), (*problems, *left), "\n".join(lines)

    def _check(self, call: RawCall, raw: str, call_id: str, may_be_cut: bool) -> ToolCall | Problem:
        arguments = call.arguments
        is_text = isinstance(arguments, str)
        if len(raw) > MAX_CHARACTERS:
            error = ParseFailure("too_large", TOO_LONG)
        elif has_surrogate(raw) or not (is_text or is_plain(arguments)):
            error = ParseFailure("invalid_argument", NOT_PLAIN)
        elif may_be_cut and not (is_text and raw.lstrip().startswith("{")):
            # Only JSON text shows its own end. A server may have closed anything else.
            error = Source(raw).cut_off("in the arguments")
        else:
            written = WrittenCall(call.name, arguments, set(), raw, None, call.provider_data)
            return self._checker.check(written, call_id)
        error.name = call.name
        return self._checker.refuse(error, raw, call_id)


def _as_text(call: RawCall) -> str:
    """The arguments as the model wrote them, or as near to that as the server lets us come."""
    if isinstance(call.arguments, str):
        return call.arguments
    return dump_json(call.arguments) if is_plain(call.arguments) else "(not JSON)"
