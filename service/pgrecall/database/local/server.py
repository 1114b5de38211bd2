"""Starts and stops the local server on behalf of any number of commands at once."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from pgrecall.database.local import account, address, programs
from pgrecall.database.local.cluster import Cluster
from pgrecall.errors import DatabaseUnavailable


class LocalServer:
    def __init__(self, data_dir: Path) -> None:
        self.data_dir = Path(os.path.realpath(data_dir.expanduser()))
        self._home = self.data_dir / "postgres"
        self._cluster = Cluster(self._home, log=self.data_dir / "postgres.log")
        # It lasts from a start to a stop. The pid file would not do: a server that fails on a full disk removes it.
        self._wanted = self.data_dir / "postgres.wanted"

    def start(self) -> str:
        """Install, create and start whatever is missing, and return the database's URL.

        Also drops libpq's PG* variables from this process, so that the URL means what it says.
        """
        address.ignore_libpq_environment()
        with self._explaining_failures():
            if not self._cluster.ready():
                account.make_home(self._home)
                with self._lock():
                    self._cluster.start()
            self._wanted.touch()
            return address.url(self._home)

    def recover(self) -> None:
        """Start a server that failed or was killed. One that was stopped on purpose stays down."""
        with self._explaining_failures():
            if not (self._cluster.ready() or self.was_stopped()):
                self.start()

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        with self._explaining_failures():
            if not self._home.exists():
                return False
            with self._lock():
                self._wanted.unlink(missing_ok=True)
                was_running = self._cluster.stop()
                address.remove_alias(self._home)
            return was_running

    def was_stopped(self) -> bool:
        """On purpose, or by removing its folder."""
        return not (self._wanted.exists() and self._cluster.pgdata.exists())

    def running(self) -> bool:
        with self._explaining_failures():
            return address.listening(self._home)

    def program(self, name: str) -> Path:
        """The path of one of Postgres's programs, such as psql, installed if need be."""
        with self._explaining_failures():
            return programs.program(name)

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock  # Slow to import, and not needed to find a running server.

        return FileLock(self.data_dir / "postgres.lock", mode=0o600)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DatabaseUnavailable(
                f"Cannot use the local database in {self.data_dir}: {error}. "
                "Fix that, or set PGRECALL_DATA_DIR to another folder."
            ) from error
