"""A model that says what it is told to, for tests and examples."""

import inspect
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import TypeAlias, cast

from ...domain.errors import LLMError, SetupError
from ...domain.messages import Delta, LLMReply, LLMRequest, RawCall
from ...ports.llm import Capabilities
from ..shared.closing import Closing

Said: TypeAlias = str | RawCall | LLMReply | BaseException
Line: TypeAlias = Said | Callable[[LLMRequest], Said | Awaitable[Said]]

_PIECE = 8


class ScriptedLLM(Closing):
    """Gives one line of its script for each request, and keeps the requests in `requests`.

    A line is a text, a `RawCall`, an `LLMReply`, an exception to raise, or a function of the request that
    gives one of these. A function in place of the whole script answers every request.
    """

    provider = model = "scripted"

    def __init__(
        self, script: Iterable[Line] | Line = (), *, capabilities: Capabilities | None = None
    ) -> None:
        self.capabilities = capabilities or Capabilities(tools=True, response_schema=True, stop=True)
        self.requests: list[LLMRequest] = []
        self._always = script if callable(script) else None
        several = hasattr(script, "__iter__") and not isinstance(script, str)
        self._lines = deque(cast(Iterable[Line], script if several else [script]))

    async def complete(self, request: LLMRequest) -> LLMReply:
        self.requests.append(request)
        if not self._lines:
            raise LLMError(f"The script has no reply left for request {len(self.requests)}. Add one.")
        line = self._always or self._lines.popleft()
        said = line(request) if callable(line) else line
        return _reply(await said if inspect.isawaitable(said) else said)

    async def stream(self, request: LLMRequest) -> AsyncIterator[Delta | LLMReply]:
        reply = await self.complete(request)
        if reply.reasoning:
            yield Delta(reasoning=reply.reasoning)
        for start in range(0, len(reply.text), _PIECE):
            yield Delta(reply.text[start : start + _PIECE])
        yield reply


def _reply(said: object) -> LLMReply:
    match said:
        case LLMReply():
            return said
        case str():
            return LLMReply(said, finish_reason="stop")
        case RawCall():
            return LLMReply(tool_calls=(said,), finish_reason="tool_calls")
        case BaseException():
            raise said
        case _:
            raise SetupError(
                f"A script holds texts, calls, replies, functions or exceptions, not {said!r:.100}."
            )
