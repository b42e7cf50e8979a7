"""What a bot offers, and how well the words of a clause fit each flow or knowledge intent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ....language.phrases import plain_words
from ....language.terms import telling_stems
from ....language.text import HAN, wordings
from ....language.words import grammar
from ...bot.definition import Flow, KnowledgeIntent
from ...matching.matcher import Match
from ...matching.passages import PassageFinder, split_passages
from .situation import Guess, Situation

_RUN = re.compile(f"[{HAN}]+|[^\\W{HAN}]+")
_ENDING = re.compile(r"(?<=\w{3})(?:l?ation|ment|l?ing|l?ed|es|(?<!s)s|e)$")
_OFFERED = 3
_CONSIDERED = 6
_SMALL = 30
_FEW_EXAMPLES = 6


class Catalog:
    """The flows that a customer can start, and the knowledge intents, under one set of labels."""

    def __init__(
        self,
        flows: Mapping[str, Flow],
        intents: Mapping[str, KnowledgeIntent],
        documents: Mapping[str, str] | None = None,
    ) -> None:
        self._documents = documents or {}
        self.entries: dict[Guess, Flow | KnowledgeIntent] = {
            **{Guess("flow", name): flow for name, flow in flows.items() if flow.startable},
            **{Guess("knowledge", name): intent for name, intent in intents.items()},
        }
        self._by_label = {f"{guess.kind}:{guess.name}": guess for guess in self.entries}

    @cached_property
    def _by_example(self) -> dict[str, set[Guess]]:
        owners: dict[str, set[Guess]] = {}
        for guess, entry in self.entries.items():
            for example in entry.examples:
                owners.setdefault(plain_words(example), set()).add(guess)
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

    def sure_of(self, match: Match) -> Guess | None:
        return self._by_label[match.ranked[0]] if match.sure else None

    def best_options(self, match: Match) -> tuple[Guess, ...]:
        return tuple(self.ranked(match)[:_OFFERED])

    def options_for(self, situation: Situation, match: Match) -> tuple[Guess, ...]:
        """What to offer for an unclear message. Within a task, only what shares a word with it."""
        said = telling_stems(situation.text)
        return tuple(
            guess
            for guess in self.best_options(match)
            if situation.running is None or said & telling_stems(" ".join(examples_of(self.entries[guess])))
        )

    @cached_property
    def _passages(self) -> PassageFinder:
        return PassageFinder(split_passages(self._documents))

    def covers(self, topic: KnowledgeIntent, question: str) -> bool:
        named = topic.documents
        sources = [each for group in named.values() for each in group] if isinstance(named, dict) else named
        return bool(sources) and self._passages.covers(question, sources)


def examples_of(entry: Flow | KnowledgeIntent) -> list[str]:
    """An entry's examples and names. With no examples, its id and description have to do."""
    examples = entry.examples or [plain_words(entry.id), *wordings(entry.description)]
    return list(dict.fromkeys([*examples, *wordings(entry.name)]))


def is_only_about(plain: str, entry: Flow | KnowledgeIntent, *, by_examples: bool = False) -> bool:
    """Whether every telling word is in the entry's name, or with `by_examples` in its examples."""
    return _words_in((*_titles(entry), *(entry.examples if by_examples else ()))).has_all(_telling(plain))


def opens_with_name(plain: str, entry: Flow | KnowledgeIntent) -> bool:
    """Whether the first telling word is one that opens the entry's name, as in "renew the licence"."""
    first = _telling(plain)[:1]
    return bool(first) and first in _openings(_titles(entry))


def opens_like(plain: str, entry: Flow | KnowledgeIntent) -> bool:
    """Whether the first telling word opens a name, or some of the examples."""
    first = _telling(plain)[:1]
    needed = 2 if len(entry.examples) > _FEW_EXAMPLES else 1
    return bool(first) and (_openings(entry.examples).count(first) >= needed or opens_with_name(plain, entry))


def restates(plain: str, flow: Flow) -> bool:
    """Whether the words only name a flow, or are the one verb that its examples open with."""
    telling = _telling(plain)
    is_one_word = len(telling) == 1 and (telling[0].isascii() or len(telling[0]) <= 2)
    return is_only_about(plain, flow) or (is_one_word and opens_like(plain, flow))


def says_something(plain: str) -> bool:
    return bool(_telling(plain))


def is_named_in(plain: str, entry: Flow | KnowledgeIntent) -> bool:
    """Whether a text has all the words of one of the entry's names."""
    return any(map(_Words.of(plain).has_all, _telling_in_each(_titles(entry))))


@dataclass(frozen=True, slots=True)
class _Words:
    stems: frozenset[str]
    chinese: str

    @classmethod
    def of(cls, plain: str) -> "_Words":
        runs = _runs(plain)
        return cls(frozenset(runs), " ".join(run for run in runs if not run.isascii()))

    def has_all(self, runs: tuple[str, ...]) -> bool:
        return all(run in self.stems if run.isascii() else self._has_chinese(run) for run in runs)

    def _has_chinese(self, run: str) -> bool:
        """Each character must be there beside one of its neighbours, but for a short verb such as 查."""
        if len(run) == 1:
            return run in self.chinese
        pairs = [run[at : at + 2] in self.chinese for at in range(len(run) - 1)]
        alone = [run[at] for at in range(len(run)) if not any(pairs[max(at - 1, 0) : at + 1])]
        return len(alone) <= 1 and any(pairs) and all(each in self.chinese for each in alone)


@lru_cache(maxsize=4096)
def _telling(plain: str) -> tuple[str, ...]:
    return _runs(grammar.FUNCTION_WORDS.removed_from(plain))


def _runs(plain: str) -> tuple[str, ...]:
    runs = _RUN.findall(plain)
    return tuple(_ENDING.sub("", run).removesuffix("l") if run.isascii() else run for run in runs)


@lru_cache(maxsize=4096)
def _telling_in_each(texts: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [runs for text in texts if (runs := _telling(plain_words(text)))]


@lru_cache(maxsize=4096)
def _openings(texts: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [_telling(plain_words(text))[:1] for text in texts]


def _titles(entry: Flow | KnowledgeIntent) -> tuple[str, ...]:
    return (entry.id, *wordings(entry.name))


@lru_cache(maxsize=4096)
def _words_in(texts: tuple[str, ...]) -> _Words:
    return _Words.of(plain_words(" ".join(texts)))
