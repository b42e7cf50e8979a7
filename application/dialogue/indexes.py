"""Search a bot's examples and its Markdown: by meaning if there is an embedder that works, else by words."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Generator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Generic, TypeVar

from ...domain.dialogue.bot.definition import Bot, lexicon_of
from ...domain.dialogue.knowledge.documents import SearchDocuments, strays_for
from ...domain.dialogue.matching.finder import Finder, Found
from ...domain.dialogue.matching.matcher import Match, Matcher
from ...domain.dialogue.matching.meanings import Meanings
from ...domain.dialogue.matching.passages import split_passages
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
        self._by_meaning = BuiltOnce(self._build_by_meaning)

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
    """Each topic's documents are indexed at its first question. All the work is done off the event loop."""

    def __init__(self, bot: Bot, embedder: Embedder | None = None) -> None:
        self._bot, self._embedder = bot, embedder
        self._by_words: dict[tuple[str, ...], BuiltOnce[Finder]] = {}
        self._by_meaning: dict[tuple[str, ...], BuiltOnce[Meanings]] = {}

    async def find(self, search: SearchDocuments) -> Found:
        sources = search.sources
        if sources not in self._by_words:
            self._by_words[sources] = BuiltOnce(lambda: asyncio.to_thread(self._build_by_words, sources))
            self._by_meaning[sources] = BuiltOnce(partial(self._build_by_meaning, sources))
        finder = await self._by_words[sources].get()
        if search.section is not None:
            return await asyncio.to_thread(finder.named, search.section)
        nearness: Sequence[float] = ()
        if self._embedder and search.question and finder.passages:
            with _embedder_may_fail():
                meanings = await self._by_meaning[sources].get()
                (vector,) = await self._embedder.embed([search.question])
                nearness = await asyncio.to_thread(meanings.nearness, search.question, vector)
        return await asyncio.to_thread(finder.find, search.question, search.names, nearness, search.unspaced)

    def _build_by_words(self, sources: Sequence[str]) -> Finder:
        documents = self._bot.documents
        passages = split_passages({source: documents[source] for source in sources if source in documents})
        return Finder(passages, lexicon_of(self._bot))

    async def _build_by_meaning(self, sources: tuple[str, ...]) -> Meanings:
        assert self._embedder
        texts = [passage.searched for passage in (await self._by_words[sources].get()).passages]
        strays = await asyncio.to_thread(strays_for, self._bot, sources)
        vectors = await embed_for_search(self._embedder, texts, strays)
        return await asyncio.to_thread(
            Meanings, vectors[: len(texts)], dict(zip(strays, vectors[len(texts) :], strict=True))
        )


class BuiltOnce(Generic[Index]):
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
