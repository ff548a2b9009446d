"""The MCP server. It is a client of the daemon like any other, so its answers are the same."""
