"""What OpenAI's chat and Responses APIs have in common."""

from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field

from ...domain.jsonvalue import JsonObject
from ...domain.messages import Usage
from ...domain.tools import ToolSpec
from .endpoint import Preset
from .schemas import inlined, strict_for_openai

CHOICE_WORDS = (None, "auto", "required", "none")
"""Any other `tool_choice` is a tool's name."""


def function_of(tool: ToolSpec, preset: Preset) -> JsonObject:
    """A tool as both APIs describe it."""
    given = inlined(tool.parameters) if "references" in preset.lacks else tool.parameters
    parameters: JsonObject = {"type": "object", "properties": {}, **given}
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def format_of(schema: JsonObject, preset: Preset, lacks: frozenset[str]) -> JsonObject | None:
    """The response format that comes nearest to enforcing the schema, if the server has one."""
    if "json_schema" not in lacks:
        strict = strict_for_openai(schema) if preset.name == "openai" else None
        enforced = {"schema": strict, "strict": True} if strict else {"schema": schema}
        return {"type": "json_schema", "name": "reply", **enforced}
    if "json_object" not in lacks and schema.get("type", "object") == "object":
        return {"type": "json_object"}
    return None


class _Details(BaseModel):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


def _named(*names: str) -> Any:
    return Field(validation_alias=AliasChoices(*names))


class Counts(BaseModel):
    """A reply's `usage`, under the names of either API."""

    prompt: Annotated[int | None, _named("prompt_tokens", "input_tokens")] = None
    reply: Annotated[int | None, _named("completion_tokens", "output_tokens")] = None
    of_prompt: Annotated[_Details | None, _named("prompt_tokens_details", "input_tokens_details")] = None
    of_reply: Annotated[_Details | None, _named("completion_tokens_details", "output_tokens_details")] = None
    # DeepSeek's, Moonshot's and SGLang's names.
    cached: Annotated[int | None, _named("prompt_cache_hit_tokens", "cached_tokens")] = None
    reasoning_tokens: int | None = None
    total_tokens: int | None = None

    @property
    def usage(self) -> Usage:
        cached = (self.of_prompt or _Details()).cached_tokens or self.cached
        reasoning = (self.of_reply or _Details()).reasoning_tokens or self.reasoning_tokens
        read, written = self.prompt or 0, self.reply or 0
        # Gemini and xAI count reasoning in the total, but not in the completion.
        apart = max((self.total_tokens or 0) - read - written, 0) if read else 0
        return Usage(read, written + apart, 1, cached or 0, reasoning or apart)
