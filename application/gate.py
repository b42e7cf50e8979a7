"""Ask a model until its reply passes the gate, within the policy's one budget."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from ..domain.calls.parser import ToolCallParser
from ..domain.calls.policy import Accept, GiveUp, RepairPolicy
from ..domain.calls.reading import Problem, Reading, ReadingError, ValueReading
from ..domain.calls.repair_request import repair_messages
from ..domain.calls.value_parser import ValueParser
from ..domain.jsonvalue import Json, JsonObject
from ..domain.messages import LLMReply, LLMRequest, Usage
from ..ports.llm import LLM, capabilities_of
from ..prompts import Prompts
from .model import call_model

AnyReading = TypeVar("AnyReading", Reading, ValueReading)

_built_in_prompts = cache(Prompts)


@dataclass(frozen=True, slots=True)
class Answer:
    """A value that fits its schema. `usage` covers every request that it took."""

    value: Json
    repairs: tuple[str, ...]
    usage: Usage
    raw: str


async def ask_for_value(
    llm: LLM,
    request: LLMRequest,
    parser: ValueParser,
    *,
    purpose: str,
    prompts: Prompts | None = None,
    verify: Callable[[Json], str | None] | None = None,
) -> Answer:
    """Get one JSON value, or raise `ReadingError`. `verify` may refuse a value by giving the reason."""

    def read(reply: LLMReply) -> ValueReading:
        reading = parser.parse(reply.text, reply.finish_reason)
        if reading.ok and verify and (reason := verify(reading.value)):
            return replace(reading, problems=(Problem("invalid_argument", reason, reading.raw),))
        return reading

    schema = (request.response_schema or parser.schema) if capabilities_of(llm).response_schema else None
    request = replace(request, response_schema=schema)
    reading, usage = await _ask(llm, request, read, parser.policy, {"": parser.schema}, purpose, prompts)
    return Answer(reading.value, reading.repairs, usage, reading.raw)


async def ask_for_calls(
    llm: LLM,
    request: LLMRequest,
    parser: ToolCallParser,
    *,
    purpose: str,
    prompts: Prompts | None = None,
    require_call: bool = False,
) -> tuple[Reading, Usage]:
    """Get a reading without problems, or raise `ReadingError`."""

    def read(reply: LLMReply) -> Reading:
        reading = parser.parse_reply(reply)
        if require_call and reading.ok and not reading.calls:
            problem = Problem("no_value", "The reply calls no tool. Call one of the tools.", reading.raw)
            return replace(reading, problems=(problem,))
        return reading

    schemas = {spec.name: spec.parameters for spec in parser.tools}
    return await _ask(llm, request, read, parser.policy, schemas, purpose, prompts)


async def _ask(
    llm: LLM,
    request: LLMRequest,
    read: Callable[[LLMReply], AnyReading],
    policy: RepairPolicy,
    schemas: Mapping[str, JsonObject],
    purpose: str,
    prompts: Prompts | None,
) -> tuple[AnyReading, Usage]:
    usage, retries, attempt = Usage(), 0, request
    while True:
        reply = await call_model(llm, attempt, purpose="repair" if retries else purpose)
        usage += reply.usage
        reading = read(reply)
        decision = policy.decide(reading, retries)
        if isinstance(decision, Accept):
            return reading, usage
        if isinstance(decision, GiveUp):
            raise ReadingError(decision.problems, reading.raw, usage)
        # Only the latest failure is shown, so the request does not grow and old mistakes are not copied.
        repair = repair_messages(reading.raw, decision, schemas, (prompts or _built_in_prompts()).render)
        attempt = replace(request, messages=[*request.messages, *repair])
        retries += 1
