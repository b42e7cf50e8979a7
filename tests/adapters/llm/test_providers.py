import subprocess
import sys

import pytest

from support.asking import ask
from turnplan.adapters.wiring import connect
from turnplan.domain.errors import SetupError
from turnplan.ports import Sampling

pytest.importorskip("openai")

KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "ollama": "OLLAMA_API_KEY",
    "vllm": "VLLM_API_KEY",
    "llamacpp": "LLAMA_API_KEY",
    "deepseek": "DEEPSEEK_API_KEY",
    "qwen": "DASHSCOPE_API_KEY",
    "zhipu": "ZHIPUAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
}


@pytest.mark.parametrize(
    ("name", "provider", "model"),
    [
        ("ollama:qwen3:8b", "ollama", "qwen3:8b"),
        (" llama.cpp:x ", "llamacpp", "x"),
        ("vLLM:a/b", "vllm", "a/b"),
    ],
)
def test_a_name_is_split_at_its_first_colon(name, provider, model):
    llm = connect(name, base_url=None)
    assert (llm.provider, llm.model) == (provider, model)


@pytest.mark.parametrize(
    ("name", "options", "remedy"),
    [
        ("gpt-5", {}, "provider:model"),
        ("qwen3:8b", {}, "The providers are openai, ollama"),
        ("ollama:", {}, "provider:model"),
        ("deepseek:x", {}, "Set DEEPSEEK_API_KEY"),
        ("ollama:x", {"baseurl": "x"}, "Its options are base_url"),
        ("ollama:x", {"base_url": "localhost:8080"}, "Write it like"),
        ("ollama:x", {"base_url": "http://127.0.0.1:port"}, "Write it like"),
        ("ollama:x", {"api_key": "密钥"}, "Copy it again"),
        ("ollama:x", {"headers": {"X-A": "a\nb"}}, "Copy it again"),
        ("ollama:x", {"timeout": 0}, "above 0"),
        ("ollama:x", {"retries": -1}, "0 or more"),
        ("ollama:x", {"mode": "raw"}, "'chat' or 'completion'"),
        ("ollama:x", {"http_client": object()}, "AsyncClient"),
    ],
)
def test_a_mistake_is_reported_at_once_with_its_remedy(name, options, remedy):
    with pytest.raises(SetupError, match=remedy):
        connect(name, **options)


@pytest.mark.parametrize("provider", KEY_VARIABLES)
async def test_each_provider_is_sent_its_own_key_and_no_other(provider, served, monkeypatch):
    for owner, variable in KEY_VARIABLES.items():
        monkeypatch.setenv(variable, f"key-of-{owner}\n")
    llm, server = served("Hi", provider=provider)
    await llm.complete(ask())
    headers = str(server.requests[0].headers)
    assert [owner for owner in KEY_VARIABLES if f"key-of-{owner}" in headers] == [provider]


async def test_a_local_server_gets_nothing_of_an_openai_account(served, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private\nX-Gateway: private")
    llm, server = served("Hi", provider="ollama")
    assert (await llm.complete(ask())).text == "Hi"
    assert "private" not in str(server.requests[0].headers)
    assert "authorization" not in server.requests[0].headers


async def test_a_local_servers_address_may_leave_out_its_path(served):
    _, server = served("Hi")
    async with connect("ollama:x", base_url=server.url.removesuffix("/v1")) as llm:
        await llm.complete(ask())
    assert server.requests[0].path == "/v1/chat/completions"


async def test_the_address_may_come_from_the_providers_variable(served, monkeypatch):
    _, server = served("Hi")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    async with connect("openai:x") as llm:
        assert (await llm.complete(ask())).text == "Hi"


async def test_sampling_options_are_defaults_that_a_request_overrides(served):
    llm, server = served("Hi", temperature=0.7, max_tokens=9)
    await llm.complete(ask(sampling=Sampling(temperature=0)))
    assert (server.sent["temperature"], server.sent["max_tokens"]) == (0, 9)


def test_a_missing_sdk_gives_the_install_command():
    program = "import sys, turnplan; sys.modules['openai'] = None; turnplan.connect('ollama:x')"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "pip install 'turnplan[openai]'" in result.stderr
