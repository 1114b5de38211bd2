"""OAuth for `/mcp`. The MCP SDK speaks the protocol, and the console asks the person."""
