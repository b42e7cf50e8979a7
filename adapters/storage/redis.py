"""A store in Redis."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

from ...domain.errors import SetupError
from ...domain.records import check_format
from ..shared.extras import needs_extra
from ..shared.per_loop import PerLoop
from . import redis_scripts as scripts
from .codec import write_name
from .database import Change, Row
from .leased import CONNECTIONS, LEASE_SECONDS, TIMEOUT_SECONDS, LeasedStore
from .retrying import hide_password

with needs_extra("redis"):
    from redis import asyncio as redis
    from redis import exceptions
    from redis.asyncio.retry import Retry
    from redis.backoff import NoBackoff

__all__ = ["RedisStore"]

_SCHEMA_KEY = "turnplan:schema"
_SCHEMA_VERSION = 1


class RedisStore(LeasedStore):
    """Takes a `redis://`, `rediss://` or `unix://` URL of one primary, not of a cluster."""

    def __init__(
        self,
        url: str,
        namespace: str = "default",
        *,
        connections: int = CONNECTIONS,
        lease: float = LEASE_SECONDS,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        super().__init__(_Redis(url, namespace), url, connections=connections, lease=lease, timeout=timeout)


def _client_of(url: str) -> Any:
    try:
        # `RetryingDatabase` repeats: `commit` has to know when a write may have been sent twice.
        return redis.Redis.from_url(  # pyright: ignore[reportUnknownMemberType]
            url, decode_responses=True, retry=Retry(NoBackoff(), 0), socket_timeout=None
        )
    except ValueError as error:
        raise SetupError(hide_password(url, f"{url} is not a Redis URL: {error}")) from None


@cache
def _digest(script: str) -> str:
    return hashlib.sha1(script.encode(), usedforsecurity=False).hexdigest()


class _Redis:
    errors: tuple[type[Exception], ...] = (exceptions.RedisError, OSError)

    def __init__(self, url: str, namespace: str) -> None:
        # With its colons escaped, a namespace cannot run on into a key.
        self._prefix = "turnplan:" + write_name(namespace).replace(":", "\\:") + ":"
        self._clients = PerLoop[Any](lambda: _client_of(url))
        self._schema_is_checked = False

    def may_pass(self, error: Exception) -> bool:
        broken = isinstance(error, exceptions.ConnectionError | exceptions.TimeoutError | OSError)
        return broken and not isinstance(error, exceptions.AuthenticationError)

    async def acquire(self, key: str, holder: str, seconds: float, event_id: str) -> Row | None:
        found = await self._run(scripts.ACQUIRE, key, holder, seconds, _field(event_id))
        return Row(*found) if found else None

    async def renew(self, key: str, holder: str, seconds: float) -> None:
        await self._run(scripts.RENEW, key, holder, seconds)

    async def release(self, key: str, holder: str) -> None:
        await self._run(scripts.RELEASE, key, holder)

    async def read(self, key: str) -> Row | None:
        return Row(*await self._run(scripts.READ, key))

    async def write(self, key: str, change: Change) -> bool:
        events = [part for event in change.events for part in (_field(event.id), event.body)]
        head = (
            change.expected_version,
            change.holder or "",
            change.stamp,
            change.state,
            int(change.releases),
        )
        return bool(await self._run(scripts.WRITE, key, *head, *events))

    async def events(self, key: str, after: int, limit: int) -> Sequence[tuple[int, str]]:
        bodies: list[str] = await self._run(scripts.EVENTS, key, after, after + limit - 1)
        return list(enumerate(bodies, after + 1))

    async def find(self, key: str, event_id: str) -> tuple[int, str] | None:
        found = await self._run(scripts.FIND, key, _field(event_id))
        return (found[0], found[1]) if found else None

    async def clear(self, key: str, holder: str) -> bool:
        return bool(await self._run(scripts.CLEAR, key, holder))

    async def delete(self, key: str) -> None:
        await self._run(scripts.DELETE, key)

    async def expire(self, seconds: float, limit: int) -> int:
        return await self._run(scripts.EXPIRE, "", seconds, limit)

    async def close(self) -> None:
        await self._clients.aclose()

    async def _run(self, script: str, key: str, *values: str | float) -> Any:
        client = await self._clients.get()
        if not self._schema_is_checked:
            await _check_schema(client)
            self._schema_is_checked = True
        try:
            return await client.evalsha(_digest(script), 1, self._prefix, key, *values)
        except exceptions.NoScriptError:
            return await client.eval(script, 1, self._prefix, key, *values)


async def _check_schema(client: Any) -> None:
    await client.setnx(_SCHEMA_KEY, _SCHEMA_VERSION)
    found = await client.get(_SCHEMA_KEY)
    check_format(int(found) if found.isdigit() else None, _SCHEMA_VERSION, "schema")


def _field(event_id: str | None) -> str:
    """Marked, so that an empty id differs from none."""
    return "" if event_id is None else f"#{event_id}"
