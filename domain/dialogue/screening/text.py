"""Finding the secrets in a message, before anything else has seen it.

No model may help here, so what may or may not be a secret is hidden, and asked for again.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...language.accounting import is_accounted_for
from ...language.numerals import alternatives
from ...language.phrases import Phrases, made_of
from ...language.spans import MOST_MENTIONS, Mention, Span
from ...language.text import UNSPACED, narrow, wordings
from ..bot.definition import Flow, slots_of
from ..conversation.turn_plan import Confirm, SetSlots, TurnPlan
from ..planning.rules import controls, offers
from ..planning.rules.order import understand
from ..planning.rules.situation import Situation
from ..privacy.masks import merged, replaced
from ..privacy.vault import HIDDEN, Vault
from ..slots import DateSlot, SecretSlot, Slot, SlotContext

_COMMANDS = (
    controls.consent,
    offers.typed_title,
    controls.cancel,
    controls.handoff,
    controls.wait,
    controls.repeat,
    controls.other_language,
    controls.explain,
    controls.skip,
)
_WORD = re.compile(rf"[^\s,;。、{UNSPACED}]*[^\s,;.?。、{UNSPACED}]")
_UNSPACED_RUN = re.compile(rf"[{UNSPACED}](?:[^,;?。\n]*[^\s,;.?。])?")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d(?: ?\d){2,7}(?![A-Za-z\d])")
_NO_WORD = re.compile(r"\d|[A-Za-z][@#$%^&*_+=~]|[@#$%^&*_+=~!][A-Za-z]")
_SEVERAL_WORDS = re.compile(r"[^\W\d]\s|\s[^\W\d]")
_PART_BEFORE, _PART_AFTER = re.compile(r"(?:\d[-./:,]|[$€£¥])$"), re.compile(r"[-./:,]\d")
_CLAUSE_END = re.compile(r"[,.?]\s|[。\n]|[.?]?$")
_YEAR = re.compile(r"\d{4}")
_SHORTEST = 3
_FEW_WORDS = 6
_FRESH_LINES = 6


@dataclass(frozen=True, slots=True)
class Screened:
    text: str
    reading: TurnPlan | None = None
    """What the message means, if no planner could tell any more."""


class BotSlots:
    """The slots of a whole bot that matter here, each kind once."""

    def __init__(self, flows: Mapping[str, Flow]) -> None:
        every = [each for flow in flows.values() for each in flow.slots.items()]
        self.secrets = _distinct((name, slot) for name, slot in every if isinstance(slot, SecretSlot))
        self.identifiers = _distinct(each for each in every if self.secrets and each[1].is_identifier)


def _distinct(slots: Iterable[tuple[str, Slot]]) -> list[tuple[str, Slot]]:
    return list({repr(each): each for each in slots}.values())


class SecretReader:
    """Finds the secrets in one message. Each public method is for one state of the conversation."""

    def __init__(
        self, situation: Situation, slots: BotSlots, vault: Vault, masked: Sequence[Mention]
    ) -> None:
        self._masked = masked
        self._situation, self._slots, self._vault = situation, slots, vault
        self._text, self._said, self._state = situation.text, situation.said, situation.state
        self._plain = narrow(situation.text)

    def as_the_answer(self, name: str, slot: SecretSlot) -> Screened:
        """The open question is for a secret, so the message is one, unless it is wholly a command."""
        if self._is_a_command:
            return Screened(self._text)
        if self._said.answer is not None and not _NO_WORD.search(self._plain):  # Nor is "yes" a password.
            return Screened(self._text, TurnPlan.of(Confirm(answer=self._said.answer)))
        found = list(self._cued(name, slot))
        cued = [span for span in found if self._is_all([span], name, slot)]
        if slot.plain.is_free_text and any(self._is_unclear(span, is_all=span in cued) for span in found):
            return Screened(HIDDEN, TurnPlan())
        typed = self._text[slice(*cued[0])] if len(cued) == 1 else self._text
        if (
            len(self._spelled) == 1
            and not slot.plain.is_free_text
            and not slot.takes(typed, self._context(name))
        ):
            (spelled,) = self._spelled
            typed = spelled.value if self._is_all([spelled.span], name, slot) else typed
        return Screened(HIDDEN, TurnPlan.of(SetSlots(slots={name: self._vault.keep(typed)})))

    def after_the_question(self, name: str, slot: Slot | None) -> Screened:
        """It was the last thing asked, but the task has lapsed or a person is awaited. Words may be meant."""
        if not isinstance(slot, SecretSlot) or slot.plain.is_free_text:
            return Screened(self._text if self._is_a_command or self._is_an_example else HIDDEN)
        found = [each.span for each in slot.plain.find(self._text, self._context(name))]
        found += [each.span() for each in _WORD.finditer(self._plain) if _NO_WORD.search(each[0])]
        return Screened(self._hidden([*found, *self._found, *(each.span for each in self._masked)]))

    def elsewhere(self) -> Screened:
        """No secret was asked for, but one may be volunteered, typed again or corrected."""
        if not self._found:
            return Screened(self._text)
        return Screened(self._hidden(self._found), None if self._state.handoff else self._correction())

    @property
    def _is_a_command(self) -> bool:
        return not _NO_WORD.search(self._plain) and any(rule(self._situation) for rule in _COMMANDS)

    @property
    def _is_an_example(self) -> bool:
        examples = (each for flow in self._situation.flows.values() for each in flow.examples)
        return self._said.plain in map(self._situation.lexicon.plain, examples)

    def _hidden(self, spans: Iterable[Span]) -> str:
        return replaced(self._text, (Mention(*span, HIDDEN) for span in spans))

    # What is a secret

    @cached_property
    def _found(self) -> list[Span]:
        held = (each.span for each in self._vault.mentions(self._text, exactly=True) if each.value == HIDDEN)
        spans = [span for span in held if not self._is_labelled(span)]
        for name, slot in self._slots.secrets:
            assert isinstance(slot, SecretSlot)
            spans += [*self._cued(name, slot), *self._likely(name, slot), *self._new_word(name, slot)]
            if self._spelled and ((name, slot) in self._in_play or self._is_named(name, slot)):
                spans += [each.span for each in self._spelled]
        whole = (Mention(*span, None) for span in spans if not self._cuts_a_masked_value(span))
        return [each.span for each in merged(whole)]

    @cached_property
    def _spelled(self) -> list[Mention]:
        """Digits in words, as dictation writes them: "seven three five one"."""
        packs = self._situation.lexicon.packs.values()
        digits = {word: str(n) for pack in packs for word, n in pack.language.numbers.items() if n < 10}
        digit = alternatives(digits)
        rows = re.finditer(
            rf"(?<![a-z])(?:{digit})(?:[ ,-]{{0,2}}(?:{digit})){{3,}}(?![a-z])", self._said.folded
        )
        return [
            Mention(*row.span(), "".join(digits.get(w, "") for w in re.findall(digit, row[0])))
            for row in rows
        ]

    def _cuts_a_masked_value(self, span: Span) -> bool:
        """The groups of a card's number are no PINs."""
        return any(each.start < edge < each.end for each in self._masked for edge in span)

    def _cued(self, name: str, slot: SecretSlot) -> Iterator[Span]:
        """What follows "my password is". Without a pattern, that is the rest of the clause."""
        words, folded = self._said.words, self._said.folded
        for _, end in self._names(name, slot).spans(folded)[:MOST_MENTIONS]:
            start = _after_blanks(folded, end)
            link = words.link.opening(folded, start)
            is_linked = link is not None or folded[start : start + 1] in (":", "=")
            start = _after_blanks(folded, link.end() if link else start)
            start = _after_blanks(folded, start + (folded[start : start + 1] in (":", "=")))
            if not (word := _WORD.match(self._plain, start)):
                if is_linked and slot.plain.is_free_text:
                    yield from self._unspaced_from(start)
                continue
            if number := _NUMBER.match(self._plain, start):
                yield start, max(number.end(), word.end())
            elif _NO_WORD.search(word[0]):
                yield word.span()
            elif is_linked and not self._is_a_complaint(word[0]):
                stop = _CLAUSE_END.search(self._plain, start) if slot.plain.is_free_text else None
                if stop or slot.takes(word[0], self._context(name)):
                    yield start, stop.start() if stop else word.end()

    def _unspaced_from(self, start: int) -> Iterator[Span]:
        """With no spaces to end a word, it is the rest of the clause, unless that asks or complains."""
        words, run = self._said.words, _UNSPACED_RUN.match(self._plain, start)
        if run and not (rest := self._situation.read(self._plain[start : run.end() + 1])).is_question:
            openings = (words.denial, words.mistake, words.polite)
            if not any(each.opening(rest.plain) for each in openings):
                yield run.span()

    def _is_unclear(self, span: Span, *, is_all: bool) -> bool:
        """Whether it follows "my password is", but may end sooner or later than the span does."""
        words, before = self._said.words, self._said.folded[: span[0]].rstrip()
        is_introduced = before.endswith((":", "=")) or words.link.ends(before)
        return is_introduced and (not is_all or words.courtesy.ends(self._said.folded[slice(*span)]))

    def _is_a_complaint(self, word: str) -> bool:
        words = self._said.words
        return made_of(word.lower(), words.denial, words.mistake, words.function, words.problem)

    def _likely(self, name: str, slot: SecretSlot) -> Iterator[Span]:
        """What has the secret's form, where the message or the task is about it."""
        context, is_named = self._context(name), self._is_named(name, slot)
        may_be_alone = self._situation.asked is None and len(self._plain.split()) <= _FEW_WORDS
        if not (is_named or may_be_alone or (name, slot) in self._in_play):
            return
        is_correctable = self._is_at_a_summary and name in self._filled
        numbers = {each.span() for each in _NUMBER.finditer(self._plain)}
        words = {each.span() for each in _WORD.finditer(self._plain)}
        values = {each.span for each in slot.plain.find(self._text, context)}
        for span in numbers | words | values:
            is_a_date = (
                isinstance(slot.plain, DateSlot) and span in values and _YEAR.search(self._plain, *span)
            )
            if not (is_a_date or self._could_be_one(span)):
                continue
            fits = slot.takes(self._text[slice(*span)], context)
            if fits and (is_correctable or self._was_interrupted(name)) and not self._is_labelled(span):
                yield span
            elif (fits or span in numbers) and not self._is_taken(span, is_named=is_named):
                is_alone = len(numbers) <= 1 and len(words) <= _FEW_WORDS and self._is_all([span], name, slot)
                is_expected = fits and (name, slot) in self._in_play
                if is_named or is_expected or (is_alone and (fits or is_correctable)):
                    yield span

    def _new_word(self, name: str, slot: SecretSlot) -> Iterator[Span]:
        """A password may be a mere word, as in "no, make it marlin"."""
        situation, question = self._situation, self._state.question
        may_correct = (
            question and (question.kind == "change" or self._said.corrects) and self._is_at_a_summary
        )
        if may_correct and name in self._filled and slot.plain.is_free_text and not situation.form.free_text:
            last = [each.span() for each in _WORD.finditer(self._plain)][-1:]
            if last and self._is_all(last, name, slot) and understand(situation) is None:
                yield from last

    def _could_be_one(self, span: Span) -> bool:
        """It is no ordinary word, and no part of a date or an amount."""
        start, end = span
        typed, before = self._plain[start:end], self._plain[max(0, start - 2) : start]
        is_a_part = _PART_BEFORE.search(before) or _PART_AFTER.match(self._plain, end)
        is_odd = len(typed) >= _SHORTEST and _NO_WORD.search(typed) and not _SEVERAL_WORDS.search(typed)
        return bool(is_odd) and not is_a_part

    def _is_taken(self, span: Span, *, is_named: bool) -> bool:
        """Whether it may as well be the value of a slot that is no secret."""
        if is_named:
            return self._is_labelled(span)
        is_any_text = self._situation.expects_free_text and not self._state.handoff
        return is_any_text or bool(self._takers(span)) or self._is_of_an_option(span)

    def _is_labelled(self, span: Span) -> bool:
        """Whether the message says that it is such a value: "the amount is 2000", "$2000"."""
        if _PART_BEFORE.search(self._plain[max(0, span[0] - 1) : span[0]]) or self._is_of_an_option(span):
            return True
        return any(self._said.says(*slot.known_words(context)[:2]) for slot, context in self._takers(span))

    def _is_of_an_option(self, span: Span) -> bool:
        """The bot has shown it itself, as in "Visa ending 4242"."""
        return any(self._plain[slice(*span)] in label for label in self._labels)

    @cached_property
    def _labels(self) -> list[str]:
        form = self._situation.form
        return [label for name in form.slots for each in form.options(name) for label in wordings(each.label)]

    def _takers(self, span: Span) -> list[tuple[Slot, SlotContext]]:
        return [
            (slot, context) for slot, context, at in self._values if at[0] <= span[0] and span[1] <= at[1]
        ]

    @cached_property
    def _values(self) -> list[tuple[Slot, SlotContext, Span]]:
        """What the running flow's other slots find in the message, and any flow's ids."""
        form, is_open = self._situation.form, self._state.stack or not self._in_play
        slots = [(slot, form.contexts[name]) for name, slot in form.slots.items() if is_open]
        slots += [(slot, self._context(name)) for name, slot in self._slots.identifiers]
        return [
            (slot, context, each.span) for slot, context in slots for each in slot.find(self._text, context)
        ]

    # What it means

    def _correction(self) -> TurnPlan | None:
        """The plan for a message that corrects a secret. Once hidden, "yes, 8462" would read as a yes."""
        if not self._filled:
            return None
        typed, run = self._text[slice(*self._found[0])], self._state.stack[-1]
        slots = {name: slot for name, slot in self._filled.items() if self._is_all(self._found, name, slot)}
        fitting = [name for name, slot in slots.items() if slot.takes(typed, self._context(name))]
        for name in fitting:
            held = run.slots[run.key_of(name)]
            if held in self._vault and self._vault[held] == slots[name].read(typed, self._context(name)):
                return TurnPlan.of(SetSlots(slots={name: held})) if len(self._found) == 1 else TurnPlan()
        is_named = any(self._said.says(self._names(*each)) for each in slots.items())
        meant = fitting or list(slots)
        if len(meant) == len(self._found) == 1 and (is_named or self._is_only_for_a_secret()):
            return TurnPlan.of(SetSlots(slots={meant[0]: self._vault.keep(typed)}))
        return TurnPlan() if self._is_at_a_summary else None

    def _is_only_for_a_secret(self) -> bool:
        span = self._found[0]
        return self._is_at_a_summary and self._could_be_one(span) and not self._takers(span)

    def _is_all(self, spans: Sequence[Span], name: str, slot: SecretSlot) -> bool:
        """Whether the message says nothing but these values for the slot."""
        words, own = self._said.words, self._situation.words_of(self._situation.running or "")
        known = (self._names(name, slot), own, words.link, words.mine, words.yes)
        return is_accounted_for(self._said, spans, known=known)

    # Where the conversation stands

    @cached_property
    def _in_play(self) -> list[tuple[str, Slot]]:
        """The secrets of the open tasks, and of one that has only just ended."""
        state, flows = self._state, self._situation.flows
        is_fresh = any(HIDDEN in line.text for line in state.recent[-_FRESH_LINES:])
        if is_fresh and not (state.stack or state.finished):  # It was cancelled.
            return self._slots.secrets
        tasks = (*state.stack, state.finished if is_fresh else None)
        names = [each.flow for each in tasks if each and each.flow in flows]
        return [each for name in names for each in slots_of(flows[name], flows).items() if each[1].secret]

    @cached_property
    def _filled(self) -> dict[str, SecretSlot]:
        form = self._situation.form
        slots = ((name, form.slots.get(name)) for name in form.filled if self._state.stack)
        return {name: slot for name, slot in slots if isinstance(slot, SecretSlot)}

    def _was_interrupted(self, name: str) -> bool:
        """Whether a task was asking for it when another came on top, perhaps as the customer was typing."""
        keys = ((run, run.key_of(name)) for run in self._state.paused)
        return any(key in run.asked and key not in run.slots for run, key in keys)

    @property
    def _is_at_a_summary(self) -> bool:
        return self._state.question is not None and self._state.question.kind != "slot"

    def _is_named(self, name: str, slot: SecretSlot) -> bool:
        """Also with an ending, as in "my pin's"."""
        return self._names(name, slot).found_in(self._said.folded.replace("'", " "))

    def _names(self, name: str, slot: SecretSlot) -> Phrases:
        return Phrases.of((*slot.names(self._context(name)), *self._situation.lexicon.names_for("secret")))

    def _context(self, name: str) -> SlotContext:
        return replace(self._any_context, key=name)

    @cached_property
    def _any_context(self) -> SlotContext:
        situation = self._situation
        return SlotContext(situation.now, self._state.language or "en", lexicon=situation.lexicon)


def _after_blanks(text: str, start: int) -> int:
    return len(text) - len(text[start:].lstrip())
