"""The operations, a module for each: declared once, and served over REST, MCP and the command line."""
