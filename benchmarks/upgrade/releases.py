"""An earlier release and this checkout, each run with its own code on a database that the drill names."""

import os
import subprocess
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from benchmarks.deployment import CACHE, Deployment

COMMITS = {"0.1.0": "9bbaae2", "0.2.0": "0279664"}
_CHECKOUT = Path(__file__).parents[2]


class Release(Deployment):
    """Unlike the local database, a named one is migrated only when asked."""

    def __init__(self, code: Path, url: str, key: str = "") -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PGRECALL_")}
        self.environment = {**inherited, "PYTHONPATH": str(code / "service"), "PGRECALL_DATABASE_URL": url}
        self.program, self.url, self._key = ["-m", "pgrecall"], url, key
        self.connect()

    def connect(self) -> None:
        self.sql = psycopg.connect(self.url, autocommit=True, options="-c search_path=memory_private,public")

    def __exit__(self, *_: object) -> None:
        self.sql.close()


def this_release(url: str, key: str = "") -> Release:
    return Release(_CHECKOUT, url, key)


def old_release(version: str, url: str, key: str = "") -> Release:
    """It runs on this checkout's libraries, which include all of its own."""
    code = CACHE.resolve() / f"pgrecall-{version}"
    metadata = code / f"service/pgrecall-{version}.dist-info/METADATA"
    if not metadata.exists():
        metadata.parent.mkdir(parents=True, exist_ok=True)
        command = ["git", "archive", COMMITS[version], "service", "sql", "migrations"]
        archive = subprocess.check_output(command, cwd=_CHECKOUT)
        subprocess.run(["tar", "-x"], input=archive, cwd=code, check=True)
        # Without it, the old code would take the installed release's version for its own.
        metadata.write_text(f"Metadata-Version: 2.1\nName: pgrecall\nVersion: {version}\n")
    return Release(code, url, key)


def new_database(server_url: str, name: str, template: str = "template0") -> str:
    """Its URL. It replaces any that an earlier run left."""
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
    return make_conninfo(server_url, dbname=name)
