"""Where the steps before a run are kept, so that each is stored once however long a chat grows.

A run's inputs hold a link to them: to a step of a finished run, or to the first so many turns of a session.
"""

from collections.abc import Sequence
from hashlib import sha256

from ...domain.agent.run import steps_from_json, steps_to_json
from ...domain.errors import WrongUser
from ...domain.jsonvalue import JsonObject, dump_json
from ...domain.machine.node import ToolNode
from ...domain.records import Event, check_format
from ...ports.store import Store
from .journal import Journal, events_in

FORMAT = 1


class Session:
    """A log with the steps of each turn. Its key must be held while it is opened and changed."""

    def __init__(self, store: Store, session_id: str, user: str | None) -> None:
        self.key = f"session:{session_id}"
        self.turns = 0
        self.unfinished: str | None = None
        """The id of the run that was begun last, until its steps are in the log."""
        self._store, self._id, self._user, self._version = store, session_id, user, 0
        self._first_run: str | None = None

    async def open(self) -> None:
        if record := await self._store.load(self.key):
            state = record.state
            check_format(state.get("format"), FORMAT, "session")
            if state["user"] != self._user:
                raise WrongUser(f"The session {self._id!r} was not started by this user.")
            self._version, self.turns, self.unfinished = record.version, state["turns"], state["unfinished"]
            self._first_run = state["first_run"]

    @property
    def link(self) -> JsonObject:
        return {"key": self.key, "turns": self.turns, "first_run": self._first_run}

    async def begin_turn(self, run_id: str) -> None:
        self.unfinished, self._first_run = run_id, self._first_run or run_id
        await self._commit([])

    async def end_turn(self, steps: Sequence[ToolNode]) -> None:
        self.unfinished, self.turns = None, self.turns + bool(steps)
        await self._commit([Event("turn", steps_to_json(steps), format=FORMAT)] if steps else [])

    async def _commit(self, events: Sequence[Event]) -> None:
        state = {"format": FORMAT, "user": self._user, "first_run": self._first_run}
        state |= {"turns": self.turns, "unfinished": self.unfinished}
        self._version = await self._store.commit(self.key, self._version, state, events)


async def link_to(store: Store, step: ToolNode) -> JsonObject | None:
    """None unless this store has the step, as it is now."""
    if step.stored_at is None:
        return None
    key, index = step.stored_at
    link = {"key": key, "step": index, "digest": _digest(step)}
    return link if await _run_part(store, link) else None


async def step_at(store: Store, link: JsonObject | None) -> ToolNode | None:
    """The step that a link leads to, with its path as far back as the records still exist."""
    found: list[ToolNode] = []
    links: dict[str, JsonObject] = {}
    while link and link["key"] not in links:
        links[link["key"]] = link
        part = await (_session_part if "turns" in link else _run_part)(store, link)
        if part is None:
            break
        found.append(part[0])
        link = part[1]
    # The oldest first, since a task that goes on through several runs is handed down.
    for later, earlier, by in reversed(list(zip(found, found[1:], list(links.values())[1:], strict=False))):
        attach(later.path()[0], earlier, by)
    return found[0] if found else None


def attach(first: ToolNode, parent: ToolNode | None, link: JsonObject | None) -> None:
    """Put a run that was stored alone back on its path."""
    first.follow(parent)
    if parent and link and link.get("same_task"):
        step: ToolNode | None = first
        while step:
            step.task, step = parent.task, next(iter(step.children), None)


async def _run_part(store: Store, link: JsonObject) -> tuple[ToolNode, JsonObject | None] | None:
    journal = Journal(store, link["key"])
    await journal.open()
    if journal.result is None or link["step"] >= len(journal.result.steps):
        return None
    step = journal.result.steps[int(link["step"])]
    # The digest tells the step from that of a later run, which was given the id of a deleted one.
    return (step, journal.follows) if _digest(step) == link["digest"] else None


async def _session_part(store: Store, link: JsonObject) -> tuple[ToolNode, None] | None:
    record = await store.load(link["key"])
    if record is None or record.state["first_run"] != link["first_run"]:  # Deleted, and perhaps begun anew.
        return None
    last: ToolNode | None = None
    async for event in events_in(store, link["key"]):
        if event.seq > link["turns"]:
            break
        check_format(event.format, FORMAT, "turn of a session")
        steps = steps_from_json(event.data)
        steps[0].follow(last)
        last = steps[-1]
    return (last, None) if last else None


def _digest(step: ToolNode) -> str:
    said = [step.task.question, step.content, step.observation, step.command and step.command.id]
    return sha256(dump_json(said).encode(errors="surrogatepass")).hexdigest()[:16]
