"""Search a bot's examples and its Markdown: by meaning if there is an embedder that works, else by words."""

import asyncio
import logging
from collections.abc import Callable, Collection, Coroutine, Generator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from ...domain.dialogue.matching.matcher import Match, Matcher
from ...domain.dialogue.matching.passages import UNRELATED, Passage, PassageFinder, split_passages
from ...domain.errors import SetupError
from ...domain.language.lexicon import Lexicon
from ...ports.embedder import Embedder, embed_for_search

Index = TypeVar("Index")

_log = logging.getLogger(__name__)


class ExampleMatcher:
    def __init__(
        self,
        examples: Mapping[str, Sequence[str]],
        embedder: Embedder | None = None,
        lexicon: Lexicon | None = None,
    ) -> None:
        self._examples, self._embedder, self._lexicon = examples, embedder, lexicon
        self._by_words = Matcher(examples, None, lexicon)
        self._by_meaning = _BuiltOnce(self._build_by_meaning)

    async def match(self, text: str) -> Match:
        if self._embedder:
            with _embedder_may_fail():
                matcher = await self._by_meaning.get()
                (vector,) = await self._embedder.embed([text])
                return await asyncio.to_thread(matcher.match, text, vector)
        return self._by_words.match(text)

    async def _build_by_meaning(self) -> Matcher:
        assert self._embedder
        texts = list(dict.fromkeys(text for of_label in self._examples.values() for text in of_label))
        vectors = dict(zip(texts, await self._embedder.embed(texts), strict=False))
        return await asyncio.to_thread(Matcher, self._examples, vectors, self._lexicon)


class KnowledgeSearch:
    """The documents are indexed at the first question. Indexing and searching are done off the event loop."""

    def __init__(
        self, documents: Mapping[str, str], embedder: Embedder | None = None, lexicon: Lexicon | None = None
    ) -> None:
        self._embedder, self._lexicon = embedder, lexicon
        self._by_words = _BuiltOnce(
            lambda: asyncio.to_thread(lambda: PassageFinder(split_passages(documents), lexicon=lexicon))
        )
        self._by_meaning = _BuiltOnce(self._build_by_meaning)

    async def first(self, sources: Sequence[str]) -> Passage | None:
        """The opening passage of the first of these documents."""
        finder = await self._by_words.get()
        return next((each for each in finder.passages if each.source in sources[:1]), None)

    async def best(self, question: str, sources: Collection[str] | None = None) -> Passage | None:
        """The passage that answers the question, or None if none does."""
        if self._embedder:
            with _embedder_may_fail():
                finder = await self._by_meaning.get()
                (vector,) = await self._embedder.embed([question])
                return await asyncio.to_thread(finder.best, question, sources, vector)
        finder = await self._by_words.get()
        return await asyncio.to_thread(finder.best, question, sources)

    async def _build_by_meaning(self) -> PassageFinder:
        assert self._embedder
        finder = await self._by_words.get()
        texts = [passage.searched for passage in finder.passages]
        vectors, count = await embed_for_search(self._embedder, texts, UNRELATED), len(texts)
        own, unrelated = vectors[:count], vectors[count:]
        return await asyncio.to_thread(PassageFinder, finder.passages, own, unrelated, self._lexicon)


class _BuiltOnce(Generic[Index]):
    """Queries that arrive together share one build. After a failure, the next query tries again."""

    def __init__(self, build: Callable[[], Coroutine[Any, Any, Index]]) -> None:
        self._build = build
        self._index: Index | None = None
        self._building: asyncio.Task[None] | None = None

    async def get(self) -> Index:
        while self._index is None:
            task = self._building
            if task is None or task.done() or task.get_loop() is not asyncio.get_running_loop():
                task = self._building = asyncio.create_task(self._build_and_keep())
            await asyncio.shield(task)
        return self._index

    async def _build_and_keep(self) -> None:
        self._index = await self._build()


@contextmanager
def _embedder_may_fail() -> Generator[None]:
    try:
        yield
    except SetupError:
        raise
    except Exception as error:
        _log.warning("The embedder raised %s, so only words were compared.", type(error).__name__)
        _log.debug("The embedder's traceback.", exc_info=True)
