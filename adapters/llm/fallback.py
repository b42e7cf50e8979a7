"""Another model for when the first one fails."""

import logging
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing

from ...application.model import stream_of
from ...domain.errors import LLMError
from ...domain.messages import Delta, LLMReply, LLMRequest
from ...ports.closing import close
from ...ports.llm import LLM, Capabilities, capabilities_of, timeout_of
from .wrapper import Wrapper

_log = logging.getLogger(__name__)


class Fallback(Wrapper):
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

    async def complete(self, request: LLMRequest) -> LLMReply:
        errors: list[LLMError] = []
        for llm in self._llms:
            try:
                return await llm.complete(request)
            except LLMError as error:
                self._note(error, errors)
        raise _all_failed(errors) from errors[-1]

    async def stream(self, request: LLMRequest) -> AsyncGenerator[Delta | LLMReply]:
        """Once a piece has been passed on, no other model can take over."""
        errors: list[LLMError] = []
        started = False
        for llm in self._llms:
            try:
                async with aclosing(stream_of(llm, request)) as pieces:
                    async for piece in pieces:
                        started = True
                        yield piece
                return
            except LLMError as error:
                if started:
                    raise
                self._note(error, errors)
        raise _all_failed(errors) from errors[-1]

    async def aclose(self) -> None:
        async with AsyncExitStack() as stack:
            for llm in self._llms:
                stack.push_async_callback(close, llm)

    def _note(self, error: LLMError, errors: list[LLMError]) -> None:
        errors.append(error)
        _log.warning("Model %d of %d failed (%s).", len(errors), len(self._llms), error.kind)


def _all_failed(errors: list[LLMError]) -> LLMError:
    """Of the errors, the one that is soonest worth retrying gives the kind."""
    best = min(errors, key=lambda error: (not error.retryable, error.retry_after or 0))
    reasons = " ".join(f"({number}) {error}" for number, error in enumerate(errors, 1))
    return LLMError(
        f"Every model failed. {reasons}",
        kind=best.kind,
        retryable=best.retryable,
        retry_after=best.retry_after,
    )
