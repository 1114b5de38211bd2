"""The operations as MCP tools, over HTTP and over stdio."""
