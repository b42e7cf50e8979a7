"""Asking a model until its reply passes the gate, or the gate gives up. Repairs stay out of the history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import LLMError
from ..gate.values.policy import Accept, AskAgain, FixArguments, GiveUp
from ..gate.values.reading import Problem, Reading
from ..jsonvalue import Json, JsonObject
from ..machine.effects import AskModel, Machine, Replied, RunEvent
from ..machine.repair_request import repair_messages
from ..messages import LLMReply, LLMRequest, Message, Usage
from ..tools import ToolCall
from .judging import Expectations
from .ledger import Ledger
from .styles import Style
from .transcript import Transcript


@dataclass(slots=True)
class Proposal:
    """A reply as the gate left it. If the reading has problems, the gate gave up."""

    reading: Reading
    thoughts: Sequence[JsonObject]
    answer: Json
    finish_reason: str | None
    usage: Usage
    retries: int = 0


class Asker:
    def __init__(self, ledger: Ledger, transcript: Transcript, expectations: Expectations) -> None:
        self.transcript = transcript
        self._ledger = ledger
        self._expectations = expectations

    def propose(self, must_call: str | None, note: str) -> Machine[Proposal]:
        style = self.transcript.style
        settings = style.settings
        messages = self.transcript.messages(self._with_demand(note, must_call) if must_call else note)
        reply = yield from self._ask(style, messages, must_call, settings.role)
        reading, thoughts = self._read(reply, must_call)
        reading, answer = self._expectations.judge(reading, must_call, reply.finish_reason)
        proposal = Proposal(reading, thoughts, answer, reply.finish_reason, reply.usage)
        while True:
            decision = settings.policy.decide(proposal.reading, proposal.retries)
            if isinstance(decision, Accept):
                return proposal
            if must_call and decision.problems[0].code == "no_value":
                yield RunEvent("warning", f"The model was asked to call {must_call}, and did not.")
            if isinstance(decision, GiveUp):
                return proposal
            yield RunEvent("repair", decision.feedback, data=decision.problems)
            proposal = yield from self._repair(proposal, decision, messages, must_call, note)

    def _repair(
        self,
        broken: Proposal,
        decision: FixArguments | AskAgain,
        messages: Sequence[Message],
        must_call: str | None,
        note: str,
    ) -> Machine[Proposal]:
        style, forced = self.transcript.style, must_call
        settings = style.settings
        names = [problem.name for problem in decision.problems]
        only_arguments = isinstance(decision, FixArguments) and all(name in style.specs for name in names)
        to_fix = names[0] if only_arguments and len(names) == 1 else None
        said = broken.reading.raw
        if only_arguments and style.plain is not style:
            style, forced, said = style.plain, must_call or to_fix, _unwrapped(decision.problems)
            messages = self.transcript.in_style(style).messages(note)
        schemas = {spec.name: spec.parameters for spec in (*style.specs.values(), *style.offered)}
        asking = repair_messages(said, decision, schemas, settings.render)
        reply = yield from self._ask(
            style, [*messages, *asking], forced, settings.repair_role or settings.role
        )
        reading, thoughts = self._read(reply, must_call, to_fix)
        if only_arguments and _holds_only_fixes(reading, broken.reading):
            reading, thoughts = _with_kept_calls(reading, broken.reading), broken.thoughts
        reading, answer = self._expectations.judge(reading, must_call, reply.finish_reason)
        usage = broken.usage + reply.usage
        return Proposal(reading, thoughts, answer, reply.finish_reason, usage, broken.retries + 1)

    def _ask(
        self, style: Style, messages: Sequence[Message], must_call: str | None, role: str
    ) -> Machine[LLMReply]:
        ledger, settings = self._ledger, style.settings
        ledger.check_request()
        output = self._expectations.output
        # A server that enforces a schema lets nothing else through, not even a call.
        schema = output.schema if output and settings.takes_schema and not style.specs else None
        choice = style.tool_choice(must_call)
        request = LLMRequest(messages, style.offered, choice, schema, style.stop, settings.sampling)
        parser = style.parser if style.streams else None
        replied: Replied = yield AskModel(request, role, ledger.seconds_left(), settings.tolerates, parser)
        ledger.seconds += replied.seconds
        if replied.reply is not None:
            ledger.usage += replied.reply.usage
            return replied.reply
        ledger.usage += Usage(requests=1)
        if replied.error is None:
            raise ledger.out_of_time()
        raise LLMError(replied.message, kind=replied.error)

    def _with_demand(self, note: str, must_call: str) -> str:
        """Where the request cannot force a call, words must."""
        style = self.transcript.style
        if style.tool_choice(must_call) == must_call:
            return note
        return f"{note}\n\n{style.settings.render('agent/must_call', name=must_call)}".strip()

    def _read(
        self, reply: LLMReply, must_call: str | None, to_fix: str | None = None
    ) -> tuple[Reading, Sequence[JsonObject]]:
        """Asked for one function's arguments, a model often gives just those, with no call around them."""
        style = self.transcript.style
        reading, thoughts = style.read(reply)
        if reading.calls or reading.problems:
            return reading, thoughts
        name = self._function_meant(reading.text, must_call, to_fix)
        if name is None:
            return reading, thoughts
        found = style.objects.parse(reading.text, reply.finish_reason)
        if not found.ok:
            return reading, thoughts
        call = style.parser.check(name, found.value)
        if isinstance(call, ToolCall):
            return replace(reading, calls=(call,), text=""), thoughts
        expects = self._expectations
        may_be_answer = expects.text_ends and not must_call and (name != to_fix or expects.output)
        return reading if may_be_answer else replace(reading, problems=(call,)), thoughts

    def _function_meant(self, text: str, must_call: str | None, to_fix: str | None) -> str | None:
        """The function whose arguments a reply without a call may hold."""
        finish, specs = self._expectations.finish, self.transcript.style.specs
        if finish and (must_call == finish or len(specs) == 1):
            return finish
        if not text.lstrip().startswith(("{", "```")):
            return None
        is_submission = '"success"' in text and '"conclusion"' in text
        return to_fix or (finish if is_submission else None)


def _unwrapped(problems: Sequence[Problem]) -> str:
    return "\n".join(f"{problem.name}({problem.raw})" for problem in problems)


def _holds_only_fixes(repaired: Reading, broken: Reading) -> bool:
    """A model may send the whole batch again, or only the calls that were refused."""
    sent = sorted([call.name for call in repaired.calls] + [p.name or "" for p in repaired.problems])
    return sent == sorted(problem.name or "" for problem in broken.problems)


def _with_kept_calls(repaired: Reading, broken: Reading) -> Reading:
    again = [(call.name, call.arguments) for call in repaired.calls]
    kept = [call for call in broken.calls if (call.name, call.arguments) not in again]
    return replace(repaired, calls=(*kept, *repaired.calls))
