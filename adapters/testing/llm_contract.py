"""What the rest of the library relies on in an LLM adapter."""

import asyncio
import copy
import gc
import json
import logging
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

from ...domain.errors import LLMError
from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, LLMRequest, Message, RawCall, Usage
from ...domain.tools import ToolCall, ToolSpec
from ...ports.llm import LLM, StreamingLLM, capabilities_of
from .contract import Built, built, check_rules, expect

Factory: TypeAlias = Callable[[Sequence[LLMReply | LLMError]], Built[LLM]]

_log = logging.getLogger(__name__)

_AWKWARD = ' 你好 🙂 "quoted" \\n {{ 7*7 }}\n\ndata: [DONE]\u2028end\n'
_WEATHER = ToolSpec("weather", "Look it up.", {"type": "object", "properties": {"city": {"type": "string"}}})
_ASK = LLMRequest([Message("system", "Be brief."), Message("user", "Hello")])
_ASK_WITH_TOOLS = LLMRequest(_ASK.messages, tools=[_WEATHER])
_ATTEMPTS = 10  # A fault is scripted this often, so that an adapter that retries also runs out.


async def check_llm(factory: Factory, *, sent: Sequence[object] | None = None) -> None:
    """Raise an `AssertionError` that lists every rule the adapter breaks.

    `factory(script)` builds the adapter over a fake backend, which answers each request with the next entry:
    an `LLMReply` as the backend would send it, or an `LLMError` as the backend's own failure of that kind.
    It may be async, or an async context manager. Tools and streaming are checked if the adapter has them.

    `sent` is a list to which the backend appends the body of each request, as bytes, text or a value.
    Without it, the suite sees only whether the adapter looks at the request.
    """
    if sent is None:
        _log.warning("check_llm was given no `sent`, so it does not check what the adapter sends.")
    await check_rules(
        "LLM", _Rules(factory), _ReadingRules(factory) if sent is None else _SendingRules(factory, sent)
    )


def _said(text: str) -> LLMReply:
    return LLMReply(text, finish_reason="stop")


def _meaning(calls: Sequence[RawCall]) -> list[tuple[str, Json, str | None]]:
    def parsed(arguments: Json) -> Json:
        return json.loads(arguments or "{}") if isinstance(arguments, str) else arguments

    return [(call.name, parsed(call.arguments), call.id) for call in calls]


async def _replies(llm: LLM, request: LLMRequest) -> list[LLMReply]:
    """One for each way in which the adapter can be asked."""
    replies = [await llm.complete(request)]
    if isinstance(llm, StreamingLLM):
        replies += [piece async for piece in llm.stream(request) if isinstance(piece, LLMReply)]
    return replies


def _as_text(body: object) -> str:
    """The same whichever characters the adapter's JSON escapes."""
    if isinstance(body, bytes | str):
        with suppress(ValueError):
            return dump_json(json.loads(body))
    return dump_json(body.decode(errors="replace") if isinstance(body, bytes) else body)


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
        cut = LLMReply("cut", finish_reason="length", usage=Usage(11, 7))
        async with built(self.factory([cut] * 2)) as llm:
            replies = await _replies(llm, _ASK)
        for reply in replies:
            reason, counts = reply.finish_reason, (reply.usage.input_tokens, reply.usage.output_tokens)
            expect(reason in ("length", None), f"A cut reply finished with {reason!r}.")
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
            replies = await _replies(llm, _ASK_WITH_TOOLS)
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


@dataclass(frozen=True)
class _ReadingRules:
    """What can be told without seeing the backend."""

    factory: Factory

    async def reads_the_request(self) -> None:
        """The messages, and whatever `capabilities` claims, are read, unless the request is kept whole."""
        read: set[str] = set()

        class Watched(LLMRequest):
            def __getattribute__(self, name: str) -> object:
                read.add(name)
                return super().__getattribute__(name)

        parts: JsonObject = {"tools": [_WEATHER], "stop": ["halt"], "response_schema": _WEATHER.parameters}
        async with built(self.factory([_said("{}")] * 2)) as llm:
            claimed = {name: part for name, part in parts.items() if getattr(capabilities_of(llm), name)}
            request = Watched(_ASK.messages, **claimed)
            await _replies(llm, request)
            kept = weakref.ref(request)
            del request
            gc.collect()
            unread = [name for name in ("messages", *claimed) if name not in read]
            expect(not unread or kept() is not None, f"It never read the request's {', '.join(unread)}.")


@dataclass(frozen=True)
class _SendingRules:
    """They know no provider's format, so they look for words of their own, and for what a change changes."""

    factory: Factory
    sent: Sequence[object]

    async def _bodies(self, *requests: LLMRequest, needs: str | None = None) -> list[list[str]]:
        """For each way of asking, what was sent for each request. Nothing if the adapter lacks `needs`."""
        async with built(self.factory([_said("{}")] * 2 * len(requests))) as llm:
            if needs and not getattr(capabilities_of(llm), needs):
                return []
            ways = 1 + isinstance(llm, StreamingLLM)
            start = len(self.sent)
            for request in requests:
                await _replies(llm, request)
        bodies, wanted = [_as_text(body) for body in self.sent[start:]], ways * len(requests)
        expect(len(bodies) == wanted, f"For {wanted} requests, `sent` gained {len(bodies)}.")
        return [bodies[way::ways] for way in range(ways)]

    async def _expect_sent(self, request: LLMRequest, needs: str | None, *parts: str) -> None:
        for (body,) in await self._bodies(request, needs=needs):
            for part in parts:
                expect(dump_json(part)[1:-1] in body, f"{part!r:.100} was not sent.")

    async def sends_every_message(self) -> None:
        """Every message is sent, whole and in order."""
        texts = ["first-turn", "second-turn", _AWKWARD.strip(), "fourth-turn", "long " * 4000 + "last-turn"]
        chat = [Message("assistant" if n % 2 else "user", text) for n, text in enumerate(texts)]
        request = LLMRequest([Message("system", "house-rules"), *chat])
        await self._expect_sent(request, None, "house-rules", *texts)
        for (body,) in await self._bodies(request):
            places = [body.find(text) for text in texts if text.endswith("-turn") and len(text) < 20]
            expect(places == sorted(places), "The messages were sent in another order.")

    async def sends_who_spoke(self) -> None:
        """A user's words and the model's own are told apart."""
        ours, theirs = (
            LLMRequest([Message("user", "a"), Message(role, "b"), Message("user", "c")])
            for role in ("assistant", "user")
        )
        for first, second in await self._bodies(ours, theirs):
            expect(first != second, "A change of role changed nothing.")

    async def sends_nothing_old(self) -> None:
        """Nothing of one request is sent with the next."""
        earlier = LLMRequest([Message("user", "left-over")], stop=["left-over"])
        for _, body in await self._bodies(earlier, _ASK):
            expect("left-over" not in body, "The second request held part of the first.")

    async def sends_tools(self) -> None:
        """With `tools`, each tool is sent with its description and schema, and so are calls and results."""
        schema = {"type": "object", "properties": {"shelf_mark": {"type": "string", "enum": ["top-row"]}}}
        tools = [_WEATHER, ToolSpec("find_book", "Searches-the-stacks", schema)]
        parts = "weather", "find_book", "Searches-the-stacks", "shelf_mark", "top-row"
        await self._expect_sent(replace(_ASK, tools=tools), "tools", *parts)
        call = ToolCall("a1b2c3d4e", "weather", {"city": "Asked-for"})
        past = Message("assistant", tool_calls=[call]), Message("tool", "Came-back", (), call.id, call.name)
        await self._expect_sent(LLMRequest([*_ASK.messages, *past], tools), "tools", "Asked-for", "Came-back")

    async def sends_a_demand(self) -> None:
        """With `tools`, a call that is demanded is forced, or asked for in words."""
        tools = [_WEATHER, ToolSpec("find_book")]
        requests = [LLMRequest(_ASK.messages, tools, choice) for choice in (None, "required", "find_book")]
        for bodies in await self._bodies(*requests, needs="tools"):
            expect(len(set(bodies)) == len(bodies), "A change of tool_choice changed nothing.")

    async def sends_stops(self) -> None:
        """With `stop`, the stop sequences are sent."""
        await self._expect_sent(replace(_ASK, stop=["halt-one", "halt-two"]), "stop", "halt-one", "halt-two")

    async def sends_the_schema(self) -> None:
        """With `response_schema`, the schema is sent."""
        schema = {"type": "object", "properties": {"answer_field": {"type": "string"}}}
        await self._expect_sent(replace(_ASK, response_schema=schema), "response_schema", "answer_field")

    async def names_an_overflow(self) -> None:
        """A prompt that is too long has the kind context_overflow, on which the solver shortens it."""
        fault = LLMError("The prompt is too long.", kind="context_overflow")
        async with built(self.factory([fault] * 2 * _ATTEMPTS)) as llm:
            kinds = {(await _error_of(llm, streamed=streamed)).kind for streamed in (False, True)}
        expect(kinds == {fault.kind}, f"Its kind was {', '.join(sorted(kinds))}.")
