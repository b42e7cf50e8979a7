import asyncio

import pytest

from turnplan import LLMError, ScriptedLLM, SetupError
from turnplan.application.blocking import run_blocking
from turnplan.application.model import call_model
from turnplan.ports import Delta, LLMReply, LLMRequest, Message, RawCall

REQUEST = LLMRequest([Message("user", "hi")], stop=["Observation:"])


class OneMethod:
    async def complete(self, request):
        return LLMReply("act Observation: invented", finish_reason="length")


async def test_an_adapter_with_one_method_is_stopped_streamed_and_counted():
    deltas = []
    reply = await call_model(OneMethod(), REQUEST, purpose="test", on_delta=deltas.append)
    assert (reply.text, reply.finish_reason, reply.usage.requests) == ("act ", "stop", 1)
    assert deltas == [Delta("act ")]


async def test_a_stream_without_a_whole_reply_is_broken():
    class Broken(OneMethod):
        async def stream(self, request):
            yield Delta("ha")

    with pytest.raises(LLMError) as caught:
        await call_model(Broken(), REQUEST, purpose="test", on_delta=print)
    assert (caught.value.kind, caught.value.retryable) == ("broken_stream", True)


async def test_a_script_gives_texts_calls_functions_and_errors_in_order():
    llm = ScriptedLLM(["a", RawCall("f"), lambda request: request.messages[0].content, LLMError("down")])
    assert (await llm.complete(REQUEST)).text == "a"
    assert (await llm.complete(REQUEST)).tool_calls == (RawCall("f"),)
    assert (await llm.complete(REQUEST)).text == "hi"
    for message in ("down", "no reply left"):
        with pytest.raises(LLMError, match=message):
            await llm.complete(REQUEST)
    assert llm.requests == [REQUEST] * 5


async def test_blocking_calls_work_inside_a_running_loop_and_share_their_own():
    async def which_loop():
        return asyncio.get_running_loop()

    assert run_blocking(which_loop()) is run_blocking(which_loop()) is not await which_loop()


def test_a_nested_blocking_call_is_refused_instead_of_hanging():
    async def nested():
        run_blocking(asyncio.sleep(0))

    with pytest.raises(SetupError, match="Use await"):
        run_blocking(nested())


async def test_an_adapter_that_returns_a_text_is_told_what_to_return():
    class Plain:
        async def complete(self, request):
            return "hello"

    with pytest.raises(SetupError, match=r"Plain\.complete gave a str.*LLMReply"):
        await call_model(Plain(), REQUEST, purpose="test")
