"""Tool registries, and the tools that come with the library. Each is imported when it is asked for."""

from typing import TYPE_CHECKING

from ...domain.exports import lazy_names

if TYPE_CHECKING:
    from .arithmetic import calculator
    from .folder import ToolFolder
    from .mcp import MCPTools
    from .shell import python_tool, shell_tool
    from .workspace import Workspace
else:
    __getattr__ = lazy_names(
        __name__,
        {
            ".arithmetic": ["calculator"],
            ".folder": ["ToolFolder"],
            ".mcp": ["MCPTools"],
            ".shell": ["python_tool", "shell_tool"],
            ".workspace": ["Workspace"],
        },
    )

__all__ = ["MCPTools", "ToolFolder", "Workspace", "calculator", "python_tool", "shell_tool"]
