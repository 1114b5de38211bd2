"""Finds the private service that answers hooks when there is no PGRECALL_URL, and starts it if need be."""

import fcntl
import hashlib
import os
import socket
import sys
from pathlib import Path

from pgrecall.coding_agents import journal
from pgrecall.process.folders import default_data_dir, socket_folder

_CALLERS_SETTINGS = ("PGRECALL_AGENT", "PGRECALL_HOOK_TIMEOUT", "PGRECALL_KEY", "PGRECALL_URL")


def connect(seconds: float) -> socket.socket:
    settings = _settings()
    name = f"{_prefix(Path(settings['PGRECALL_DATA_DIR']))}{_digest(sorted(settings.items()), _code_version())}"
    path = socket_folder() / name
    lock = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            return _connected(path, seconds)
        except (FileNotFoundError, ConnectionRefusedError):
            _start(path, settings)
            return _connected(path, seconds)
    finally:
        os.close(lock)


def stop_services(data_dir: Path) -> None:
    """A service ends once its socket is gone."""
    for path in socket_folder().glob(f"{_prefix(data_dir)}*"):
        path.unlink(missing_ok=True)


def made_at(path: Path) -> str | None:
    """Tells a service's socket from a successor's at the same path."""
    try:
        return str(path.stat().st_mtime_ns)
    except FileNotFoundError:
        return None


def log_path() -> Path:
    return journal.folder() / "service.log"


def _connected(path: Path, seconds: float) -> socket.socket:
    with socket.socket(socket.AF_UNIX) as attempt:
        attempt.settimeout(seconds)
        attempt.connect(str(path))
        return attempt.dup()


def _start(path: Path, settings: dict[str, str]) -> None:
    """The service inherits a socket that already listens, so callers queue on it while it loads."""
    import subprocess

    path.unlink(missing_ok=True)
    log_path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    others = {name: value for name, value in os.environ.items() if not name.startswith("PGRECALL_")}
    with socket.socket(socket.AF_UNIX) as listener, log_path().open("wb") as log:
        listener.bind(str(path))
        path.chmod(0o600)
        listener.listen()
        # -P, because a repository's own files must not be taken for modules.
        command = [sys.executable, "-P", "-m", "pgrecall.http.private_service", made_at(path) or ""]
        subprocess.Popen(
            command, stdin=listener.fileno(), stdout=log, stderr=log, env=others | settings, start_new_session=True
        )


def _settings() -> dict[str, str]:
    ours = {name: value for name, value in os.environ.items() if name.startswith("PGRECALL_") and value}
    ours["PGRECALL_DATA_DIR"] = _real(Path(ours.get("PGRECALL_DATA_DIR") or default_data_dir()))
    return {name: value for name, value in ours.items() if name not in _CALLERS_SETTINGS}


def _code_version() -> tuple[str, float]:
    """It changes at an upgrade, even of a checkout. A folder's own time would also change when it gains __pycache__."""
    package = Path(__file__).parents[1]
    folders = [str(package), *(entry.path for entry in os.scandir(package) if entry.is_dir())]
    modules = (entry for folder in folders for entry in os.scandir(folder) if entry.name.endswith(".py"))
    return str(package), max(module.stat().st_mtime for module in modules)


def _prefix(data_dir: Path) -> str:
    return f"{_digest(_real(data_dir))}."


def _real(folder: Path) -> str:
    return os.path.realpath(folder.expanduser())


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
