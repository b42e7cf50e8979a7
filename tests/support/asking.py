"""Short ways to ask a model adapter for something."""

import pytest

from turnplan.ports import LLMError, LLMRequest, Message, ToolSpec

WEATHER = ToolSpec("weather", "Look it up.", {"type": "object", "properties": {"city": {"type": "string"}}})


def ask(text="Hi", **parts):
    return LLMRequest([Message("user", text)], **parts)


async def streamed(llm, request=None):
    return [piece async for piece in llm.stream(request or ask())]


async def error_of(work):
    with pytest.raises(LLMError) as caught:
        await work
    return caught.value
