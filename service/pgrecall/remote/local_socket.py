"""Finds the local service's socket, and starts the service if need be.

A socket is named `DATA.SETTINGS.CODE`, by digests of the data folder, the settings and the installed code. So callers
share a service only if it is the one that each would have started.
"""

import fcntl
import hashlib
import os
import socket
import stat
import sys
from contextlib import suppress
from pathlib import Path

from pgrecall.errors import PgrecallError
from pgrecall.process.folders import socket_folder, user_folder, with_whole_paths

_PACKAGE = str(Path(__file__).parents[1])
_CALLERS_SETTINGS = {f"PGRECALL_{name}" for name in ("AGENT", "KEY", "URL", "HOOK_TIMEOUT", "LIST_TIMEOUT")}
_LARGEST_LOG = 1 << 20
# A socket accepts callers while its service loads. Its execute bit, which has no other use, says when that is over.
_PRIVATE, _READY = 0o600, stat.S_IXUSR


def connect() -> socket.socket:
    settings = _settings()
    path = _path_for(settings)
    lock = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            return _connected(path)
        except (FileNotFoundError, ConnectionRefusedError):
            _stop(path.stem)  # One that died, or that runs the code from before an upgrade.
            _start(path, settings)
            return _connected(path)
    finally:
        os.close(lock)


def is_ready() -> bool:
    """Whether the service runs and has loaded. It starts nothing."""
    with suppress(OSError, PgrecallError), _connected(path := _path_for(_settings())):
        return bool(path.stat().st_mode & _READY)
    return False


def mark_ready(path: Path) -> None:
    with suppress(FileNotFoundError):
        path.chmod(_PRIVATE | _READY)


def stop_services(data_dir: Path) -> None:
    _stop(_digest(os.path.realpath(data_dir.expanduser())))


def made_at(path: Path) -> str | None:
    """Tells a service's socket from a successor's at the same path."""
    try:
        return str(path.stat().st_mtime_ns)
    except FileNotFoundError:
        return None


def log_path() -> Path:
    return user_folder("STATE") / "service.log"


def _path_for(settings: dict[str, str]) -> Path:
    data, rest = _digest(settings["PGRECALL_DATA_DIR"]), _digest(_PACKAGE, sorted(settings.items()))
    return socket_folder() / f"{data}.{rest}.{_digest(_code_changed_at())[:6]}"


def _stop(prefix: str) -> None:
    """A service ends once its socket is gone."""
    for path in socket_folder().glob(f"{prefix}.*"):
        path.unlink(missing_ok=True)


def _connected(path: Path) -> socket.socket:
    with socket.socket(socket.AF_UNIX) as attempt:
        attempt.setblocking(False)  # If a stuck service's queue is full, this must not wait with the lock held.
        attempt.connect(str(path))
        return attempt.dup()


def _start(path: Path, settings: dict[str, str]) -> None:
    """The service inherits a socket that already listens, so callers queue on it while it loads."""
    import subprocess

    log = log_path()
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    is_large = log.exists() and log.stat().st_size > _LARGEST_LOG
    # PG covers libpq's variables as well as ours.
    others = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    with socket.socket(socket.AF_UNIX) as listener, log.open("wb" if is_large else "ab") as output:
        listener.bind(str(path))
        path.chmod(_PRIVATE)
        listener.listen(socket.SOMAXCONN)
        # -P, because a repository's own files must not be taken for modules.
        command = [sys.executable, "-P", "-m", "pgrecall.http.local_service", made_at(path) or ""]
        subprocess.Popen(
            command,
            stdin=listener.fileno(),
            stdout=output,
            stderr=output,
            env=others | settings,
            start_new_session=True,
        )


def _settings() -> dict[str, str]:
    """What decides how a service behaves. libpq's variables, such as PGHOST, complete a database's URL."""
    given = {name: value for name, value in os.environ.items() if value and name not in _CALLERS_SETTINGS}
    prefix = "PG" if given.keys() & {"PGRECALL_DATABASE_URL", "PGRECALL_READ_DATABASE_URL"} else "PGRECALL_"
    return with_whole_paths({name: value for name, value in given.items() if name.startswith(prefix)})


def _code_changed_at(folder: str = _PACKAGE) -> float:
    """It changes at an upgrade, even of a checkout. A folder's own time would also change when it gains __pycache__."""
    if folder == _PACKAGE and Path(folder, "sql").is_dir():  # From a wheel, so an upgrade replaces every file.
        return Path(__file__).stat().st_mtime
    entries = [entry for entry in os.scandir(folder) if entry.name != "__pycache__"]
    times = (_code_changed_at(entry.path) if entry.is_dir() else entry.stat().st_mtime for entry in entries)
    return max(times, default=0)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
