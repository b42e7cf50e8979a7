"""Carrying out calls that passed the gate: approvals first, and no write repeated blindly."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from ..gate.calls.checker import make_call_id
from ..jsonvalue import JsonObject, dump_json
from ..machine.effects import Answer, Machine, Ran, RunTools, ToolJob, ToolOutcome, Waiting, fingerprint
from ..machine.node import StepStatus, ToolNode
from ..tools import ToolCall, ToolResult, ToolSpec
from .builtin import ASK_HUMAN
from .ledger import Ledger
from .settings import Settings

LocalTools = Mapping[str, Callable[[JsonObject], str]]

# Narrower than a bot's yes: to "Run it again?", the answer "it did" must not count.
_YES = frozenset(
    {
        "y",
        "yes",
        "true",
        "ok",
        "okay",
        "sure",
        "yes please",
        "go ahead",
        "approve",
        "approved",
        "allow",
        "confirm",
    }
    | {"对", "行", "是", "是的", "好", "好的", "可以", "同意", "确认", "批准"}
)


def is_yes(answer: Answer) -> bool:
    """Only a plain yes counts: "yes, but only half" approves nothing."""
    if isinstance(answer, bool):
        return answer
    return normalize("NFKC", answer).casefold().replace(",", "").strip(" \t\r\n.!。") in _YES


def carry_out(
    settings: Settings,
    ledger: Ledger,
    nodes: Sequence[ToolNode],
    specs: Mapping[str, ToolSpec],
    local: LocalTools,
) -> Machine[None]:
    """Give each node of one reply its outcome. Nothing runs until every person who is needed has answered."""
    ready: list[tuple[ToolNode, ToolSpec]] = []
    jobs: list[ToolJob] = []
    for node in nodes:
        call = node.command
        assert call is not None
        spec = specs[call.name]
        if spec is ASK_HUMAN:
            answer: Answer = yield Waiting("question", call.arguments["requirement"], call)
            _settle(node, "ok", _in_words(answer))
        elif call.name in local:
            outcome = ToolOutcome.of(ToolResult(local[call.name](call.arguments)), settings.max_result_chars)
            _settle(node, "ok", outcome.text)
        elif not spec.is_guarded:
            ready.append((node, spec))
            jobs.append(_job(settings, call, spec, ledger.new_key()))
        elif key := (yield from _clear_write(settings, ledger, node, call, spec)):
            ready.append((node, spec))
            jobs.append(_job(settings, call, spec, key))
    outcomes = (yield from _run(ledger, jobs)) if jobs else ()
    for (node, spec), job, outcome in zip(ready, jobs, outcomes, strict=True):
        if outcome.status == "unknown":
            outcome = yield from _recover(settings, ledger, job, spec)
        if job.writes and outcome.status in ("error", "timeout", "unknown"):
            ledger.unsettled[fingerprint(job.call)] = job.key, outcome.status
        _settle(node, outcome.status, outcome.text)
        node.output = outcome.output


def call_tool(
    settings: Settings, ledger: Ledger, spec: ToolSpec, arguments: JsonObject
) -> Machine[ToolOutcome]:
    """A call of the machine's own, to a tool that only reads. It is no step."""
    key = ledger.new_key()
    call = ToolCall(make_call_id("own", key), spec.name, arguments)
    (outcome,) = yield from _run(ledger, [_job(settings, call, spec, key)])
    return outcome


def _clear_write(
    settings: Settings, ledger: Ledger, node: ToolNode, call: ToolCall, spec: ToolSpec
) -> Machine[str | None]:
    """The key under which the write may run, or None if a person said no."""
    same = fingerprint(call)
    earlier_key, how_it_ended = ledger.unsettled.get(same, (None, None))
    # After an error the tool has said what went wrong, and the model may try again under the same key.
    if how_it_ended in ("timeout", "unknown") and not spec.idempotent:
        answer: Answer = yield _ask_about_unknown(call)
    else:
        answer = (yield Waiting("approval", f"Allow {_shown(call)}?", call)) if spec.needs_approval else True
    if not is_yes(answer):
        _settle(node, "denied", settings.render("agent/denied", answer=_in_words(answer)))
        return None
    ledger.unsettled.pop(same, None)
    return earlier_key or ledger.new_key()


def _recover(settings: Settings, ledger: Ledger, job: ToolJob, spec: ToolSpec) -> Machine[ToolOutcome]:
    """Deal with a write that was started by a process that died."""
    outcome = ToolOutcome("unknown")
    while outcome.status == "unknown":
        answer: Answer = spec.idempotent or (yield _ask_about_unknown(job.call))
        if not is_yes(answer):
            text = settings.render("agent/unknown_outcome", answer=_in_words(answer))
            return ToolOutcome("unknown", text, text)
        (outcome,) = yield from _run(ledger, [job])
    return outcome


def _run(ledger: Ledger, jobs: Sequence[ToolJob]) -> Machine[tuple[ToolOutcome, ...]]:
    if (left := ledger.seconds_left()) is not None:
        jobs = [replace(job, timeout=min(left, job.timeout or left)) for job in jobs]
    ran: Ran = yield RunTools(tuple(jobs))
    ledger.seconds += ran.seconds
    return ran.outcomes


def _job(settings: Settings, call: ToolCall, spec: ToolSpec, key: str) -> ToolJob:
    timeout = None if spec.timeout else settings.tool_timeout
    return ToolJob(call, key, spec.is_guarded, timeout, settings.max_result_chars)


def _settle(node: ToolNode, status: StepStatus, text: str) -> None:
    node.status, node.output = status, text
    node.observation = text if status == "ok" else f"[{status}] {text}"


def _ask_about_unknown(call: ToolCall) -> Waiting:
    question = f"{_shown(call)} was started, and it is not known whether it took effect. Run it again?"
    return Waiting("unknown_outcome", question, call)


def _in_words(answer: Answer) -> str:
    return answer if isinstance(answer, str) else "yes" if answer else "no"


def _shown(call: ToolCall) -> str:
    return f"{call.name}({dump_json(call.arguments)})"
