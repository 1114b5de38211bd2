"""The entries that pgrecall keeps in each client's settings. They are known by the connection file that they name."""

import re
import shlex
import sys
from collections.abc import Callable
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from pgrecall.coding_agents import connections
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.connections import SavedConnection
from pgrecall.coding_agents.setup.files import Change, Document, edited

# A hook ends itself before this.
_HOOK_SECONDS = 15


class Layout(NamedTuple):
    servers_file: str
    hooks_file: str
    next_step: str
    """What the client asks of its user before it runs any of this."""
    servers_key: str = "mcpServers"
    server_options: dict[str, Any] = {}  # noqa: RUF012
    timeout: int = _HOOK_SECONDS
    grouped: bool = True
    """Whether an event lists groups of hooks, and not the hooks themselves."""


LAYOUTS = {
    "claude": Layout(
        ".mcp.json",
        ".claude/settings.json",
        "Start `claude` here, trust the folder, and approve the server that it finds in .mcp.json.",
        # Otherwise the model sees only the tools' names until it searches for them.
        server_options={"alwaysLoad": True},
    ),
    "codex": Layout(
        ".codex/config.toml",
        ".codex/hooks.json",
        "Start `codex` here and trust the project. Then trust the hooks in /hooks: until you do, Codex skips them.",
        servers_key="mcp_servers",
        # Otherwise Codex goes on without a server that takes over a second to start.
        server_options={"required": True},
    ),
    "gemini": Layout(
        ".gemini/settings.json",
        ".gemini/settings.json",
        "Start `gemini` here and trust the folder: it ignores the settings of one that is not trusted.",
        timeout=_HOOK_SECONDS * 1000,
    ),
    "cursor": Layout(
        ".cursor/mcp.json",
        ".cursor/hooks.json",
        "Open this folder in Cursor, trust it, and enable the server in its MCP settings.",
        grouped=False,
    ),
}


def this_program() -> list[str]:
    """A link to it is not followed, since installers keep the link and move what it points to."""
    script = Path(sys.argv[0]).parent.resolve() / Path(sys.argv[0]).name
    if script.name == "pgrecall" and script.is_file():
        return [str(script)]
    return [sys.executable, "-P", "-m", "pgrecall"]


def server_command(saved: SavedConnection) -> list[str]:
    return [*saved.program, "mcp", "--lean", "--scope", saved.scope, *_naming(saved)]


def hook_command(saved: SavedConnection) -> list[str]:
    capture = ["--capture"] if saved.capture else []
    return [*saved.program, "hook", saved.client, "--scope", saved.scope, *capture, *_naming(saved)]


def _naming(saved: SavedConnection) -> list[str]:
    return ["--connection", str(connections.path_of(saved.client, Path(saved.root)))]


def changes(client: str, root: Path, wanted: SavedConnection | None) -> list[Change]:
    """What would leave the project with this connection's entries, or with none of ours."""
    layout = LAYOUTS[client]

    def edit(file: str, document: Document) -> None:
        if file == layout.servers_file:
            _set_server(document, client, wanted)
        if file == layout.hooks_file:
            _set_hooks(document, client, wanted)

    files = dict.fromkeys((layout.servers_file, layout.hooks_file))
    return [change for file in files if (change := edited(root / file, partial(edit, file)))]


def _is_ours(client: str, command: object) -> bool:
    """Also one that another machine or an earlier place of the repository left."""
    return bool(re.search(rf"--connection\b.*/connections/{client}-[0-9a-f]{{12}}\.json", str(command), re.DOTALL))


def _set_server(document: Document, client: str, wanted: SavedConnection | None) -> None:
    layout = LAYOUTS[client]
    servers = _object(document.get(layout.servers_key, {}), layout.servers_key)
    ours = [name for name, old in servers.items() if isinstance(old, dict) and _is_ours(client, old.get("args"))]
    for name in ours[1 if wanted else 0 :]:
        del servers[name]
    if wanted:
        program, *arguments = server_command(wanted)
        command = {"command": program, "args": arguments}
        if ours:  # The user may have added options to it.
            servers[ours[0]].update(command)
        else:
            names = chain(["pgrecall"], (f"pgrecall-{number}" for number in count(2)))
            servers[next(name for name in names if name not in servers)] = command | layout.server_options
            document.setdefault(layout.servers_key, servers)
    elif ours and not servers:
        document.pop(layout.servers_key, None)


def _set_hooks(document: Document, client: str, wanted: SavedConnection | None) -> None:
    layout, events = LAYOUTS[client], CLIENTS[client]
    hooks = _object(document.get("hooks", {}), "hooks")
    had_hooks = bool(hooks)
    is_ours = partial(_is_ours, client)
    for event in (events.start_event, events.prompt_event, events.reply_event):
        needed = wanted and (wanted.capture or event != events.reply_event)
        command = shlex.join(hook_command(wanted)) if wanted and needed else None
        listed = _objects(hooks.get(event, []), f"hooks.{event}")
        if not _keep_one(listed, f"hooks.{event}", is_ours, command):
            if command:
                hook = {"command": command, "timeout": layout.timeout}
                hooks[event] = [*listed, {"hooks": [{"type": "command", **hook}]} if layout.grouped else hook]
        elif not listed:
            del hooks[event]
    if hooks:
        if wanted and not layout.grouped:
            document.setdefault("version", 1)
        document["hooks"] = hooks
    elif had_hooks:
        del document["hooks"]
        if list(document) == ["version"]:
            document.clear()


def _keep_one(listed: list[Document], place: str, is_ours: Callable[[object], bool], command: str | None) -> bool:
    """Gives the command to our first hook, takes out the rest of ours, and says whether there was any."""
    found = False
    for index, entry in enumerate(listed.copy()):
        left = None if found else command
        if "hooks" in entry:
            inner = f"{place}[{index}].hooks"
            if not _keep_one(_objects(entry["hooks"], inner), inner, is_ours, left):
                continue
            is_spent = not entry["hooks"]
        elif is_ours(entry.get("command")):
            entry["command"], is_spent = left, left is None
        else:
            continue
        found = True
        if is_spent:
            listed.remove(entry)
    return found


def _object(value: object, place: str) -> Document:
    if not isinstance(value, dict):
        raise ValueError(f"{place} should hold named entries, in {{ }}.")
    return value


def _objects(value: object, place: str) -> list[Document]:
    if not isinstance(value, list):
        raise ValueError(f"{place} should be a list, in [ ].")
    for index, each in enumerate(value):
        _object(each, f"{place}[{index}]")
    return value
