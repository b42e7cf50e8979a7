"""A sentence-embedding model."""

from collections.abc import Sequence
from typing import Protocol


class Embedder(Protocol):
    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """One vector per text, all of one length."""
        ...


async def embed_for_search(
    embedder: Embedder, passages: Sequence[str], questions: Sequence[str]
) -> Sequence[Sequence[float]]:
    """The vectors of both, in order. A model that treats a passage unlike a question has `embed_passages`."""
    if embed_passages := getattr(embedder, "embed_passages", None):
        return [*await embed_passages(passages), *await embedder.embed(questions)]
    return await embedder.embed([*passages, *questions])
