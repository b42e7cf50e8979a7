"""The tool loop: ask, carry out the calls, show the results, and ask again."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from ..gate.calls.arguments import meaning_of
from ..gate.calls.checker import make_call_id
from ..machine.budget import LimitReached
from ..machine.effects import Machine, RunEvent
from ..machine.node import Assignment, ToolNode
from ..messages import Message
from ..tools import ToolCall
from .acting import LocalTools, carry_out
from .asking import Asker, JudgedReply
from .expectations import Expectations, is_cut_short
from .history import calls_in, chat_up_to, messages_of, split_replies
from .run import Ending, Ledger
from .styles import Offer, Settings, style_for
from .transcript import Transcript

_LONGEST_CYCLE = 3
"""A model that goes round this many replies in turn is still seen to repeat itself."""


class Loop:
    """One model's work on one task, until a reply holds the answer that is expected.

    `local` tools are answered inside the machine. `parent` is the step to go on from.
    """

    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        task: Assignment,
        offer: Offer,
        expects: Expectations,
        *,
        local: LocalTools | None = None,
        parent: ToolNode | None = None,
        history_turns: int | None = None,
    ) -> None:
        self.nodes: list[ToolNode] = []
        self._settings, self._ledger, self._task = settings, ledger, task
        self._offer, self._expects = offer, expects
        self._local = local or {}
        self._last = parent
        shown = _with_history(task, parent, history_turns)
        transcript = Transcript(style_for(settings, offer), shown, expects.output and expects.output.schema)
        self._asker = Asker(ledger.budget, transcript, self._expects)
        self._recent: deque[object] = deque(maxlen=_LONGEST_CYCLE * (settings.max_repeats or 0))
        if parent is not None:
            self._inherit(parent.path())
        if ledger.inherited:
            self._recall_doubts()

    @property
    def size(self) -> int:
        """The characters of work that the next request will show."""
        return self._asker.transcript.size

    @property
    def keeps_notes(self) -> bool:
        """Whether what ends one request is still shown in the next."""
        return self._asker.transcript.style.is_chat and not self._ledger.is_first_edition

    def offer(self, offer: Offer) -> None:
        self._offer = offer
        style = style_for(self._settings, self._offer)
        if style is not self._asker.transcript.style:
            self._asker.transcript = self._asker.transcript.in_style(style)

    def summarise(self, summary: str) -> None:
        """Show this in place of the work so far."""
        self._asker.transcript.forget_work()
        self._asker.transcript.add([Message("user", self._settings.render("agent/summary", summary=summary))])

    def run(self, max_steps: int, must_call: str | None = None) -> Machine[Ending]:
        """`must_call` holds for the first step, and `finish` is forced on the last."""
        try:
            for number in range(1, max_steps + 1):
                forced = must_call or (self._expects.finish if number == max_steps else None)
                if ending := (yield from self.step(forced)):
                    return ending
                must_call = None
        except LimitReached as limit:
            return Ending("limit", reason=str(limit))
        return Ending("limit", reason=f"The limit of {max_steps} steps was reached.")

    def step(self, must_call: str | None = None, note: str = "") -> Machine[Ending | None]:
        """One reply and its calls. `note` ends the request. None means that the loop can go on."""
        replies = yield from self._asker.ask(must_call, note)
        nodes = self._add_nodes(replies)
        reply, first = replies[-1], nodes[0]
        if ending := self._ending(reply, first):
            if first.command is None and is_cut_short(reply.finish_reason):
                yield RunEvent("warning", f"The reply was cut short ({reply.finish_reason}).", first)
            return ending
        if first.command is None:
            first.status = "invalid"
            first.observation = self._settings.render("agent/call_expected", finish=self._expects.finish)
            yield RunEvent("warning", "A call was expected, and the model's reply has none.", first)
        else:
            yield from self._carry_out(nodes)
        self._asker.transcript.add(messages_of(nodes), [node.thoughts for node in nodes])
        return self._repeating(nodes)

    def _carry_out(self, nodes: list[ToolNode]) -> Machine[None]:
        for node in nodes:
            if node.content or node.thoughts:
                yield RunEvent("thought", _thought(node), node)
            yield RunEvent("call", node.command.name if node.command else "", node)
        specs = self._asker.transcript.style.specs
        yield from carry_out(self._settings, self._ledger, nodes, specs, self._local)
        for node in nodes:
            yield RunEvent("result", node.observation, node)

    def _add_nodes(self, replies: Sequence[JudgedReply]) -> list[ToolNode]:
        reply = replies[-1]
        reading = reply.reading
        calls = reading.calls if reading.ok else ()
        nodes = [ToolNode(command=self._with_own_id(call), place=n) for n, call in enumerate(calls)]
        nodes = nodes or [ToolNode()]
        for node, thoughts in zip(nodes, reply.thoughts, strict=False):
            node.thoughts = dict(thoughts)
        first = nodes[0]
        first.content, first.reasoning = reading.text, reading.reasoning
        first.provider_data = reading.provider_data
        if reply.preface and self.keeps_notes:
            first.preface = reply.preface
        first.usage, first.retries = reply.usage, len(replies) - 1
        for refused in replies[:-1]:
            first.usage += refused.usage
        if reading.reasoning:
            first.thoughts.setdefault("reasoning", reading.reasoning)
        for node in nodes:
            node.task = self._task
            node.follow(self._last)
            self._last = node
        self.nodes += nodes
        self._ledger.steps += nodes
        return nodes

    def _with_own_id(self, call: ToolCall) -> ToolCall:
        while not self._ledger.claim_id(call.id):
            call = replace(call, id=make_call_id(call.id, len(self._ledger.steps)))
        return call

    def _ending(self, reply: JudgedReply, node: ToolNode) -> Ending | None:
        reading = reply.reading
        if not reading.ok:
            node.status, node.content = "invalid", reading.raw
            node.output = node.observation = reading.feedback()
            faults = " ".join(problem.message for problem in reading.problems)
            reason = f"The reply was still refused after {node.retries} retries. {faults}"
            return Ending("failed", reason=reason)
        if not (node.command.name == self._expects.finish if node.command else self._expects.text_ends):
            return None
        node.status, node.output = "ok", reply.answer
        if node.command and self._expects.submits_answer and not node.command.arguments["result"]["success"]:
            return Ending("failed", reply.answer, "The model reported that it did not succeed.")
        if node.command is None and is_cut_short(reply.finish_reason) and self._expects.output is None:
            return _cut_short(reply)
        return Ending("done", reply.answer)

    def _repeating(self, nodes: list[ToolNode]) -> Ending | None:
        """Polling is no repetition: only the same calls with the same results count."""
        limit = self._settings.max_repeats
        seen = [
            (n.observation, n.command.name, n.command.arguments) if n.command else n.content for n in nodes
        ]
        self._recent.append(seen)
        if limit is None or self._recent.count(seen) < limit:
            return None
        what = f"call to {nodes[0].command.name}" if nodes[0].command else "reply"
        return Ending("limit", reason=f"The same {what} was repeated {limit} times with the same result.")

    def _inherit(self, path: list[ToolNode]) -> None:
        for call, node in calls_in(path):
            self._ledger.claim_id(call.id)
            self._ledger.inherited.setdefault(call.name, []).append((call, node.status))
        for reply in split_replies(node for node in path if node.task is self._task):
            if reply[0].observation or (reply[0].command and reply[0].command.name != self._expects.finish):
                self._asker.transcript.add(messages_of(reply), [node.thoughts for node in reply])

    def _recall_doubts(self) -> None:
        """Once for each tool, so that nothing older overrules what this run has learnt."""
        for spec in (spec for spec in self._offer.tools if spec.is_guarded):
            for call, status in self._ledger.inherited.pop(spec.name, ()):
                meaning = meaning_of(spec, call.arguments, loosely=True)
                if status in ("timeout", "unknown"):
                    self._ledger.doubts.add(meaning)
                elif status == "ok":
                    self._ledger.doubts.discard(meaning)


def _with_history(task: Assignment, parent: ToolNode | None, turns: int | None) -> Assignment:
    if not task.follows_on:
        return task
    while parent is not None and parent.task is task:
        parent = parent.parent
    return replace(task, history=tuple(chat_up_to(parent, turns))) if parent else task


def _cut_short(reply: JudgedReply) -> Ending:
    if (reason := reply.finish_reason) in ("length", "max_tokens", "max_output_tokens", "incomplete"):
        return Ending("limit", reply.answer, "The answer was cut off. Raise the model's max_tokens.")
    cause = "The provider's content filter" if reason == "content_filter" else f"The provider ({reason})"
    return Ending("failed", reply.answer, f"{cause} stopped the answer.")


def _thought(node: ToolNode) -> str:
    return str(node.thoughts.get("thought") or node.content or node.thoughts.get("reasoning", ""))
