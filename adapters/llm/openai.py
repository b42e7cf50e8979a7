"""Any server that speaks one of OpenAI's APIs, on the official SDK."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ...application.extras import needs_extra
from ...domain.errors import SetupError
from ...domain.jsonvalue import JsonObject
from ...domain.messages import LLMRequest, Message
from ...ports.llm import Capabilities
from .openai_chat import ChatReader, chat_request, completion_request
from .openai_responses import ResponsesReader, responses_request
from .remote import RemoteLLM, ReplyReader

with needs_extra("openai"):
    import openai
    from openai.types.responses.response_create_params import ResponseCreateParamsBase

_Mode = Literal["responses", "chat", "completion"]
_MODES: dict[_Mode, tuple[str, Capabilities]] = {
    "responses": ("/responses", Capabilities(tools=True, response_schema=True)),
    "chat": ("/chat/completions", Capabilities(tools=True, response_schema=True, stop=True)),
    "completion": ("/completions", Capabilities(stop=True)),
}
# Both APIs have `stream_options`, with other contents.
_FIELDS_OF_RESPONSES = ResponseCreateParamsBase.__annotations__.keys() - {"stream_options"}


@dataclass(eq=False, kw_only=True)
class OpenAILLM(RemoteLLM):
    mode: _Mode | None = None
    render_prompt: Callable[[Sequence[Message]], str] | None = field(default=None, repr=False)
    """In completion mode, writes the messages as the one text that the model continues."""

    _sdk = openai

    def __post_init__(self, *settings: Any) -> None:
        super().__post_init__(*settings)
        self.mode = self.mode or self._default_mode()
        if self.mode not in _MODES:
            raise SetupError(f"mode is 'responses', 'chat' or 'completion', not {self.mode!r}.")
        self._path, self.capabilities = _MODES[self.mode]

    def _default_mode(self) -> _Mode:
        """Responses at OpenAI, whose reasoning models need it for tools, unless an option needs a chat."""
        is_openai = f".{self._endpoint.host}".endswith(".api.openai.com")
        extra = {name for name, value in (self.extra_body or {}).items() if value is not None}
        needs_chat = self.sampling.seed is not None or not extra <= _FIELDS_OF_RESPONSES
        return "responses" if self._endpoint.is_for_responses or (is_openai and not needs_chat) else "chat"

    def _new_client(self, **options: Any) -> Any:
        return openai.AsyncOpenAI(base_url=self._endpoint.address, **options)

    def _headers(self) -> dict[str, Any]:
        headers: dict[str, Any] = {}
        key = self._endpoint.key
        if self._endpoint.preset.name != "openai":
            # The SDK takes these from the environment, and they are no other provider's business.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [line.split(":")[0].strip() for line in custom]
            headers = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.omit)
        headers["Authorization"] = f"Bearer {key}" if key else openai.omit
        if key and "api-version" in self._endpoint.query and "." not in key:
            headers["api-key"] = key  # Azure's header for a key. An Entra token, which has dots, is a bearer.
        return {**headers, **self._endpoint.headers}

    def _wire_request(self, request: LLMRequest, lacks: frozenset[str], *, stream: bool) -> JsonObject:
        preset = self._endpoint.preset
        if self.mode == "responses":
            return responses_request(request, preset, lacks)
        if self.mode == "chat":
            body = chat_request(request, preset, lacks)
        else:
            body = completion_request(request, preset, self.render_prompt)
        if stream and "stream_options" not in lacks:
            body["stream_options"] = {"include_usage": True}
        return body

    def _reader(self, sent: JsonObject) -> ReplyReader:
        if self.mode == "responses":
            return ResponsesReader(self.provider, sent.get("max_output_tokens"))
        return ChatReader(self.provider)
