"""What each clause of a message asks for, going by the matcher and by the words of the bot's own names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..matching.matcher import Match
from ..slots.phrases import blanked, plain_words
from .catalog import Catalog, is_named_in, is_only_about, opens_with_name, says_something
from .free_text import introduced_text
from .mentions import spans_of_values
from .sentences import Clause, clauses_of, is_question, is_request
from .situation import Guess, Situation
from .small_talk import is_small_talk
from .words import commands, grammar

_MOST_CLAUSES = 8
_CONSIDERED = 6
_WITH_DIGIT = re.compile(r"[a-z]*\d[a-z\d]*")
_DROPPING = commands.DROP | commands.CANCEL_VERB | grammar.NOT_WANTED


@dataclass(frozen=True, slots=True)
class Wish:
    clause: Clause
    guess: Guess
    sure: bool
    """The matcher itself was sure."""


@dataclass(frozen=True, slots=True)
class Wishes:
    wanted: tuple[Wish, ...] = ()
    dropped: tuple[str, ...] = ()
    """Open tasks that the message calls off."""
    set_aside: tuple[Clause, ...] = ()
    """The clauses that call something off or turn it down."""


def texts_to_match(text: str) -> list[str]:
    """The whole message first, then its clauses."""
    clauses = clauses_of(text)
    return list(dict.fromkeys([text, *(each.text for each in clauses if len(clauses) <= _MOST_CLAUSES)]))


@dataclass(frozen=True, slots=True)
class WishReader:
    """`matches` holds the matcher's verdict on each of `texts_to_match`."""

    situation: Situation
    catalog: Catalog
    matches: Mapping[str, Match]

    def read(self) -> Wishes:
        text = self.situation.text
        whole = Clause(0, len(text), text)
        sure = self.catalog.sure_of(self.matches[text])
        by_whole = Wishes((Wish(whole, sure, sure=True),) if sure and self._may_count(whole, sure) else ())
        clauses = [each for each in clauses_of(text) if each.text in self.matches and not _is_aside(each)]
        dropped = {each: flow for each in clauses if (flow := self._called_off(each))}
        set_aside = [each for each in clauses if each in dropped or (not sure and _turns_down(each))]
        wanted = self._wanted([each for each in clauses if each not in set_aside], sure)
        if not dropped and (wanted is None or all(wish.guess == sure for wish in wanted)):
            return by_whole
        return Wishes(tuple(wanted or ()), tuple(dict.fromkeys(dropped.values())), tuple(set_aside))

    def _wanted(self, clauses: list[Clause], of_whole: Guess | None) -> list[Wish] | None:
        """None if a part of the message asks for something unknown, so that acting would lose that part."""
        wishes = {clause: self._wish(clause) for clause in clauses}
        explicit = [wish for wish in wishes.values() if wish and self._is_explicit(wish.clause, wish.guess)]
        found = explicit or [wish for wish in wishes.values() if wish]
        guesses = {wish.guess for wish in found}
        if not explicit and (len(guesses) > 1 or of_whole):
            return None
        for clause in clauses:
            is_unknown = wishes[clause] is None and (is_question(clause.text) or is_request(clause.text))
            if (
                is_unknown
                and guesses.isdisjoint(self._likely(clause)[:1])
                and not self._adds_values(clause, guesses)
            ):
                return None
        return [wish for wish in found if self._may_count(wish.clause, wish.guess)]

    def _adds_values(self, clause: Clause, guesses: set[Guess]) -> bool:
        """Whether a clause such as "send it to 5 Elm St" belongs to one of the flows that are asked for."""
        return any(self._without_values(clause, guess) != _without_numbers(clause.text) for guess in guesses)

    def _wish(self, clause: Clause) -> Wish | None:
        if sure := self.catalog.sure_of(self.matches[clause.text]):
            return Wish(clause, sure, sure=True)
        guess = self._by_all_words(clause) or self._by_name(clause)
        return Wish(clause, guess, sure=False) if guess else None

    def _by_all_words(self, clause: Clause) -> Guess | None:
        """The one entry whose names or examples have every telling word of a clause."""
        likely, entries = self._likely(clause), self.catalog.entries
        said = {guess: self._without_values(clause, guess) for guess in likely}
        fitting = [
            guess
            for guess in likely
            if says_something(said[guess]) and is_only_about(said[guess], entries[guess], by_examples=True)
        ]
        named = [guess for guess in fitting if is_only_about(said[guess], entries[guess])]
        expected = "knowledge" if is_question(clause.text) and not is_request(clause.text) else "flow"
        for group in (fitting, named):
            for narrowed in (group, [guess for guess in group if guess.kind == expected]):
                if len(narrowed) == 1 and (narrowed[0] == likely[0] or narrowed[0] in named):
                    return narrowed[0]
        return None

    def _by_name(self, clause: Clause) -> Guess | None:
        """The one flow that a request names, whatever else it says."""
        if is_question(clause.text) and not is_request(clause.text):
            return None
        flows = [guess for guess in self._likely(clause) if guess.kind == "flow"]
        for names in (is_named_in, opens_with_name):
            named = [guess for guess in flows if names(clause.words, self.catalog.entries[guess])]
            if named:
                return named[0] if len(named) == 1 and named[0] in self._likely(clause)[:2] else None
        return None

    def _likely(self, clause: Clause) -> list[Guess]:
        return self.catalog.ranked(self.matches[clause.text])[:_CONSIDERED]

    def _without_values(self, clause: Clause, guess: Guess) -> str:
        if guess.kind == "knowledge":
            return _without_numbers(clause.text)
        form = self.situation.new_form(guess.name)
        stretch = introduced_text(clause.text, form)
        spans = [
            *spans_of_values(clause.text, form),
            *([(stretch.value_start, stretch.end)] if stretch else []),
        ]
        return _without_numbers(blanked(clause.text, spans))

    def _is_explicit(self, clause: Clause, guess: Guess) -> bool:
        """Whether a clause is put as a request or a question. "It came late" may only be a reason."""
        if is_question(clause.text) or is_request(clause.text):
            return True
        entry, said = self.catalog.entries[guess], self._without_values(clause, guess)
        if says_something(said) and is_only_about(said, entry):
            return True
        return not self.situation.expects_free_text and (
            is_named_in(clause.words, entry) or opens_with_name(clause.words, entry)
        )

    def _may_count(self, clause: Clause, guess: Guess) -> bool:
        """Where any text is an answer, only a plain request for something else is not one."""
        if not self.situation.expects_free_text:
            return True
        if guess == Guess("flow", self.situation.running or ""):
            return is_only_about(self._without_values(clause, guess), self.catalog.entries[guess])
        parts = clauses_of(clause.text)
        return any(self._is_explicit(each, guess) and not grammar.PAST.search(each.words) for each in parts)

    def _called_off(self, clause: Clause) -> str | None:
        """The open task that a clause ends: "forget the refund", "我不是要退款", or a bare "算了"."""
        situation = self.situation
        if commands.CANCEL.make_up(clause.words, also=commands.AROUND):
            is_meant = not situation.expects_free_text or commands.GIVING_UP.search(clause.words)
            return situation.running if is_meant and not commands.THE_THING.search(clause.words) else None
        subject = _DROPPING.removed_from(clause.words)
        if (
            not _DROPPING.search(clause.words)
            or not says_something(subject)
            or grammar.PAST.search(clause.words)
        ):
            return None
        # "Cancel the order" is the name of a flow, where "cancel the refund" is not.
        if any(is_only_about(clause.words, self.catalog.entries[guess]) for guess in self._likely(clause)):
            return None
        for run in reversed(situation.state.stack):
            flow = situation.flows.get(run.flow)
            if flow and is_only_about(commands.ANY_MORE.removed_from(subject), flow):
                return run.flow
        return None


def _without_numbers(text: str) -> str:
    return " ".join(_WITH_DIGIT.sub(" ", plain_words(text)).split())


def _is_aside(clause: Clause) -> bool:
    is_empty = not says_something(clause.words)
    return is_empty or is_small_talk(clause.text) or commands.DONT_ASK.search(clause.words) is not None


def _turns_down(clause: Clause) -> bool:
    return (
        grammar.NOT_WANTED.search(clause.words) is not None
        or commands.FORGET.search(clause.words) is not None
    )
