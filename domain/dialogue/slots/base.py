"""What all slot types share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from ...errors import InputError
from ...jsonvalue import Json, JsonObject
from ...language.accounting import is_accounted_for, sort_out
from ...language.lexicon import Lexicon
from ...language.packs import lexicon_for, spoken
from ...language.phrases import NO_PHRASES, Phrases
from ...language.spans import Mention
from ...language.text import Text, in_language, wordings
from ...language.utterance import Utterance, read
from ..privacy.vault import Vault
from .defaults import defaults_for


class Option(BaseModel):
    """One thing that can be chosen."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    value: bool | int | str
    label: Text
    aliases: tuple[str, ...] = ()
    """Other words by which a customer may point at it."""


@dataclass(slots=True)
class SlotContext:
    """What reading a value depends on, apart from the slot itself."""

    now: datetime
    """In the bot's time zone."""
    language: str = "en"
    options: tuple[Option, ...] = ()
    """The choices that an action's result gave this slot."""
    earlier: str = ""
    """The slot's present value, or the last attempt at it. It supplies the day when only a time is given."""
    lexicon: Lexicon = field(default_factory=lexicon_for)
    key: str = ""
    """Under which the flow keeps the slot."""
    flow_words: Phrases = NO_PHRASES
    """The words of the flow's name, which may stand beside a value as the slot's own name may."""
    flow_subject: Phrases = NO_PHRASES
    """The one of those that names a thing, which may have a number of its own."""
    is_asked: bool = True
    """If so, a mere number can be a time."""
    vault: Vault | None = field(default=None, compare=False)
    """Only a running flow has it."""
    filled: Mapping[str, Json] = field(default_factory=dict[str, Json])
    """The flow's values so far. The end of a range takes its month or week from the start."""

    def read(self, text: str) -> Utterance:
        return read(text, self.lexicon)


class InvalidValue(InputError):
    """A slot cannot take a value. `text` names the default text that says why, and `variables` fill it in.

    `candidates` are the options that all fit.
    """

    def __init__(self, text: str, candidates: tuple[Option, ...] = (), **variables: object) -> None:
        super().__init__(text)
        self.text, self.candidates, self.variables = text, candidates, variables


class Slot(BaseModel, ABC):
    """A value that a flow collects. It is stored as JSON, in the form that `check` gives."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    topics: ClassVar[tuple[str, ...]] = ()
    """Under which the packs have what any slot of this type may be called."""
    may_be_suggested: ClassVar[bool] = False
    """Whether a value with a question mark is still meant, as "Friday?" is."""

    name: Text | None = Field(default=None, description="What customers call it.")
    aliases: tuple[str, ...] = Field(default=(), description="Other words that customers use for it.")
    description: Text = Field(default="", description="What it means, for the planner.")
    why: Text | None = Field(default=None, description="The answer to 'why do you need that?'.")
    invalid: Text | None = Field(default=None, description="What to say when a value does not fit.")
    optional: bool = Field(default=False, description="The customer may skip it.")
    default: Json = Field(default=None, description="Its value until the customer gives another.")
    from_focus: str | None = Field(default=None, description="Take the id of a focused card of this type.")
    closed: bool = Field(default=False, description="Only the flow may set it, never a plan or a card.")
    """A caller's slot of the same name fills it only if a step before the call has collected or set that."""
    persist: bool = Field(default=False, description="Keep the value for later flows with such a slot.")
    secret: bool = Field(default=False, description="The value reaches its action and nothing else.")

    @abstractmethod
    def check(self, value: Json, context: SlotContext) -> Json:
        """The form to store, given that form or words that say nothing else. Raises `InvalidValue`."""

    @abstractmethod
    def find(self, text: str, context: SlotContext) -> list[Mention]:
        """All that looks like such a value, from left to right. It may still fail `check`."""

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
    def item(self) -> "Slot":
        """The type of one value: that of a list's items, or else this slot itself."""
        return self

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
        if self.name:
            return in_language(self.name, language)
        usual, pack = defaults_for(key), spoken(language)
        # In English the key itself is a name, and says more than its last word.
        by_last_word = "" if pack.code == "en" else pack.slot_names.get(usual.topic.rpartition("_")[2], "")
        return (pack.slot_names.get(usual.topic) or by_last_word or usual.spoken).partition("|")[0]

    def names(self, context: SlotContext) -> tuple[str, ...]:
        """Every word by which a customer may refer to the slot."""
        return _names((*wordings(self.name), *self.aliases), context.key, self.topics, context.lexicon)

    def own_units(self, context: SlotContext) -> Phrases:
        """The words beside a number that show it to be for this slot."""
        return NO_PHRASES

    def known_words(self, context: SlotContext) -> tuple[Phrases, ...]:
        """All that may stand beside a value, other than fillers."""
        return Phrases.of(self.names(context)), self.own_units(context), context.flow_words

    def values_in(self, text: str, context: SlotContext) -> list[Json]:
        """The values that a text gives and does not take back. None, if it says anything else."""
        said, known = context.read(text), self.known_words(context)
        kept, denied = sort_out(said, self.find(text, context), known)
        spans = [mention.span for mention in kept]
        is_whole = is_accounted_for(said, spans, denied, known, may_ask=self.may_be_suggested)
        return [mention.value for mention in kept] if is_whole else []

    def only_value(self, text: str, context: SlotContext) -> Json:
        """The value of a text that gives one and says nothing else, or None."""
        values = self.values_in(text, context)
        return values[0] if len(values) == 1 else None


@lru_cache(maxsize=4096)
def _names(declared: tuple[str, ...], key: str, topics: tuple[str, ...], lexicon: Lexicon) -> tuple[str, ...]:
    usual = defaults_for(key)
    last_word = usual.topic.rpartition("_")[2]
    known = lexicon.names_for(usual.topic) or lexicon.names_for(last_word)
    of_key = [usual.spoken, usual.topic, *([last_word, *known] if known else [])]
    of_type = [name for topic in topics for name in lexicon.names_for(topic)]
    return tuple(map(lexicon.respelled, [*declared, *of_key, *of_type]))
