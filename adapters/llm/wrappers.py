"""Wrappers that ask a model again, or ask another. The SDKs' own retries are off, so none multiply."""

import asyncio
import logging
import random
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, aclosing

from ...application.model import stream_of
from ...domain.errors import LLMError, SetupError
from ...domain.messages import Delta, LLMReply, LLMRequest
from ...ports.closing import close
from ...ports.llm import LLM, Capabilities, capabilities_of, model_of, provider_of, sampling_of, timeout_of
from ..shared.closing import Closing

_log = logging.getLogger(__name__)


class Wrapper(Closing):
    """Has the names, capabilities and settings of the model inside, and closes it."""

    def __init__(self, llm: LLM) -> None:
        self.llm = llm
        self.capabilities = capabilities_of(llm)
        self.model = model_of(llm) or type(llm).__name__
        self.provider = provider_of(llm) or "custom"
        self.sampling = sampling_of(llm)
        self.timeout = timeout_of(llm)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.provider}:{self.model}>"

    async def aclose(self) -> None:
        await close(self.llm)


class _Recovering(Wrapper, ABC):
    """After an error, the request goes to whichever model `_next` gives."""

    @abstractmethod
    async def _next(self, errors: Sequence[LLMError]) -> LLM:
        """The model to ask after these errors. It raises if there is none."""

    async def complete(self, request: LLMRequest) -> LLMReply:
        llm, errors = self.llm, list[LLMError]()
        while True:
            try:
                return await llm.complete(request)
            except LLMError as error:
                errors.append(error)
            llm = await self._next(errors)

    async def stream(self, request: LLMRequest) -> AsyncGenerator[Delta | LLMReply]:
        """Once a piece has been passed on it cannot be taken back, so a later error is raised."""
        llm, errors, started = self.llm, list[LLMError](), False
        while True:
            try:
                async with aclosing(stream_of(llm, request)) as pieces:
                    async for piece in pieces:
                        started = True
                        yield piece
                return
            except LLMError as error:
                if started:
                    raise
                errors.append(error)
            llm = await self._next(errors)


class Retrying(_Recovering):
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

    async def _next(self, errors: Sequence[LLMError]) -> LLM:
        error, seconds = errors[-1], errors[-1].retry_after
        if not error.retryable or len(errors) > self._retries or (seconds or 0) > self._longest_wait:
            raise error
        if seconds is None:
            # The jitter keeps requests that failed together from coming back together.
            jitter = random.uniform(0.75, 1)
            seconds = min(self._first_wait * 2 ** (len(errors) - 1), self._longest_wait) * jitter
        _log.info("A request to %s failed (%s); trying again in %.1f s.", self.model, error.kind, seconds)
        await self._sleep(seconds)
        return self.llm


class Fallback(_Recovering):
    """Ask each model in turn until one answers. It can do what all of them can."""

    def __init__(self, first: LLM, *others: LLM) -> None:
        super().__init__(first)
        self._llms = (first, *others)
        self.timeout = sum(timeout_of(llm) or 0 for llm in self._llms) or None
        each = [capabilities_of(llm) for llm in self._llms]
        self.capabilities = Capabilities(
            tools=all(can.tools for can in each),
            response_schema=all(can.response_schema for can in each),
            stop=all(can.stop for can in each),
        )

    async def aclose(self) -> None:
        async with AsyncExitStack() as stack:
            for llm in self._llms:
                stack.push_async_callback(close, llm)

    async def _next(self, errors: Sequence[LLMError]) -> LLM:
        _log.warning("Model %d of %d failed (%s).", len(errors), len(self._llms), errors[-1].kind)
        if len(errors) == len(self._llms):
            raise _all_failed(errors) from errors[-1]
        return self._llms[len(errors)]


def _all_failed(errors: Sequence[LLMError]) -> LLMError:
    """Of the errors, the one that is soonest worth retrying gives the kind."""
    best = min(errors, key=lambda error: (not error.retryable, error.retry_after or 0))
    reasons = " ".join(f"({number}) {error}" for number, error in enumerate(errors, 1))
    message = f"Every model failed. {reasons}"
    return LLMError(message, kind=best.kind, retryable=best.retryable, retry_after=best.retry_after)
