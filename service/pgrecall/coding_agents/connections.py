"""What `pgrecall connect` keeps outside the repository: a file for each client in each repository."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from pgrecall.errors import InvalidArgument


class SavedConnection(NamedTuple):
    client: str
    root: str
    scope: str
    capture: bool
    settings: dict[str, str]
    """PGRECALL_* variables, which may hold a key or a password. Clients do not pass on the shell's."""
    program: Sequence[str] = ()
    """The command by which the client starts pgrecall."""

    def apply(self) -> None:
        use_settings(self.settings)


def use_settings(settings: dict[str, str]) -> None:
    """Replaces the inherited settings, so that a key never goes to another connection's service."""
    for name in [name for name in os.environ if name.startswith("PGRECALL_")]:
        del os.environ[name]
    os.environ.update(settings)


def folder() -> Path:
    return platformdirs.user_config_path("pgrecall") / "connections"


def path_of(client: str, root: Path) -> Path:
    return folder() / f"{client}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}.json"


def load(path: Path) -> SavedConnection:
    try:
        return SavedConnection(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        raise InvalidArgument(f"{path} is missing or damaged. `pgrecall connect` writes it again.") from None


def saved() -> list[SavedConnection]:
    """All but the damaged ones."""
    found = []
    for path in sorted(folder().glob("*.json")):
        with suppress(InvalidArgument):
            found.append(load(path))
    return found
