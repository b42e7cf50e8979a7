import os
from contextlib import AsyncExitStack

import pytest

from support.model_server import ModelServer
from turnplan.adapters.wiring import connect


@pytest.fixture(autouse=True)
def no_keys_in_the_environment(monkeypatch):
    for name in os.environ:
        if name.endswith("_API_KEY") or name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)


@pytest.fixture
async def served(monkeypatch):
    """Start a scripted server, and give an adapter that is connected to it, and the server."""
    # It needs no certificate, and reading the machine's takes longer than most tests.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", os.devnull)
    async with AsyncExitStack() as stack:

        def start(*script, provider="openai", retries=0, **options):
            pytest.importorskip("anthropic" if provider == "anthropic" else "openai")
            server = stack.enter_context(ModelServer(*script))
            llm = connect(f"{provider}:m1", base_url=server.url, retries=retries, **options)
            stack.push_async_callback(llm.aclose)
            return llm, server

        yield start
