"""The contract of a `Store`."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

from ...domain.errors import StaleVersion
from ...domain.records import CONVERSATION, Event, Listed, Place, Status, Statuses
from ...ports.store import AppendingStore, FindingStore, ListingStore, Store, lister_of, takes_statuses
from .contract import Built, built, check_rules, expect

_AWKWARD: dict[str, Any] = {
    "text": "退款 🙂 \x00 \ud800 \\u0000 ' \" %s \n",
    "numbers": [2**64 + 1, -(10**30), 0.1, 1e-300, 19.99, 1.0, True],
    "empty": [{}, [], "", None],
}


async def check_store(factory: Callable[[], Built[Store]], *, seconds: float = 10) -> None:
    """Raise an AssertionError that lists every rule the store breaks. Each rule has `seconds` to finish.

    `factory` is called twice. If both stores see the same data, they are tested as two workers.
    Only keys that the check makes up are touched, and they are deleted again.
    """
    async with AsyncExitStack() as cleanup:
        store, other = [await cleanup.enter_async_context(built(factory())) for _ in range(2)]
        trial = _Rules(store, other)
        cleanup.push_async_callback(trial.tidy)
        if not await trial.shares_data():
            trial.other = store
        can_list = lister_of(store) is not None and takes_statuses(store)
        listing = [_ListingRules(store, trial.other, trial.keys)] if can_list else []
        await check_rules("Store", trial, *listing, seconds=seconds)


async def _commits(store: Store, key: str, version: int, label: str) -> bool:
    try:
        await store.commit(key, version, label, [Event(label)])
    except StaleVersion:
        return False
    return True


@dataclass
class _Trial:
    store: Store
    other: Store
    keys: list[str] = field(default_factory=list[str])

    def _new_key(self, name: str | None = None) -> str:
        self.keys.append(name or f"contract:{secrets.token_hex(8)}")
        return self.keys[-1]

    async def shares_data(self) -> bool:
        with suppress(Exception):  # The rules will say what is wrong.
            await self.store.commit(key := self._new_key(), 0, {}, [])
            return await self.other.load(key) is not None
        return False

    async def _expect_stored(self, key: str, version: int, state: object, kinds: list[str]) -> None:
        record, events = await self.other.load(key), await self.other.events(key, 0, 100)
        found = (record.version, record.state) if record else (0, None)
        expect(found == (version, state), f"Expected {(version, state)!r:.200}, and loaded {found!r:.200}.")
        logged = [event.kind for event in events]
        expect(logged == kinds, f"Expected the events {kinds}, and found {logged}.")

    async def tidy(self) -> None:
        for key in self.keys:
            with suppress(Exception):
                await self.store.delete(key)


class _Rules(_Trial):
    async def starts_empty(self) -> None:
        """An unknown key has no record and no events, even while it is held."""
        key = self._new_key()
        async with self.store.hold(key):
            expect(await self.store.load(key) is None, "It loaded a record.")
        await self._expect_stored(key, 0, None, [])

    async def counts_commits(self) -> None:
        """Each commit replaces the state, appends its events and returns the next version."""
        key = self._new_key()
        versions = [await self.store.commit(key, 0, {"a": 1}, [Event("a"), Event("b")])]
        async with self.store.hold(key):
            versions.append(await self.store.commit(key, 1, {"b": 2}, []))
            versions.append(await self.store.commit(key, 2, {"c": 3}, [Event("c")]))
        expect(versions == [1, 2, 3], f"It returned {versions}.")
        await self._expect_stored(key, 3, {"c": 3}, ["a", "b", "c"])

    async def refuses_stale_commits(self) -> None:
        """A commit with any other than the stored version raises StaleVersion and writes nothing."""
        key, unknown = self._new_key(), self._new_key()
        await self.store.commit(key, 0, "first", [Event("a")])
        await self.store.commit(key, 1, "second", [])
        for target, version in ((key, 0), (key, 1), (key, 3), (unknown, 1)):
            expect(not await _commits(self.other, target, version, "stale"), f"It took version {version}.")
        await self._expect_stored(key, 2, "second", ["a"])
        await self._expect_stored(unknown, 0, None, [])

    async def has_one_winner(self) -> None:
        """Of several commits to one version at the same moment, exactly one is made."""
        key, winners = self._new_key(), list[str]()
        for version in range(2):
            stores = [self.store, self.other] * 4
            commits = (_commits(store, key, version, str(n)) for n, store in enumerate(stores))
            won = await asyncio.gather(*commits)
            expect(sum(won) == 1, f"{sum(won)} were made.")
            winners.append(str(won.index(True)))
        await self._expect_stored(key, 2, winners[-1], winners)

    async def keeps_values_exact(self) -> None:
        """Any JSON comes back as it was, in a state and in an event, with the event's id and format."""
        key, event = self._new_key(), Event("种类", _AWKWARD, id="消息 1", format=7)
        await self.store.commit(key, 0, _AWKWARD, [event])
        await self._expect_stored(key, 1, _AWKWARD, ["种类"])
        found = list(await self.other.events(key, 0, 1))
        expect(found == [replace(event, seq=1)], f"The event came back as {found!r}.")
        record = await self.other.load(key)
        flags = [value["numbers"][-1] for value in (record and record.state, found[0].data) if value]
        expect(all(flag is True for flag in flags), f"true came back as {flags}.")

    async def keeps_long_values(self) -> None:
        """A long state, a long event and a long key are kept whole."""
        stem, text = self._new_key() + "k" * 230, "长 text " * 15_000
        for end in "ab":
            await self.store.commit(key := self._new_key(stem + end), 0, text + end, [Event("e", text)])
            await self._expect_stored(key, 1, text + end, ["e"])
            expect((await self.other.events(key, 0, 1))[0].data == text, "The event was changed.")

    async def commits_all_or_nothing(self) -> None:
        """A commit that fails part of the way through leaves neither its state nor any of its events."""
        key = self._new_key()
        await self.store.commit(key, 0, "first", [Event("a")])
        endless: list[object] = []
        endless.append(endless)
        try:
            await self.store.commit(key, 1, "second", [Event("b"), Event("c", endless)])
        except Exception:
            await self._expect_stored(key, 1, "first", ["a"])

    async def keeps_copies(self) -> None:
        """Changing a value after it was committed or loaded does not change the store."""
        key, state = self._new_key(), [1]
        await self.store.commit(key, 0, state, [])
        state.append(2)
        if record := await self.store.load(key):
            record.state.append(3)
        await self._expect_stored(key, 1, [1], [])

    async def pages_events(self) -> None:
        """Events are numbered from 1 across commits, and `after` and `limit` choose a page."""
        key = self._new_key()
        for version in range(3):
            await self.store.commit(key, version, {}, [Event("e", version * 4 + n) for n in range(1, 5)])
        for after, limit in ((0, 100), (0, 5), (8, 3), (11, 5), (12, 5), (3, 0)):
            page = [(event.seq, event.data) for event in await self.other.events(key, after, limit)]
            wanted = [(n, n) for n in range(1, 13)][after : after + limit]
            expect(page == wanted, f"With after={after} and limit={limit} it gave {page}.")

    async def keeps_keys_apart(self) -> None:
        """Keys are exact text, and deleting one leaves those that resemble it."""
        stem = self._new_key()
        ends = ("a", "A", "a ", "a:log", "%", "_", "*", "/../a", "'", "客户")
        keys = [self._new_key(stem + end) for end in ends]
        for number, key in enumerate(keys):
            await self.store.commit(key, 0, number, [Event(str(number))])
        await self.store.delete(stem)
        for number, key in enumerate(keys):
            await self._expect_stored(key, 1, number, [str(number)])
            await self.store.delete(key)

    async def deletes(self) -> None:
        """Deleting removes the state and the log, may be repeated, and lets the key start again."""
        key = self._new_key()
        await self.store.commit(key, 0, "old", [Event("old")])
        async with self.store.hold(key):
            await self.store.delete(key)
        await self._expect_stored(key, 0, None, [])
        await self.store.delete(key)
        await self.store.commit(key, 0, "new", [Event("new")])
        await self._expect_stored(key, 1, "new", ["new"])
        expect((await self.other.events(key, 0, 1))[0].seq == 1, "The log did not start again at 1.")

    async def has_one_holder(self) -> None:
        """A key has one holder at a time, who sees all that earlier holders committed."""
        key = self._new_key()

        async def take_a_turn(store: Store) -> bool:
            async with store.hold(key):
                record = await store.load(key)
                await asyncio.sleep(0.01)
                return await _commits(store, key, record.version if record else 0, "turn")

        made = await asyncio.gather(*(take_a_turn(store) for store in [self.store, self.other] * 4))
        expect(all(made), "Two holders overlapped.")

    async def holds_through_commits(self) -> None:
        """A hold lasts until its holder leaves, however often that commits."""
        key, inside = self._new_key(), list[Store]()

        async def work(store: Store) -> None:
            async with store.hold(key):
                inside.append(store)
                for _ in range(3):
                    record = await store.load(key)
                    await store.commit(key, record.version if record else 0, {}, [Event("e")])
                    await asyncio.sleep(0.01)
                    expect(len(inside) == 1, "A second holder came in.")
                inside.pop()

        for failure in await asyncio.gather(work(self.store), work(self.other), return_exceptions=True):
            if failure:
                raise failure

    async def holds_to_append(self) -> None:
        """`hold_to_append` has one holder at a time, until that commits events."""
        if not hasattr(self.store, "hold_to_append"):
            return
        key = self._new_key()

        async def append(store: Store, label: str) -> bool:
            async with cast(AppendingStore, store).hold_to_append(key, label):
                record = await store.load(key)
                with suppress(StaleVersion):
                    version = await store.commit(key, record.version if record else 0, {}, [])
                    await asyncio.sleep(0.01)
                    return await _commits(store, key, version, label)
                return False

        made = await asyncio.gather(*map(append, [self.store, self.other] * 2, "abcd"))
        expect(all(made), "Two holders overlapped.")

    async def holds_keys_separately(self) -> None:
        """Holding keys, however many, delays neither other keys nor readers."""
        async with AsyncExitStack() as holds:
            for _ in range(30):
                await holds.enter_async_context(self.store.hold(key := self._new_key()))
                await self.other.load(key)
            async with self.other.hold(key := self._new_key()):
                await self.other.commit(key, 0, {}, [])

    async def lets_go(self) -> None:
        """A holder's error passes through and frees the key, as does cancelling a holder or a waiter."""
        key, entered = self._new_key(), asyncio.Event()
        with suppress(LookupError):
            async with self.store.hold(key):
                raise LookupError
            expect(False, "The error was swallowed.")

        async def hold_for_ever() -> None:
            async with self.store.hold(key):
                entered.set()
                await asyncio.Event().wait()

        tasks = [asyncio.create_task(hold_for_ever()) for _ in range(2)]
        try:
            await entered.wait()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        async with self.other.hold(key):
            pass

    async def finds_events(self) -> None:
        """`find` gives the event with that id under that key, until the key is deleted."""
        if not hasattr(self.store, "find"):
            return
        key, store = self._new_key(), self.store
        find = cast(FindingStore, self.other).find
        await store.commit(key, 0, {}, [Event("a", id="m1"), Event("b"), Event("c", 3, id="m2")])
        found = [await find(key, "m2"), await find(key, "m3"), await find(self._new_key(), "m2")]
        await store.delete(key)
        await store.commit(key, 0, {}, [Event("d")])
        found.append(await find(key, "m1"))
        expect(found == [Event("c", 3, id="m2", seq=3), None, None, None], f"It gave {found}.")


class _ListingRules(_Trial):
    """Each rule uses times of its own in the next century, so that real conversations do not come between."""

    def _new_time(self) -> int:
        return 5 * 10**15 + secrets.randbelow(10**12) * 10

    async def _put(self, label: str, statuses: Statuses | None, key: str = "", version: int = 0) -> str:
        key = key or self._new_key(f"{CONVERSATION}contract:{secrets.token_hex(8)}")
        await cast(ListingStore, self.store).commit(key, version, label, [], statuses=statuses)
        return key

    async def _expect_listed(self, status: Status, time: int, labels: list[str]) -> None:
        lister = cast(ListingStore, self.other)
        entries = await lister.listed(status, Place(time - 1, ""), 20, newest_first=False)
        found = [entry.record.state for entry in entries if entry.statuses[status] < time + 9]
        expect(found == labels, f"Expected {labels} to be listed as {status}, and found {found}.")

    async def _unlisted(self, label: str) -> list[Listed]:
        entries = await cast(ListingStore, self.other).unlisted(100_000)
        return [entry for entry in entries if entry.record.state == label]

    async def lists_with_the_commit(self) -> None:
        """A commit puts a key on exactly its `statuses`, a stale one on none, and deleting takes it off."""
        time = self._new_time()
        key = await self._put("a", {"all": time, "waiting": time})
        await self._expect_listed("waiting", time, ["a"])
        await self._put("b", {"all": time, "taken": time + 1}, key, 1)
        with suppress(StaleVersion):
            await self._put("stale", {"waiting": time}, key, 1)
        await self._expect_listed("waiting", time, [])
        await self._expect_listed("taken", time, ["b"])
        await self._expect_listed("all", time, ["b"])
        async with self.store.hold(key):
            await self.store.delete(key)
            await self._expect_listed("all", time, [])

    async def pages_lists(self) -> None:
        """A list is in order of time, and paging either way gives each key once, also among equal times."""
        time, lister = self._new_time(), cast(ListingStore, self.other)
        for label, offset in zip("dabce", (2, 0, 1, 1, 3), strict=True):
            await self._put(label, {"failed": time + offset})
        for newest_first, start in ((False, time - 1), (True, time + 9)):
            place, found = Place(start, ""), ""
            for limit in (2, 1, 2):
                page = await lister.listed("failed", place, limit, newest_first=newest_first)
                place = page[-1].place_in("failed")
                found += "".join(entry.record.state for entry in page)
            expect((found[::-1] if newest_first else found) in ("abcde", "acbde"), f"It gave {found}.")

    async def lists_later(self) -> None:
        """A conversation committed without `statuses` is `unlisted`, until `relist` names its version."""
        time, lister = self._new_time(), cast(ListingStore, self.store)
        key = await self._put(label := str(time), None)
        await self._put(label, None, self._new_key())
        entries = await self._unlisted(label)
        expect(len(entries) == 1, f"Of a conversation and another key, {len(entries)} were unlisted.")
        await self._put(label, None, key, 1)
        await lister.relist(entries[0].name, 1, {"waiting": time})
        await self._expect_listed("waiting", time, [])
        await lister.relist(entries[0].name, 2, {"waiting": time})
        await self._expect_listed("waiting", time, [label])
        await self._expect_stored(key, 2, label, [])
        expect(not await self._unlisted(label), "It was still unlisted.")
        await self._put(label, None, key, 2)
        await self._expect_listed("waiting", time, [label])
        expect(await self._unlisted(label), "It was not unlisted by its next commit.")
