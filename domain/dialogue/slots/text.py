"""Text: free, or of a set form such as an order number."""

from typing import Literal

from pydantic import Field

from ...jsonvalue import Json, JsonObject
from ...language.text import narrow
from .base import Mention, Slot, SlotContext
from .patterns import Pattern, in_form, matches_of


class TextSlot(Slot):
    """Any text, or with `pattern` a text of that form."""

    type: Literal["text"] = "text"
    pattern: Pattern | None = Field(default=None, description="A regular expression for the whole value.")
    min_length: int = Field(default=1, ge=1)
    max_length: int | None = Field(default=None, ge=1)
    identifier: bool | None = Field(
        default=None, description="A model may only repeat it, never make it up. Default: it has a pattern."
    )

    @property
    def is_identifier(self) -> bool:
        return self.pattern is not None if self.identifier is None else self.identifier

    @property
    def is_free_text(self) -> bool:
        return self.pattern is None

    def check(self, value: Json, context: SlotContext) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
            raise self.refusal(zh="请用文字告诉我。", en="I need that in words.")
        text: str | None = str(value).strip()
        if self.pattern is not None:
            text = in_form(self.pattern, narrow(text)) or self.only_mention(text, context)
        if text is None:
            raise self.refusal(zh="格式好像不对。", en="That is not in the right format.")
        if len(text) < self.min_length:
            shortest = self.min_length
            raise self.refusal(zh=f"至少需要{shortest}个字。", en=f"It needs at least {shortest} characters.")
        if self.max_length is not None and len(text) > self.max_length:
            longest = self.max_length
            raise self.refusal(zh=f"最多{longest}个字。", en=f"It can have at most {longest} characters.")
        return text

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        return matches_of(self.pattern, text)

    def json_schema(self) -> JsonObject:
        # With the pattern here, a server that enforces schemas would bend a wrong id into a plausible one.
        return {"type": "string"}
