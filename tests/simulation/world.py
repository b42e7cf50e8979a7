"""Where a schedule runs: two workers on one store, in virtual time. All chance comes from one seed."""

import asyncio
import logging
import math
import random
import selectors
from dataclasses import dataclass, replace

import turnplan

from .backend import Backend, Release, tools_of
from .oracle import Oracle

CHANGES = [{}, {"via": "bank"}, {"via": "cash"}, {"marked": True}, {"edited": True}]


class _Clock(selectors.SelectSelector):
    """Jumps to the next timer instead of waiting for it."""

    now = 0.0

    def select(self, timeout=None):
        if timeout is None:
            raise RuntimeError("Every task waits, and no timer is set.")
        self.now += timeout
        return []


class _VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self, clock):
        self.clock = clock
        super().__init__(clock)

    def time(self):
        return self.clock.now

    def run_in_executor(self, executor, function, *args):
        """A thread would finish at a moment that the seed does not decide."""

        async def inline():
            return function(*args)

        return self.create_task(inline())


class World:
    def __init__(self, scenario, seed, sabotage):
        self.seed, self.sabotage, self.trace = seed, sabotage, []
        self.rng = rng = random.Random(f"{scenario} {seed}")
        self.clock = _Clock()
        self.oracle = Oracle(self.note)
        self.backend = Backend(self)
        self.store = turnplan.open_store("memory:")
        self.release = Release()
        self.workers = [Worker(self), Worker(self)]
        self.crash_rate = rng.choice([0, 0.03, 0.1])
        self.failure_rate = rng.choice([0, 0.3, 0.6])
        self.redeploy_rate = rng.choice([0, 0.1, 0.25])
        self.fuse = math.inf
        """So many chances to crash go by before one that is certain."""

    def run(self, work):
        logging.disable(logging.WARNING)  # Each fault of a tool is logged.
        try:
            with asyncio.Runner(loop_factory=lambda: _VirtualLoop(self.clock)) as runner:
                runner.run(work)
        finally:
            logging.disable(logging.NOTSET)

    def note(self, line):
        self.trace.append(f"{self.clock.now:8.2f}  {line}")

    def chance(self, rate):
        return self.rng.random() < rate

    async def wait(self, *longest):
        """Let time pass, up to one of these numbers of seconds."""
        await asyncio.sleep(self.rng.choice(longest) * self.rng.uniform(0.1, 1))

    def calm_down(self):
        self.note("the faults stop")
        self.crash_rate = self.failure_rate = self.redeploy_rate = 0
        self.fuse = math.inf

    def maybe_redeploy(self):
        if self.chance(self.redeploy_rate):
            self.release = replace(self.release, **self.rng.choice(CHANGES))
            self.note(f"redeploy: {self.release}")
            for worker in list(self.workers):
                worker.die()

    def request(self):
        return Request(self.rng.choice(self.workers))


@dataclass
class Request:
    """One delivery to one worker. Tools get it as their `deps`."""

    worker: "Worker"
    wrote: bool = False

    async def outcome(self, work):
        """What the work returns, or None if the worker dies first."""
        task = asyncio.create_task(work)
        self.worker.tasks.append(task)
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()


class Worker:
    """A process, and the store as that process reaches it. Once dead, it has no more effects."""

    def __init__(self, world):
        self.world, self.release = world, world.release
        self.tasks, self.dead = [], False
        self.app = None
        """Its own engine, agent or solver."""
        self.hold, self.delete = world.store.hold, world.store.delete

    @property
    def tools(self):
        tools = tools_of(self.release)
        return self.world.sabotage(tools) if self.world.sabotage else tools

    def die(self):
        self.dead = True
        self.world.workers[self.world.workers.index(self)] = Worker(self.world)
        for task in self.tasks:
            task.cancel()

    def may_crash(self, when, rate=None):
        world = self.world
        if not self.dead:
            if world.fuse == 0 or world.chance(rate or world.crash_rate):
                world.note(f"    crash {when}")
                self.die()
            world.fuse -= 1
        if self.dead:
            raise asyncio.CancelledError

    async def load(self, key):
        await self.world.wait(0.05)
        self.may_crash(f"at a look at {key}")
        return await self.world.store.load(key)

    async def events(self, key, after, limit):
        self.may_crash(f"at a look at the events of {key}")
        return await self.world.store.events(key, after, limit)

    async def find(self, key, event_id):
        self.may_crash(f"at a look for an event of {key}")
        return await self.world.store.find(key, event_id)

    async def commit(self, key, *change):
        """It takes no time, so that a question is made, stored and shown at one and the same moment."""
        self.may_crash(f"before a commit to {key}")
        version = await self.world.store.commit(key, *change)
        self.may_crash(f"after a commit to {key}")
        return version
