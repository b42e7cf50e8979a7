from dataclasses import replace

import pytest

from turnplan.adapters.llm.scripted import ScriptedLLM
from turnplan.adapters.testing.llm_contract import check_llm
from turnplan.ports import Capabilities, Delta, LLMError, LLMReply, Usage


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
