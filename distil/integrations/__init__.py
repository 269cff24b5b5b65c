"""One thin file for each framework, and the MCP server. Each needs its own extra."""
