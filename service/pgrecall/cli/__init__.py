"""The `pgrecall` command."""
