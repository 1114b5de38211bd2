import json
import sys
from contextlib import suppress
from pathlib import Path

import click

from pgrecall.access.identity import OPERATOR, agent_name
from pgrecall.access.scopes import scope_name
from pgrecall.cli.common import asynchronous, ready_service
from pgrecall.cli.options import refuse_key_without
from pgrecall.cli.terminal import say
from pgrecall.coding_agents import connections, journal
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.connections import SavedConnection
from pgrecall.coding_agents.setup import access, entries, environment, files
from pgrecall.coding_agents.setup.files import Change
from pgrecall.coding_agents.setup.project import default_scope, project_root
from pgrecall.errors import InvalidArgument
from pgrecall.text.secrets import masked
from pgrecall.transfer.destinations import Direct


@click.command("connect")
@click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False))
@click.option("--scope", help="The project's scope. Default: project:<the repository's name>.")
@click.option("--url", envvar="PGRECALL_URL", show_envvar=True, metavar="URL", help="Use this team's service.")
@click.option("--key", envvar="PGRECALL_KEY", show_envvar=True, metavar="KEY", help="The key for --url.")
@click.option("--agent", metavar="NAME", help="The agent to make or use. Default: the client's name.")
@click.option("--capture", is_flag=True, help="Save prompts and final replies too, with secrets masked.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take pgrecall out of the client's settings. Memory stays.")
@asynchronous
async def command(
    client: str,
    scope: str | None,
    url: str | None,
    key: str | None,
    agent: str | None,
    capture: bool,
    dry_run: bool,
    remove: bool,
) -> None:
    """Give a coding agent memory in this repository.

    It sets up the MCP server, the hooks, an agent and the project's scope. Run again, it keeps the scope, the agent and
    the service or database unless you name others.
    """
    root = project_root()
    if remove:
        return _remove(client, root, dry_run)
    if Path.home().resolve() == root or connections.folder().resolve().is_relative_to(root):
        raise InvalidArgument(f"{root} holds your own settings. Run this in a project's folder.")
    earlier = _earlier(client, root)
    url = (url or earlier.settings.get("PGRECALL_URL", "")).strip().rstrip("/")
    refuse_key_without(url)
    agent = agent_name(agent or earlier.settings.get("PGRECALL_AGENT", client))
    scope = earlier.scope if scope is None else scope_name(scope)
    wanted = SavedConnection(client, str(root), scope, capture, {}, entries.this_program())

    planned = entries.changes(client, root, wanted)
    files.require_writable([*planned, _saving(wanted)])
    if dry_run:
        _show(planned)
        return say(f"It would let {agent} write {scope}, and keep the connection in {_saving(wanted).path}.")
    if url:
        wanted.settings.update(await _join_service(url, key, agent, scope, earlier.settings))
    else:
        wanted.settings.update(environment.for_database(earlier.settings), PGRECALL_AGENT=agent)
        await _prepare_database(wanted, agent)
    # Read again, because a first download takes minutes.
    planned = entries.changes(client, root, wanted)
    files.apply([change for change in (_saving(wanted), *planned) if change.before != change.after])
    if earlier.scope != scope:
        journal.forget(client, str(root))
    for hooked in (str(root), ""):  # A hook that was set up by hand has no checkout.
        journal.forget(client, hooked, only_failures=True)
    return _report(wanted, planned)


def _earlier(client: str, root: Path) -> SavedConnection:
    with suppress(InvalidArgument):
        return connections.load(connections.path_of(client, root))
    return SavedConnection(client, str(root), default_scope(root), False, {})


async def _prepare_database(wanted: SavedConnection, agent: str) -> None:
    with environment.applied(wanted.settings):
        async with ready_service() as service:
            await access.enrol(Direct(await service.caller_named(OPERATOR)), agent, wanted.scope)
            await service.warm_up()


async def _join_service(url: str, key: str | None, agent: str, scope: str, earlier: dict[str, str]) -> dict[str, str]:
    saved = earlier.get("PGRECALL_KEY") if earlier.get("PGRECALL_URL") == url else None
    if not (key := (key or "").strip() or saved):
        if not sys.stdin.isatty():
            raise click.UsageError("--url needs a key, in --key or PGRECALL_KEY.")
        key = str(click.prompt("Key", hide_input=True, err=True)).strip()
    key, agent = await access.key_to_keep(url, key, saved, agent, scope)
    return environment.for_service(url, earlier) | {"PGRECALL_KEY": key, "PGRECALL_AGENT": agent}


def _saving(wanted: SavedConnection) -> Change:
    path = connections.path_of(wanted.client, Path(wanted.root))
    content = json.dumps(wanted._asdict(), indent=2, sort_keys=True) + "\n"
    return Change(path, files.content_of(path), content.encode(), mode=0o600)


def _remove(client: str, root: Path, dry_run: bool) -> None:
    planned = entries.changes(client, root, None)
    if dry_run:
        return _show(planned)
    path = connections.path_of(client, root)
    forgetting = [Change(path, saved, None, mode=0o600)] if (saved := files.content_of(path)) is not None else []
    files.require_writable(planned + forgetting)
    files.apply(planned + forgetting)
    journal.forget(client, str(root))
    if not (planned or forgetting):
        return say(f"{CLIENTS[client].title} is not connected in {root}.")
    return say(f"Disconnected {CLIENTS[client].title} in {root}. Its agent and what it saved stay.")


def _show(planned: list[Change]) -> None:
    say(masked("\n".join(change.diff() for change in planned)) or "The client's settings would not change.")


def _report(saved: SavedConnection, written: list[Change]) -> None:
    settings = saved.settings
    names = ", ".join(str(change.path.relative_to(saved.root)) for change in written)
    say(f"{CLIENTS[saved.client].title} is connected in {saved.root}.", bold=True)
    say(f"Scope     {saved.scope}, in {environment.store_name(settings)}")
    say(f"Agent     {settings['PGRECALL_AGENT']}")
    say(f"Capture   {'on' if saved.capture else 'off; --capture saves prompts and final replies too'}")
    say(f"Changed   {names or 'none of its settings'}")
    if written:
        say("\nThe entries hold no key, but name paths of this machine, so each teammate runs this command too.")
    say(f"{entries.LAYOUTS[saved.client].next_step} `pgrecall doctor` checks the rest.")
