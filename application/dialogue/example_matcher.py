"""Match messages to a bot's examples, with an embedding model if there is one."""

from collections.abc import Mapping, Sequence

from ...domain.dialogue.matching.matcher import Match, Matcher
from ...ports.embedder import Embedder
from .embedded import Embedded


class ExampleMatcher:
    def __init__(self, examples: Mapping[str, Sequence[str]], embedder: Embedder | None = None) -> None:
        texts = list(dict.fromkeys(text for of_label in examples.values() for text in of_label))
        self._matcher = Embedded(
            texts, lambda vectors: Matcher(examples, dict(zip(texts, vectors, strict=False))), embedder
        )

    async def match(self, text: str) -> Match:
        return await self._matcher.ask(text, lambda matcher, vector: matcher.match(text, vector))
