"""Something that watches turns, model calls and tools."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Literal, Protocol, TypeAlias

Operation: TypeAlias = Literal["turn", "run", "model", "tool"]


class Tracer(Protocol):
    def span(self, operation: Operation, facts: Mapping[str, object]) -> AbstractContextManager[object]:
        """Cover one operation. `facts` is filled in as it goes, and is complete when the span closes."""
        ...
