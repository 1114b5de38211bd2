import gc
import os
import signal
from functools import partial
from pathlib import Path

import click

from pgrecall.access.identity import OPERATOR, Key, agent_name
from pgrecall.access.scopes import scope_name
from pgrecall.cli.options import is_flag
from pgrecall.http.mcp.front import listing
from pgrecall.http.mcp.front.in_process import InProcess
from pgrecall.http.mcp.front.relay import Backend, Relay


def _apply_connection(_: click.Context, __: click.Parameter, file: Path | None) -> str | None:
    """Returns the service that it names."""
    if not file:
        return None
    from pgrecall.coding_agents import connections

    connections.load(file).apply()
    return os.environ.get("PGRECALL_URL")


@click.command("mcp")
@click.option("--agent", envvar="PGRECALL_AGENT", show_envvar=True, metavar="NAME", help="Act as this agent.")
@click.option("--key", envvar="PGRECALL_KEY", show_envvar=True, metavar="KEY", help="Act as this key's agent.")
# Not from PGRECALL_URL, which may be exported for `import` alone. A local key must not go to that service.
@click.option("--url", metavar="URL", help="Use this service, with a key.")
@click.option("--scope", help="Where writes that name no scope go. Reads cover it and, if allowed, global.")
@click.option("--lean", is_flag=True, help="Offer only the tools that daily work needs, answering in text.")
@click.option(
    "--list-timeout",
    type=click.FloatRange(0, 3600),
    default=0.25,
    envvar="PGRECALL_LIST_TIMEOUT",
    hidden=True,  # A setting, which is read here since Settings is slow to load.
)
@click.option(
    "--connection",
    "saved_url",
    type=click.Path(path_type=Path),
    metavar="FILE",
    is_eager=True,  # Before the other options read their variables.
    callback=_apply_connection,
    help="Take the PGRECALL_* settings from this file, which `pgrecall connect` wrote.",
)
def command(
    agent: str | None,
    key: str | None,
    url: str | None,
    scope: str | None,
    lean: bool,
    list_timeout: float,
    saved_url: str | None,
) -> None:
    """Serve MCP on standard input and output.

    It needs no running server. An agent that does not exist yet is added, and may read and write global and --scope.
    """
    identity = _identity(agent, key)
    scope = None if scope is None else scope_name(scope)
    if url is not None and not isinstance(identity, Key):
        raise click.UsageError("A service knows an agent by its key. Give --url with PGRECALL_KEY, and no --agent.")
    # An orderly exit would wait for the threads that read standard input or finish a download.
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    if isinstance(identity, Key) and (url := saved_url if url is None else url) is not None:
        from pgrecall.http.mcp.front.remote import Remote

        backend: Backend = Remote(url, identity, scope, lean)
    else:
        backend = InProcess(identity, scope, lean, partial(_serve, identity, scope, lean))
    ordinary_rights = {"read", "write", "erase"} if identity == OPERATOR else {"read", "write"}
    Relay(backend, listing.tools(ordinary_rights, scope, lean), list_timeout).run()
    os._exit(0)


def _serve(identity: str | Key, scope: str | None, lean: bool) -> None:
    gc.disable()  # What imports make lasts as long as the process.
    import asyncio

    from pgrecall.http.mcp import stdio
    from pgrecall.http.mcp.connection import Connection
    from pgrecall.settings import load_settings

    gc.freeze()
    gc.enable()
    asyncio.new_event_loop().run_until_complete(stdio.serve(load_settings(), identity, Connection(scope, lean)))


def _identity(agent: str | None, key: str | None) -> str | Key:
    """A flag beats a variable, and otherwise a key beats a name."""
    if key and (is_flag("key") or not is_flag("agent")):
        return Key(key.strip())
    if agent:
        return agent_name(agent)
    raise click.UsageError("Say which agent this is, with --agent NAME or --key KEY.")
