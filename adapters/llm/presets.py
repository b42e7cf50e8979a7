"""What is known of each service that is reached over HTTP, from its own documents."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    base_url: str
    key_variables: tuple[str, ...]
    """The only environment variables that a key is taken from."""
    url_variable: str | None = None
    hosted: bool = True
    """Its own address needs a key."""
    lacks: frozenset[str] = frozenset()
    """Features that it is known to refuse or ignore; see `features.py`."""
    wants_reasoning: bool = False
    """It refuses a past call that has no `reasoning_content`, even one that another model made."""
    truncates: str | None = None
    """If it cuts a long prompt short without an error: how to give it more room."""


OPENAI = Preset("openai", "https://api.openai.com/v1", ("OPENAI_API_KEY",), "OPENAI_BASE_URL")
ANTHROPIC = Preset("anthropic", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL")
OLLAMA = Preset(
    "ollama",
    "http://localhost:11434/v1",
    ("OLLAMA_API_KEY",),
    hosted=False,
    truncates="Start Ollama with a larger OLLAMA_CONTEXT_LENGTH.",
)
VLLM = Preset("vllm", "http://localhost:8000/v1", ("VLLM_API_KEY",), hosted=False)
LLAMACPP = Preset("llamacpp", "http://127.0.0.1:8080/v1", ("LLAMA_API_KEY",), hosted=False)
DEEPSEEK = Preset(
    "deepseek",
    "https://api.deepseek.com",
    ("DEEPSEEK_API_KEY",),
    lacks=frozenset({"json_schema"}),
    wants_reasoning=True,
)
QWEN = Preset("qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", ("DASHSCOPE_API_KEY",))
ZHIPU = Preset(
    "zhipu",
    "https://open.bigmodel.cn/api/paas/v4",
    ("ZHIPUAI_API_KEY", "ZAI_API_KEY"),
    lacks=frozenset({"json_schema"}),
)
