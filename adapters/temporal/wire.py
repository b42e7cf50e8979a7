"""What the client, the workflow and the activities agree on.

Values travel as JSON text of our own, because Temporal's converter sorts keys, and the order of a schema's
properties is part of a prompt.
"""

import json
import zlib
from dataclasses import fields, replace
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from ...domain.agent.run import Run
from ...domain.jsonvalue import Json, dump_json
from ...domain.machine.effects import ToolOutcome
from ...domain.records import check_format
from ...domain.tools import ToolResult

T = TypeVar("T")

WORKFLOW = "turnplan.solve"
LIST_TOOLS, ASK_MODEL, RUN_TOOL = "turnplan.list_tools", "turnplan.ask_model", "turnplan.run_tool"
ANSWER, SNAPSHOT = "answer", "snapshot"
PAUSE = "pause"
"""The memo that tells a client, without a worker, that the run stands still and why."""
USER = "user"
"""The memo that says whose run it is."""

TASK_QUEUE = "turnplan"
MAX_PAYLOAD = 1_900_000
"""Temporal refuses a payload of more than 2 MB."""
_FORMAT = 1


def decode(kind: type[T], text: str) -> T:
    return _adapter(kind).validate_python(json.loads(text))


def encode_outcome(outcome: ToolOutcome) -> str:
    """One that is too large travels as its text alone, cut if need be. Refused, it would be run again."""
    # Field by field, as the output has passed `dump_json` alone, and inside a dataclass it might not.
    sent = {each.name: getattr(outcome, each.name) for each in fields(outcome)}
    shown = len(outcome.text)
    while not fits(encoded := dump_json(sent)):
        sent.pop("output", None)
        sent["text"] = ToolOutcome.of(ToolResult(outcome.text), shown).text
        shown = shown * 3 // 4
    return encoded


def decode_outcome(text: str) -> ToolOutcome:
    sent = json.loads(text)
    return _adapter(ToolOutcome).validate_python({"output": sent["text"], **sent})


def fits(text: str) -> bool:
    return len(json.dumps(text)) <= MAX_PAYLOAD


def pack(value: object) -> bytes:
    return zlib.compress(dump_json({"format": _FORMAT, "value": value}).encode(errors="surrogatepass"))


def unpack(packed: bytes) -> Json:
    stored = json.loads(zlib.decompress(packed).decode(errors="surrogatepass"))
    check_format(stored.get("format"), _FORMAT, "workflow")
    return stored["value"]


def pack_run(run: Run) -> bytes:
    """A run that is too large for one payload loses its steps, which the workflow's history still has."""
    packed = pack(run.to_dict())
    if len(packed) <= MAX_PAYLOAD:
        return packed
    return pack(replace(run, steps=[], details=run.details | {"steps_left_out": len(run.steps)}).to_dict())


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
