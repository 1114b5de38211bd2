"""The models that pgrecall calls."""
