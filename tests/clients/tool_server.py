"""A tool server on the official Python SDK, for sklink to start."""

import os

from mcp.server import MCPServer

server = MCPServer("blog", log_level="ERROR")


@server.tool()
def count_words(text: str) -> int:
    """Counts the words of a text."""
    return len(text.split())


@server.tool()
def crash() -> None:
    """Exits without a response."""
    os._exit(1)


@server.tool()
def delete_blog() -> str:
    """The sample project does not allow this tool."""
    return "deleted"


if __name__ == "__main__":
    server.run()
