from dataclasses import replace

import pytest

from turnplan.adapters.llm.scripted import ScriptedLLM
from turnplan.adapters.testing.llm_contract import check_llm
from turnplan.ports import Capabilities, Delta, LLMError, LLMReply, LLMRequest, Message, Usage


class Least:
    def __init__(self, script):
        self.model = ScriptedLLM(script)

    async def complete(self, request):
        return LLMReply((await self.model.complete(request)).text)


def spoiling(change):
    class Spoiled(ScriptedLLM):
        async def complete(self, request):
            return change(await super().complete(request))

    return Spoiled


def failing_with(change):
    return lambda script: ScriptedLLM(
        [change(line) if isinstance(line, LLMError) else line for line in script]
    )


class ChangesTheRequest(ScriptedLLM):
    async def complete(self, request):
        if len(request.messages) > 2:
            request.messages.pop(0)
        return await super().complete(request)


class NeverEndsItsStream(Least):
    async def stream(self, request):
        yield Delta((await self.complete(request)).text)


class ClaimsTools(Least):
    capabilities = Capabilities(tools=True)


class Caches(Least):
    reply = None

    async def complete(self, request):
        self.reply = self.reply or await super().complete(request)
        return self.reply


async def test_the_scripted_model_and_a_one_method_adapter_pass():
    async def later(script):
        return Least(script)

    await check_llm(ScriptedLLM)
    await check_llm(later)


@pytest.mark.parametrize(
    ("factory", "rule"),
    [
        (spoiling(lambda reply: replace(reply, text=reply.text.strip())), "text arrives unchanged"),
        (spoiling(lambda reply: reply.text), "not an LLMReply"),
        (spoiling(lambda reply: replace(reply, finish_reason="stop")), "A cut reply finished"),
        (spoiling(lambda reply: replace(reply, usage=Usage(7, 11))), "were reported as"),
        (spoiling(lambda reply: replace(reply, tool_calls=reply.tool_calls[:1])), "Calls arrive in order"),
        (failing_with(lambda error: OSError("down")), "It raised OSError"),
        (failing_with(lambda error: "Sorry, something failed."), "A failure came back as"),
        (failing_with(lambda error: LLMError("No.", retryable=True)), "For auth, retryable is True"),
        (failing_with(lambda error: LLMError("No.", kind=error.kind)), "retry_after is None"),
        (ChangesTheRequest, "The request was changed"),
        (NeverEndsItsStream, "did not end in one reply"),
        (ClaimsTools, "Calls arrive in order"),
        (Caches, "a reply of their own"),
    ],
)
async def test_a_faulty_adapter_is_told_which_rule_it_breaks(factory, rule):
    with pytest.raises(AssertionError, match=rule):
        await check_llm(factory)


def sending(change, sent, only_streams=False):
    """An adapter whose backend is sent the request with one change."""

    class Backend(ScriptedLLM):
        async def complete(self, request):
            sent.append(request)
            return await super().complete(request)

    class Adapter:
        def __init__(self, script):
            self.backend = Backend(script)
            self.capabilities = self.backend.capabilities

        async def complete(self, request):
            return await self.backend.complete(request if only_streams else change(request))

        def stream(self, request):
            return self.backend.stream(change(request))

    return Adapter


def chat(change):
    return lambda request: replace(request, messages=change(list(request.messages)))


def each_message(change):
    return chat(lambda messages: [replace(message, **change(message)) for message in messages])


def each_tool(**changes):
    return lambda request: replace(request, tools=[replace(tool, **changes) for tool in request.tools])


def without(**parts):
    return lambda request: replace(request, **parts)


def remembering(kept):
    return chat(lambda messages: (kept.extend(messages), kept[-8:])[1])


async def test_an_adapter_that_sends_what_it_is_given_passes():
    sent = []
    await check_llm(sending(lambda request: request, sent), sent=sent)


@pytest.mark.parametrize("only_streams", [False, True])
@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (chat(lambda _: [Message("user", "hello")]), "'house-rules' was not sent"),
        (chat(lambda messages: [each for each in messages if each.role != "system"]), "'house-rules'"),
        (chat(lambda messages: [messages[0], messages[-1]]), "'first-turn'"),
        (chat(lambda messages: messages[::-1]), "another order"),
        (chat(lambda messages: [each for each in messages if each.role != "tool"]), "'Came-back'"),
        (remembering([]), "part of the first"),
        (each_message(lambda each: {"content": each.content[:8000]}), "'long long"),
        (each_message(lambda each: {"content": each.content.encode("ascii", "ignore").decode()}), "你好"),
        (each_message(lambda _: {"role": "user"}), "change of role"),
        (each_message(lambda _: {"tool_calls": ()}), "'Asked-for'"),
        (each_tool(description=""), "Searches-the-stacks"),
        (each_tool(parameters={}), "shelf_mark"),
        (without(tools=()), "'weather' was not sent"),
        (without(tool_choice=None), "change of tool_choice"),
        (without(stop=()), "halt-one"),
        (without(response_schema=None), "answer_field"),
    ],
)
async def test_an_adapter_that_loses_part_of_a_request_is_told_which(change, complaint, only_streams):
    sent = []
    with pytest.raises(AssertionError, match=complaint):
        await check_llm(sending(change, sent, only_streams), sent=sent)


async def test_an_overflow_must_be_named_and_a_backend_must_be_seen():
    vague = failing_with(lambda error: LLMError("No.") if error.kind == "context_overflow" else error)
    with pytest.raises(AssertionError, match=r"(?s)`sent` gained 0.*Its kind was other"):
        await check_llm(vague, sent=[])


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda _: LLMRequest([Message("user", "hello")]), "never read the request's messages, tools"),
        (lambda given: LLMRequest(given.messages, given.tools), "request's stop, response_schema"),
    ],
)
async def test_an_adapter_that_ignores_its_request_fails_even_without_sent(change, complaint):
    with pytest.raises(AssertionError, match=complaint):
        await check_llm(sending(change, []))
