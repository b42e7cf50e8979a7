"""Ask a model until its reply passes the gate, within the policy's one budget.

The agent's loop does the same for tool calls. Both leave each decision to `RepairPolicy.decide`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from ..domain.gate.parsers.values import ValueParser
from ..domain.gate.values.policy import Accept, GiveUp
from ..domain.gate.values.reading import Problem, ReadingError
from ..domain.jsonvalue import Json
from ..domain.machine.repair_request import repair_messages
from ..domain.messages import LLMRequest, Usage
from ..ports.llm import LLM, capabilities_of
from ..prompts import Prompts
from .model import call_model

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
    schema = (request.response_schema or parser.schema) if capabilities_of(llm).response_schema else None
    attempt = request = replace(request, response_schema=schema)
    usage, retries = Usage(), 0
    while True:
        reply = await call_model(llm, attempt, purpose="repair" if retries else purpose)
        usage += reply.usage
        reading = parser.parse(reply.text, reply.finish_reason)
        if reading.ok and verify and (reason := verify(reading.value)):
            reading = replace(reading, problems=(Problem("invalid_argument", reason, reading.raw),))
        decision = parser.policy.decide(reading, retries)
        if isinstance(decision, Accept):
            return Answer(reading.value, reading.repairs, usage, reading.raw)
        if isinstance(decision, GiveUp):
            raise ReadingError(decision.problems, reading.raw, usage)
        # Only the latest failure is shown, so the request does not grow and old mistakes are not copied.
        render = (prompts or _built_in_prompts()).render
        repair = repair_messages(reading.raw, decision, {"": parser.schema}, render)
        attempt = replace(request, messages=[*request.messages, *repair])
        retries += 1
