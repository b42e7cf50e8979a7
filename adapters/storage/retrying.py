"""Calls to a database: a bounded number at once, with a time limit, repeated through an outage."""

import asyncio
import random
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import ParamSpec, TypeVar
from urllib.parse import unquote

from ...domain.errors import StoreError
from .database import Database
from .queues import Queues

P = ParamSpec("P")
T = TypeVar("T")

_FIRST_CONTACT_SECONDS = 1.0  # A database that has never answered is more likely mistyped than restarting.

# Greedy up to the last @, since people forget to escape the @ and / in a password.
_PASSWORDS = re.compile(r"://[^:/]*:(.+)@|password=([^&]+)", re.DOTALL)


def pauses(longest: float) -> Iterator[float]:
    """Growing and uneven, so that workers do not come back in step."""
    pause = 0.002
    while True:
        yield pause * random.uniform(0.5, 1)
        pause = min(pause * 2, longest)


class RetryingDatabase:
    def __init__(self, database: Database, url: str, *, width: int, timeout: float) -> None:
        self._database = database
        self._url = url
        self._timeout = timeout
        self._slots = Queues(width)
        self._has_answered = False
        self._timed_out_at = 0.0

    async def call(self, operation: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
        started = time.monotonic()
        patience = self._timeout if self._has_answered else _FIRST_CONTACT_SECONDS
        pause = pauses(longest=0.25)
        while True:
            try:
                async with self._slots.place():
                    if self._timed_out_at > started:  # Or each queued call would wait out a limit of its own.
                        raise self._failure("it is not answering")
                    async with asyncio.timeout(self._timeout):
                        result = await operation(*args, **kwargs)
            except TimeoutError:
                self._timed_out_at = time.monotonic()
                raise self._failure(f"it did not answer in {self._timeout:g} seconds") from None
            except self._database.errors as error:
                if not self._database.may_pass(error) or time.monotonic() - started > patience:
                    # Not chained: the driver's own error may quote the password.
                    raise self._failure(" ".join(str(error).split())) from None
            else:
                self._has_answered = True
                return result
            await asyncio.sleep(next(pause))

    def _failure(self, cause: str) -> StoreError:
        return StoreError(hide_password(self._url, f"The store at {self._url} failed: {cause}"))


def hide_password(url: str, text: str) -> str:
    """`text` without the URL's password, or any piece that a driver may have mistaken for a host or port."""
    passwords = [password for found in _PASSWORDS.findall(url) for password in found]
    pieces = {piece for password in passwords for piece in re.split(r"[@/:?#]", password) if len(piece) > 2}
    secrets = {form for secret in {*passwords, *pieces} for form in (secret, unquote(secret)) if form}
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return text
