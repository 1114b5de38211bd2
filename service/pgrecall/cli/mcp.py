import os
import re
import signal
from pathlib import Path

import click

from pgrecall.access.identity import Key, agent_name
from pgrecall.access.scopes import scope_name
from pgrecall.coding_agents import connections
from pgrecall.http.mcp.stdio_proxy.session import Session
from pgrecall.http.mcp.stdio_proxy.upstream import NoUpstream, Upstream
from pgrecall.remote import local_socket
from pgrecall.remote.endpoint import Endpoint, checked_url

_SECONDS_TO_LIST = 0.25


@click.command("mcp")
@click.option("--agent", metavar="NAME", help="Act as this agent.  [env var: PGRECALL_AGENT]")
@click.option("--key", metavar="KEY", help="Act as this key's agent.  [env var: PGRECALL_KEY]")
# Not from PGRECALL_URL, which may be exported for `import` alone. A local key must not go to that service.
@click.option("--url", metavar="URL", help="Use this service, with a key.")
@click.option("--scope", help="Where writes that name no scope go. Reads cover it and, if allowed, global.")
@click.option("--lean", is_flag=True, help="Offer only the tools that daily work needs, answering in text.")
@click.option("--project", metavar="CLIENT", help="Use this client's connection in this repository.")
@click.option(
    "--connection",
    "file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take the PGRECALL_* settings from this file, which `pgrecall connect` wrote.",
)
def command(
    agent: str | None,
    key: str | None,
    url: str | None,
    scope: str | None,
    lean: bool,
    project: str | None,
    file: Path | None,
) -> None:
    """Serve MCP on standard input and output.

    It passes each call to --url, or else to a local service that it starts. There, a new agent's name is added.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        saved = connections.find(project) if project else connections.load(file) if file else None
    except connections.NotConnected as reason:
        Session(NoUpstream(reason), _SECONDS_TO_LIST).run()
        return
    if saved:
        saved.apply()
        url = saved.url if url is None and agent is None else url
        scope = saved.scope if project and scope is None else scope
    scope = None if scope is None else scope_name(scope)
    endpoint = _endpoint(_identity(agent, key), url, scope)
    Session(Upstream(endpoint, scope, lean), _list_timeout(endpoint)).run()


def _identity(agent: str | None, key: str | None) -> str | Key:
    """A flag beats a variable, and otherwise a key beats a name."""
    if key := key or (None if agent else os.environ.get("PGRECALL_KEY")):
        return Key(key.strip())
    if agent := agent or os.environ.get("PGRECALL_AGENT"):
        return agent_name(agent)
    raise click.UsageError("Say which agent this is, with --agent NAME or --key KEY.")


def _endpoint(identity: str | Key, url: str | None, scope: str | None) -> Endpoint:
    if url is None:
        return Endpoint.local(identity, scope)
    if not isinstance(identity, Key):
        raise click.UsageError("A service knows an agent by its key. Give --url with PGRECALL_KEY, and no --agent.")
    return Endpoint.at(re.sub(r"(?<!/)/mcp$", "", checked_url(url)), identity.secret)


def _list_timeout(endpoint: Endpoint) -> float:
    """A local service takes seconds to load, so by default there is no point in waiting for one."""
    if setting := os.environ.get("PGRECALL_LIST_TIMEOUT"):
        try:
            return float(click.FloatRange(0, 3600)(setting))
        except click.BadParameter as error:
            raise click.UsageError(f"PGRECALL_LIST_TIMEOUT: {error.message}") from None
    return _SECONDS_TO_LIST if endpoint.url or local_socket.is_ready() else 0
