"""What OpenAI's chat and Responses APIs have in common."""

from pydantic import AliasChoices, BaseModel, Field

from ...domain.jsonvalue import JsonObject
from ...domain.messages import Usage
from ...domain.tools import ToolSpec
from .endpoint import Preset
from .schemas import inlined, strict_for_openai

CHOICE_WORDS = (None, "auto", "required", "none")
"""Any other `tool_choice` is a tool's name."""


def function_of(tool: ToolSpec, preset: Preset) -> JsonObject:
    given = inlined(tool.parameters) if "references" in preset.lacks else tool.parameters
    parameters: JsonObject = {"type": "object", "properties": {}, **given}
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def format_of(schema: JsonObject, preset: Preset, lacks: frozenset[str]) -> JsonObject | None:
    """The nearest that the server has to enforcing the schema."""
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


class Counts(BaseModel):
    prompt: int | None = Field(None, validation_alias=AliasChoices("prompt_tokens", "input_tokens"))
    completion: int | None = Field(None, validation_alias=AliasChoices("completion_tokens", "output_tokens"))
    of_prompt: _Details | None = Field(
        None, validation_alias=AliasChoices("prompt_tokens_details", "input_tokens_details")
    )
    of_completion: _Details | None = Field(
        None, validation_alias=AliasChoices("completion_tokens_details", "output_tokens_details")
    )
    # DeepSeek's, Moonshot's and SGLang's names.
    cached: int | None = Field(
        None, validation_alias=AliasChoices("prompt_cache_hit_tokens", "cached_tokens")
    )
    reasoning_tokens: int | None = None
    total_tokens: int | None = None

    @property
    def usage(self) -> Usage:
        cached = (self.of_prompt or _Details()).cached_tokens or self.cached
        reasoning = (self.of_completion or _Details()).reasoning_tokens or self.reasoning_tokens
        read, written = self.prompt or 0, self.completion or 0
        # Gemini and xAI count reasoning in the total, but not in the completion.
        apart = max((self.total_tokens or 0) - read - written, 0) if read else 0
        return Usage(read, written + apart, 1, cached or 0, reasoning or apart)
