"""Connections, migrations and the local server."""
