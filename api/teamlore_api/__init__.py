"""Transport only: the HTTP API, MCP over HTTP and the browser's files."""
