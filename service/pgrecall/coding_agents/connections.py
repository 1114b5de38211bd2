"""What `pgrecall connect` keeps outside the repository: a file for each client in each repository.

The file is its user's consent. A hook reads it at every prompt, so this module imports little.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pgrecall.coding_agents import project
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.errors import InvalidArgument
from pgrecall.process.folders import user_folder


class NotConnected(InvalidArgument):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Run `pgrecall connect`.", hint="pgrecall connect")


class SavedConnection(NamedTuple):
    client: str
    root: str
    scope: str
    capture: bool
    settings: dict[str, str]
    """PGRECALL_* variables, which may hold a key or a password. Clients do not pass on the shell's."""

    @property
    def url(self) -> str | None:
        return self.settings.get("PGRECALL_URL")

    @property
    def key(self) -> str | None:
        return self.settings.get("PGRECALL_KEY")

    @property
    def agent(self) -> str:
        return self.settings.get("PGRECALL_AGENT", self.client)

    @property
    def memory(self) -> project.Memory:
        return project.Memory(self.scope, self.url)

    def apply(self) -> None:
        use_settings(self.settings)


def find(client: str, start: Path | None = None) -> SavedConnection:
    """The connection for the checkout that the client works in. A worktree shares its main checkout's."""
    # Claude Code runs a hook wherever its shell has gone, and names the folder that it was started in.
    root = project.root_of(start or Path(os.environ.get(f"{client.upper()}_PROJECT_DIR", ".")))
    if not (known := saved_for(client, root)):
        raise NotConnected("pgrecall is not connected in this repository.")
    try:
        for connection in known:
            if project.allows(root, connection.memory):
                return connection._replace(root=str(root))
    except InvalidArgument as error:
        raise NotConnected(error.message) from None
    raise NotConnected(f"{project.FILE} names another scope or service than the one that you connected to.")


def saved_for(client: str, root: Path) -> list[SavedConnection]:
    """The checkout's own, and then its main checkout's."""
    paths = (path_of(client, checkout) for checkout in dict.fromkeys((root, project.main_checkout(root))))
    return _readable(list(paths))


def saved_in(root: Path) -> list[SavedConnection]:
    """Those of every client."""
    return [connection for client in CLIENTS for connection in saved_for(client, root)]


def saved() -> list[SavedConnection]:
    return _readable(sorted(folder().glob("*.json")))


def _readable(paths: list[Path]) -> list[SavedConnection]:
    found = []
    for path in paths:
        with suppress(InvalidArgument):
            found.append(load(path))
    return found


def load(path: Path) -> SavedConnection:
    try:
        kept = json.loads(path.read_bytes())
        return SavedConnection(*(kept[field] for field in SavedConnection._fields))
    except (OSError, ValueError, TypeError, KeyError):
        raise InvalidArgument(f"{path} is missing or damaged. `pgrecall connect` writes it again.") from None


def path_of(client: str, root: Path) -> Path:
    return folder() / f"{client}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}.json"


def folder() -> Path:
    return user_folder("CONFIG") / "connections"


def use_settings(settings: dict[str, str]) -> None:
    """Replaces the inherited settings, so that a key never goes to another connection's service."""
    for name in [name for name in os.environ if name.startswith("PGRECALL_")]:
        del os.environ[name]
    os.environ.update(settings)
