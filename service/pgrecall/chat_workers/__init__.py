"""Background work for a chat model: ruling on similar pairs, and distilling conversations."""
