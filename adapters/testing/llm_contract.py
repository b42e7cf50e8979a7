"""What the rest of the library relies on in an LLM adapter."""

import asyncio
import copy
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ...domain.errors import LLMError
from ...domain.jsonvalue import Json
from ...domain.messages import Delta, LLMReply, LLMRequest, Message, RawCall, Usage
from ...domain.tools import ToolCall, ToolSpec
from ...ports.llm import LLM, StreamingLLM, capabilities_of
from .contract import Built, built, check_rules, expect

Factory: TypeAlias = Callable[[Sequence[LLMReply | LLMError]], Built[LLM]]

_AWKWARD = ' 你好 🙂 "quoted" \\n {{ 7*7 }}\n\ndata: [DONE]\u2028end\n'
_WEATHER = ToolSpec("weather", "Look it up.", {"type": "object", "properties": {"city": {"type": "string"}}})
_ASK = LLMRequest([Message("system", "Be brief."), Message("user", "Hello")])
_ASK_WITH_TOOLS = LLMRequest(_ASK.messages, tools=[_WEATHER])
_ATTEMPTS = 10  # A fault is scripted this often, so that an adapter that retries also runs out.


async def check_llm(factory: Factory) -> None:
    """Raise an `AssertionError` that lists every rule the adapter breaks.

    `factory(script)` builds the adapter over a fake backend, which answers each request with the next entry:
    an `LLMReply` as the backend would send it, or an `LLMError` as the backend's own failure of that kind.
    It may be async, or an async context manager. Tools and streaming are checked if the adapter has them.
    """
    await check_rules("LLM", _Rules(factory))


def _said(text: str) -> LLMReply:
    return LLMReply(text, finish_reason="stop")


def _meaning(calls: Sequence[RawCall]) -> list[tuple[str, Json, str | None]]:
    def parsed(arguments: Json) -> Json:
        return json.loads(arguments or "{}") if isinstance(arguments, str) else arguments

    return [(call.name, parsed(call.arguments), call.id) for call in calls]


async def _error_of(llm: LLM, *, streamed: bool) -> LLMError:
    try:
        if streamed and isinstance(llm, StreamingLLM):
            answer: object = [piece async for piece in llm.stream(_ASK)]
        else:
            answer = await llm.complete(_ASK)
    except LLMError as error:
        return error
    raise AssertionError(f"A failure came back as {answer}.")


@dataclass(frozen=True)
class _Rules:
    factory: Factory

    async def keeps_text(self) -> None:
        """A reply's text arrives unchanged, even when it is empty."""
        async with built(self.factory([_said(_AWKWARD), _said("")])) as llm:
            for text in (_AWKWARD, ""):
                reply = await llm.complete(_ASK)
                expect(type(reply) is LLMReply, f"complete gave a {type(reply).__name__}, not an LLMReply.")
                expect(reply.text == text, f"{text!r} became {reply.text!r}.")
                expect(not reply.tool_calls, "A call appeared from nowhere.")

    async def reports_truly(self) -> None:
        """The finish reason and the token counts are true, if they are given."""
        async with built(self.factory([LLMReply("cut", finish_reason="length", usage=Usage(11, 7))])) as llm:
            reply = await llm.complete(_ASK)
        expect(reply.finish_reason in ("length", None), f"A cut reply finished with {reply.finish_reason!r}.")
        counts = (reply.usage.input_tokens, reply.usage.output_tokens)
        expect(counts in ((11, 7), (0, 0)), f"11 tokens in and 7 out were reported as {counts}.")

    async def takes_a_history(self) -> None:
        """A whole history is accepted, and the request is not changed."""
        async with built(self.factory([_said("Sunny.")])) as llm:
            messages = [*_ASK.messages, Message("assistant", "Hi."), Message("user", _AWKWARD)]
            tools = [_WEATHER] if capabilities_of(llm).tools else []
            if tools:
                call = ToolCall("a1b2c3d4e", "weather", {"city": "Oslo"})
                messages.append(Message("assistant", tool_calls=[call]))
                messages.append(Message("tool", "sunny", tool_call_id=call.id, name=call.name))
            request = LLMRequest(messages, tools=tools)
            before = copy.deepcopy(request)
            expect((await llm.complete(request)).text == "Sunny.", "The reply was lost.")
        expect(request == before, "The request was changed.")

    async def passes_calls_on(self) -> None:
        """Calls arrive in order and unchecked, since repairing or refusing them is the gate's work."""
        arguments = ['{"city": "北京"}', '{"city": 7}', "{}"]
        calls = [RawCall("weather", text, f"call{number}") for number, text in enumerate(arguments)]
        async with built(self.factory([LLMReply(tool_calls=calls, finish_reason="tool_calls")] * 2)) as llm:
            if not capabilities_of(llm).tools:
                return
            replies = [await llm.complete(_ASK_WITH_TOOLS)]
            if isinstance(llm, StreamingLLM):
                replies += [
                    piece async for piece in llm.stream(_ASK_WITH_TOOLS) if isinstance(piece, LLMReply)
                ]
        for reply in replies:
            expect(_meaning(reply.tool_calls) == _meaning(calls), f"{calls} became {reply.tool_calls}.")

    async def streams_in_order(self) -> None:
        """A stream gives pieces that add up to the text, and last the whole reply."""
        async with built(self.factory([_said(_AWKWARD)])) as llm:
            if not isinstance(llm, StreamingLLM):
                return
            pieces = [piece async for piece in llm.stream(_ASK)]
        deltas = [piece.text for piece in pieces if isinstance(piece, Delta)]
        ends_well = len(deltas) == len(pieces) - 1 and isinstance(pieces[-1], LLMReply)
        expect(ends_well, "It did not end in one reply.")
        expect("".join(deltas) == pieces[-1].text == _AWKWARD, f"{_AWKWARD!r} became {pieces}.")

    async def types_its_errors(self) -> None:
        """A failure is an LLMError that says whether and when to retry."""
        for fault in (
            LLMError("The key is wrong.", kind="auth"),
            LLMError("The prompt is too long.", kind="context_overflow"),
            LLMError("The connection was lost.", kind="connection"),
            LLMError("The server is overloaded.", kind="server"),
            LLMError("Too many requests.", kind="rate_limit", retry_after=1),
        ):
            async with built(self.factory([fault] * 2 * _ATTEMPTS)) as llm:
                for streamed in (False, True) if isinstance(llm, StreamingLLM) else (False,):
                    error = await _error_of(llm, streamed=streamed)
                    expect(str(error), f"The error for {fault.kind} has no message.")
                    for name in ("retryable", "retry_after"):
                        found, wanted = getattr(error, name), getattr(fault, name)
                        expect(found == wanted, f"For {fault.kind}, {name} is {found}, not {wanted}.")

    async def recovers(self) -> None:
        """A failure does not spoil the next request."""
        async with built(self.factory([LLMError("The key is wrong.", kind="auth"), _said("Back.")])) as llm:
            await _error_of(llm, streamed=False)
            expect((await llm.complete(_ASK)).text == "Back.", "The next reply was lost.")

    async def keeps_requests_apart(self) -> None:
        """Requests that are under way together each get a reply of their own."""
        texts = [f"reply {number}" for number in range(8)]
        async with built(self.factory([_said(text) for text in texts])) as llm:
            replies = await asyncio.gather(*(llm.complete(_ASK) for _ in texts))
        received = sorted(reply.text for reply in replies)
        expect(received == texts, f"The replies were {received}.")
