"""A real model, which has no function calling and writes its calls as text."""

import pytest

from turnplan import ToolAgent, connect

pytest.importorskip("openai")


async def test_a_real_models_text_call_is_parsed_run_and_answered(llama_url):
    asked = []

    def get_temperature(city: str) -> str:
        """Get the current temperature of a city."""
        asked.append(city)
        return "17 degrees Celsius"

    async with connect(
        "llamacpp:smollm2", base_url=llama_url, max_tokens=64, temperature=0, timeout=280
    ) as llm:
        run = await ToolAgent(llm, [get_temperature], "hermes", max_steps=3).run(
            "What is the temperature in Oslo?"
        )
    assert (run.status, asked) == ("done", ["Oslo"])
    assert "17" in run.output
    assert run.usage.input_tokens > 0
