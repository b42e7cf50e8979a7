"""Search a bot's Markdown, with an embedding model if there is one."""

import logging
from collections.abc import Collection, Mapping

from ..domain.dialogue.matching.passages import Passage, PassageFinder, split_passages
from ..domain.errors import SetupError
from ..ports.embedder import Embedder
from .once import Once

_log = logging.getLogger(__name__)


class KnowledgeSearch:
    """The passages are embedded at the first question. While the embedder fails, words do the work alone."""

    def __init__(self, documents: Mapping[str, str], embedder: Embedder | None = None) -> None:
        self._passages = split_passages(documents)
        self._embedder = embedder
        self._by_words = PassageFinder(self._passages)
        self._by_meaning: Once[PassageFinder] = Once()

    async def best(self, question: str, sources: Collection[str] | None = None) -> Passage | None:
        """The passage that answers the question, or None if none does."""
        if embedder := self._embedder:
            try:
                finder = await self._by_meaning.get(lambda: self._index(embedder))
                (vector,) = await embedder.embed([question])
                return finder.best(question, sources, vector)
            except SetupError:
                raise
            except Exception:
                _log.warning("The embedder failed, so the documents were searched without it.", exc_info=True)
        return self._by_words.best(question, sources)

    async def _index(self, embedder: Embedder) -> PassageFinder:
        return PassageFinder(self._passages, await embedder.embed([p.searched for p in self._passages]))
