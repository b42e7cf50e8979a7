"""A real Ollama. The model is weak, so the tests look at the prompts that Ollama makes and counts."""

import json
from enum import Enum

import pytest
from pydantic import BaseModel

from support.asking import WEATHER, ask, error_of, streamed
from support.ollama import ollama_server
from turnplan import ToolAgent, connect
from turnplan.ports import LLMRequest, Message, Sampling, ToolCall

pytest.importorskip("openai")
httpx2 = pytest.importorskip("httpx2")


@pytest.fixture(scope="module")
def ollama_url():
    with ollama_server(context=256) as url:
        yield url


@pytest.fixture
async def llm(ollama_url):
    async with connect("ollama:small", base_url=ollama_url, max_tokens=3, temperature=0, timeout=280) as llm:
        yield llm


@pytest.fixture
async def rendering(ollama_url):
    """A model that writes nothing, and the prompts that Ollama would have given it."""
    prompts = []

    async def note(response):
        prompts.append(json.loads(await response.aread())["_debug_info"]["rendered_template"])

    async with httpx2.AsyncClient(event_hooks={"response": [note]}) as client:
        options = {"http_client": client, "extra_body": {"_debug_render_only": True}, "timeout": 280}
        yield connect("ollama:small", base_url=ollama_url, **options), prompts


async def test_it_answers_whole_and_in_pieces(llm):
    reply = await llm.complete(ask("Tell me a long story."))
    *deltas, last = await streamed(llm, ask("Tell me a long story."))
    assert (reply.finish_reason, reply.usage.output_tokens) == ("length", 3)
    assert ("".join(delta.text for delta in deltas), last.usage.total_tokens) == (
        last.text,
        reply.usage.total_tokens,
    )


async def test_it_enforces_a_schema(ollama_url):
    schema = {
        "type": "object",
        "properties": {"a": {"enum": ["x"]}},
        "required": ["a"],
        "additionalProperties": False,
    }
    # A model that may think is held to a schema only once it has thought, and this one never does.
    options = {"extra_body": {"reasoning_effort": "none"}, "max_tokens": 40, "temperature": 0, "timeout": 280}
    async with connect("ollama:small", base_url=ollama_url, **options) as llm:
        reply = await llm.complete(ask(response_schema=schema))
    assert json.loads(reply.text) == {"a": "x"}


async def test_it_has_a_responses_api_too(ollama_url):
    async with connect(
        "ollama:small", base_url=ollama_url, mode="responses", max_tokens=16, timeout=280
    ) as llm:
        *deltas, reply = await streamed(llm)
    assert "".join(delta.text for delta in deltas) == reply.text != ""


async def test_a_model_that_was_not_pulled_is_named(ollama_url):
    async with connect("ollama:missing", base_url=ollama_url) as llm:
        assert (await error_of(llm.complete(ask()))).kind == "unknown_model"


class Colour(Enum):
    TEAL = "teal"


class Wall(BaseModel):
    storey: int


def paint(colour: Colour, wall: Wall | None = None) -> str:
    """Paint."""
    return "Done."


def sweep() -> str:
    """Sweep."""
    return "Done."


async def test_the_model_is_shown_referenced_types_and_is_asked_for_the_call(rendering):
    llm, prompts = rendering
    await ToolAgent(llm, [paint, sweep]).run("Go.", must_call="paint")
    assert '"colour":{"type":"string","enum":["teal"]}' in prompts[0]
    assert '"properties":{"storey":{"type":"integer"}}' in prompts[0]
    assert "Go.\n\nCall paint now." in prompts[0]
    assert "sweep" not in prompts[0]


async def test_the_model_is_shown_its_earlier_reasoning(rendering):
    llm, prompts = rendering
    calls, own = [ToolCall("c1", "weather", {})], {"ollama": {"reasoning": "Hm."}}
    said = Message("assistant", tool_calls=calls, provider_data=own)
    await llm.complete(
        LLMRequest([*ask().messages, said, Message("tool", "sunny", tool_call_id="c1")], [WEATHER])
    )
    assert "<think>Hm.</think>" in prompts[0]


async def test_a_warning_comes_when_the_question_is_cut_and_not_before(llm, rendering, caplog):
    shown, prompts = rendering
    history, was_warned = [Message("user", "Count the zebras.")], []
    for number in range(3):
        history += [Message("assistant", "More?"), Message("user", f"{number} " + "one more word " * 30)]
        await shown.complete(LLMRequest(history))
        caplog.clear()
        await llm.complete(LLMRequest(history, sampling=Sampling(max_tokens=1)))
        was_warned.append("OLLAMA_CONTEXT_LENGTH" in caplog.text)
    assert was_warned == ["zebras" not in prompt for prompt in prompts] == [False, False, True]
