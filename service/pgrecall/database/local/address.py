"""How clients find the server's socket."""

import hashlib
import os
import re
import socket
from contextlib import suppress
from pathlib import Path

from pgrecall.database.local.settings import DATABASE, PORT, ROLE
from pgrecall.process.folders import socket_folder

SOCKET_NAME = f".s.PGSQL.{PORT}"

# Short enough for a socket address, with no character that is special in a URL, a shell or libpq's host list.
_PLAIN_PATH = re.compile(r"[\w./-]{1,85}", re.ASCII)


def url(home: Path) -> str:
    return f"postgresql://{ROLE}@/{DATABASE}?host={_host(home)}&port={PORT}"


def listening(home: Path) -> bool:
    """Whether a postmaster is alive. Unlike its pid, its socket cannot be reused or linger as a zombie."""
    if not (home / SOCKET_NAME).exists():
        return False
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(_host(home) / SOCKET_NAME))
        except (ConnectionRefusedError, FileNotFoundError):
            return False
        except BlockingIOError:
            pass  # Alive, with a full queue.
    return True


def remove_alias(home: Path) -> None:
    if not _PLAIN_PATH.fullmatch(str(home)):
        _alias(home).unlink(missing_ok=True)


def ignore_libpq_environment() -> None:
    """Drop PG* variables. They describe another server, and a URL cannot override all (PGHOSTADDR)."""
    for name in list(os.environ):
        if name.startswith("PG") and not name.startswith("PGRECALL_"):
            os.environ.pop(name, None)


def _host(home: Path) -> Path:
    if _PLAIN_PATH.fullmatch(str(home)):
        return home
    alias = _alias(home)
    with suppress(FileExistsError):
        alias.symlink_to(home)
    return alias


def _alias(home: Path) -> Path:
    """A short symlink to `home`, in a folder where nobody else can point it at another server."""
    return socket_folder() / hashlib.sha256(bytes(home)).hexdigest()[:16]
