"""Anthropic's Messages API, on the official SDK."""

from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, cast

from ...domain.jsonvalue import Json, JsonObject
from ...domain.messages import LLMRequest
from ...ports.llm import Capabilities
from ..shared.extras import needs_extra
from .anthropic_reply import AnthropicReader
from .anthropic_request import messages_request
from .features import with_schema_in_prompt
from .remote import RemoteLLM

with needs_extra("anthropic"):
    import anthropic


@dataclass(eq=False, kw_only=True)
class AnthropicLLM(RemoteLLM):
    capabilities = Capabilities(tools=True, response_schema=True, stop=True)

    @property
    def _sdk(self) -> Any:
        return anthropic

    @property
    def _path(self) -> str:
        return "/v1/messages"

    def _open_client(self) -> AbstractAsyncContextManager[Any]:
        client = anthropic.AsyncAnthropic(
            base_url=self._endpoint.url.removesuffix("/v1"),
            api_key=self._endpoint.key or "unused",  # Given none, the SDK would look for other credentials.
            timeout=self.timeout,
            max_retries=0,
            http_client=self.http_client,
        )
        return client if self.http_client is None else nullcontext(client)

    def _headers(self) -> dict[str, Any]:
        return dict(self._endpoint.headers)

    def _wire_request(self, request: LLMRequest, lacks: frozenset[str], *, stream: bool) -> JsonObject:
        schema = request.response_schema
        if schema is None:
            return messages_request(request, self.provider)
        strict = None if "json_schema" in lacks else _strict(schema)
        if strict is None:
            return messages_request(with_schema_in_prompt(request, schema), self.provider)
        output_config = {"format": {"type": "json_schema", "schema": strict}}
        return {**messages_request(request, self.provider), "output_config": output_config}

    def _reader(self) -> AnthropicReader:
        return AnthropicReader(self.provider)


def _strict(schema: JsonObject) -> JsonObject | None:
    """The schema in the subset that Anthropic enforces, or None if that would forbid a right answer."""
    try:
        return None if _has_free_keys(schema) else anthropic.transform_schema(schema)
    except (ValueError, TypeError):
        return None


def _has_free_keys(schema: Json) -> bool:
    if isinstance(schema, list):
        return any(map(_has_free_keys, cast(list[Json], schema)))
    if not isinstance(schema, dict):
        return False
    node = cast(JsonObject, schema)
    is_object = "object" in str(node.get("type"))
    is_open = node.get("additionalProperties", "properties" not in node) is not False
    return (is_object and is_open) or "patternProperties" in node or _has_free_keys(list(node.values()))
