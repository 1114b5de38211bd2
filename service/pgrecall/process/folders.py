"""Where things live. Root gets system folders, since Postgres's account cannot enter root's home."""

import os
import re
import stat
import sys
from pathlib import Path

from pgrecall.errors import DatabaseUnavailable

# It leaves room for a name in a socket's address, and has nothing special to a URL, a shell or libpq's host list.
_SHORT_AND_PLAIN = re.compile(r"[\w./-]{1,68}", re.ASCII)
_IN_HOME = {"CACHE": ".cache", "CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state"}


def user_folder(kind: str) -> Path:
    """As the XDG specification or macOS has it. platformdirs would add 7 ms to every hook."""
    if (chosen := Path(os.environ.get(f"XDG_{kind}_HOME", ""))).is_absolute():
        return chosen / "pgrecall"
    if sys.platform == "darwin":
        return Path.home() / "Library" / ("Caches" if kind == "CACHE" else "Application Support") / "pgrecall"
    return Path.home() / _IN_HOME[kind] / "pgrecall"


def is_root() -> bool:
    return os.geteuid() == 0


def default_data_dir() -> Path:
    return Path("/var/lib/pgrecall") if is_root() else user_folder("DATA")


def cache_dir() -> Path:
    return Path("/var/cache/pgrecall") if is_root() else user_folder("CACHE")


def with_whole_paths(variables: dict[str, str]) -> dict[str, str]:
    """The settings as a process in any other folder must be given them. They always name the data folder."""
    models = variables.keys() & {"PGRECALL_EMBEDDING_MODEL", "PGRECALL_PAIR_MODEL", "PGRECALL_RERANK_MODEL"}
    folders = {name: Path(variables[name]) for name in models if Path(variables[name]).is_dir()}
    folders["PGRECALL_DATA_DIR"] = Path(variables.get("PGRECALL_DATA_DIR") or default_data_dir())
    return variables | {name: os.path.realpath(folder.expanduser()) for name, folder in folders.items()}


def socket_folder() -> Path:
    """A folder with a short path, in which nobody else can put a socket or a link to one."""
    folder = cache_dir() / "sockets"
    if not _SHORT_AND_PLAIN.fullmatch(str(folder)):
        folder = Path(f"/tmp/pgrecall-{os.geteuid()}")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o022:
        raise DatabaseUnavailable(f"{folder} must be a folder that only you can write to. Remove it.")
    return folder
