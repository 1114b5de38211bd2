import os
import signal
from pathlib import Path

import click
from click.core import ParameterSource

from pgrecall.agents import agent_name
from pgrecall.api.mcp import stdio
from pgrecall.api.mcp.connection import Connection
from pgrecall.cli.common import asynchronous
from pgrecall.coding_agents import connections
from pgrecall.scopes import scope_name
from pgrecall.settings import load_settings


def _apply_connection(_: click.Context, __: click.Parameter, file: Path | None) -> None:
    if file:
        connections.load(file).apply()


@click.command("mcp")
@click.option("--agent", envvar="PGRECALL_AGENT", show_envvar=True, metavar="NAME", help="Act as this agent.")
@click.option("--key", envvar="PGRECALL_KEY", show_envvar=True, metavar="KEY", help="Act as this key's agent.")
@click.option("--scope", help="Where writes that name no scope go. Reads cover it and, if allowed, global.")
@click.option("--lean", is_flag=True, help="Offer only the tools that daily work needs, answering in text.")
@click.option(
    "--connection",
    type=click.Path(path_type=Path),
    metavar="FILE",
    is_eager=True,  # Before the other options read their variables.
    expose_value=False,
    callback=_apply_connection,
    help="Take the PGRECALL_* settings from this file, which `pgrecall connect` wrote.",
)
@asynchronous
async def command(agent: str | None, key: str | None, scope: str | None, lean: bool) -> None:
    """Serve MCP on standard input and output.

    It needs no running server. An agent that does not exist yet is added, and may read and write global and --scope.
    """
    identity = _identity(agent, key)
    connection = Connection(None if scope is None else scope_name(scope), lean)
    # An orderly exit would wait for the threads that read standard input or finish a download.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    await stdio.serve(load_settings(), identity, connection)
    os._exit(0)


def _identity(agent: str | None, key: str | None) -> str | stdio.Key:
    """A flag beats a variable, and otherwise a key beats a name."""
    source = click.get_current_context().get_parameter_source
    flags = {name for name in ("agent", "key") if source(name) is ParameterSource.COMMANDLINE}
    if key and flags != {"agent"}:
        return stdio.Key(key.strip())
    if agent:
        return agent_name(agent)
    raise click.UsageError("Say which agent this is, with --agent NAME or --key KEY.")
