"""An index that works better with an embedding model, and still works while that is down."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from typing import Generic, TypeAlias, TypeVar

from ...domain.errors import SetupError
from ...ports.embedder import Embedder

Vector: TypeAlias = Sequence[float]
Index = TypeVar("Index")
Found = TypeVar("Found")

_log = logging.getLogger(__name__)


class Embedded(Generic[Index]):
    """`build` makes the index from the vectors of `texts`, or from none. The first query embeds them."""

    def __init__(
        self, texts: Sequence[str], build: Callable[[Sequence[Vector]], Index], embedder: Embedder | None
    ) -> None:
        self._texts, self._build, self._embedder = texts, build, embedder
        self._by_words = build(())
        self._by_meaning: Index | None = None
        self._building: asyncio.Task[None] | None = None

    async def ask(self, query: str, look_up: Callable[[Index, Vector | None], Found]) -> Found:
        if embedder := self._embedder:
            try:
                index = await self._index(embedder)
                (vector,) = await embedder.embed([query])
                return await asyncio.to_thread(look_up, index, vector)
            except SetupError:
                raise
            except Exception as error:
                _log.warning("The embedder raised %s, so only words were compared.", type(error).__name__)
                _log.debug("The embedder's traceback.", exc_info=True)
        return look_up(self._by_words, None)

    async def _index(self, embedder: Embedder) -> Index:
        """Queries that arrive together share one build. After a failure, the next query tries again."""
        while self._by_meaning is None:
            task = self._building
            if task is None or task.done() or task.get_loop() is not asyncio.get_running_loop():
                task = self._building = asyncio.create_task(self._embed_and_build(embedder))
            await asyncio.shield(task)
        return self._by_meaning

    async def _embed_and_build(self, embedder: Embedder) -> None:
        self._by_meaning = await asyncio.to_thread(self._build, await embedder.embed(self._texts))
