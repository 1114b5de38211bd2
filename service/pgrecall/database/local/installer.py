"""Installs Postgres and pgvector into the prefix given as the argument. Runs as a child process."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import rattler
from filelock import FileLock

from pgrecall.database.local.programs import INSTALLED_MARK, MAJOR_VERSION


async def install(prefix: Path) -> None:
    # A prefix has its own path compiled in, so it is built in place and marked once complete.
    shutil.rmtree(prefix, ignore_errors=True)
    downloads = prefix / ".downloads"
    packages = await rattler.solve(
        ["conda-forge"],
        [f"postgresql {MAJOR_VERSION}.*", "pgvector"],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=downloads / "packages", show_progress=False)
    shutil.rmtree(downloads)
    (prefix / INSTALLED_MARK).touch()


def main(prefix: Path) -> int:
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        # Locked here, not in the parent, so that an installer whose parent was killed still excludes others.
        with FileLock(prefix.with_suffix(".lock")):
            if not (prefix / INSTALLED_MARK).exists():
                asyncio.run(install(prefix))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # rattler's threads outlive the interpreter's finalisation and crash an ordinary exit.
    os._exit(main(Path(sys.argv[1])))
