"""Any server that speaks OpenAI's chat or completions API, on the official SDK."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal

from ...domain.errors import SetupError
from ...domain.jsonvalue import JsonObject
from ...domain.messages import LLMRequest, Message
from ...ports.llm import Capabilities
from ..shared.extras import needs_extra
from .openai_reply import OpenAIReader
from .openai_request import chat_request, completion_request
from .presets import OPENAI
from .remote import RemoteLLM

with needs_extra("openai"):
    import openai

_PATHS = {"chat": "/chat/completions", "completion": "/completions"}


@dataclass(eq=False, kw_only=True)
class OpenAILLM(RemoteLLM):
    mode: Literal["chat", "completion"] = "chat"
    render_prompt: Callable[[Sequence[Message]], str] | None = field(default=None, repr=False)
    """In completion mode, writes the messages as the one text that the model continues."""

    def __post_init__(self, *settings: Any) -> None:
        if self.mode not in _PATHS:
            raise SetupError(f"mode is 'chat' or 'completion', not {self.mode!r}.")
        super().__post_init__(*settings)
        chat = self.mode == "chat"
        self.capabilities = Capabilities(tools=chat, response_schema=chat, stop=True)

    @property
    def _sdk(self) -> Any:
        return openai

    @property
    def _path(self) -> str:
        return _PATHS[self.mode]

    def _open_client(self) -> AbstractAsyncContextManager[Any]:
        client = openai.AsyncOpenAI(
            base_url=self._endpoint.url,
            api_key=self._endpoint.key or "unused",  # Given none, the SDK would take OpenAI's.
            timeout=self.timeout,
            max_retries=0,
            http_client=self.http_client,
        )
        return client if self.http_client is None else nullcontext(client)

    def _headers(self) -> dict[str, Any]:
        headers: dict[str, Any] = {}
        if self._endpoint.preset is not OPENAI:
            # The SDK takes these from the environment, and they are no other provider's business.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [
                "OpenAI-Organization",
                "OpenAI-Project",
                *(line.split(":")[0].strip() for line in custom),
            ]
            headers = dict.fromkeys(names, openai.omit)
        headers["Authorization"] = f"Bearer {self._endpoint.key}" if self._endpoint.key else openai.omit
        return {**headers, **self._endpoint.headers}

    def _wire_request(self, request: LLMRequest, lacks: frozenset[str], *, stream: bool) -> JsonObject:
        if self.mode == "chat":
            body = chat_request(request, self._endpoint.preset, lacks)
        else:
            body = completion_request(request, self.render_prompt)
        if stream and "stream_options" not in lacks:
            body["stream_options"] = {"include_usage": True}
        return body

    def _reader(self) -> OpenAIReader:
        return OpenAIReader(self.provider)
