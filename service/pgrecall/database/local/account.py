"""The account that Postgres runs as: the caller's, or an unprivileged one when the caller is root."""

import os
import pwd
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from pgrecall.errors import DatabaseUnavailable
from pgrecall.process.folders import is_root

_DESCRIPTORS = Path("/proc/self/fd")


def make_home(home: Path) -> None:
    """Create the one folder that belongs to the account."""
    needs_traversal = is_root() and not _DESCRIPTORS.exists()
    home.parent.mkdir(mode=0o711 if needs_traversal else 0o700, parents=True, exist_ok=True)
    home.mkdir(mode=0o700, exist_ok=True)
    if is_root() and home.stat().st_uid == 0:
        account = _unprivileged_account()
        if any(home.iterdir()):
            raise DatabaseUnavailable(
                f"{home} belongs to root, and Postgres refuses to run as root. "
                f"Hand it over with `chown -R {account.pw_name}:`."
            )
        os.chown(home, account.pw_uid, account.pw_gid)


def path_for_account(home: Path, descriptor: int) -> Path:
    """A path by which a child that inherits `descriptor`, open on `home`, can reach it."""
    if not is_root():
        return home
    if _DESCRIPTORS.exists():
        # This link skips the folders above, so they may stay closed and the server needs no capability.
        return _DESCRIPTORS / str(descriptor)
    for folder in reversed(home.parents):
        if run_as_owner(home, ["test", "-x", folder]).returncode:
            raise DatabaseUnavailable(
                f"Postgres cannot run as root, and its account cannot enter {folder}. "
                "Set PGRECALL_DATA_DIR to a folder outside it, or run pgrecall as an ordinary user."
            )
    return home


def run_as_owner(
    home: Path,
    command: list[str | Path],
    *,
    pgdata: Path | str = "",
    cwd: Path | str = "/",
    stdin: str = "",
    **options: Any,
) -> subprocess.CompletedProcess[bytes]:
    """Run a command detached from the caller's environment, terminal and signals."""
    if is_root():
        owner = home.stat()
        options |= {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
    return subprocess.run(
        command,
        env={"PATH": os.defpath, "LC_ALL": "C", "PGDATA": str(pgdata)},
        cwd=cwd,
        input=stdin.encode(),
        umask=0o077,
        start_new_session=True,
        **options,
    )


def _unprivileged_account() -> pwd.struct_passwd:
    for name in ("postgres", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise DatabaseUnavailable("Postgres refuses to run as root. Add an account for it: `useradd -r postgres`.")
