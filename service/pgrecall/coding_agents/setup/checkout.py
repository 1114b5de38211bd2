"""What a checkout already says about its memory, and the files that connecting it changes."""

import json
from contextlib import suppress
from pathlib import Path

from pgrecall.access.scopes import scope_name
from pgrecall.coding_agents import connections, project
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.connections import SavedConnection
from pgrecall.coding_agents.project import Memory
from pgrecall.coding_agents.setup import entries, names
from pgrecall.coding_agents.setup.files import Change, content_of
from pgrecall.errors import InvalidArgument


def clients_of(root: Path) -> list[str]:
    """Those that have our entries. One whose settings cannot be read is left to its own `connect`."""
    found = []
    for client in CLIENTS:
        with suppress(InvalidArgument):
            found += [client] if entries.server_command(client, root) else []
    return found


def memory_of(root: Path, clients: list[str]) -> Memory | None:
    """From the first that has it: the committed file, a saved connection, or entries made by 0.2.0."""
    if committed := project.committed(root):
        return committed
    for client in (*clients, *CLIENTS):
        for saved in connections.saved_for(client, root):
            return saved.memory
    if committed := project.committed(project.main_checkout(root)):
        return committed
    for client in clients_of(root):
        if "--scope" in (command := entries.server_command(client, root))[:-1]:
            return Memory(scope_name(command[command.index("--scope") + 1]), None)
    return None


def connecting(root: Path, clients: list[str], memory: Memory, subfolder: Path | None) -> list[Change]:
    planned = [change for client in clients for change in entries.changes(client, root, subfolder=subfolder)]
    if project.committed(root) != memory:
        planned.append(_writing(root / project.FILE, memory.as_toml()))
    # Claude Code keeps its local settings out of git only when it makes the file itself.
    if "claude" in clients and (exclusions := names.git(root, "rev-parse", "--git-path", "info/exclude")):
        excluded, line = content_of(root / exclusions), f"/{entries.CLAUDES_LOCAL_SETTINGS}".encode()
        if line not in (lines := (excluded or b"").splitlines()):
            planned.append(Change(root / exclusions, excluded, b"\n".join([*lines, line, b""])))
    return planned


def disconnecting(root: Path, client: str) -> list[Change]:
    planned = entries.changes(client, root, wanted=False, subfolder=Path.cwd())
    if set(clients_of(root)) <= {client} and (committed := content_of(root / project.FILE)) is not None:
        planned.append(Change(root / project.FILE, committed, None))
    return planned


def saving(connection: SavedConnection) -> Change:
    """Worktrees share the main checkout's file, unless their branch names other memory."""
    client, root = connection.client, Path(connection.root)
    main = project.main_checkout(root)
    theirs = project.committed(main) or next((saved.memory for saved in connections.saved_for(client, main)), None)
    if theirs in (None, connection.memory) and not connections.path_of(client, root).exists():
        root = main
    kept = connection._replace(root=str(root))._asdict()
    return _writing(connections.path_of(client, root), json.dumps(kept, indent=2, sort_keys=True) + "\n", 0o600)


def forgetting(root: Path, client: str) -> list[Change]:
    paths = {connections.path_of(client, checkout) for checkout in (root, project.main_checkout(root))}
    return [Change(path, path.read_bytes(), None, 0o600) for path in paths if path.exists()]


def _writing(path: Path, text: str, mode: int = 0o666) -> Change:
    return Change(path, content_of(path), text.encode(), mode)
