"""Postgres's programs, installed on first use and shared by all data folders."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from pgrecall.errors import DatabaseUnavailable
from pgrecall.process.folders import cache_dir

MAJOR_VERSION = 18
INSTALLED_MARK = ".installed"


def program(name: str) -> Path:
    prefix = cache_dir() / f"postgres-{MAJOR_VERSION}"
    if not (prefix / INSTALLED_MARK).exists():
        _install(prefix)
    path = prefix / "bin" / name
    if not path.exists():
        raise DatabaseUnavailable(f"{path} is missing. Delete {prefix} to have Postgres installed afresh.")
    return path


def _install(prefix: Path) -> None:
    if find_spec("rattler") is None:  # The Docker image leaves it out.
        raise DatabaseUnavailable(
            "The local database needs the py-rattler package, which is not installed. Set "
            "PGRECALL_DATABASE_URL to a Postgres that has pgvector, or run `pip install py-rattler`."
        )
    print(f"Installing Postgres {MAJOR_VERSION} and pgvector from conda-forge into {prefix}", file=sys.stderr)
    installer = subprocess.run(
        [sys.executable, "-P", "-m", "pgrecall.database.local.installer", prefix],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        umask=0o022,  # Under root, another account runs these programs.
    )
    if installer.returncode:
        cause = installer.stderr.strip() or f"The installer ended with status {installer.returncode}."
        raise DatabaseUnavailable(
            f"Could not install Postgres from conda-forge into {prefix}. Try again, or set "
            f"PGRECALL_DATABASE_URL to a Postgres that has pgvector.\n{cause}"
        )
