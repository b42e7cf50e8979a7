import asyncio
import json
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace

import pytest

from turnplan.adapters.testing.store_contract import check_store
from turnplan.ports import Record, StaleVersion


class Plain:
    """The five methods, as a user would write them."""

    def __init__(self):
        self.locks, self.records, self.logs = defaultdict(asyncio.Lock), {}, defaultdict(list)

    def hold(self, key):
        return self.locks[key]

    async def load(self, key):
        version, text = self.records.get(key, (0, None))
        return Record(version, json.loads(text)) if version else None

    async def commit(self, key, expected_version, state, events):
        if self.version(key) != expected_version:
            raise StaleVersion(key)
        return self.write(key, expected_version + 1, state, events)

    async def events(self, key, after, limit):
        return [replace(event, seq=n) for n, event in enumerate(self.logs[key], 1)][after : after + limit]

    async def delete(self, key):
        self.records.pop(key, None)
        self.logs.pop(key, None)

    def version(self, key):
        return self.records.get(key, (0,))[0]

    def write(self, key, version, state, events):
        self.records[key] = version, json.dumps(state)
        self.logs[key] += events
        return version


class NoLock(Plain):
    def hold(self, key):
        return nullcontext()


class OneLock(Plain):
    def hold(self, key):
        return self.locks[""]


class LastWriteWins(Plain):
    async def commit(self, key, expected_version, state, events):
        return self.write(key, self.version(key) + 1, state, events)


class ChecksTooEarly(Plain):
    async def commit(self, key, expected_version, state, events):
        if self.version(key) != expected_version:
            raise StaleVersion(key)
        await asyncio.sleep(0)
        return self.write(key, expected_version + 1, state, events)


class KeepsTheLog(Plain):
    async def delete(self, key):
        self.records.pop(key, None)


class RoundsNumbers(Plain):
    def write(self, key, version, state, events):
        return super().write(key, version, json.loads(json.dumps(state), parse_int=float), events)


class PagesFromZero(Plain):
    async def events(self, key, after, limit):
        return await super().events(key, max(after - 1, 0), limit)


async def test_a_store_with_only_the_five_methods_passes_and_is_left_empty():
    store = Plain()

    async def factory():
        return store

    await check_store(factory)
    assert store.records == {}


@pytest.mark.parametrize(
    ("store", "rule"),
    [
        (NoLock, "one holder at a time"),
        (OneLock, "delays neither other keys"),
        (LastWriteWins, "raises StaleVersion"),
        (ChecksTooEarly, "exactly one is made"),
        (KeepsTheLog, "removes the state and the log"),
        (RoundsNumbers, "comes back as it was"),
        (PagesFromZero, "choose a page"),
    ],
)
async def test_a_faulty_store_is_told_which_rule_it_breaks(store, rule):
    with pytest.raises(AssertionError, match=rule):
        await check_store(store, seconds=1)


async def test_workers_that_share_data_but_not_locks_fail():
    shared = Plain()

    def worker():
        store = Plain()
        store.records, store.logs = shared.records, shared.logs
        return store

    with pytest.raises(AssertionError, match="Two holders overlapped"):
        await check_store(worker)
