"""What the rest of the library relies on in an LLM adapter."""

import asyncio
import copy
import json
from collections.abc import Callable, Sequence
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
    await check_rules("LLM", _RULES, factory)


def _said(text: str) -> LLMReply:
    return LLMReply(text, finish_reason="stop")


async def _keeps_text(factory: Factory) -> None:
    """A reply's text arrives unchanged, even when it is empty."""
    async with built(factory([_said(_AWKWARD), _said("")])) as llm:
        for text in (_AWKWARD, ""):
            reply = await llm.complete(_ASK)
            expect(type(reply) is LLMReply, f"complete gave a {type(reply).__name__}, not an LLMReply.")
            expect(reply.text == text, f"{text!r} became {reply.text!r}.")
            expect(not reply.tool_calls, "A call appeared from nowhere.")


async def _reports_truly(factory: Factory) -> None:
    """The finish reason and the token counts are true, if they are given."""
    async with built(factory([LLMReply("cut", finish_reason="length", usage=Usage(11, 7))])) as llm:
        reply = await llm.complete(_ASK)
    expect(reply.finish_reason in ("length", None), f"A cut reply finished with {reply.finish_reason!r}.")
    counts = (reply.usage.input_tokens, reply.usage.output_tokens)
    expect(counts in ((11, 7), (0, 0)), f"11 tokens in and 7 out were reported as {counts}.")


async def _takes_a_history(factory: Factory) -> None:
    """A whole history is accepted, and the request is not changed."""
    async with built(factory([_said("Sunny.")])) as llm:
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


async def _passes_calls_on(factory: Factory) -> None:
    """Calls arrive in order and unchecked, since repairing or refusing them is the gate's work."""
    arguments = ['{"city": "北京"}', '{"city": 7}', "{}"]
    calls = [RawCall("weather", text, f"call{number}") for number, text in enumerate(arguments)]
    async with built(factory([LLMReply(tool_calls=calls, finish_reason="tool_calls")] * 2)) as llm:
        if not capabilities_of(llm).tools:
            return
        replies = [await llm.complete(_ASK_WITH_TOOLS)]
        if isinstance(llm, StreamingLLM):
            replies += [piece async for piece in llm.stream(_ASK_WITH_TOOLS) if isinstance(piece, LLMReply)]
    for reply in replies:
        expect(_meaning(reply.tool_calls) == _meaning(calls), f"{calls} became {reply.tool_calls}.")


def _meaning(calls: Sequence[RawCall]) -> list[tuple[str, Json, str | None]]:
    return [
        (
            call.name,
            json.loads(call.arguments or "{}") if isinstance(call.arguments, str) else call.arguments,
            call.id,
        )
        for call in calls
    ]


async def _streams_in_order(factory: Factory) -> None:
    """A stream gives pieces that add up to the text, and last the whole reply."""
    async with built(factory([_said(_AWKWARD)])) as llm:
        if not isinstance(llm, StreamingLLM):
            return
        pieces = [piece async for piece in llm.stream(_ASK)]
    deltas = [piece.text for piece in pieces if isinstance(piece, Delta)]
    expect(
        len(deltas) == len(pieces) - 1 and isinstance(pieces[-1], LLMReply), "It did not end in one reply."
    )
    expect("".join(deltas) == pieces[-1].text == _AWKWARD, f"{_AWKWARD!r} became {pieces}.")


async def _types_its_errors(factory: Factory) -> None:
    """A failure is an LLMError that says whether and when to retry."""
    for fault in (
        LLMError("The key is wrong.", kind="auth"),
        LLMError("The prompt is too long.", kind="context_overflow"),
        LLMError("The connection was lost.", kind="connection"),
        LLMError("The server is overloaded.", kind="server"),
        LLMError("Too many requests.", kind="rate_limit", retry_after=1),
    ):
        async with built(factory([fault] * 2 * _ATTEMPTS)) as llm:
            for streamed in (False, True) if isinstance(llm, StreamingLLM) else (False,):
                error = await _error_of(llm, streamed=streamed)
                expect(str(error), f"The error for {fault.kind} has no message.")
                expect(
                    error.retryable == fault.retryable, f"For {fault.kind}, retryable is {error.retryable}."
                )
                expect(
                    error.retry_after == fault.retry_after,
                    f"For {fault.kind}, retry_after is {error.retry_after}, not {fault.retry_after}.",
                )


async def _error_of(llm: LLM, *, streamed: bool) -> LLMError:
    try:
        if streamed and isinstance(llm, StreamingLLM):
            answer: object = [piece async for piece in llm.stream(_ASK)]
        else:
            answer = await llm.complete(_ASK)
    except LLMError as error:
        return error
    raise AssertionError(f"A failure came back as {answer}.")


async def _recovers(factory: Factory) -> None:
    """A failure does not spoil the next request."""
    async with built(factory([LLMError("The key is wrong.", kind="auth"), _said("Back.")])) as llm:
        await _error_of(llm, streamed=False)
        expect((await llm.complete(_ASK)).text == "Back.", "The next reply was lost.")


async def _keeps_requests_apart(factory: Factory) -> None:
    """Requests that are under way together each get a reply of their own."""
    texts = [f"reply {number}" for number in range(8)]
    async with built(factory([_said(text) for text in texts])) as llm:
        replies = await asyncio.gather(*(llm.complete(_ASK) for _ in texts))
    received = sorted(reply.text for reply in replies)
    expect(received == texts, f"The replies were {received}.")


_RULES = (
    _keeps_text,
    _reports_truly,
    _takes_a_history,
    _passes_calls_on,
    _streams_in_order,
    _types_its_errors,
    _recovers,
    _keeps_requests_apart,
)
