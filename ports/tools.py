"""A source of tools."""

from collections.abc import Sequence
from typing import Protocol, TypeGuard

from ..domain.tools import Context, ToolCall, ToolResult, ToolSpec


class ToolRegistry(Protocol):
    async def specs(self) -> Sequence[ToolSpec]: ...

    async def call(self, call: ToolCall, context: Context) -> ToolResult:
        """Run a call that passed the gate. A tool's failure is a result, not an exception."""
        ...


def is_registry(candidate: object) -> TypeGuard[ToolRegistry]:
    return hasattr(candidate, "specs") and hasattr(candidate, "call")


def known_of(registry: ToolRegistry) -> Sequence[ToolSpec]:
    """A registry that has all its specs at hand may offer them as `known`, to be checked at set-up."""
    return getattr(registry, "known", None) or ()


def changes(registry: ToolRegistry) -> bool:
    """A registry whose tools come and go sets `changes`, to be listed again for each run."""
    return getattr(registry, "changes", False) is True
