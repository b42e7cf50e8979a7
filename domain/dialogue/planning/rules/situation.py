"""What a rule is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from ....jsonvalue import Json, JsonObject
from ....language.lexicon import Lexicon
from ....language.packs import lexicon_for
from ....language.phrases import Phrases
from ....language.roles import Words
from ....language.spans import Mention
from ....language.utterance import Utterance, read
from ....messages import Usage
from ...bot.definition import Flow, slots_of, titles_of
from ...bot.names import subject_of_names, words_of_names
from ...conversation.state import DialogueState, last_said
from ...conversation.turn import PlannedBy
from ...conversation.turn_plan import Command, SetSlots, StartFlow, TurnPlan
from ...slots import InvalidValue, Options, Slot, SlotContext, TextSlot
from ...slots.defaults import TextKind, defaults_for

NO_USAGE = Usage()


@dataclass(frozen=True, slots=True)
class Guess:
    """A flow or a knowledge intent that a message may be about."""

    kind: Literal["flow", "knowledge"]
    name: str

    @property
    def plan(self) -> TurnPlan:
        return TurnPlan.of(StartFlow(flow=self.name)) if self.kind == "flow" else TurnPlan.about(self.name)


@dataclass(frozen=True, slots=True)
class Planned:
    """A plan and where it came from. An empty plan means "ask", with `options` as the buttons."""

    plan: TurnPlan
    sure: bool = True
    """If not, it is used only where no model can be asked."""
    planned_by: PlannedBy = "rules"
    options: tuple[TurnPlan, ...] = ()
    repairs: tuple[str, ...] = ()
    usage: Usage = NO_USAGE
    failure: str | None = None
    """Why the model gave no plan."""
    is_a_hedge: bool = False
    """The plan is empty because the customer said neither yes nor no, and not because words were missed."""
    in_order: bool = False
    """Its tracks are all taken, without asking which comes first."""

    def with_plan(self, plan: TurnPlan) -> "Planned":
        return self if plan is self.plan else replace(self, plan=plan)


def meaning(*commands: Command, sure: bool = True) -> Planned:
    """A reading that accounts for every word."""
    return Planned(TurnPlan.of(*commands), sure)


def filling(slots: JsonObject, *, sure: bool = True) -> Planned:
    return meaning(SetSlots(slots=slots), sure=sure)


def offering(command: Command) -> Planned:
    """A reading that leaves words over. It is never acted on, but the customer may tap it."""
    return Planned(TurnPlan(), sure=False, options=(TurnPlan.of(command),))


@dataclass
class OpenSlots:
    """The slots of one flow that a message can fill, and what they hold so far."""

    slots: Mapping[str, Slot]
    filled: Mapping[str, Json]
    contexts: Mapping[str, SlotContext]
    asked: str | None = None
    mentions: dict[str, list[Mention]] = field(default_factory=lambda: {})
    """What has been found in each text so far, since one rule after another looks for the same values."""
    _names: dict[str, Phrases] = field(default_factory=lambda: {}, init=False)

    @cached_property
    def free_text(self) -> list[str]:
        return [name for name, slot in self.slots.items() if isinstance(slot, TextSlot) and slot.is_free_text]

    def kind(self, name: str | None) -> TextKind | None:
        slot = self.slots.get(name or "")
        declared = slot.kind if isinstance(slot, TextSlot) else None
        return declared or (defaults_for(name).kind if name and slot else None)

    def options(self, name: str) -> Options:
        context = self.contexts[name]
        return Options.of(self.slots[name].offered(context), context.lexicon)

    def takes(self, name: str, value: Json) -> bool:
        try:
            self.slots[name].check(value, self.contexts[name])
        except InvalidValue:
            return False
        return True

    def known_words(self, *names: str) -> list[Phrases]:
        """The slot's own names come first."""
        return [words for name in names for words in self.slots[name].known_words(self.contexts[name])]

    def names(self, name: str) -> Phrases:
        if name not in self._names:
            self._names[name] = Phrases.of(self.slots[name].names(self.contexts[name]))
        return self._names[name]


@dataclass
class Situation:
    """A message, and the conversation that it arrives in."""

    text: str
    state: DialogueState
    flows: Mapping[str, Flow]
    now: datetime
    lexicon: Lexicon = field(default_factory=lexicon_for)
    _empty_forms: dict[str, OpenSlots] = field(default_factory=lambda: {}, init=False)

    @cached_property
    def said(self) -> Utterance:
        return self.read(self.text)

    @property
    def words(self) -> Words:
        return self.lexicon.words

    def read(self, text: str) -> Utterance:
        return read(text, self.lexicon)

    @cached_property
    def running(self) -> str | None:
        """The flow that the conversation is in."""
        if run := self.state.active:
            return run.flow
        return self.state.question.flow if self.state.question else None

    @cached_property
    def form(self) -> OpenSlots:
        """The running flow's slots; with none running, those of the flow that has just ended."""
        run, question, finished = self.state.active, self.state.question, self.state.finished
        if self.running is None and finished:
            ended = self.new_form(finished.flow)
            return OpenSlots(ended.slots, finished.slots, ended.contexts)
        flow = self.running or ""
        if not (slots := self._open_slots(flow)):
            return self.new_form(flow)
        filled = {
            name: value for name in slots if run and (value := run.slots.get(run.key_of(name))) is not None
        }
        asked = question.slot if question and question.slot in slots else None
        previous, language = last_said(self.state) if asked else "", self.state.language or "en"
        titles = titles_of(self.flows[flow])
        words, subject = words_of_names(titles, self.lexicon), subject_of_names(titles, self.lexicon)
        contexts = {
            name: SlotContext(
                self.now,
                language,
                options=Options.of(run.options[name], self.lexicon) if run and name in run.options else (),
                earlier=str(filled.get(name, previous if name == asked else "")),
                lexicon=self.lexicon,
                key=name,
                flow_words=words,
                flow_subject=subject,
                is_asked=name == asked,
                filled=filled,
            )
            for name in slots
        }
        return OpenSlots(slots, filled, contexts, asked)

    def new_form(self, flow: str) -> OpenSlots:
        if flow not in self._empty_forms:
            slots, language = self._open_slots(flow), self.state.language or "en"
            subject = subject_of_names(titles_of(self.flows[flow]) if slots else (), self.lexicon)
            contexts = {
                name: SlotContext(
                    self.now, language, lexicon=self.lexicon, key=name, flow_subject=subject, is_asked=False
                )
                for name in slots
            }
            self._empty_forms[flow] = OpenSlots(slots, {}, contexts)
        return self._empty_forms[flow]

    def _open_slots(self, flow: str) -> dict[str, Slot]:
        every: Mapping[str, Slot] = slots_of(self.flows[flow], self.flows) if flow in self.flows else {}
        return {name: slot for name, slot in every.items() if not slot.closed}

    def words_of(self, flow: str) -> Phrases:
        return words_of_names(titles_of(self.flows[flow]) if flow in self.flows else (), self.lexicon)

    @cached_property
    def asked(self) -> Slot | None:
        """The slot that the open question is about."""
        return self.form.slots[self.form.asked] if self.form.asked else None

    @property
    def expects_free_text(self) -> bool:
        return self.asked is not None and self.asked.is_free_text

    @property
    def expects_yes_or_no(self) -> bool:
        return self.state.question is not None and self.state.question.takes_yes_or_no
