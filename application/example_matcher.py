"""Match messages to a bot's examples, with an embedding model if there is one."""

import asyncio
import logging
from collections.abc import Mapping, Sequence

from ..domain.dialogue.matching.matcher import Match, Matcher
from ..domain.errors import SetupError
from ..ports.embedder import Embedder
from .once import Once

_log = logging.getLogger(__name__)


class ExampleMatcher:
    """The examples are embedded at the first message. While the embedder fails, n-grams do the work alone."""

    def __init__(self, examples: Mapping[str, Sequence[str]], embedder: Embedder | None = None) -> None:
        self._examples = examples
        self._embedder = embedder
        self._by_ngrams = Matcher(examples)
        self._by_meaning: Once[Matcher] = Once()

    async def match(self, text: str) -> Match:
        if embedder := self._embedder:
            try:
                matcher = await self._by_meaning.get(lambda: self._train(embedder))
                (vector,) = await embedder.embed([text])
                return await asyncio.to_thread(matcher.match, text, vector)
            except SetupError:
                raise
            except Exception:
                _log.warning("The embedder failed, so the message was matched without it.", exc_info=True)
        return self._by_ngrams.match(text)

    async def _train(self, embedder: Embedder) -> Matcher:
        texts = list(dict.fromkeys(text for examples in self._examples.values() for text in examples))
        vectors = dict(zip(texts, await embedder.embed(texts), strict=True))
        return await asyncio.to_thread(Matcher, self._examples, vectors)
