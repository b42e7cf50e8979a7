"""Search a bot's Markdown, with an embedding model if there is one."""

from collections.abc import Collection, Mapping
from functools import partial

from ...domain.dialogue.matching.passages import Passage, PassageFinder, split_passages
from ...ports.embedder import Embedder
from .embedded import Embedded


class KnowledgeSearch:
    def __init__(self, documents: Mapping[str, str], embedder: Embedder | None = None) -> None:
        passages = split_passages(documents)
        self._finder = Embedded(
            [each.searched for each in passages], partial(PassageFinder, passages), embedder
        )

    async def best(self, question: str, sources: Collection[str] | None = None) -> Passage | None:
        """The passage that answers the question, or None if none does."""
        return await self._finder.ask(question, lambda finder, vector: finder.best(question, sources, vector))
