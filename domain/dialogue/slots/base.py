"""What all slot types share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from ...errors import InputError
from ...jsonvalue import Json, JsonObject
from ...language.slot_names import usual_names
from ...language.text import Text, in_language, wordings

MOST_MENTIONS = 50
"""More values than this in one message are not looked for, which keeps the time for any message short."""


class Option(BaseModel):
    """One thing that can be chosen."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    value: bool | int | str
    label: Text
    aliases: tuple[str, ...] = ()
    """Other words by which a customer may point at it."""


@dataclass(frozen=True, slots=True)
class SlotContext:
    """What reading a value depends on, apart from the slot itself."""

    now: datetime
    """In the bot's time zone."""
    language: str = "en"
    options: tuple[Option, ...] = ()
    """The choices that an action's result gave this slot."""
    earlier: str = ""
    """The slot's present value, or the last attempt at it. It supplies the day when only a time is given."""


@dataclass(frozen=True, slots=True)
class Mention:
    """A value found at `text[start:end]`. It may still fail the slot's `check`."""

    start: int
    end: int
    value: Json


class InvalidValue(InputError):
    """A slot cannot take a value. `reason` is fit to show; `candidates` are the options that all fit."""

    def __init__(self, reason: Text, candidates: tuple[Option, ...] = ()) -> None:
        super().__init__(in_language(reason, "en"))
        self.reason = reason
        self.candidates = candidates


class Slot(BaseModel, ABC):
    """A value that a flow collects. It is stored as JSON, in the form that `check` gives."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    type_names: ClassVar[tuple[str, ...]] = ()
    """What any slot of this type may be called."""

    name: Text | None = Field(default=None, description="What customers call it.")
    aliases: tuple[str, ...] = Field(default=(), description="Other words that customers use for it.")
    description: Text = Field(default="", description="What it means, for the planner.")
    why: Text | None = Field(default=None, description="The answer to 'why do you need that?'.")
    invalid: Text | None = Field(default=None, description="What to say when a value does not fit.")
    optional: bool = Field(default=False, description="The customer may skip it.")
    default: Json = Field(default=None, description="Its value until the customer gives another.")
    from_focus: str | None = Field(default=None, description="Take the id of a focused card of this type.")
    closed: bool = Field(default=False, description="Only the flow may set it, never a plan or a card.")
    persist: bool = Field(default=False, description="Keep the value for later flows with such a slot.")

    @abstractmethod
    def check(self, value: Json, context: SlotContext) -> Json:
        """The form to store, given that form or a customer's words. Raises `InvalidValue`."""

    @abstractmethod
    def find(self, text: str, context: SlotContext) -> list[Mention]:
        """Everything in a typed text that looks like such a value, from left to right."""

    @abstractmethod
    def json_schema(self) -> JsonObject:
        """What a model is asked to give. Bounds are left to `check`, which can explain them."""

    def show(self, value: Json, context: SlotContext) -> str:
        """A stored value as the customer reads it."""
        return str(value)

    def native(self, value: Json) -> object:
        """A stored value as expressions see it."""
        return value

    def offered(self, context: SlotContext) -> tuple[Option, ...]:
        """The answers that can be shown as buttons."""
        return ()

    def identifiers(self, value: Json) -> list[str]:
        """The parts of a value that a model must have seen somewhere, and cannot work out."""
        return [str(value)] if self.is_identifier else []

    def options_from(self, result: object) -> tuple[Option, ...]:
        """The options in what `choices_expression` evaluated to."""
        return ()

    @property
    def choices_expression(self) -> str | None:
        return None

    @property
    def is_identifier(self) -> bool:
        return False

    @property
    def is_free_text(self) -> bool:
        return False

    def called(self, key: str, language: str) -> str:
        """What a sentence calls the slot that a flow keeps under `key`."""
        return in_language(self.name or usual_names(key).shown, language)

    def names(self, key: str) -> list[str]:
        """Every word by which a customer may refer to the slot."""
        return [*wordings(self.name), *self.aliases, *usual_names(key).heard, *self.type_names]

    def refusal(self, *, zh: str, en: str) -> InvalidValue:
        return InvalidValue(self.invalid or {"en": en, "zh": zh})

    def only_mention(self, text: str, context: SlotContext) -> Json:
        """The one value that a text holds, or None if it holds none or several."""
        values = [mention.value for mention in self.find(text, context)]
        return values[0] if values and all(value == values[0] for value in values) else None


def longest_first(mentions: list[Mention]) -> list[Mention]:
    """Of mentions that overlap, keep the longest; the result reads from left to right."""
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda each: each.start - each.end):
        places = range(mention.start, mention.end)
        if taken.isdisjoint(places):
            kept.append(mention)
            taken.update(places)
    return sorted(kept, key=lambda each: each.start)
