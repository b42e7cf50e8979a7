"""What a message asks for, clause by clause, and which open tasks it calls off."""

from collections.abc import Mapping
from dataclasses import dataclass

from ....language.phrases import blanked, plain_words
from ....language.words import commands, grammar, values
from ...matching.matcher import Match
from ...slots.yes_no import yes_or_no
from .catalog import Catalog, is_named_in, is_only_about, opens_like, opens_with_name, says_something
from .free_text import introduced_text, is_name_like, text_in
from .mentions import find_values, is_only_values, spans_of_values
from .sentences import Clause, clauses_of, is_question, is_request, is_small_talk, without_numbers
from .situation import Guess, Situation

_MOST_CLAUSES = 8
_DROPPING = commands.DROP | commands.CANCEL_VERB | grammar.NOT_WANTED
_TURNING_DOWN = grammar.NOT_WANTED | commands.FORGET


@dataclass(frozen=True, slots=True)
class Request:
    clause: Clause
    guess: Guess


@dataclass(frozen=True, slots=True)
class Requests:
    wanted: tuple[Request, ...] = ()
    sure: bool = False
    """The matcher was sure of the message as a whole, and it asks for nothing else."""
    dropped: tuple[str, ...] = ()
    """Open tasks that the message calls off."""
    set_aside: tuple[Clause, ...] = ()
    """The clauses that call something off or turn it down."""


def texts_to_match(text: str) -> list[str]:
    """The whole message first, then its clauses."""
    clauses = clauses_of(text)
    return list(dict.fromkeys([text, *(each.text for each in clauses if len(clauses) <= _MOST_CLAUSES)]))


@dataclass(frozen=True, slots=True)
class RequestReader:
    """`matches` holds the matcher's verdict on each of `texts_to_match`."""

    situation: Situation
    catalog: Catalog
    matches: Mapping[str, Match]

    def read(self) -> Requests:
        text = self.situation.text
        sure = self.catalog.sure_of(self.matches[text])
        if sure and self.situation.running is None and len(clauses_of(text)) == 1:
            return Requests((Request(Clause(0, len(text), text), sure),), sure=True)
        clauses = [each for each in clauses_of(text) if each.text in self.matches and not _is_aside(each)]
        if self.situation.running is None:  # With nothing to agree to, "sounds good" is only a pleasantry.
            clauses = [each for each in clauses if not yes_or_no(each.text)]
        dropped = {each: flow for each in clauses if (flow := self._called_off(each))}
        declined = [] if sure else [each for each in clauses if _turns_down(each)]
        set_aside = (*dropped, *declined)
        wanted = self._wanted([each for each in clauses if each not in set_aside])
        if sure and not dropped and all(request.guess == sure for request in wanted):
            whole = Request(Clause(0, len(text), text), sure)
            return Requests(wanted or ((whole,) if self._interrupts(whole) else ()), sure=True)
        return Requests(wanted, False, tuple(dict.fromkeys(dropped.values())), set_aside)

    def _wanted(self, clauses: list[Clause]) -> tuple[Request, ...]:
        """Nothing, unless the whole message is accounted for: acting on a part would lose the rest."""
        every = [Request(clause, guess) for clause in clauses if (guess := self._guess(clause))]
        forms = [self.situation.new_form(each.guess.name) for each in every if each.guess.kind == "flow"]
        if len(every) > 1:  # "Order number A1001" resembles a question about orders, and is a value.
            every = [each for each in every if not any(is_only_values(each.clause.text, f) for f in forms)]
        explicit = [request for request in every if self._is_explicit(request.clause, request.guess)]
        requests = explicit or (every if len({request.guess for request in every}) == 1 else [])
        if len({request.guess for request in requests}) > 1:
            requests = list(filter(self._stands_alone, requests))
        guesses = {request.guess for request in requests}
        taken = {request.clause for request in every if request.guess in guesses}
        if all(self._goes_with(clause, requests) for clause in clauses if clause not in taken):
            return tuple(request for request in requests if self._interrupts(request))
        return ()

    def _guess(self, clause: Clause) -> Guess | None:
        match, catalog = self.matches[clause.text], self.catalog
        return catalog.sure_of(match) or _guess_by_words(clause.text, match, catalog, self.situation)

    def _goes_with(self, clause: Clause, requests: list[Request]) -> bool:
        """Whether a clause only adds to the requests: a value, a reason, or an answer to the question."""
        asks = is_question(clause.text) or is_request(clause.text)
        flows = [request for request in requests if request.guess.kind == "flow"]
        for request in flows:
            rest = _without_values(clause.text, request.guess, self.situation)
            has_values = rest != without_numbers(clause.text)
            if has_values or text_in(clause.text, self.situation.new_form(request.guess.name)):
                return not is_question(clause.text) or not values.AROUND.removed_from(rest)
        is_named = any(self._names(request.clause, request.guess) for request in flows)
        is_expected = is_named or self.situation.running is not None
        return not asks and (is_expected or not without_numbers(clause.text))

    def _stands_alone(self, request: Request) -> bool:
        """Among several requests, resemblance is not enough: a flow needs its name, or its own id."""
        if request.guess.kind == "knowledge":
            return True
        return self._names(request.clause, request.guess) or values.ID_LIKE.found_in(request.clause.words)

    def _names(self, clause: Clause, guess: Guess) -> bool:
        entry = self.catalog.entries[guess]
        if self.catalog.is_small and (is_named_in(clause.words, entry) or opens_like(clause.words, entry)):
            return True
        return self.matches[clause.text].sure and is_only_about(clause.words, entry, by_examples=True)

    def _is_explicit(self, clause: Clause, guess: Guess) -> bool:
        """Whether a clause is put as a request or a question. "It came late" may only be a reason."""
        if is_question(clause.text) or is_request(clause.text):
            return True
        entry, said = self.catalog.entries[guess], _without_values(clause.text, guess, self.situation)
        if says_something(said) and is_only_about(said, entry):
            return True
        is_named = is_named_in(clause.words, entry) or opens_with_name(clause.words, entry)
        return is_named and not self.situation.expects_free_text

    def _interrupts(self, request: Request) -> bool:
        """A statement with a value for the running flow is an answer, whatever topic it resembles."""
        situation, text = self.situation, request.clause.text
        is_statement = request.guess.kind == "knowledge" and situation.running and not is_question(text)
        is_an_answer = is_statement and find_values(text, situation.form).slots
        return not is_an_answer and self._is_plain_request(request)

    def _is_plain_request(self, request: Request) -> bool:
        """Where any text would be an answer, only a plain request for something else is not one."""
        situation, guess = self.situation, request.guess
        if not situation.expects_free_text:
            return True
        if guess == Guess("flow", situation.running or ""):
            said = _without_values(situation.text, guess, situation)
            return is_only_about(said, self.catalog.entries[guess])
        if is_name_like(situation.form.asked or "") and self.matches[request.clause.text].sure:
            return True  # A name is nothing like a request.
        parts = clauses_of(request.clause.text)
        return any(self._is_explicit(each, guess) and not grammar.PAST.found_in(each.words) for each in parts)

    def _called_off(self, clause: Clause) -> str | None:
        """The open task that a clause ends: "forget the booking", "不订房了", or a bare "算了"."""
        situation = self.situation
        if commands.CANCEL.consists_of(clause.words, also=commands.AROUND):
            return situation.running if commands.GIVING_UP.found_in(clause.words) else None
        subject = commands.ANY_MORE.removed_from(_DROPPING.removed_from(clause.words))
        is_dropped = _DROPPING.found_in(clause.words) and says_something(subject)
        if not is_dropped or grammar.PAST.found_in(clause.words):
            return None
        # "Cancel the order" is the name of a flow, where "cancel the refund" is not.
        likely = self.catalog.likeliest(self.matches[clause.text])
        if any(is_only_about(clause.words, self.catalog.entries[guess]) for guess in likely):
            return None
        flows = (situation.flows.get(run.flow) for run in reversed(situation.state.stack))
        return next((flow.id for flow in flows if flow and is_only_about(subject, flow)), None)


def _turns_down(clause: Clause) -> bool:
    """Whether it says that something is not wanted. "Not happy with it" is a complaint instead."""
    return _TURNING_DOWN.found_in(clause.words) and not values.COMPLAINT.found_in(clause.words)


def _is_aside(clause: Clause) -> bool:
    is_empty = not says_something(clause.words)
    return is_empty or is_small_talk(clause.text) or commands.DONT_ASK.found_in(clause.words)


def _guess_by_words(text: str, match: Match, catalog: Catalog, situation: Situation) -> Guess | None:
    """A flow or an intent known by its own words, where too few examples leave the matcher unsure."""
    if not catalog.is_small:
        return None
    likely = catalog.likeliest(match)
    asks = is_question(text) and not is_request(text)
    said = {guess: _without_values(text, guess, situation) for guess in likely}
    return _with_all_words(said, catalog, asks) or (None if asks else _named_flow(text, likely, catalog))


def _with_all_words(said: dict[Guess, str], catalog: Catalog, asks: bool) -> Guess | None:
    """The one entry whose names or examples have every telling word. `said` is in the matcher's order."""
    fitting = [
        guess
        for guess, words in said.items()
        if says_something(words) and is_only_about(words, catalog.entries[guess], by_examples=True)
    ]
    named = [guess for guess in fitting if is_only_about(said[guess], catalog.entries[guess])]
    expected = "knowledge" if asks else "flow"
    for group in (fitting, named):
        for narrowed in (group, [guess for guess in group if guess.kind == expected]):
            if len(narrowed) == 1 and (narrowed[0] == next(iter(said)) or narrowed[0] in named):
                return narrowed[0]
    return None


def _named_flow(text: str, likely: list[Guess], catalog: Catalog) -> Guess | None:
    """The one flow that a request names, whatever else it says."""
    flows = [guess for guess in likely if guess.kind == "flow"]
    for names in (is_named_in, opens_with_name, opens_like):
        if named := [guess for guess in flows if names(plain_words(text), catalog.entries[guess])]:
            return named[0] if len(named) == 1 and named[0] in likely[:2] else None
    return None


def _without_values(text: str, guess: Guess, situation: Situation) -> str:
    """The plain words of a text, less the values that it gives for a flow."""
    if guess.kind == "knowledge":
        return without_numbers(text)
    form = situation.new_form(guess.name)
    stretch = introduced_text(text, form)
    spans = [*spans_of_values(text, form), *([(stretch.value_start, stretch.end)] if stretch else [])]
    return without_numbers(blanked(text, spans))
