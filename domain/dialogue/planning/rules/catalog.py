"""What a bot offers, and how well the words of a clause fit each flow or knowledge intent."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ....language.lexicon import Lexicon
from ....language.phrases import plain_words
from ....language.terms import telling_starts, terms_in
from ....language.text import is_unspaced, wordings
from ....language.utterance import Utterance, read, stems_in
from ...bot.definition import Flow, KnowledgeIntent, sources_of, titles_of
from ...matching.matcher import Match
from ...matching.passages import Coverage, split_passages
from .situation import Guess, Situation

_OFFERED = 3
_CONSIDERED = 6
_SMALL = 30


class Catalog:
    """The flows that a customer can start, and the knowledge intents, under one set of labels."""

    def __init__(
        self,
        flows: Mapping[str, Flow],
        intents: Mapping[str, KnowledgeIntent],
        lexicon: Lexicon,
        documents: Mapping[str, str] | None = None,
    ) -> None:
        self.lexicon, self._documents = lexicon, documents or {}
        self.entries: dict[Guess, Flow | KnowledgeIntent] = {
            **{Guess("flow", name): flow for name, flow in flows.items() if flow.startable},
            **{Guess("knowledge", name): intent for name, intent in intents.items()},
        }
        self._by_label = {f"{guess.kind}:{guess.name}": guess for guess in self.entries}
        self._coverage: Coverage | None = None

    @cached_property
    def _by_example(self) -> dict[str, set[Guess]]:
        owners: dict[str, set[Guess]] = {}
        for guess, entry in self.entries.items():
            for example in entry.examples:
                owners.setdefault(self.lexicon.plain(example), set()).add(guess)
        return owners

    def with_example(self, plain: str) -> Guess | None:
        """The one entry that has these very words as an example."""
        owners = self._by_example.get(plain, ())
        return next(iter(owners)) if plain and len(owners) == 1 else None

    def examples(self) -> dict[str, list[str]]:
        """What to train the matcher on, by label."""
        return {label: examples_of(self.entries[guess]) for label, guess in self._by_label.items()}

    def ranked(self, match: Match) -> list[Guess]:
        return [self._by_label[label] for label in match.ranked]

    def likeliest(self, match: Match) -> list[Guess]:
        return self.ranked(match)[:_CONSIDERED]

    @property
    def is_small(self) -> bool:
        """Whether a word can tell entries apart. Among many, each word belongs to several."""
        return len(self.entries) <= _SMALL

    def sure_of(self, said: Utterance, match: Match) -> Guess | None:
        guess = self._by_label[match.ranked[0]] if match.sure else None
        return None if guess is None or self.doubts(said, guess) else guess

    def doubts(self, said: Utterance, guess: Guess) -> bool:
        """Whether a text that is like a flow may ask for its opposite, or only tell of it.

        It may deny only what the examples deny, and undo only what they undo.
        """
        if guess.kind != "flow" or self.with_example(said.plain) == guess:
            return False
        flow, words = self.entries[guess], said.words
        if _has_opposite(said, flow) or _only_speaks_of(said, flow):
            return True
        if not (said.denies or said.says(words.undoing, words.past)):
            return False
        moods = _moods((*titles_of(flow), *flow.examples), self.lexicon)
        if said.declines or (said.denies and not _denied_words(said) <= moods.denied):
            return True
        if said.says(words.undoing):
            undone = read(words.undoing.removed_from(said.plain), self.lexicon)
            own = _vocabulary(tuple(examples_of(flow)), self.lexicon).stems
            stems = (each for each in undone.telling if not any(map(str.isdigit, each)))
            fits = [each in own or self._has_some_of(read(each, self.lexicon), flow) for each in stems]
            return not moods.undoes or (bool(fits) and not any(fits))
        return said.says(words.past) and not moods.tells_history

    def _has_some_of(self, said: Utterance, flow: Flow | KnowledgeIntent) -> bool:
        own = _starts(tuple(examples_of(flow)), self.lexicon)
        return not own.isdisjoint(telling_starts(said.text, self.lexicon))

    def best_options(self, match: Match) -> tuple[Guess, ...]:
        return tuple(self.ranked(match)[:_OFFERED])

    def options_for(self, situation: Situation, match: Match) -> tuple[Guess, ...]:
        """What to offer for an unclear message. Within a task, only what shares a word with it."""
        best, is_idle = self.best_options(match), situation.running is None
        return tuple(
            each for each in best if is_idle or self._has_some_of(situation.said, self.entries[each])
        )

    def index_documents(self) -> Coverage:
        """The first call takes seconds for thousands of documents."""
        if self._coverage is None:
            self._coverage = Coverage(split_passages(self._documents), lexicon=self.lexicon)
        return self._coverage

    def needs_indexing_for(self, said: Utterance, match: Match) -> bool:
        """Whether the rules are about to ask what the documents cover, and would have to index them first."""
        if self._coverage or not self._documents or match.sure or not said.is_question:
            return False
        guessed = (self.entries[guess] for guess in self.best_options(match))
        return any(isinstance(each, KnowledgeIntent) and sources_of(each) for each in guessed)

    def covers(self, topic: KnowledgeIntent, question: str) -> bool:
        sources = sources_of(topic)
        return bool(sources) and self.index_documents().covers(question, sources)


def examples_of(entry: Flow | KnowledgeIntent) -> list[str]:
    """An entry's examples and names. With no examples, its id and description have to do."""
    examples = entry.examples or [plain_words(entry.id), *wordings(entry.description)]
    return list(dict.fromkeys([*examples, *wordings(entry.name)]))


def is_only_about(
    said: Utterance, entry: Flow | KnowledgeIntent, *, by_examples: bool = False, also: tuple[str, ...] = ()
) -> bool:
    """Whether every telling word is in the entry's name, `also`, or with `by_examples` its examples."""
    texts = (*titles_of(entry), *also, *(entry.examples if by_examples else ()))
    return _vocabulary(texts, said.lexicon).has_all(said.telling)


def may_be_about(said: Utterance, entry: Flow | KnowledgeIntent) -> bool:
    """False if it is in whole words, and no telling one is in the entry's name or examples."""
    if not said.plain.isascii() or not all(map(str.isalpha, said.telling)):
        return True
    return not _vocabulary((*titles_of(entry), *entry.examples), said.lexicon).stems.isdisjoint(said.telling)


def opens_with_name(said: Utterance, entry: Flow | KnowledgeIntent) -> bool:
    """Whether a request opens with the word that opens the entry's name, as "renew the licence" does."""
    if not (said.is_request or (said.telling and said.plain.startswith(said.telling[0]))):
        return False
    return any(name[:1] == said.telling[:1] for name in _telling_in_each(titles_of(entry), said.lexicon))


def opens_an_example(said: Utterance, entry: Flow | KnowledgeIntent) -> bool:
    """Whether its one telling word is the first of an example, as a verb is."""
    return any(each[:1] == said.telling for each in _telling_in_each(entry.examples, said.lexicon))


def is_named_in(said: Utterance, entry: Flow | KnowledgeIntent) -> bool:
    """Whether a text has all the words of one of the entry's names."""
    return any(map(_words_of(said).has_all, _telling_in_each(titles_of(entry), said.lexicon)))


def _has_opposite(said: Utterance, flow: Flow | KnowledgeIntent) -> bool:
    """Whether a word is one of the flow's own with a prefix that turns it round, as "unblock" is."""
    own, prefix = _vocabulary((*titles_of(flow), *flow.examples), said.lexicon).stems, said.words.opposite
    strange = (word for word in said.telling if word not in own)
    return any(
        prefix.has(word[:at]) and word[at:] in own for word in strange for at in (2, 3) if len(word) > at + 2
    )


def _only_speaks_of(said: Utterance, flow: Flow | KnowledgeIntent) -> bool:
    """Whether it names the flow in a form that asks for nothing, and that no example has.

    "I ordered by mistake" vouches neither for "why did you cancel my order" nor for "I cancelled my order".
    """
    words = said.words
    if not said.says(words.reporting):
        return False
    forms = _forms_of_report(said) - _moods((*titles_of(flow), *flow.examples), said.lexicon).reports
    if not forms or said.is_request:
        return False
    if any(words.interrogative.has(word) for word, _ in forms) and is_named_in(said, flow):
        return True
    rest = read(words.reporting.removed_from(said.plain), said.lexicon)
    return bool(rest.telling) and is_only_about(rest, flow)


def _forms_of_report(said: Utterance) -> set[tuple[str, bool]]:
    """Each word by which it reports, such as "why" or "was", and whether it speaks of undoing."""
    undoes = said.says(said.words.undoing)
    return {(said.plain[start:end], undoes) for start, end in said.words.reporting.spans(said.plain)}


def _denied_words(said: Utterance) -> set[str]:
    """The start of what follows each denial: the "arri" of "it has not arrived"."""
    following = (terms_in(said.plain[end:], said.lexicon) for _, end in said.words.denial.spans(said.plain))
    telling = ([each for each in terms if not said.lexicon.is_function_word(each)] for terms in following)
    return {terms[0][:4] if terms else "" for terms in telling}


@dataclass(frozen=True, slots=True)
class _Vocabulary:
    stems: frozenset[str]
    unspaced: str

    @classmethod
    def of(cls, plain: str, lexicon: Lexicon) -> "_Vocabulary":
        stems = stems_in(plain, lexicon)
        return cls(frozenset(stems), " ".join(filter(is_unspaced, stems)))

    def has_all(self, stems: tuple[str, ...]) -> bool:
        return all(self._has_run(each) if is_unspaced(each) else each in self.stems for each in stems)

    def _has_run(self, run: str) -> bool:
        """Each character must be there beside one of its neighbours, but for a short verb."""
        if len(run) == 1:
            return run in self.unspaced
        pairs = [run[at : at + 2] in self.unspaced for at in range(len(run) - 1)]
        alone = [run[at] for at in range(len(run)) if not any(pairs[max(at - 1, 0) : at + 1])]
        return len(alone) <= 1 and any(pairs) and all(each in self.unspaced for each in alone)


@lru_cache(maxsize=1)  # One clause is held against each entry in turn.
def _words_of(said: Utterance) -> _Vocabulary:
    return _Vocabulary.of(said.plain, said.lexicon)


@lru_cache(maxsize=4096)
def _telling_in_each(texts: tuple[str, ...], lexicon: Lexicon) -> list[tuple[str, ...]]:
    return [telling for text in texts if (telling := Utterance(text, lexicon).telling)]


@lru_cache(maxsize=4096)
def _starts(texts: tuple[str, ...], lexicon: Lexicon) -> set[str]:
    return telling_starts(" ".join(texts), lexicon)


@lru_cache(maxsize=4096)
def _vocabulary(texts: tuple[str, ...], lexicon: Lexicon) -> _Vocabulary:
    return _Vocabulary.of(lexicon.plain(" ".join(texts)), lexicon)


@dataclass(frozen=True, slots=True)
class _Moods:
    """What a flow's examples do that a request for it usually does not."""

    denied: frozenset[str]
    undoes: bool
    tells_history: bool
    reports: frozenset[tuple[str, bool]]


@lru_cache(maxsize=4096)
def _moods(texts: tuple[str, ...], lexicon: Lexicon) -> _Moods:
    examples, words = [Utterance(text, lexicon) for text in texts], lexicon.words
    return _Moods(
        frozenset(word for each in examples if each.denies for word in _denied_words(each)),
        any(each.says(words.undoing) for each in examples),
        any(each.says(words.past) for each in examples),
        frozenset(form for each in examples for form in _forms_of_report(each)),
    )
