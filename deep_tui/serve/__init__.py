"""Research for other programs: an HTTP API and an MCP server, both over `research.engine.run.Run`."""
