"""From a name such as "ollama:qwen3" to an adapter. A new provider is one line of the table."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from importlib import import_module
from typing import Any

from ...domain.errors import SetupError
from ...domain.messages import Sampling
from ...ports.llm import LLM
from . import endpoint
from .wrappers import Retrying

# An adapter is named as "module.Class", so that its SDK is imported only when it is asked for.
PROVIDERS: dict[str, tuple[str, endpoint.Preset | None]] = {
    "openai": ("openai.OpenAILLM", endpoint.OPENAI),
    "ollama": ("openai.OpenAILLM", endpoint.OLLAMA),
    "vllm": ("openai.OpenAILLM", endpoint.VLLM),
    "llamacpp": ("openai.OpenAILLM", endpoint.LLAMACPP),
    "deepseek": ("openai.OpenAILLM", endpoint.DEEPSEEK),
    "qwen": ("openai.OpenAILLM", endpoint.QWEN),
    "zhipu": ("openai.OpenAILLM", endpoint.ZHIPU),
    "anthropic": ("anthropic.AnthropicLLM", endpoint.ANTHROPIC),
    "local": ("local.LocalLLM", None),
    "replay": ("tape.Replay", None),
}
_SAMPLING = [field.name for field in fields(Sampling)]


def open_model(name: str, **options: Any) -> Retrying:
    """The adapter for "provider:model", inside the retry policy. An option that is None is not given."""
    provider, _, model = name.strip().partition(":")
    provider = "".join(filter(str.isalnum, provider.lower()))  # Also "llama.cpp" and "OpenAI".
    if provider not in PROVIDERS or not model:
        raise SetupError(
            f"{name!r} does not name a model. Write provider:model, such as 'ollama:qwen3'. "
            f"The providers are {', '.join(PROVIDERS)}."
        )
    options = {option: value for option, value in options.items() if value is not None}
    retry_options = {"retries": options.pop("retries")} if "retries" in options else {}
    adapter = _adapter(provider)
    _check_options(provider, adapter, options)
    if sampling := {option: options.pop(option) for option in _SAMPLING if option in options}:
        options["sampling"] = Sampling(**sampling)
    return Retrying(adapter(model, **options), **retry_options)


def _adapter(provider: str) -> Callable[..., LLM]:
    path, preset = PROVIDERS[provider]
    module, _, name = path.partition(".")
    adapter = getattr(import_module(f".{module}", __package__), name)
    return adapter if preset is None else partial(adapter, preset=preset)


def _check_options(provider: str, adapter: Callable[..., LLM], options: dict[str, Any]) -> None:
    _model, *parameters = inspect.signature(adapter).parameters
    known = [name for name in parameters if name not in ("preset", "sampling")]
    known += [*(_SAMPLING if "sampling" in parameters else ()), "retries"]
    if unknown := [option for option in options if option not in known]:
        raise SetupError(f"{provider} has no option {unknown[0]!r}. Its options are {', '.join(known)}.")
