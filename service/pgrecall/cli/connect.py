import os
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

import click

from pgrecall.access.identity import OPERATOR, agent_name
from pgrecall.access.scopes import scope_name
from pgrecall.cli.common import asynchronous, ready_service
from pgrecall.cli.options import is_flag, refuse_key_without
from pgrecall.cli.terminal import say
from pgrecall.coding_agents import connections, journal, project
from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.connections import SavedConnection
from pgrecall.coding_agents.outbox import Outbox
from pgrecall.coding_agents.project import Memory
from pgrecall.coding_agents.setup import access, checkout, entries, environment, files, names
from pgrecall.coding_agents.setup.files import Change
from pgrecall.errors import InvalidArgument
from pgrecall.remote.endpoint import checked_url
from pgrecall.text.secrets import masked


@click.command("connect")
@click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False), required=False)
@click.option("--scope", help="The project's scope. Default: from .pgrecall.toml, or else the repository's name.")
@click.option("--url", envvar="PGRECALL_URL", show_envvar=True, metavar="URL", help="Use this team's service.")
@click.option("--key", envvar="PGRECALL_KEY", show_envvar=True, metavar="KEY", help="Your key for that service.")
@click.option("--agent", metavar="NAME", help="The agent to make or use. Default: one for you, the client and scope.")
@click.option("--capture/--no-capture", default=None, help="Save prompts and final replies too, with secrets masked.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Disconnect. With a client, take out its entries too. Memory stays.")
@asynchronous
async def command(
    client: str | None,
    scope: str | None,
    url: str | None,
    key: str | None,
    agent: str | None,
    capture: bool | None,
    dry_run: bool,
    remove: bool,
) -> None:
    """Give a coding agent memory in this repository.

    It sets up the MCP server, the hooks, an agent and the project's scope. With no client, it connects those that the
    repository has entries for. Run again, it changes only what you name.
    """
    root = project.root_of(Path.cwd())
    if remove:
        return _remove(client, root, dry_run)
    if Path.home().resolve() == root or connections.folder().resolve().is_relative_to(root):
        raise InvalidArgument(f"{root} holds your own settings. Run this in a project's folder.")
    if not (clients := [client] if client else checkout.clients_of(root)):
        raise click.UsageError(f"This repository has no entries yet. Name a client: {', '.join(CLIENTS)}.")
    known, committed = connections.saved_in(root), project.committed(root)
    found, named_url = checkout.memory_of(root, clients), checked_url(url) if url else None
    chosen_url = committed.url if committed and not is_flag("url") else named_url or (found.url if found else None)
    refuse_key_without(chosen_url)
    given = _given_key(chosen_url, key, named_url) if chosen_url else None
    if scope is None:
        scope = found.scope if found else _new_scope(root, chosen_url, given, dry_run)
    memory = Memory(scope_name(scope), chosen_url)
    if committed not in (None, memory):  # The other clients would stop working.
        clients = list(dict.fromkeys(clients + [saved.client for saved in known if saved.memory == committed]))

    subfolder = Path.cwd() if client else None
    planned = checkout.connecting(root, clients, memory, subfolder)
    wanted = [_wanted(root, each, memory, agent if client in (each, None) else None, capture) for each in clients]
    files.require_writable(planned + [checkout.saving(each) for each in wanted])
    say(f"Memory    {memory.scope}, in {f'the service at {memory.url}' if memory.url else 'your own database'}")
    if dry_run:
        return _show(planned)
    if capture is False:
        _stop_capture([saved for saved in known if saved.capture and saved.client in clients])
    if committed and committed not in [saved.memory for saved in known]:
        _require_consent(memory, known, named_url)
    if memory.url:
        wanted = [await _join_service(each, given, known) for each in wanted]
    else:
        await _join_database(wanted)
    # Read again, because a first download takes minutes.
    planned = checkout.connecting(root, clients, memory, subfolder)
    files.apply([change for change in (*map(checkout.saving, wanted), *planned) if change.before != change.after])
    for each in wanted:
        journal.forget(each.client, each.root, only_failures=any(saved.memory == memory for saved in known))
        journal.forget(each.client, "", only_failures=True)  # Of a hook that was set up by hand.
    return _report(root, wanted, planned)


def _new_scope(root: Path, url: str | None, key: str | None, dry_run: bool) -> str:
    """With no remote it goes by the folder's name, which somebody else at the service may have used."""
    usual = names.default_scope(root)
    if not url or (dry_run and not key):
        return usual
    scope = names.default_scope(root, access.agents_at(url, key or _asked_key(url, None)))
    if scope != usual:
        say(f"Somebody else's project has {usual} there. To share its memory, give --scope {usual}.", fg="yellow")
    return scope


def _wanted(root: Path, client: str, memory: Memory, agent: str | None, capture: bool | None) -> SavedConnection:
    """What is not named stays as this client had it. A new client takes another's settings."""
    own = next(iter(connections.saved_for(client, root)), None)
    earlier = own or next(iter(connections.saved_in(root)), None)
    kept = earlier.settings if earlier else {}
    settings = environment.for_service(memory.url, kept) if memory.url else environment.for_database(kept)
    if own and not agent and names.was_chosen(own.agent):
        agent = own.agent
    settings["PGRECALL_AGENT"] = agent_name(agent or names.default_agent(root, client, memory.scope))
    capture = bool(own and own.capture) if capture is None else capture
    return SavedConnection(client, str(root), memory.scope, capture, settings)


def _stop_capture(capturing: list[SavedConnection]) -> None:
    """Before the service is asked anything, since turns that were captured while it is down are sent later."""
    for saved in capturing:
        files.apply([checkout.saving(saved._replace(capture=False))])
        say(f"Capture is now off for {CLIENTS[saved.client].title}.")


def _require_consent(memory: Memory, known: list[SavedConnection], named_url: str | None) -> None:
    """Anyone who can commit can name a scope or a service. A script that ran before must not follow them."""
    if sys.stdin.isatty():
        click.confirm(f"{project.FILE} chose that. Connect to it?", abort=True, err=True)
        return
    knows_url = memory.url in (None, named_url, *(saved.url for saved in known))
    knows_scope = is_flag("scope") or memory.scope in (saved.scope for saved in known)
    if known and not (knows_url and knows_scope):
        flags = shlex.join(["--scope", memory.scope, *(["--url", memory.url] if memory.url else [])])
        raise InvalidArgument(
            f"{project.FILE} has changed since you connected, and there is no terminal to ask at. "
            f"If you trust the change, run this again with {flags}"
        )


def _given_key(url: str, key: str | None, named_url: str | None) -> str | None:
    """PGRECALL_KEY may have been exported for another service, so a URL from a repository's file does not get it."""
    exported_for = os.environ.get("PGRECALL_URL", "").strip()
    if not key or is_flag("key") or url == (checked_url(exported_for) if exported_for else named_url):
        return key and key.strip()
    say(f"PGRECALL_KEY is left unused, since it was not given with {url}.", err=True, fg="yellow")
    return None


async def _join_service(wanted: SavedConnection, given: str | None, known: list[SavedConnection]) -> SavedConnection:
    url = str(wanted.url)
    saved = {each.client: each.key for each in reversed(known) if each.url == url}
    own = saved.get(wanted.client)
    key = given or own or _asked_key(url, next(iter(saved.values()), None))
    key, agent = await access.key_to_keep(url, key, own, wanted.agent, wanted.scope)
    return wanted._replace(settings=wanted.settings | {"PGRECALL_KEY": key, "PGRECALL_AGENT": agent})


@cache
def _asked_key(url: str, another_clients: str | None) -> str:
    if sys.stdin.isatty():
        question = f"Your key for {url}{' (or Enter, to write as your other client does)' if another_clients else ''}"
        return str(click.prompt(question, another_clients, hide_input=True, show_default=False, err=True)).strip()
    if not another_clients:
        places = f"--key, or in PGRECALL_KEY with PGRECALL_URL={url}"
        raise click.UsageError(f"{url} needs a key. Ask whoever runs that service for one, and give it in {places}.")
    say("It shares your other client's key. With --key, it can have an agent of its own.")
    return another_clients


async def _join_database(wanted: list[SavedConnection]) -> None:
    from pgrecall.coding_agents.setup import database

    for each in wanted:
        with environment.applied(each.settings):
            async with ready_service() as service:
                await access.enrol(await database.as_agent(service, OPERATOR), each.agent, each.scope, for_a_key=False)
                await service.warm_up()


def _remove(client: str | None, root: Path, dry_run: bool) -> None:
    planned = checkout.disconnecting(root, client) if client else []
    if dry_run:
        return _show(planned)
    gone = [saved for saved in connections.saved_in(root) if client in (saved.client, None)]
    planned += [change for each in ([client] if client else CLIENTS) for change in checkout.forgetting(root, each)]
    files.require_writable(planned)
    files.apply(planned)
    for saved in gone:
        journal.forget(saved.client, str(root))
    in_use = {_outbox_of(saved).folder for saved in connections.saved()}  # Two clones of a project share one.
    if deleted := sum(outbox.clear() for outbox in map(_outbox_of, gone) if outbox.folder not in in_use):
        say(f"Captured turns that were still waiting to be sent are deleted: {deleted:,}.", fg="yellow")
    return say(f"Disconnected in {root}. Agents and what they saved stay." if planned else "Nothing is connected here.")


def _outbox_of(saved: SavedConnection) -> Outbox:
    with environment.applied(saved.settings):
        return Outbox(saved.client, saved.scope, os.environ)


def _show(planned: list[Change]) -> None:
    say(masked("\n".join(change.diff() for change in planned)) or "The repository's files would not change.")


def _report(root: Path, connected: list[SavedConnection], written: list[Change]) -> None:
    paths = [os.path.relpath(change.path, root) for change in written]
    shared = [path for path in paths if not path.endswith((entries.CLAUDES_LOCAL_SETTINGS, "info/exclude"))]
    say(f"Changed   {', '.join(shared) or 'nothing that is committed'}")
    if shared:
        say("          Commit them: they hold no key. Each teammate then runs `pgrecall connect`.")
    for saved in connected:
        say(f"\n{CLIENTS[saved.client].title} is connected in {root}.", bold=True)
        say(f"Agent     {saved.agent}")
        say(f"Capture   {'on' if saved.capture else 'off; --capture saves prompts and final replies too'}")
        say(entries.LAYOUTS[saved.client].next_step)
    if not shutil.which("pgrecall"):
        link = shlex.join(["ln", "-s", str(Path(sys.executable).with_name("pgrecall"))])
        say(f"\nClients look for pgrecall on the PATH, and it is not there. Try `{link} ~/.local/bin`.", fg="yellow")
    say("\n`pgrecall doctor` checks the rest.")
