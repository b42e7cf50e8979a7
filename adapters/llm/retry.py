"""The one retry policy. The SDKs' own retries are off, so the attempts never multiply."""

import asyncio
import logging
import random
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from ...application.model import stream_of
from ...domain.errors import LLMError, SetupError
from ...domain.messages import Delta, LLMReply, LLMRequest
from ...ports.llm import LLM
from .wrapper import Wrapper

_log = logging.getLogger(__name__)


class Retrying(Wrapper):
    """Send a request again after an error that may pass.

    It waits as long as the server asks, and otherwise for `first_wait` seconds, doubled each time.
    If the server asks for more than `longest_wait`, the error is raised at once with its `retry_after`.
    """

    def __init__(
        self,
        llm: LLM,
        *,
        retries: int = 2,
        first_wait: float = 0.5,
        longest_wait: float = 60,
        sleep: Callable[[float], Awaitable[object]] = asyncio.sleep,
    ) -> None:
        if type(retries) is not int or retries < 0:
            raise SetupError(f"retries is a whole number, 0 or more, not {retries!r}.")
        super().__init__(llm.llm if isinstance(llm, Retrying) else llm)  # A new policy replaces the old.
        self._retries = retries
        self._first_wait = first_wait
        self._longest_wait = longest_wait
        self._sleep = sleep

    async def complete(self, request: LLMRequest) -> LLMReply:
        failures = 0
        while True:
            try:
                return await self.llm.complete(request)
            except LLMError as error:
                failures += 1
                if not await self._waited(error, failures):
                    raise

    async def stream(self, request: LLMRequest) -> AsyncGenerator[Delta | LLMReply]:
        """Once a piece has been passed on it cannot be taken back, so a later error is raised."""
        failures, started = 0, False
        while True:
            try:
                async with aclosing(stream_of(self.llm, request)) as pieces:
                    async for piece in pieces:
                        started = True
                        yield piece
                return
            except LLMError as error:
                failures += 1
                if started or not await self._waited(error, failures):
                    raise

    async def _waited(self, error: LLMError, failures: int) -> bool:
        if not error.retryable or failures > self._retries or (error.retry_after or 0) > self._longest_wait:
            return False
        seconds = error.retry_after
        if seconds is None:
            # The jitter keeps requests that failed together from coming back together.
            seconds = min(self._first_wait * 2 ** (failures - 1), self._longest_wait) * random.uniform(
                0.75, 1
            )
        _log.info("A request to %s failed (%s); trying again in %.1f s.", self.model, error.kind, seconds)
        await self._sleep(seconds)
        return True
