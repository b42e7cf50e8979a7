"""The gate for one whole JSON value, such as a plan or a structured answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...jsonvalue import Json, JsonObject, dump_json
from ..dialects import AUTO, COMMON, THINK, find_dialect
from ..dialects.dialect import Dialect, Reasoning
from ..schema.check import Schema
from ..syntax.literals import LiteralReader, end_of_broken, read_whole
from ..syntax.markers import marker
from ..syntax.source import ParseFailure, Source, ending_of, skip_space
from ..syntax.strings import whole_characters
from ..values.json import MAX_CHARACTERS, NOT_PLAIN, TOO_LONG, RawText, canonical, is_object, is_plain, show
from ..values.policy import RepairPolicy, in_order
from ..values.reading import Problem, ProblemCode, ValueReading

# Enough of a start to tell damaged JSON from a bracket in prose.
_MEANT_AS_JSON = re.compile(r"""[{｛]\s*+(?:["'“/]|[\w$]++\s*+[:：]|\Z)|\[\s*+(?:["'{\[]|[\d.-]++\s*+,|\Z)""")
_FENCE = re.compile(r"```(?:\w*+[ \t]*+\r?\n)?(.*?)```", re.S)


@dataclass(slots=True)
class _Findings:
    """What a reply holds outside its reasoning."""

    values: list[tuple[Json, set[str]]] = field(default_factory=list[tuple[Json, set[str]]])
    error: ParseFailure | None = None
    """Damage after the last value. It may have been a correction of that value."""
    reasoning: list[str] = field(default_factory=list[str])
    answer_at: int = 0


class ValueParser:
    """Finds the one value in a reply that fits a schema, amid fences, reasoning and prose.

    `dialect` is needed only for reasoning markers of your own.
    """

    def __init__(
        self, schema: JsonObject, policy: RepairPolicy | None = None, dialect: str | Dialect = "auto"
    ) -> None:
        self.schema = schema
        self.policy = policy or RepairPolicy()
        self._schema = Schema(schema, "the value")
        rules = dict.fromkeys([*find_dialect(dialect).markers, *COMMON, *AUTO.markers])
        self._blocks = [rule for rule in rules if isinstance(rule, Reasoning) and not rule.is_label]

    def parse(self, text: str | None, finish_reason: str | None = None) -> ValueReading:
        """Read a whole reply. Never raises, whatever the model wrote."""
        text = text or ""
        if len(text) > MAX_CHARACTERS:
            return _refusal("too_large", TOO_LONG, text)
        source = Source(text, ending_of(finish_reason))
        findings = _search(source, self._blocks)
        try:
            reading = self._choose(source, findings)
        except ParseFailure as error:
            reading = _refusal(error.code, error.message, text)
        return replace(reading, raw=text, reasoning="\n".join(findings.reasoning).strip())

    def check(self, value: Json) -> ValueReading:
        """Repair and check a value that is already decoded."""
        if not is_plain(value):
            return _refusal("invalid_argument", NOT_PLAIN, "")
        return self._conform(value, set(), dump_json(value))

    def _choose(self, source: Source, findings: _Findings) -> ValueReading:
        """The one value that fits or, if none does, the refusal of the longest."""
        types, text = self._schema.types, source.text
        if types and types.isdisjoint(("object", "array")):
            return self._scalar(source, findings)
        if findings.error:
            raise findings.error
        if not findings.values:
            return self._scalar(source, findings)
        distinct = {canonical(value): (value, repairs) for value, repairs in reversed(findings.values)}
        tried = [(value, self._conform(value, repairs, text)) for value, repairs in distinct.values()]
        chosen = next((reading for _, reading in tried if reading.ok), None)
        if chosen is None:
            return max(tried, key=lambda pair: len(canonical(pair[0])))[1]
        for value, reading in tried:
            if _is_rival(value, reading, chosen.value):
                both = f"{show(value)} and {show(chosen.value)}"
                message = f"The reply holds two different values, {both}. Write only one."
                raise ParseFailure("ambiguous", message)
        return chosen

    def _scalar(self, source: Source, findings: _Findings) -> ValueReading:
        """Read the whole answer, or its one fenced block, as the value: nothing else ends a bare word."""
        if source.ending == "cut":
            raise source.cut_off("before the answer was complete")
        answer = source.text[skip_space(source.text, findings.answer_at) :].rstrip()
        if len(fenced := _FENCE.findall(answer)) == 1:
            answer = fenced[0].strip()
        value: Json = RawText(whole_characters(answer, 0))
        repairs: set[str] = set()
        if answer.startswith(('"', "'")):
            value = read_whole(answer, repairs)
        reading = self._conform(value, repairs, source.text)
        wants_container = not self._schema.types.isdisjoint(("object", "array"))
        is_prose = not self._schema.types and isinstance(value, RawText) and isinstance(reading.value, str)
        if not answer or is_prose or (wants_container and not reading.ok):
            raise ParseFailure("no_value", "The reply holds no JSON value. Answer with the JSON alone.")
        return reading

    def _conform(self, value: Json, repairs: set[str], raw: str) -> ValueReading:
        try:
            value = self._schema.conform(value, repairs, from_tags=isinstance(value, RawText))
        except ParseFailure as error:
            return _refusal(error.code, error.message, raw)
        if objection := self.policy.objection(repairs):
            return _refusal("syntax", objection, raw)
        return ValueReading(value, in_order(repairs), raw=raw)


def _refusal(code: ProblemCode, message: str, raw: str) -> ValueReading:
    return ValueReading(problems=(Problem(code, message, raw),), raw=raw)


def _is_rival(value: Json, reading: ValueReading, chosen: Json) -> bool:
    """Whether this is another value that fits, or another try at the chosen object, even a faulty one."""
    if reading.ok:
        return canonical(reading.value) != canonical(chosen)
    return is_object(value) and is_object(chosen) and not value.keys().isdisjoint(chosen)


def _search(source: Source, blocks: Sequence[Reasoning]) -> _Findings:
    """Find values and reasoning in one pass, so a tag in a string stays text and a draft stays reasoning."""
    text, findings, at = source.text, _Findings(), 0
    closers = [block.closes for block in blocks if marker(block.closes).prefix]
    cues = marker("|".join([r"\{|｛|\[", *(block.opens for block in blocks), *closers])).compiled
    while cue := cues.search(text, at):
        start = cue.start()
        if cue[0] == "{":
            at = _read_candidate(source, start, findings)
            continue
        opened = [(block, found) for block in blocks if (found := marker(block.opens).match(source, start))]
        unopened = [found for closer in closers if (found := marker(closer).match(source, start))]
        if opened:
            block, opener = opened[0]
            closed = marker(block.closes).compiled.search(text, opener.end())
            findings.reasoning.append(text[opener.end() : closed.start() if closed else None])
            at = findings.answer_at = closed.end() if closed else len(text)
        elif unopened:
            at = unopened[0].end()
            if not findings.answer_at:  # The prompt opened the block.
                findings = _Findings(reasoning=[text[:start]], answer_at=at)
        else:
            at = _read_candidate(source, start, findings)
    return findings


def _read_candidate(source: Source, start: int, findings: _Findings) -> int:
    """Add the value or the damage at this bracket to `findings`, and give the place to go on from."""
    text, reader = source.text, LiteralReader(source, start)
    try:
        findings.values.append((reader.value(), reader.repairs))
    except ParseFailure as error:
        if not _MEANT_AS_JSON.match(text, start):
            return max(start + 1, error.at)
        findings.values.clear()
        findings.error = error
        if error.code == "truncated":
            return len(text)
        end = end_of_broken(text, start, stop=THINK.closes) or len(text)  # It may be a draft.
        return end if text.startswith(THINK.closes, end) else max(end, error.at)
    if is_object(findings.values[-1][0]):
        findings.error = None
    return reader.at
