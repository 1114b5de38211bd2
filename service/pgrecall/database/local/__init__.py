"""The Postgres that pgrecall runs itself when PGRECALL_DATABASE_URL is unset."""

from pgrecall.database.local.server import LocalServer

__all__ = ["LocalServer"]
