"""Tool registries, and the tools that come with the library. Each is imported when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .arithmetic import calculator
    from .folder import ToolFolder
    from .mcp import MCPTools
    from .shell import python_tool, shell_tool
    from .workspace import Workspace

__all__ = ["MCPTools", "ToolFolder", "Workspace", "calculator", "python_tool", "shell_tool"]

_MODULES = {
    "MCPTools": "mcp",
    "ToolFolder": "folder",
    "Workspace": "workspace",
    "calculator": "arithmetic",
    "python_tool": "shell",
    "shell_tool": "shell",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
