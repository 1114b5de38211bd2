import click

from pgrecall import agents
from pgrecall.cli.common import asynchronous, json_option, ready_service
from pgrecall.cli.terminal import print_json


def _split(_: click.Context, __: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    return [pattern for patterns in lists for pattern in patterns.split(",")]


@click.group("agent")
def command() -> None:
    """Manage agents and their keys."""


@command.command()
@click.argument("name")
@click.option("--read", "reads", multiple=True, callback=_split, metavar="SCOPES", help="Scopes that it may read.")
@click.option("--write", "writes", multiple=True, callback=_split, metavar="SCOPES", help="Scopes to read and write.")
@click.option("--erase", is_flag=True, help="It may erase where it may write.")
@click.option("--admin", is_flag=True, help="It may do anything, anywhere.")
@json_option
@asynchronous
async def add(name: str, reads: list[str], writes: list[str], erase: bool, admin: bool, as_json: bool) -> None:
    """Add an agent and print its key, which cannot be shown again.

    SCOPES is a comma list of scopes or patterns, such as global,project:acme-*. With none, the agent may read
    and write global.
    """
    async with ready_service() as service:
        key = await agents.add_agent(service.database, name, reads=reads, writes=writes, erase=erase, admin=admin)
    if as_json:
        print_json({"ok": True, "name": name, "key": key})
    else:
        click.echo(key)
