import json
from contextlib import ExitStack
from functools import cache

import pytest

from support.gate import TOOLS
from support.model_server import ModelServer
from support.proxying import proxied

openai = pytest.importorskip("openai")
streaming = pytest.importorskip("openai.lib.streaming.chat")
pytest.importorskip("aiohttp")
pytest.importorskip("uvicorn")


class Setup:
    """A scripted server, a proxy in front of it, and the official client in front of that."""

    def __init__(self, server, url):
        self.server, self.url = server, url
        self.client = openai.OpenAI(base_url=url, api_key="sk-test", max_retries=0, timeout=60)
        self.request = {
            "model": "m",
            "messages": [{"role": "user", "content": "Go."}],
            "tools": [{"type": "function", "function": tool} for tool in TOOLS],
        }

    def script(self, *lines):
        self.server.script.clear()
        self.server.script.extend(lines)
        self.server.requests.clear()

    def create(self, **fields):
        return self.client.chat.completions.create(**self.request | fields)

    def complete(self, stream, **fields):
        """The completion as the client puts it together."""
        if not stream:
            return self.create(**fields)
        state = streaming.ChatCompletionStreamState()
        for chunk in self.create(stream=True, **fields):
            chunk.object = "chat.completion.chunk"  # The scripted server leaves it out.
            state.handle_chunk(chunk)
        return state.current_completion_snapshot

    def said(self, stream, **fields):
        """The text and the calls of the first choice."""
        message = self.complete(stream, **fields).choices[0].message
        calls = [
            (each.function.name, json.loads(each.function.arguments)) for each in message.tool_calls or ()
        ]
        return message.content or "", calls


@pytest.fixture(scope="session")
def started():
    """Gives the setup for some options. Each is started once."""
    with ExitStack() as stack:

        @cache
        def start(*options):
            server = stack.enter_context(ModelServer())
            setup = Setup(server, stack.enter_context(proxied(server.url, *options)).url)
            stack.enter_context(setup.client)
            return setup

        yield start


@pytest.fixture
def proxy(started):
    return started("--max-body-bytes", "100000")


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param
