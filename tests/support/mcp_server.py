"""A real MCP server. It speaks stdio, or HTTP if it is given a port."""

import os
import sys

from mcp.server.mcpserver import Image, MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("test", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def about() -> dict[str, int | str]:
    return {"pid": os.getpid(), "colour": os.environ.get("COLOUR", "")}


@server.tool()
def picture():
    return ["A dot.", Image(data=b"dot", format="png")]


@server.tool()
def crash() -> None:
    os._exit(1)


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
