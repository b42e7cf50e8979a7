"""Carrying out calls that passed the gate: approvals first, and no write repeated blindly."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..gate.calls.arguments import meaning_of, with_defaults
from ..gate.calls.checker import make_call_id
from ..jsonvalue import JsonObject, dump_json
from ..machine.effects import (
    HumanAnswer,
    Machine,
    PinSchema,
    RunTools,
    ToolJob,
    ToolOutcome,
    ToolsRan,
    Waiting,
)
from ..machine.node import StepStatus, ToolNode
from ..machine.writes import Standing, standing_after
from ..tools import ToolCall, ToolResult, ToolSpec, fingerprint
from .answers import in_words, is_yes
from .builtin import ASK_HUMAN
from .delegation import delegate
from .run import Ledger, OpenWrite
from .styles import Offer, Settings, style_for

LocalTools = Mapping[str, Callable[[JsonObject], str]]

_CUT_OFF = "A first try was interrupted, and it is not known whether it took effect. Of the second:"


def carry_out(
    settings: Settings,
    ledger: Ledger,
    nodes: Sequence[ToolNode],
    specs: Mapping[str, ToolSpec],
    local: LocalTools,
) -> Machine[None]:
    """Give each node of one reply its outcome. Nothing runs until every person who is needed has answered."""
    ready: list[_Ready] = []
    seen: set[str] = set()
    for node in nodes:
        call = node.command
        assert call is not None
        spec = specs[call.name]
        if spec is ASK_HUMAN:
            answer: HumanAnswer = yield Waiting("question", call.arguments["requirement"], call)
            ledger.has_heard_yes |= is_yes(answer)
            _settle(node, "ok", in_words(answer))
        elif call.name in local:
            outcome = ToolOutcome.of(ToolResult(local[call.name](call.arguments)), settings.max_result_chars)
            _settle(node, "ok", outcome.text)
        elif call.name in settings.delegates:
            if spec.writes and fingerprint(call) in seen:
                _settle(node, "refused", settings.render("agent/same_write"))
            else:
                ready.append(_Ready(node))
            seen.add(fingerprint(call))
        elif not spec.is_guarded:
            ready.append(_Ready(node, _job(settings, call, spec, ledger.new_key())))
        else:
            write = _Write(settings, ledger, spec, (yield PinSchema(spec.name, spec.parameters)), node)
            if write.identity in seen and not write.by_spelling:
                _settle(node, "refused", settings.render("agent/same_write"))
            elif job := (yield from write.cleared()):
                ready.append(_Ready(node, job, write))
            seen.add(write.identity)
    follows_an_agent = False
    for batch in _batches(ready, with_writes=ledger.is_first_edition):
        first = batch[0]
        if first.job is None:
            follows_an_agent = True
            yield from _hand_over(settings, ledger, first.node)
        elif not (follows_an_agent and first.write) or (yield from first.write.is_still_cleared()):
            yield from _run_batch(ledger, batch)


@dataclass(slots=True)
class _Ready:
    node: ToolNode
    job: ToolJob | None = None
    """None if the tool is an agent."""
    write: "_Write | None" = None


def _batches(ready: Sequence[_Ready], *, with_writes: bool) -> list[list[_Ready]]:
    """Reads in a row run together. Any other call runs alone and in its place, as the next may need it.

    A call that was a read when the run first came here stays in its batch, though its tool is now marked.
    """
    batches: list[list[_Ready]] = []
    is_open = False
    for each in ready:
        may_share = each.job is not None and (with_writes or each.write is None or each.write.by_spelling)
        if not (is_open and may_share):
            batches.append([])
        batches[-1].append(each)
        is_open = may_share
    return batches


def _run_batch(ledger: Ledger, batch: Sequence[_Ready]) -> Machine[None]:
    jobs = [each.job for each in batch if each.job]
    for each, job, outcome in zip(batch, jobs, (yield from _run(ledger, jobs)), strict=True):
        if each.write:
            yield from each.write.conclude(job, outcome)
        else:
            _settle_by(each.node, outcome)


def _hand_over(settings: Settings, ledger: Ledger, node: ToolNode) -> Machine[None]:
    assert node.command is not None
    ending = yield from delegate(settings.delegates[node.command.name], ledger, node)
    _settle_by(node, ToolOutcome.of(ending.as_result(node.substeps), settings.max_result_chars))


def call_tool(settings: Settings, ledger: Ledger, spec: ToolSpec) -> Machine[ToolOutcome | None]:
    """The machine's own call, with no arguments, to a tool that only reads. None if the gate refuses it."""
    key = ledger.new_key()
    call = style_for(settings, Offer((spec,))).parser.check(spec.name, {}, make_call_id("own", key))
    if not isinstance(call, ToolCall):
        return None
    return (yield from _run(ledger, [_job(settings, call, spec, key)]))[0]


class _Write:
    """One call of a tool that writes, from the question before it to what is known after it."""

    def __init__(
        self, settings: Settings, ledger: Ledger, spec: ToolSpec, schema: JsonObject | None, node: ToolNode
    ) -> None:
        call = node.command
        assert call is not None
        self._settings, self._ledger, self._spec, self._node = settings, ledger, spec, node
        self.by_spelling = schema is None
        """This call was recorded as a read, or by the first release, and it must replay as it ran."""
        self._pinned = spec if schema is None else replace(spec, parameters=schema)
        self.identity = fingerprint(call) if self.by_spelling else _identity(ledger, self._pinned, call)
        self._earlier = earlier = ledger.open_writes.get(self.identity)
        self._standing: Standing = earlier.standing if earlier else "unsent"
        # Another try is sent as the first was, since a backend compares what comes under one key.
        if earlier:
            call, self._pinned = replace(call, arguments=earlier.job.call.arguments), earlier.spec
        self._call = call
        self._shown = (earlier and earlier.job.approved) or with_defaults(self._pinned, call.arguments)
        self._was_doubted = self._is_doubted()

    def cleared(self) -> Machine[ToolJob | None]:
        """The job that may run, or None if a person said no."""
        if self._earlier or self.by_spelling:
            is_risky = self._standing == "in_doubt" and not self._spec.idempotent
        else:  # It goes under a new key, so even an idempotent one may be made twice.
            is_risky = self._was_doubted
        is_asked = is_risky or self._spec.needs_approval
        if is_asked and not (yield from self._is_allowed(about_doubt=is_risky, refusal="denied")):
            return None
        if self.by_spelling:  # The same call later in the reply was a new write, with a key of its own.
            self._ledger.open_writes.pop(self.identity, None)
        key = self._earlier.job.key if self._earlier else self._ledger.new_key()
        job = _job(self._settings, self._call, self._spec, key)
        is_fixed = is_asked or self._earlier or self._pinned != self._spec
        return replace(job, approved=self._shown) if is_fixed else job

    def is_still_cleared(self) -> Machine[bool]:
        """An agent that the same reply called first may have left this write in doubt since."""
        if self._was_doubted or not self._is_doubted():
            return True
        return (yield from self._is_allowed(about_doubt=True, refusal="denied"))

    def conclude(self, job: ToolJob, outcome: ToolOutcome) -> Machine[None]:
        """Try again after a crash, or a redeploy that changed what was approved, and note what is known."""
        ledger, was_cut_off = self._ledger, outcome.status == "unknown"
        while outcome.status in ("unknown", "outdated"):
            self._standing = standing_after(outcome.status, self._standing)
            is_in_doubt, self._shown = self._standing == "in_doubt", outcome.output or self._shown
            is_asked = outcome.status == "outdated" or not self._spec.idempotent
            refusal = "unknown" if is_in_doubt else "denied"
            if is_asked and not (yield from self._is_allowed(is_in_doubt, refusal)):
                break
            job = replace(job, approved=self._shown)
            (outcome,) = yield from _run(ledger, [job])
        else:
            _settle_by(self._node, outcome)
            if was_cut_off and outcome.status in ("refused", "error"):  # No other step shows the doubt.
                _settle(self._node, "unknown", f"{_CUT_OFF} {outcome.text}")
        standing = standing_after(outcome.status, "unsent" if self.by_spelling else self._standing)
        if not self.by_spelling:
            ledger.open_writes.pop(self.identity, None)
        if standing in ("failed", "in_doubt"):
            ledger.open_writes[self.identity] = OpenWrite(job, self._pinned, self._meaning(), standing)
        if standing == "in_doubt":
            ledger.doubts.add(self._meaning(loosely=True))
        elif standing == "done" and ledger.doubts:
            ledger.doubts.discard(self._meaning(loosely=True))

    def _is_doubted(self) -> bool:
        return bool(self._ledger.doubts) and self._meaning(loosely=True) in self._ledger.doubts

    def _meaning(self, *, loosely: bool = False) -> str:
        return meaning_of(self._pinned, self._call.arguments, loosely=loosely)

    def _is_allowed(self, about_doubt: bool, refusal: Literal["denied", "unknown"]) -> Machine[bool]:
        """Ask a person. After anything but a yes, the step has the status `refusal`."""
        call, ledger = self._call, self._ledger
        ledger.askings[call.id] += 1
        shown = f"{call.name}({dump_json(self._shown)})"
        doubt = f"{shown} was started, and it is not known whether it took effect. Run it again?"
        if follows_a_yes := about_doubt and ledger.has_heard_yes:
            doubt += ' To do so, answer "run it again".'
        kind, question = ("unknown_outcome", doubt) if about_doubt else ("approval", f"Allow {shown}?")
        asking = ledger.askings[call.id]
        answer: HumanAnswer = yield Waiting(kind, question, call, self._shown, asking, follows_a_yes)
        ledger.has_heard_yes |= is_yes(answer)
        if not is_yes(answer):
            template = "agent/denied" if refusal == "denied" else "agent/unknown_outcome"
            _settle(self._node, refusal, self._settings.render(template, answer=in_words(answer)))
        return is_yes(answer)


def _identity(ledger: Ledger, spec: ToolSpec, call: ToolCall) -> str:
    """That of the open write which this call repeats, by the defaults which that had, or else its meaning."""
    meaning = meaning_of(spec, call.arguments)
    for identity, write in ledger.open_writes.items():
        is_redeployed = write.spec.name == spec.name and write.spec.parameters != spec.parameters
        if write.meaning in (meaning, is_redeployed and meaning_of(write.spec, call.arguments)):
            return identity
    return meaning


def _run(ledger: Ledger, jobs: Sequence[ToolJob]) -> Machine[tuple[ToolOutcome, ...]]:
    if (left := ledger.budget.seconds_left()) is not None:
        jobs = [replace(job, timeout=min(left, job.timeout or left)) for job in jobs]
    ran: ToolsRan = yield RunTools(tuple(jobs))
    ledger.budget.seconds += ran.seconds
    return ran.outcomes


def _job(settings: Settings, call: ToolCall, spec: ToolSpec, key: str) -> ToolJob:
    timeout = None if spec.timeout else settings.tool_timeout
    return ToolJob(call, key, spec.is_guarded, timeout, settings.max_result_chars)


def _settle(node: ToolNode, status: StepStatus, text: str) -> None:
    node.status, node.output = status, text
    node.observation = text if status == "ok" else f"[{status}] {text}"


def _settle_by(node: ToolNode, outcome: ToolOutcome) -> None:
    assert outcome.status != "outdated"
    _settle(node, outcome.status, outcome.text)
    node.output = outcome.output
