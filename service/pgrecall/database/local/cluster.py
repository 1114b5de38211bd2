"""The cluster's files and processes. Whoever changes them holds the server's file lock."""

import fcntl
import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pgrecall.database.local import address
from pgrecall.database.local.account import path_for_account, run_as_owner
from pgrecall.database.local.programs import program
from pgrecall.database.local.settings import DATABASE, ENFORCED, ROLE, TUNING, as_options
from pgrecall.errors import DatabaseUnavailable

TIMEOUT_SECONDS = 120
_WAL_SEGMENT_BYTES = 16 << 20

_INITDB_OPTIONS = [
    f"--username={ROLE}",
    "--auth-local=trust",  # The socket's permissions decide who gets in.
    "--auth-host=reject",
    "--encoding=UTF8",
    "--locale=C.UTF-8",  # Not C: the text search parser asks libc what a letter is.
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    "--no-instructions",
    *as_options(TUNING | ENFORCED),
]

# A busy backend outlives a killed postmaster. It is known by its program and its working directory,
# which in a container only its own account may read: hence a script that can run as that account.
_QUIT_ORPHANS = """
for process in /proc/[0-9]*; do
    [ $process/cwd -ef . ] && read -r name < $process/comm && [ "$name" = postgres ] &&
        kill -QUIT ${process#/proc/}
done
"""


class Cluster:
    def __init__(self, home: Path, log: Path) -> None:
        self.home = home
        self.log = log
        self.pgdata = home / "cluster"
        self.pid_file = self.pgdata / "postmaster.pid"

    def ready(self) -> bool:
        return address.listening(self.home) and self._pid_file_lines()[7:8] == ["ready"]

    def start(self) -> None:
        # An interrupted command may have left the server halfway up or down.
        self._wait(lambda: self.ready() or not address.listening(self.home), "finish starting or stopping")
        if self.ready():
            return
        with self._exclusive_home() as descriptor:
            if not self.pgdata.exists():
                self._create(descriptor)
            # No server is running, but Postgres would refuse to start if these named a zombie or a reused pid.
            self.pid_file.unlink(missing_ok=True)
            (self.home / f"{address.SOCKET_NAME}.lock").unlink(missing_ok=True)
            options = [f"--timeout={TIMEOUT_SECONDS}", f"--options={shlex.join(as_options(ENFORCED))}"]
            self._run(descriptor, self.pgdata, "pg_ctl", "start", "--silent", *options)

    def stop(self) -> bool:
        was_running = address.listening(self.home)
        if was_running:
            if not (lines := self._pid_file_lines()):
                raise DatabaseUnavailable(f"{self.pid_file} is gone. Postgres stops within a minute of that.")
            with suppress(ProcessLookupError):
                os.kill(int(lines[0]), signal.SIGINT)  # Fast shutdown.
            self._wait(lambda: not address.listening(self.home), "stop")
        with self._exclusive_home():
            return was_running

    def _create(self, descriptor: int) -> None:
        """Build the cluster under another name, so that only one that never ran is ever deleted."""
        draft = self.home / "cluster.unfinished"
        if draft.exists():
            shutil.rmtree(draft)
        self._run(descriptor, draft, "initdb", *_INITDB_OPTIONS)
        single_user = ["--single", "-c", "exit_on_error=on", "postgres"]
        self._run(descriptor, draft, "postgres", *single_user, sql=f"CREATE DATABASE {DATABASE}\n")
        draft.rename(self.pgdata)
        os.fsync(descriptor)

    @contextmanager
    def _exclusive_home(self) -> Iterator[int]:
        """A locked descriptor of the home folder, once the last process of an earlier run has gone.

        Every Postgres process inherits the descriptor, so the lock lasts exactly as long as any is alive.
        """
        descriptor = os.open(self.home, os.O_RDONLY | os.O_DIRECTORY)
        try:
            self._wait(lambda: self._lock_or_quit_orphans(descriptor), "end the processes of its last run")
            yield descriptor
        finally:
            os.close(descriptor)

    def _lock_or_quit_orphans(self, descriptor: int) -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if self.pgdata.exists():
            run_as_owner(self.home, ["sh", "-c", _QUIT_ORPHANS], cwd=self.pgdata, capture_output=True)
        return False

    def _run(self, descriptor: int, pgdata: Path, name: str, *arguments: str, sql: str = "") -> None:
        command: list[str | Path] = [program(name), *arguments]
        with open(self.log, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            start_of_output = log.tell()
            finished = run_as_owner(
                self.home,
                command,
                pgdata=path_for_account(self.home, descriptor) / pgdata.name,
                stdin=sql,
                stdout=log,
                stderr=subprocess.STDOUT,
                pass_fds=[descriptor],
            )
        if finished.returncode and shutil.disk_usage(self.home).free < _WAL_SEGMENT_BYTES:
            raise DatabaseUnavailable(f"The local Postgres did not start: the disk that holds {self.home} is full.")
        if finished.returncode:
            output = self.log.read_bytes()[start_of_output:].decode(errors="replace")
            tail = "\n".join(output.strip().splitlines()[-12:])
            raise DatabaseUnavailable(f"The local Postgres did not start. {self.log} ends:\n{tail}")

    def _pid_file_lines(self) -> list[str]:
        try:
            return [line.strip() for line in self.pid_file.read_text(errors="replace").splitlines()]
        except FileNotFoundError:
            return []

    def _wait(self, condition: Callable[[], bool], goal: str) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise DatabaseUnavailable(
                    f"The local Postgres did not {goal} within {TIMEOUT_SECONDS} s. See {self.log}."
                )
            time.sleep(0.05)
