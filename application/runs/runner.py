"""Runs by id: starting one, continuing it after a crash, and resuming it with a person's answer."""

import asyncio
import secrets
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, TypedDict, cast

from ...domain.agent.answers import answer_for
from ...domain.agent.delegation import role_within
from ...domain.agent.run import Ending, Ledger, Run, steps_to_json
from ...domain.errors import InputError, LLMError, NotFound, SetupError, WrongUser
from ...domain.ids import checked_id
from ...domain.jsonvalue import JsonObject, dump_json
from ...domain.machine.effects import (
    NOT_RUN,
    AskModel,
    HumanAnswer,
    Machine,
    Replied,
    ToolJob,
    ToolOutcome,
    Waiting,
)
from ...domain.machine.node import ToolNode
from ...domain.tools import Context, ToolSpec
from ...ports.llm import LLM
from ...ports.store import Store
from ..driver import Driver, InProcess, OnEvent, check_listener
from ..toolbox import Toolbox, agents_in
from ..tracing import span
from .chats import Session, attach, link_to, step_at
from .journal import DurableDriver, Journal

_NO_STORE = "Without a store, no other run is kept."


class Begin(Protocol):
    def __call__(
        self, inputs: JsonObject, tools: Sequence[ToolSpec], parent: ToolNode | None = None, /
    ) -> tuple[Machine[Ending], Ledger]:
        """Make a fresh machine. `parent` is the step that it goes on from."""
        ...


class HostOptions(TypedDict, total=False):
    """What the host may give whenever it starts or resumes a run."""

    user: str | None
    deps: Any
    on_event: OnEvent | None


@dataclass(frozen=True, slots=True)
class _Request:
    context: Context
    begin: Begin
    on_event: OnEvent | None
    inputs: JsonObject | None = None
    answer: HumanAnswer | None = None
    reply_to: str | None = None
    parent: ToolNode | None = None
    session: str | None = None
    is_closing: bool = False
    """Only end the run with the steps that it has."""

    def answer_to(self, wait: Waiting) -> HumanAnswer | None:
        return answer_for(wait.id, wait.follows_a_yes, self.answer, self.reply_to)


@dataclass(frozen=True, slots=True)
class _Parked:
    """Without a store, a run that waits is kept as its suspended machine."""

    machine: Machine[Ending]
    ledger: Ledger
    wait: Waiting
    context: Context


class _Superseded(Exception):
    pass


class _Halted:
    """Performs nothing."""

    async def ask(self, effect: AskModel) -> Replied:
        raise _Superseded

    async def run(self, job: ToolJob) -> tuple[ToolOutcome, float]:
        return NOT_RUN, 0.0


class Runner:
    """`kind` keeps one use case's runs apart from another's in a store."""

    def __init__(
        self, kind: str, begin: Begin, models: Mapping[str, LLM], toolbox: Toolbox, store: Store | None
    ) -> None:
        if store is not None and not hasattr(store, "commit"):
            given = type(store).__name__  # Not its value: a URL may hold a password.
            raise SetupError(f'store= takes a store, such as open_store("sqlite:///runs.db"), not a {given}.')
        self._kind, self._store = kind, store
        self.begin, self.models, self.toolbox = begin, dict(models), toolbox
        for name, agent in agents_in(toolbox).items():
            self.models |= {role_within(name, role): llm for role, llm in agent.models.items()}
        self._parked: dict[str, _Parked] = {}
        self._answered: dict[str, tuple[str | None, Future[Run]]] = {}
        """The user and the coming result of each run that has left `_parked` and is at work."""

    async def run(
        self,
        inputs: JsonObject | None,
        run_id: str | None = None,
        user: str | None = None,
        deps: Any = None,
        on_event: OnEvent | None = None,
        begin: Begin | None = None,
        parent: ToolNode | None = None,
        session: str | None = None,
    ) -> Run:
        """Start a new id, continue an unfinished one with its own inputs, or read a finished one."""
        run_id = run_id_or_new(run_id)
        context = Context(user_id(user), deps, run_id)
        if session is not None:
            session = checked_id(session, "session id")
            if self._store is None:
                raise SetupError('A session needs a store. Give the agent store=open_store("memory:").')
        request = _Request(context, begin or self.begin, on_event, inputs, parent=parent, session=session)
        return await self._serve(run_id, request)

    async def resume(
        self,
        run_id: str,
        answer: HumanAnswer | None = None,
        user: str | None = None,
        deps: Any = None,
        on_event: OnEvent | None = None,
        begin: Begin | None = None,
        reply_to: str | None = None,
    ) -> Run:
        """Answer the question that a run waits on. Without an answer, go on as far as possible."""
        run_id = checked_id(run_id, "run id")
        if not isinstance(cast(object, answer), bool | str | None):
            answer = dump_json(answer)
        context = Context(user_id(user), deps, run_id)
        request = _Request(context, begin or self.begin, on_event, answer=answer, reply_to=reply_to)
        return await self._serve(run_id, request)

    async def _serve(self, run_id: str, request: _Request) -> Run:
        check_listener(request.on_event)
        facts: dict[str, object] = {"run_id": run_id, "agent": self._kind}
        with span("run", facts):
            serving = self._in_memory if self._store is None else partial(self._in_session, self._store)
            run = facts["run"] = await serving(run_id, request)
            return run

    async def _in_memory(self, run_id: str, request: _Request) -> Run:
        context, resuming = request.context, request.inputs is None
        if run_id in self._answered:  # An answer that arrives while the run works is dropped.
            owner, result = self._answered[run_id]
            check_user(run_id, owner, context.user, resuming=resuming)
            return await asyncio.wrap_future(result)
        if (parked := self._parked.get(run_id)) is None:
            if request.inputs is None:
                raise NotFound(f"No run with the id {run_id!r} is waiting. {_NO_STORE}")
            machine, ledger = request.begin(request.inputs, await self.toolbox.specs(), request.parent)
            return await self._work(run_id, request, machine, ledger, context)
        check_user(run_id, parked.context.user, context.user, resuming=resuming)
        request = replace(request, answer=request.answer_to(parked.wait))
        if request.answer is None:
            return parked.ledger.run(run_id, parked.wait)
        context = parked.context if context.deps is None else replace(parked.context, deps=context.deps)
        _, result = self._answered[run_id] = context.user, Future[Run]()
        result.set_running_or_notify_cancel()  # So that a caller who stops waiting cannot cancel it.
        del self._parked[run_id]
        try:
            result.set_result(await self._work(run_id, request, parked.machine, parked.ledger, context))
            return result.result()
        finally:
            del self._answered[run_id]
            if not result.done():
                lost = NotFound(f"The run {run_id!r} failed, and without a store it is not kept.")
                result.set_exception(lost)

    async def _work(
        self, run_id: str, request: _Request, machine: Machine[Ending], ledger: Ledger, context: Context
    ) -> Run:
        performer = InProcess(self.models, self.toolbox, context, request.on_event)
        with _told_on_failure(run_id, ledger):
            stop = await Driver(performer, run_id, request.on_event).drive(machine, request.answer)
        if isinstance(stop, Waiting):
            self._parked[run_id] = _Parked(machine, ledger, stop, context)
        return ledger.run(run_id, stop)

    async def _in_session(self, store: Store, run_id: str, request: _Request) -> Run:
        """Turns are taken one at a time. One that ends in `resume` enters the log when the next begins."""
        if request.session is None or request.inputs is None:
            return await self._in_store(store, run_id, request)
        session = Session(store, request.session, request.context.user)
        async with store.hold(session.key):
            await session.open()
            if session.unfinished != run_id:
                if await self._is_repeated(store, session, run_id):
                    return await self._in_store(store, run_id, request)
                await self._close_turn(store, session, request.context)
                await session.begin_turn(run_id)
            inputs, parent = request.inputs | {"follows": session.link}, await step_at(store, session.link)
            request = replace(request, inputs=inputs, parent=parent)
            run = await self._in_store(store, run_id, request)
            if run.status != "waiting":
                await session.end_turn(run.steps)
            return run

    async def _is_repeated(self, store: Store, session: Session, run_id: str) -> bool:
        """Whether the request came twice. Another chat's run must not pass for the answer to it."""
        journal = Journal(store, self._key(run_id))
        await journal.open()
        if journal.version and (journal.follows or {}).get("key") != session.key:
            raise InputError(f"The run {run_id!r} is no turn of this session. Give each turn a new run_id.")
        return journal.version > 0

    async def _close_turn(self, store: Store, session: Session, context: Context) -> None:
        """What an interrupted run did must be in the chat, or the model would do it again."""
        if session.unfinished is None:
            return
        closing = _Request(context, self.begin, None, is_closing=True)
        try:
            run = await self._in_store(store, session.unfinished, closing)
        except NotFound:
            return
        except SetupError as error:
            remedy = f"To go on without it, delete the key {self._key(session.unfinished)!r} from the store."
            raise SetupError(f"This session's last turn is unfinished. {error} {remedy}") from error
        if run.status == "waiting":
            answer = f"Answer with resume({run.id!r}, ...) first."
            raise InputError(f"This session waits for a person: {run.reason} {answer}")
        await session.end_turn(run.steps)

    def _key(self, run_id: str) -> str:
        return f"{self._kind}:{run_id}"

    async def _in_store(self, store: Store, run_id: str, request: _Request) -> Run:
        key = self._key(run_id)
        when_answered = None if request.answer is None else await store.load(key)
        async with store.hold(key):
            journal = Journal(store, key)
            await journal.open()
            if when_answered is None or when_answered.version != journal.version:
                # The run moved on while this answer queued, so it now waits on a question that nobody saw.
                request = replace(request, answer=None)
            return await self._durably(store, run_id, request, journal)

    async def _durably(self, store: Store, run_id: str, request: _Request, journal: Journal) -> Run:
        if journal.inputs is not None or journal.result is not None:
            check_user(run_id, journal.user, request.context.user, resuming=request.inputs is None)
        if (run := journal.result) is not None:
            if journal.follows and run.steps:
                attach(run.steps[0], await step_at(store, journal.follows), journal.follows)
            return run
        if journal.inputs is not None:
            inputs, parent = journal.inputs, await step_at(store, journal.follows)
        elif request.inputs is not None:
            inputs, parent = await _with_path(store, request.inputs, request.parent), request.parent
        else:
            raise NotFound(f"The store has no run with the id {run_id!r}.")
        machine, ledger = request.begin(inputs, await self.toolbox.specs(), parent)
        if journal.inputs is None:
            await journal.begin(inputs, request.context.user)
        context = replace(request.context, user=journal.user)
        live = InProcess(self.models, self.toolbox, context, request.on_event)
        performer = _Halted() if request.is_closing else live
        driver = DurableDriver(performer, run_id, request.on_event, journal, request.answer_to)
        try:
            with _told_on_failure(run_id, ledger):
                stop = await driver.drive(machine)
        except _Superseded:
            stop = Ending("failed", reason="It was interrupted, and the session went on without it.")
        run = ledger.run(run_id, stop)
        if run.status != "waiting":
            await journal.end(run)
        return run


async def _with_path(store: Store, inputs: JsonObject, parent: ToolNode | None) -> JsonObject:
    """The inputs with a link to the steps before the run or, if the store lacks those, with a copy."""
    if parent is None or "follows" in inputs:
        return inputs
    if link := await link_to(store, parent):
        return inputs | {"follows": link | {"same_task": inputs["task"] is None}}
    return inputs | {"path": steps_to_json(parent.path())}


@contextmanager
def _told_on_failure(run_id: str, ledger: Ledger) -> Generator[None]:
    try:
        yield
    except LLMError as error:
        error.run = ledger.run(run_id, Ending("failed", reason=str(error)))
        raise


def status_of(run: Run) -> str:
    return run.status


def run_id_or_new(run_id: object) -> str:
    return secrets.token_hex(8) if run_id is None else checked_id(run_id, "run id")


def user_id(user: object) -> str | None:
    return None if user is None else checked_id(user, "user id")


def check_user(run_id: str, owner: str | None, user: str | None, *, resuming: bool) -> None:
    """Whoever resumes a run without naming a user is the operator, who may answer for anyone."""
    if user != owner and not (resuming and user is None):
        raise WrongUser(f"The run {run_id!r} was not started by this user.")
