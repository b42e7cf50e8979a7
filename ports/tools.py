"""A source of tools."""

from collections.abc import Sequence
from typing import Protocol

from ..domain.tools import Context, ToolCall, ToolResult, ToolSpec


class ToolRegistry(Protocol):
    async def specs(self) -> Sequence[ToolSpec]: ...

    async def call(self, call: ToolCall, context: Context) -> ToolResult:
        """Run a call that passed the gate. A tool's failure is a result, not an exception."""
        ...
