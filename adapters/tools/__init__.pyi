from .arithmetic import calculator as calculator
from .folder import ToolFolder as ToolFolder
from .mcp import MCPTools as MCPTools
from .shell import python_tool as python_tool, shell_tool as shell_tool
from .workspace import Workspace as Workspace
