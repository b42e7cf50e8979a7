import asyncio
from contextlib import aclosing

import pytest

from support.asking import ask, error_of, streamed
from turnplan.adapters.wiring import connect
from turnplan.ports import Sampling

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = ask("Tell me a very long story.", sampling=Sampling(max_tokens=8000))


@pytest.fixture(scope="module")
def llm():
    torch.set_num_threads(1)  # More threads are far slower on a shared machine.
    return connect(MODEL, temperature=0, max_tokens=12)


async def test_it_answers_whole_and_in_pieces(llm):
    question = ask("What is the capital of France?")
    reply = await llm.complete(question)
    *deltas, last = await streamed(llm, question)
    assert "Paris" in reply.text
    assert "<|im_end|>" not in reply.text
    assert len(deltas) > 1
    assert "".join(delta.text for delta in deltas) == last.text == reply.text


async def test_it_stops_at_a_stop_sequence_without_showing_it(llm):
    *deltas, last = await streamed(llm, ask("What is the capital of France?", stop=["France is"]))
    assert ("".join(delta.text for delta in deltas), last.finish_reason) == ("The capital of ", "stop")


async def test_it_says_when_the_token_limit_cut_it(llm):
    reply = await llm.complete(
        ask("Tell me a story.", sampling=Sampling(temperature=1, max_tokens=3, seed=1))
    )
    assert (reply.finish_reason, reply.usage.output_tokens) == ("length", 3)


async def test_the_loop_runs_on_while_it_writes_and_can_cancel_it(llm):
    async with aclosing(llm.stream(STORY)) as pieces:
        await anext(pieces)
        waiting = asyncio.create_task(llm.complete(ask(sampling=Sampling(max_tokens=1))))
        await asyncio.sleep(0.05)
        assert not waiting.done()
    assert (await waiting).usage.output_tokens == 1


async def test_a_reply_that_takes_too_long_is_a_timeout():
    async with connect(MODEL, timeout=0.001) as llm:
        assert (await error_of(llm.complete(STORY))).kind == "timeout"


async def test_a_prompt_past_the_window_is_an_overflow(llm):
    assert (await error_of(llm.complete(ask("word " * 9000)))).kind == "context_overflow"


async def test_a_folder_without_a_model_is_an_unknown_model(tmp_path):
    assert (await error_of(connect(f"local:{tmp_path}").complete(ask()))).kind == "unknown_model"
