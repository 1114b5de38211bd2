"""The entries that pgrecall keeps in each client's settings. They are the same on every machine."""

import re
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from pgrecall.coding_agents import project
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.setup.files import Change, Document, edited

# A hook ends itself before this.
_HOOK_SECONDS = 15
CLAUDES_LOCAL_SETTINGS = ".claude/settings.local.json"
_PROXIES = [spelling for name in ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY") for spelling in (name, name.lower())]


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
    main_hooks_file: str | None = None
    """The file of the main checkout from which it takes hooks in a worktree or a subfolder."""


LAYOUTS = {
    "claude": Layout(
        ".mcp.json",
        ".claude/settings.json",
        "Start `claude` here, trust the folder, and approve the server that it finds in .mcp.json.",
        # Otherwise the model sees only the tools' names until it searches for them.
        server_options={"alwaysLoad": True},
        main_hooks_file=CLAUDES_LOCAL_SETTINGS,
    ),
    "codex": Layout(
        ".codex/config.toml",
        ".codex/hooks.json",
        "Start `codex` here and trust the project. Then trust the hooks in /hooks: until you do, Codex skips them.",
        servers_key="mcp_servers",
        # Codex gives a server few of the shell's variables, unless they are named.
        server_options={"env_vars": ["XDG_CONFIG_HOME", *_PROXIES]},
        main_hooks_file=".codex/hooks.json",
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
        # Cursor does not promise to start a server in the project's folder.
        server_options={"env": {"CURSOR_PROJECT_DIR": "${workspaceFolder}"}},
        grouped=False,
    ),
}


def changes(client: str, root: Path, *, wanted: bool = True, subfolder: Path | None = None) -> list[Change]:
    """What would leave the checkout with our entries, or with none of them."""
    layout = LAYOUTS[client]
    # Gemini CLI reads only the settings of the folder that it is started in.
    folders = [root, subfolder] if subfolder and client == "gemini" else [root]
    servers = [folder / layout.servers_file for folder in folders]
    hooks = [folder / layout.hooks_file for folder in folders]
    if layout.main_hooks_file and ((main := project.main_checkout(root)) / ".git").exists():
        hooks.append(main / layout.main_hooks_file)

    def edit(file: Path, document: Document) -> None:
        if file in servers:
            _set_server(document, client, wanted)
        if file in hooks:
            _set_hooks(document, client, wanted)

    return [change for file in dict.fromkeys(servers + hooks) if (change := edited(file, partial(edit, file)))]


def server_command(client: str, root: Path) -> list[str]:
    """What the client would run as our MCP server, or nothing if it has no such entry."""
    command: list[object] = []

    def read(document: Document) -> None:
        servers, ours = _servers(document, client)
        command.extend(word for name in ours[:1] for word in (servers[name].get("command"), *servers[name]["args"]))

    edited(root / LAYOUTS[client].servers_file, read)
    return [str(word) for word in command]


def names_a_machine(client: str, command: object) -> bool:
    """Whether release 0.2.0 wrote it. Those entries name a connection's file, and so work for one user only."""
    return bool(re.search(rf"--connection\b.*/connections/{client}-[0-9a-f]{{12}}\.json", str(command), re.DOTALL))


def server_arguments(client: str) -> list[str]:
    return ["mcp", "--lean", "--project", client]


def _servers(document: Document, client: str) -> tuple[Document, list[str]]:
    """All of them, and the names of ours."""
    servers = _object(document.get(key := LAYOUTS[client].servers_key, {}), key)

    def is_ours(server: object) -> bool:
        arguments = server.get("args") if isinstance(server, dict) else None
        ending = server_arguments(client)[1:]
        return isinstance(arguments, list) and (arguments[-3:] == ending or names_a_machine(client, arguments))

    return servers, [name for name, server in servers.items() if is_ours(server)]


def _set_server(document: Document, client: str, wanted: bool) -> None:
    layout = LAYOUTS[client]
    servers, ours = _servers(document, client)
    command = {"command": "pgrecall", "args": server_arguments(client)}
    for name in ours[1 if wanted else 0 :]:
        del servers[name]
    if not wanted:
        if ours and not servers:
            del document[layout.servers_key]
    elif not ours:
        names = chain(["pgrecall"], (f"pgrecall-{number}" for number in count(2)))
        servers[next(name for name in names if name not in servers)] = command | layout.server_options
        document.setdefault(layout.servers_key, servers)
    elif names_a_machine(client, (old := servers[ours[0]])["args"]):
        old.pop("required", None)  # Codex does not start if such a server is missing.
        old.update(layout.server_options | old | command)


def _set_hooks(document: Document, client: str, wanted: bool) -> None:
    layout, own = LAYOUTS[client], CLIENTS[client]
    hooks = _object(document.get("hooks", {}), "hooks")
    had_hooks = bool(hooks)
    # Where pgrecall is not installed, the shell says nothing and succeeds.
    command = f"pgrecall hook {client} --project 2>/dev/null || true" if wanted else None
    for event in own.events:
        listed = _objects(hooks.get(event, []), f"hooks.{event}")
        if not _keep_one(listed, f"hooks.{event}", client, command):
            if command:
                hook = {"command": command, "timeout": layout.timeout}
                tools = {"matcher": "|".join(own.edit_tools)} if event == own.edit_event else {}
                hooks[event] = [*listed, tools | ({"hooks": [{"type": "command", **hook}]} if layout.grouped else hook)]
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


def _keep_one(listed: list[Document], place: str, client: str, command: str | None) -> bool:
    """Keeps our first hook if there is a command, takes out the rest of ours, and says whether there was any."""
    found = False
    for index, entry in enumerate(listed.copy()):
        left = None if found else command
        if "hooks" in entry:
            inner = f"{place}[{index}].hooks"
            if not _keep_one(_objects(entry["hooks"], inner), inner, client, left):
                continue
            is_spent = not entry["hooks"]
        elif names_a_machine(client, entry.get("command")):
            entry["command"], is_spent = left, left is None
        elif f" hook {client} --project" in str(entry.get("command")):  # A team may start pgrecall in its own way.
            is_spent = left is None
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
