"""Commands that run in a connected repository use its scope and its service, unless they are told otherwise."""

import os
from pathlib import Path

import click

from pgrecall.cli.options import Decorator, is_flag
from pgrecall.coding_agents import connections, project
from pgrecall.coding_agents.connections import SavedConnection


def scope_option(elsewhere: str, purpose: str) -> Decorator:
    described = f"{purpose}  [default: the repository's, or else {elsewhere}]"
    return click.option("--scope", default=lambda: scope() or elsewhere, help=described)


def scope() -> str | None:
    root = project.root_of(Path.cwd())
    if connection := _connection(root):
        return connection.scope
    if not (committed := project.committed(root)):
        return None
    if connections.saved_in(root):  # A commit has changed the file since its user agreed to it.
        raise _not_connected()
    return committed.scope


def service() -> SavedConnection | None:
    """The connection to a team's service. With a database, the connection's settings fill in for the shell's."""
    root = project.root_of(Path.cwd())
    connection = _connection(root)
    kept = connection.settings if connection else {}
    if os.environ.get("PGRECALL_DATABASE_URL") not in (None, "", kept.get("PGRECALL_DATABASE_URL")):
        return None
    if not connection and project.committed(root):
        raise _not_connected()
    for name in kept.keys() - {"PGRECALL_URL", "PGRECALL_KEY", "PGRECALL_AGENT"}:
        os.environ.setdefault(name, kept[name])
    if not (connection and connection.url):
        return None
    if is_flag("agent"):
        raise click.UsageError(f"{connection.url} knows you by your key, as {connection.agent}. Leave out --agent.")
    return connection


def _connection(root: Path) -> SavedConnection | None:
    return next((saved for saved in connections.saved_in(root) if project.allows(root, saved.memory)), None)


def _not_connected() -> connections.NotConnected:
    return connections.NotConnected(f"You have not connected to the memory that {project.FILE} names.")
