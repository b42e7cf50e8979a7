"""Split Markdown into passages, and choose the one that answers a question, if any does."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from ...language.lexicon import Lexicon
from ...language.search import SearchIndex
from ...language.text import is_unspaced
from .vectors import cosine, unit

_LONGEST = 800
_UNSHOWN = re.compile(r"\A---\n.*?\n---\n|<!--.*?-->", re.DOTALL)

# A passage answers only if it has more than this of the question's words, or is this near to it in meaning.
_LEAST_COVERAGE = 0.5
_LEAST_NEARNESS = 0.5
_NEARLY_ALL = 0.85

UNRELATED = (
    "Why is the sky blue?",
    "How many legs has a spider?",
    "Who wrote that symphony?",
    "What do the rules of chess say?",
)
"""Their cosines with the passages show where a model's scale begins: MiniLM's at 0, and E5's above 0.7."""


@dataclass(frozen=True, slots=True)
class Passage:
    source: str
    heading: str
    text: str

    @property
    def searched(self) -> str:
        return f"{self.heading}\n{self.text}"


def split_passages(documents: Mapping[str, str]) -> list[Passage]:
    """One passage per section; a long section, or text with no heading, is split between paragraphs."""
    return [passage for source, markdown in documents.items() for passage in _passages(source, markdown)]


def _passages(source: str, markdown: str) -> Iterator[Passage]:
    heading, text = "", ""
    for title, block in _blocks(_UNSHOWN.sub("", re.sub(r"\r\n?", "\n", markdown))):
        if text and (title is not None or not heading or len(text) + len(block) > _LONGEST):
            yield Passage(source, heading, text)
            text = ""
        if title is not None:
            heading = title
        else:
            text = f"{text}\n\n{block}".strip()
    if text:
        yield Passage(source, heading, text)


def _blocks(markdown: str) -> Iterator[tuple[str | None, str]]:
    """The source, cut around headings and at blank lines outside code. Each heading has its title."""
    from markdown_it import MarkdownIt  # Slow to import, and a bot may have no documents.

    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse(markdown)
    lines = markdown.split("\n")
    cuts = {token.map[0] for token in tokens if token.map and not lines[token.map[0] - 1].strip()}
    titles: dict[int, str] = {}
    for token, inside in pairwise(tokens):
        if token.type == "heading_open" and token.map and token.level == 0:
            titles[token.map[0]] = inside.content
            cuts.update(token.map)
    for start, end in pairwise(sorted({0, *cuts, len(lines)})):
        yield titles.get(start), "\n".join(lines[start:end]).strip("\n")


class PassageFinder:
    """`vectors` holds an embedding of each passage; with it, `best` needs one of the question too."""

    def __init__(
        self,
        passages: Sequence[Passage],
        vectors: Sequence[Sequence[float]] = (),
        unrelated: Sequence[Sequence[float]] = (),
        lexicon: Lexicon | None = None,
    ) -> None:
        self.passages = passages
        self._index = SearchIndex([f"{passage.heading}\n{passage.searched}" for passage in passages], lexicon)
        self._vectors = [unit(vector) for vector in vectors]
        cosines = [cosine(asked, each) for asked in map(unit, unrelated) for each in self._vectors]
        self._floor = min(max(fmean(cosines or [0]), 0), 0.99)

    def covers(self, question: str, sources: Collection[str]) -> bool:
        """Whether a passage has nearly all of the question's words, which is a sign of its topic."""
        hits = self._index.rank(question)
        return any(hit.coverage > _NEARLY_ALL and self.passages[hit.index].source in sources for hit in hits)

    def best(
        self, question: str, sources: Collection[str] | None = None, vector: Sequence[float] | None = None
    ) -> Passage | None:
        hits = self._index.rank(question)
        merits = {hit.index: hit.coverage + hit.score / hits[0].score / 2 for hit in hits}
        answering = {hit.index for hit in hits if hit.coverage > _LEAST_COVERAGE}
        if vector is not None:
            asked = unit(vector)
            for index, passage_vector in enumerate(self._vectors):
                nearness = (cosine(asked, passage_vector) - self._floor) / (1 - self._floor)
                merits[index] = merits.get(index, 0) + 2 * nearness
                if nearness >= _LEAST_NEARNESS:
                    answering.add(index)
        allowed = [i for i in sorted(answering) if sources is None or self.passages[i].source in sources]

        def preference(index: int) -> tuple[bool, float]:
            return is_unspaced(self.passages[index].text) == is_unspaced(question), merits[index]

        return self.passages[max(allowed, key=preference)] if allowed else None
