"""A bot: its flows, its knowledge and its settings. These models are the format of the bot file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from itertools import chain
from typing import Literal, Self, TypeAlias, TypeVar, cast
from zoneinfo import ZoneInfo

from pydantic import (
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import InitErrorDetails

from ...language.lexicon import Lexicon
from ...language.packs import TEXT_NAMES, lexicon_for, no_such
from ...language.text import in_language, wordings
from ..privacy.masks import Mask, Masks
from ..slots import AnySlot, Slot
from .steps import Agent, Call, Card, Definition, ForEach, Names, Step, Steps, collected, walk
from .templates import Expression, Text
from .values import digest


def _as_list(value: object) -> list[object]:
    return list(cast(Iterable[object], value)) if isinstance(value, list | tuple) else [value]


class Offering(Definition):
    """Something that a customer can ask a bot for."""

    id: SkipJsonSchema[str] = ""
    """Its key in the bot file."""
    name: Text | None = None
    """What customers see it called. By default, its id with spaces."""
    description: Text = ""
    """Tells a planning model when it is meant."""
    examples: tuple[str, ...] = ()
    """Things a customer says when they mean it, in any of the bot's languages."""

    _grouped: Mapping[str, Sequence[object]] = PrivateAttr(default={})

    @model_validator(mode="wrap")
    @classmethod
    def _remember_groups(cls, given: object, build: ModelWrapValidatorHandler[Self]) -> Self:
        built = build(given)
        examples = cast(Mapping[str, object], given).get("examples") if isinstance(given, Mapping) else None
        if isinstance(examples, Mapping):
            built._grouped = {
                key: _as_list(group) for key, group in cast(Mapping[str, object], examples).items()
            }
        return built

    @field_validator("examples", mode="before")
    @classmethod
    def _one_list(cls, examples: object) -> object:
        """Examples may be one text, or be grouped by language."""
        if isinstance(examples, Mapping):
            groups = cast(Mapping[str, object], examples).values()
            return [example for group in groups for example in _as_list(group)]
        return _as_list(examples)

    def title(self, language: str) -> str:
        return in_language(self.name, language) if self.name else self.id.replace("_", " ")


def titles_of(entry: Offering) -> tuple[str, ...]:
    return (entry.id, *wordings(entry.name)) if entry.name else (entry.id,)


def texts_by_language(entry: Offering) -> Iterator[tuple[str, str]]:
    """Its names and examples. Those that do not say their language have an empty one."""
    yield from entry.name.items() if isinstance(entry.name, dict) else ()
    groups = entry._grouped or {"": entry.examples}  # pyright: ignore[reportPrivateUsage]
    yield from ((str(language), str(text)) for language, texts in groups.items() for text in texts)


class Flow(Offering):
    """A task that the bot can carry out, step by step."""

    if_: Expression = Field(default=True, alias="if")
    """A customer can start it only while this holds. With `false`, only the host and `call` can."""
    started_by: Literal["anyone", "host"] = "anyone"
    """With `host`, it is for `notify` or the greeting, and customers cannot start it."""
    slots: dict[str, AnySlot] = Field(default={})
    steps: Steps = Field(min_length=1)
    too_late: Text | None = None
    """What can still be changed, for a customer who corrects a value after the write."""
    excludes: tuple[str, ...] = ()
    """The flows that are closed for the same order once this one has written."""

    _one_or_more = field_validator("excludes", mode="before")(_as_list)

    @model_validator(mode="after")
    def _closed_to_customers(self) -> Self:
        if self.started_by == "host":
            if "if_" in self.model_fields_set and self.if_ is not False:
                raise ValueError("`if` is for customers, so it cannot go with `started_by: host`.")
            object.__setattr__(self, "if_", False)
        return self

    @property
    def startable(self) -> bool:
        """False if only other flows or the host can start it."""
        return self.if_ is not False

    @cached_property
    def _steps_by_id(self) -> dict[str, Step]:
        return dict(walk(self.steps))

    @cached_property
    def calls(self) -> tuple[str, ...]:
        return tuple(step.call for step in self._steps_by_id.values() if isinstance(step, Call))

    @cached_property
    def _filled_by_agents(self) -> frozenset[str]:
        agents = (step for step in self._steps_by_id.values() if isinstance(step, Agent))
        return frozenset(name for agent in agents for name in agent.fills)

    @cached_property
    def collects(self) -> frozenset[str]:
        return collected(self.steps)

    @cached_property
    def collects_in_loops(self) -> frozenset[str]:
        loops = (step for step in self._steps_by_id.values() if isinstance(step, ForEach))
        return frozenset(name for loop in loops for name in collected(loop.do))

    @cached_property
    def fingerprint(self) -> str:
        """Changes when the steps or slots are edited."""
        return digest(self.model_dump(include={"slots", "steps"}, exclude_defaults=True, warnings=False))


class KnowledgeIntent(Offering):
    """A topic that the bot can answer questions on."""

    needs_focus: str | None = None
    """The type of card, such as `product`, that must be in focus."""
    answer: Text | None = None
    """A fixed answer. It can read `focus`, and with an action its `result`."""
    action: str | None = None
    """An action whose result is the answer: one text, or a map by language."""
    documents: tuple[str, ...] | dict[str, tuple[str, ...]] = ()
    """Markdown files or folders to take the best passage from; they may be listed by language."""
    tools: Names = ()
    """Actions that only read, with which a model answers. Any of the above then serves when there is none."""
    agent: Text | None = None
    """Instructions for that model."""
    data: Card = None

    @field_validator("documents", mode="before")
    @classmethod
    def _as_lists(cls, documents: object) -> object:
        if isinstance(documents, Mapping):
            return {key: _as_list(paths) for key, paths in cast(Mapping[str, object], documents).items()}
        return _as_list(documents)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.documents and (self.answer or self.action):
            raise ValueError("A knowledge intent takes an `answer`, an `action`, or else `documents`.")
        if self.agent and not self.tools:
            raise ValueError("An `agent` answers with `tools`. Name the actions that it may call.")
        return self


def has_source(topic: KnowledgeIntent) -> bool:
    """Whether it has something of its own to answer from. If not, a model uses the bot's facts and policy."""
    return bool(topic.documents or topic.answer or topic.action or topic.tools)


def sources_of(topic: KnowledgeIntent) -> tuple[str, ...]:
    """The paths of its documents, in every language."""
    named = topic.documents
    return tuple(dict.fromkeys(chain(*named.values()))) if isinstance(named, dict) else named


class Fact(Definition):
    """A read-only action whose result the planner is shown."""

    action: str
    """Its arguments are `user` and the remembered values of the same name. It waits until it has them."""
    if_: Expression = Field(default=True, alias="if")
    """It is read only while this holds."""

    @model_validator(mode="before")
    @classmethod
    def _from_its_action(cls, given: object) -> object:
        return {"action": given} if isinstance(given, str) else given


class Bot(Definition):
    """A turnplan bot."""

    format: Literal[1] = 1
    name: Text | None = None
    """What the bot calls itself."""
    languages: tuple[str, ...] = Field(default=("en",), min_length=1)
    """The first is used until the customer writes in another."""
    timezone: str = "UTC"
    """The zone in which "tomorrow" is read, such as Asia/Shanghai."""
    multiple_tracks: Literal["ask", "in_order"] = "ask"
    """What to do with a message that is both a request and a question."""
    max_attempts: int = Field(default=3, ge=1)
    """After this many misses in a row, the bot offers a person."""
    expire_after_minutes: float = Field(default=60, gt=0)
    """Unfinished tasks, the focus and remembered values are dropped after this much silence."""
    handoff_timeout_minutes: float | None = Field(default=24 * 60, gt=0)
    """If no operator has taken a handoff by then, the bot says so and goes on. With null, it never does."""
    operator_timeout_minutes: float | None = Field(default=None, gt=0)
    """If the operator who took it is silent for this long, the bot says that they have left, and goes on."""
    greeting_flow: str | None = None
    """The flow that greets a new customer, whose app opens with an empty message."""
    max_message_length: int = Field(default=4000, ge=1)
    """In characters. A longer message is refused."""
    action_timeout: float = Field(default=30, gt=0)
    """In seconds, for an action that declares none."""
    plan_again: Literal["hinted", "always", "never"] = "hinted"
    """When a model may pick among loaded choices: if a message hints at one, or has any words left over."""
    fill_lone_options: bool = False
    """Take the only option of loaded choices without asking, where a summary follows."""
    mask: tuple[Mask, ...] = ()
    """Hidden wherever a customer types one: card, phone, email, id_card, or a regular expression."""
    texts: dict[str, Text] = Field(default={})
    """Replacements for the default texts, by name."""
    policy: str | None = None
    """A Markdown file of house rules that the planner is shown. In Python, it may be the text itself."""
    facts: dict[str, Fact] = Field(default={})
    """Read-only actions whose results the planner is shown, each under its name."""
    flows: dict[str, Flow] = Field(default={})
    knowledge: dict[str, KnowledgeIntent] = Field(default={})
    documents: SkipJsonSchema[dict[str, str]] = Field(default={}, repr=False)
    """The Markdown that knowledge intents and `policy` name, by its path from the bot's folder."""

    _one_or_more = field_validator("languages", "mask", mode="before")(_as_list)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            _zone(name)
        except (KeyError, ValueError, OSError) as error:
            raise ValueError(f"No time zone is named {name!r}. Use a name such as Asia/Shanghai.") from error
        return name

    @field_validator("texts")
    @classmethod
    def _known_texts(cls, texts: dict[str, Text]) -> dict[str, Text]:
        """Besides the default texts, a bot may name its own types of card, as `type_booking`."""
        for name in texts:
            if name not in TEXT_NAMES and not name.startswith("type_"):
                raise ValueError(no_such("default text", name, TEXT_NAMES))
        return texts

    @field_validator("flows", "knowledge")
    @classmethod
    def _named_by_key(cls, offerings: dict[str, Offering]) -> dict[str, Offering]:
        return {key: offering.model_copy(update={"id": key}) for key, offering in offerings.items()}

    @cached_property
    def _lexicon(self) -> Lexicon:
        return lexicon_for(self.languages)

    @cached_property
    def _masks(self) -> Masks:
        return Masks(self.mask, self._lexicon)

    @cached_property
    def _has_secrets(self) -> bool:
        return any(slot.secret for flow in self.flows.values() for slot in flow.slots.values())

    @cached_property
    def _loads_choices(self) -> bool:
        return any(slot.choices_expression for flow in self.flows.values() for slot in flow.slots.values())

    @model_validator(mode="after")
    def _has_its_greeting(self) -> Self:
        if self.greeting_flow is not None and self.greeting_flow not in self.flows:
            raise ValueError(f"greeting_flow: {no_such('flow', self.greeting_flow, self.flows)}")
        return self

    @field_validator("flows")
    @classmethod
    def _known_exclusions(cls, flows: dict[str, Flow]) -> dict[str, Flow]:
        faults = [
            InitErrorDetails(
                type="value_error",
                loc=(key, "excludes"),
                input=name,
                ctx={"error": ValueError(no_such("flow", name, tuple(flows)))},
            )
            for key, flow in flows.items()
            for name in flow.excludes
            if name not in flows
        ]
        if faults:
            raise ValidationError.from_exception_data(cls.__name__, faults)
        return flows

    @property
    def zone(self) -> tzinfo:
        return _zone(self.timezone)


# These are functions so that `Flow` and `Bot`, which are public, promise none of them.


def steps_by_id(flow: Flow) -> dict[str, Step]:
    """Nested ones too, in the order of the file."""
    return flow._steps_by_id  # pyright: ignore[reportPrivateUsage]


def filled_by_agents(flow: Flow) -> frozenset[str]:
    return flow._filled_by_agents  # pyright: ignore[reportPrivateUsage]


def lexicon_of(bot: Bot) -> Lexicon:
    return bot._lexicon  # pyright: ignore[reportPrivateUsage]


def masks_of(bot: Bot) -> Masks:
    return bot._masks  # pyright: ignore[reportPrivateUsage]


def has_secrets(bot: Bot) -> bool:
    return bot._has_secrets  # pyright: ignore[reportPrivateUsage]


def loads_choices(bot: Bot) -> bool:
    """Whether any slot gets its options while its flow runs."""
    return bot._loads_choices  # pyright: ignore[reportPrivateUsage]


def is_briefed(bot: Bot) -> bool:
    """Whether a model is shown facts or a policy."""
    return bool(bot.facts or bot.policy)


def policy_text(bot: Bot) -> str:
    return bot.documents.get(bot.policy, bot.policy).strip() if bot.policy else ""


def on_offer(bot: Bot) -> list[Offering]:
    """What customers can ask for: the flows that they may start, and the topics."""
    return [*(flow for flow in bot.flows.values() if flow.startable), *bot.knowledge.values()]


def card_types(bot: Bot) -> list[str]:
    """The types of card that a slot or a topic reads."""
    types = {slot.from_focus for flow in bot.flows.values() for slot in flow.slots.values()}
    return sorted(filter(None, types | {intent.needs_focus for intent in bot.knowledge.values()}))


_O = TypeVar("_O", bound=Offering)
Flows: TypeAlias = Mapping[str, Flow] | Iterable[Flow]
KnowledgeIntents: TypeAlias = Mapping[str, KnowledgeIntent] | Iterable[KnowledgeIntent]


def by_id(offerings: Mapping[str, _O] | Iterable[_O]) -> Mapping[str, _O]:
    """Flows and knowledge intents may be given as a list, or as a mapping by id."""
    if isinstance(offerings, Mapping):
        return cast(Mapping[str, _O], offerings)
    return {offering.id: offering for offering in offerings}


def with_called(flow: Flow, flows: Mapping[str, Flow]) -> list[Flow]:
    """A flow, then every flow that it can reach by `call`."""
    found = [flow]
    for caller in found:
        for name in caller.calls:
            if name in flows and all(flows[name] is not known for known in found):
                found.append(flows[name])
    return found


def slots_of(flow: Flow, flows: Mapping[str, Flow]) -> Mapping[str, Slot]:
    """The slots that a plan can name while this flow runs: its own, and those of the flows it calls."""
    if not flow.calls:
        return flow.slots
    return {name: slot for each in reversed(with_called(flow, flows)) for name, slot in each.slots.items()}


def fingerprint_of(flow: Flow, flows: Mapping[str, Flow]) -> str:
    """Changes when this flow is edited, or any that it calls."""
    if not flow.calls:
        return flow.fingerprint
    return digest(*(each.fingerprint for each in with_called(flow, flows)))


def has_expired(bot: Bot, since: datetime | None, now: datetime) -> bool:
    """Whether a silence since then is long enough to drop a conversation's tasks."""
    return since is not None and (now - since).total_seconds() > 60 * bot.expire_after_minutes


def _zone(name: str) -> tzinfo:
    return UTC if name == "UTC" else ZoneInfo(name)  # UTC needs no zone database.
