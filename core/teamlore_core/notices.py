"""Messages about the side effects of a write, shared by the CLI, the MCP tools and jobs."""
