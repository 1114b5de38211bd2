"""The Postgres that pgrecall runs itself when PGRECALL_DATABASE_URL is unset."""

from pgrecall.database.local.server import LocalServer
from pgrecall.folders import default_data_dir

__all__ = ["LocalServer", "default_data_dir"]
