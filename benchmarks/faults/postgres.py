"""A throwaway Postgres that can be crashed, and given a replica. Only its folder's owner can reach its socket."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from pgrecall.database.local import account, programs


class Postgres:
    """Unlike the local database, pgrecall never starts this one by itself."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.url = f"postgresql://postgres@/postgres?host={home}&port=5432"

    def start(self) -> None:
        options = f"-k {self.home} -p 5432 -c listen_addresses="
        self.run("pg_ctl", "start", f"--log={self.home}/postgres.log", f"--options={options}")

    def crash(self) -> None:
        """No checkpoint is written, so the next start recovers from the WAL."""
        self.run("pg_ctl", "stop", "--mode=immediate")

    def sql(self, statement: Any, *parameters: object) -> list[Any]:
        with psycopg.connect(self.url, autocommit=True, options="-c search_path=memory_private,public") as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description is not None else []

    def run(self, name: str, *arguments: str) -> None:
        command: list[str | Path] = [programs.program(name), *arguments]
        finished = account.run_as_owner(
            self.home, command, pgdata=self.home / "data", stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        if finished.returncode:
            raise RuntimeError(f"{name} failed: {finished.stdout.decode()}")


@contextmanager
def postgres(*, replica_of: Postgres | None = None) -> Iterator[Postgres]:
    # Directly under /tmp, where the path is short enough for a socket and Postgres's account can reach it.
    with TemporaryDirectory(prefix="pgrecall-", dir="/tmp") as folder:
        server = Postgres(Path(folder))
        account.make_home(server.home)
        if replica_of:
            source = f"--dbname={replica_of.url}"
            server.run("pg_basebackup", source, f"-D{folder}/data", "-R", "--checkpoint=fast", "--no-sync")
        else:
            server.run("initdb", "--username=postgres", "--auth=trust", "-EUTF8", "--locale=C.UTF-8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            if (server.home / "data" / "postmaster.pid").exists():
                server.crash()
