from contextlib import AsyncExitStack, aclosing

import pytest

from support.asking import ask
from turnplan.adapters.llm.clients import REQUESTS_PER_CLIENT


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_a_stream_occupies_its_client_until_it_is_closed(served, provider):
    llm, _ = served("Hi", provider=provider)
    clients = llm.llm._clients

    async def next_client():
        async with clients.borrow() as client:
            return client

    first = await next_client()
    async with AsyncExitStack() as stack:
        for _ in range(REQUESTS_PER_CLIENT):
            assert await next_client() is first
            await anext(await stack.enter_async_context(aclosing(llm.stream(ask()))))
        assert await next_client() is not first
    assert await next_client() is first
