"""The tools of each release, and the service behind them, which tells the oracle all that reaches it."""

import asyncio
from dataclasses import dataclass
from functools import cache

from turnplan import Context, Refused, Toolbox, tool

FAILURES = ["refuses", "hangs", "dies", ValueError, TimeoutError, ConnectionError]


@dataclass(frozen=True)
class Release:
    via: str = "card"
    """The default argument of `pay` and `credit`."""
    marked: bool = False
    """Whether `reserve` is declared as a write."""
    edited: bool = False
    """Whether the flows have been edited."""

    def words(self, name, value, via=None):
        """The write that this call comes to in this release."""
        via = via or {"pay": self.via, "credit": self.via, "tip": "card", "top_up": "card"}.get(name)
        value = value if isinstance(value, str) else f"{value:g}"
        return f"{name} {value} by {via}" if via else f"{name} {value}"


@cache
def tools_of(release):
    async def write(context, *call, **how):
        return await context.deps.worker.world.backend.write(context, release.words(*call), **how)

    @tool(writes=True, needs_approval=True)
    async def pay(context: Context, amount: float, via: str = release.via):
        return await write(context, "pay", amount, via)

    @tool(writes=True, needs_approval=True, idempotent=True)
    async def credit(context: Context, amount: float, via: str = release.via):
        return await write(context, "credit", amount, via, idempotent=True)

    @tool(writes=True)
    async def tip(context: Context, amount: float, via: str = "card"):
        return await write(context, "tip", amount, via)

    @tool(writes=True, idempotent=True)
    async def top_up(context: Context, amount: float, via: str = "card"):
        return await write(context, "top_up", amount, via, idempotent=True)

    @tool(writes=True)
    async def ship(context: Context, city: str):
        return await write(context, "ship", city)

    @tool(writes=True)
    async def move(context: Context, city: str):
        return await write(context, "move", city)

    @tool(writes=release.marked)
    async def reserve(context: Context, amount: float):
        if release.marked:
            return await write(context, "reserve", amount)
        # A crash may repeat what is not declared, so the scenarios count it once its result is stored.
        await read(context, f"reserve {amount:g}")
        return f"Unmarked: reserve {amount:g}."

    async def address(context: Context):
        return (await read(context, "address")).city

    async def read(context, what):
        worker = context.deps.worker
        worker.may_crash("before a read")
        worker.world.note(f"    read: {what}")
        await worker.world.wait(0.1)
        worker.may_crash("after a read")
        return worker.world.backend

    return Toolbox([pay, credit, tip, top_up, ship, move, reserve, address])


class Backend:
    def __init__(self, world):
        self.world, self.city = world, "Oslo"
        self.done_by_key = {}
        self.on_failure = lambda send, failure: None

    async def write(self, context, write, *, idempotent=False):
        world, worker, key = self.world, context.deps.worker, context.idempotency_key
        worker.may_crash("before a write")
        failure = world.rng.choice(FAILURES) if world.chance(world.failure_rate) else None
        works = failure is None or (failure != "refuses" and world.chance(0.5))
        how = "" if failure is None else f", {getattr(failure, '__name__', failure)}"
        world.note(f"    SEND {write}: {'done' if works else 'not done'}{how}")
        send = world.oracle.send(write, key, idempotent=idempotent)
        context.deps.wrote = True
        if works:
            world.oracle.done(self.done_by_key.setdefault(key, write) if idempotent else write)
            if write.startswith("move "):
                self.city = write.removeprefix("move ")
        await world.wait(0.1)
        worker.may_crash("after a write", rate=failure == "dies")
        if failure is None:
            return f"Receipt: {write}."
        self.on_failure(send, failure)
        if failure == "refuses":
            raise Refused(f"Refused: {write}.", slot=world.rng.choice([None, "amount"]))
        if failure == "hangs":
            await asyncio.Event().wait()
        raise failure("The service failed.")
