"""A run's record in a store, and the driver that keeps it so that any process can go on with the run.

The record has the inputs, the outcome of each effect in turn, and at last the result.
Each outcome is one event, written when it arrives, so a step costs the same however long the run is.
"""

import asyncio
import json
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from dataclasses import replace

from ...domain.agent.run import EDITION, Run, steps_to_json
from ...domain.errors import SetupError
from ...domain.jsonvalue import Json, JsonObject, dump_json, jsonable
from ...domain.machine.effects import (
    AskModel,
    HumanAnswer,
    PinSchema,
    Replied,
    RunEvent,
    RunTools,
    ToolJob,
    ToolOutcome,
    ToolsRan,
    Waiting,
)
from ...domain.messages import LLMReply, RawCall, Usage
from ...domain.records import Event, check_format
from ...domain.tools import Binary, fingerprint
from ...ports.store import Store
from ..driver import Driver, OnEvent, Performer
from .old_runs import Diverged, OldCourse

FORMAT = 1
_PAGE = 500


async def events_in(store: Store, key: str) -> AsyncIterator[Event]:
    after = 0
    while page := await store.events(key, after, _PAGE):
        after = page[-1].seq
        for event in page:
            yield event


class Journal:
    """With its key held, `turn_to` each effect; then `find` what came of it, or else `write` that."""

    def __init__(self, store: Store, key: str) -> None:
        self.inputs: JsonObject | None = None
        """None for a run that has not begun."""
        self.user: str | None = None
        self.result: Run | None = None
        self.follows: JsonObject | None = None
        """Where the steps before the run's own are kept."""
        self.version = 0
        self._store, self._key = store, key
        self._writing = asyncio.Lock()
        self._recorded: defaultdict[int, list[Event]] = defaultdict(list)
        self._number = 0
        self._about = ""
        self._current: list[Event] = []
        self._schemas: dict[str, JsonObject] = {}
        self._unsaved: list[Event] = []
        self._old = OldCourse(())
        self._said = ""

    async def open(self) -> None:
        record = await self._store.load(self._key)
        if record is None:
            return
        check_format(record.state.get("format"), FORMAT, "run")
        self.version, self.user = record.version, record.state["user"]
        if "result" in record.state:
            self.result = Run.from_dict(record.state["result"])
            self.follows = record.state.get("follows")
            self._mark(self.result)
            return
        async for event in events_in(self._store, self._key):
            check_format(event.format, EDITION if event.kind == "begun" else FORMAT, "step of a run")
            if event.kind == "begun":
                self.inputs, self.follows = event.data, event.data.get("follows")
            elif event.kind == "forked":
                self._forget_from(event.data["effect"])
            else:
                self._recorded[event.data["effect"]].append(event)

    async def begin(self, inputs: JsonObject, user: str | None) -> None:
        self.inputs, self.user, self.follows = inputs, user, inputs.get("follows")
        await self._commit([Event("begun", jsonable(inputs), format=inputs.get("edition", FORMAT))])

    async def end(self, run: Run) -> None:
        """The result is kept whole, so that it can be read without the tools and settings that led to it."""
        if self._recorded or self._old.holds_a_write:
            raise self._changed()
        if self.follows:
            alone = replace(run, steps=[]).to_dict() | {"steps": steps_to_json(run.steps)}
            await self._commit([], result=alone, follows=self.follows)
        else:
            await self._commit([], result=run.to_dict())
        self._mark(run)

    def _mark(self, run: Run) -> None:
        for index, step in enumerate(run.steps):
            step.stored_at = self._key, index

    @property
    def replaying(self) -> bool:
        """Whether another process has already gone past this point."""
        return bool(self._recorded) or self._old.is_ahead

    def turn_to(self, effect: AskModel | RunTools | Waiting, *, lacks_a_tool: bool = False) -> None:
        """Refuses any but the recorded effect, so that no outcome or approval lands on another call.

        A run of the first release may differ because the gate does. A missing tool is no such excuse.
        """
        if self._about == "model":
            self._said = reply["text"] if (reply := (self.find("reply") or {}).get("reply")) else ""
        self._number += 1
        self._about = _about(effect)
        if any(event.data["about"] != self._about for event in self._recorded.get(self._number, ())):
            if lacks_a_tool or not self._is_first_edition:
                raise self._changed()
            self._old = OldCourse(self._forget_from(self._number))
            self._unsaved.append(self._event("forked"))
        self._current = self._recorded.pop(self._number, [])
        if self._old.is_ahead:
            try:
                entries = self._old.entries_for(effect, self._about, self._said)
            except Diverged:
                raise self._changed() from None
            self._current = [self._event(kind, **data) for kind, data in entries]
            self._unsaved += self._current

    def _forget_from(self, number: int) -> list[list[Event]]:
        return [self._recorded.pop(each) for each in sorted(self._recorded) if each >= number]

    def pin(self, tool: str, schema: JsonObject) -> JsonObject | None:
        """The tool's schema at this point of the run. A change is saved with whatever is written next."""
        if recorded := self.find("schema", tool):
            self._schemas[tool] = json.loads(recorded["text"])
        elif not self.replaying and self._schemas.get(tool) != schema:
            self._schemas[tool] = schema
            self._unsaved.append(self._event("schema", job=tool, text=dump_json(schema)))
        return self._schemas.get(tool)

    def find(self, kind: str, job: int | str | None = None) -> JsonObject | None:
        return next((e.data for e in self._current if e.kind == kind and e.data.get("job") == job), None)

    def _event(self, kind: str, **data: Json) -> Event:
        return Event(kind, data | {"effect": self._number, "about": self._about}, format=FORMAT)

    async def write(self, kind: str, **data: Json) -> None:
        self._unsaved.append(self._event(kind, **data))
        await self.save()

    async def save(self) -> None:
        """A new course is saved only once it has caught up, so a try that fails changes nothing."""
        if self._unsaved and not self._old.is_ahead:
            events, self._unsaved = self._unsaved, []
            await self._commit(events)

    async def _commit(self, events: list[Event], **state: Json) -> None:
        async with self._writing:  # Calls that run side by side finish when they like.
            state |= {"format": FORMAT, "user": self.user}
            self.version = await self._store.commit(self._key, self.version, state, events)

    def _changed(self) -> SetupError:
        fault = f"The run {self._key!r} took another course when it was recorded (at effect {self._number})."
        remedy = "Continue it with the tools, dialect, output type and limits it began with"
        if self._is_first_edition:
            otherwise = (
                "If those are the same, a reply is now read otherwise: finish it with the first release."
            )
            return SetupError(f"{fault} No write was made. {remedy}. {otherwise}")
        return SetupError(f"{fault} Nothing was run. {remedy}.")

    @property
    def _is_first_edition(self) -> bool:
        return "edition" not in (self.inputs or {})


class DurableDriver(Driver):
    """Takes each outcome from the journal if it is there, and otherwise writes it there.

    `answer_to` is asked only about the question at which the journal ends.
    """

    def __init__(
        self,
        performer: Performer,
        run_id: str,
        on_event: OnEvent | None,
        journal: Journal,
        answer_to: Callable[[Waiting], HumanAnswer | None],
    ) -> None:
        super().__init__(performer, run_id, on_event)
        self._journal, self._answer_to = journal, answer_to
        self._lacks_a_tool = False

    def _show(self, event: RunEvent) -> None:
        self._lacks_a_tool = event.kind == "repair" and any(p.code == "unknown_tool" for p in event.data)
        if not self._journal.replaying:
            super()._show(event)

    def _pin(self, effect: PinSchema) -> JsonObject | None:
        return self._journal.pin(effect.tool, effect.schema)

    async def _ask(self, effect: AskModel) -> Replied:
        self._journal.turn_to(effect, lacks_a_tool=self._lacks_a_tool)
        if data := self._journal.find("reply"):
            reply = data["reply"] and _reply_from_json(data["reply"])
            return Replied(reply, data["seconds"], data["error"], data["message"])
        replied = await super()._ask(effect)
        reply = replied.reply and _reply_to_json(replied.reply)
        await self._journal.write(
            "reply", reply=reply, seconds=replied.seconds, error=replied.error, message=replied.message
        )
        return replied

    async def _run_tools(self, effect: RunTools) -> ToolsRan:
        self._journal.turn_to(effect)
        return await super()._run_tools(effect)

    async def _run_job(self, index: int, job: ToolJob) -> tuple[ToolOutcome, float]:
        if data := self._journal.find("outcome", index):
            output = json.loads(data["text"]) if data["is_json"] else data["text"]
            return ToolOutcome(data["status"], data["text"], output), data["seconds"]
        if self._journal.find("started", index):
            return ToolOutcome("unknown"), 0.0
        if job.writes:
            await self._journal.write("started", job=index)
        outcome, seconds = await super()._run_job(index, job)
        status, text, is_json = outcome.status, outcome.text, not isinstance(outcome.output, str | Binary)
        await self._journal.write(
            "outcome", job=index, status=status, text=text, is_json=is_json, seconds=seconds
        )
        return outcome, seconds

    async def _wait(self, effect: Waiting) -> HumanAnswer | None:
        self._journal.turn_to(effect)
        if data := self._journal.find("answer"):
            return data["answer"]
        if not self._journal.find("asked"):
            await self._journal.write("asked")
            return None
        if (answer := self._answer_to(effect)) is not None:
            await self._journal.write("answer", answer=answer)
        await self._journal.save()
        return answer


def _about(effect: AskModel | RunTools | Waiting) -> str:
    match effect:
        case AskModel():
            return "model"
        case RunTools():
            return " ".join(["tools", *(fingerprint(job.call)[:8] for job in effect.jobs)])
        case Waiting():
            return f"{effect.kind} {fingerprint(effect.call)}"


def _reply_to_json(reply: LLMReply) -> JsonObject:
    """Arguments are kept as text, so that the gate sees exactly the same again, a NaN included."""
    data = jsonable(reply)
    for stored, call in zip(data["tool_calls"], reply.tool_calls, strict=True):
        stored["arguments"] = dump_json(call.arguments)
    return data


def _reply_from_json(data: JsonObject) -> LLMReply:
    calls = [RawCall(**call | {"arguments": json.loads(call["arguments"])}) for call in data["tool_calls"]]
    return replace(LLMReply(**data), tool_calls=tuple(calls), usage=Usage(**data["usage"]))
