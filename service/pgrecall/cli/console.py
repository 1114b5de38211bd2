from contextlib import suppress

import click

from pgrecall.cli import repository
from pgrecall.cli.common import agent_option, asynchronous, json_option, ready_service
from pgrecall.cli.options import is_flag, refuse_key_without
from pgrecall.cli.terminal import print_json, say
from pgrecall.http import sign_ins
from pgrecall.remote.endpoint import Endpoint, Unreachable
from pgrecall.settings import Settings

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@click.command("console")
@click.option(
    "--url",
    envvar="PGRECALL_URL",
    show_envvar=True,
    metavar="URL",
    help="The service's address.  [default: where `pgrecall serve` listens]",
)
@click.option("--key", envvar="PGRECALL_KEY", show_envvar=True, metavar="KEY", help="Sign in with this key, at --url.")
@agent_option
@json_option
@asynchronous
async def command(url: str | None, key: str | None, agent: str, as_json: bool) -> None:
    """Print a link that signs in to the web console once.

    With --url and a key, the service makes it for that key. Otherwise the database makes it for --agent.
    """
    refuse_key_without(url)
    if not url and (team := repository.service()):
        url, key = team.url, team.key
    if url and key and not is_flag("agent"):
        made = Endpoint.at(url, key).post("/console/links", {}, seconds=30)
        agent, link = made["agent"], sign_ins.link_to(url, made["link"])
    else:
        link = await _from_database(url, agent)
    if as_json:
        print_json({"ok": True, "agent": agent, "url": link})
    else:
        say(f"This link signs in as {agent}, once, within {sign_ins.LINK_MINUTES} minutes:", err=True)
        say(link)


async def _from_database(url: str | None, agent: str) -> str:
    async with ready_service() as service:
        address = url or _own_address(service.settings)
        if not _answers(address):
            advice = "Start one with `pgrecall serve`, or give its address with --url."
            say(f"No service answers at {address}. {advice}", err=True, fg="yellow")
        return sign_ins.link_to(address, await sign_ins.link_for_agent(service, agent))


def _own_address(settings: Settings) -> str:
    host = _LOOPBACK_FOR.get(settings.host, settings.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"


def _answers(address: str) -> bool:
    with suppress(Unreachable):
        return Endpoint.at(address, None).request("GET", "/healthz", seconds=5).reply == {"ok": True}
    return False
