from typing import Any

import click

from pgrecall.access import agents
from pgrecall.cli.common import asynchronous, call_as_operator, json_option, ready_service, report
from pgrecall.cli.options import Decorator
from pgrecall.cli.terminal import print_json, say
from pgrecall.operations.manage_agents import AgentsReply, add_agent, grant_agent, list_agents, revoke_agent


def _scopes_option(flag: str, meaning: str) -> Decorator:
    def split(_: click.Context, __: click.Parameter, lists: tuple[str, ...]) -> list[str]:
        return [pattern for patterns in lists for pattern in patterns.split(",")]

    return click.option(flag, multiple=True, callback=split, metavar="SCOPES", help=meaning)


_read_option = _scopes_option("--read", "Scopes that it may read.")
_write_option = _scopes_option("--write", "Scopes that it may read and write.")


@click.group("agent")
def command() -> None:
    """Manage agents, their keys and their rights.

    SCOPES is a comma list of scopes or patterns, such as 'global,project:acme-*,user:*', or '*' for all.
    """


@command.command()
@click.argument("name")
@_read_option
@_write_option
@click.option("--erase", is_flag=True, help="It may erase where it may write.")
@click.option("--admin", is_flag=True, help="It may do anything, anywhere.")
@json_option
def add(as_json: bool, **sent: Any) -> None:
    """Add an agent and print its key, which cannot be shown again.

    With no scopes given, it may read and write global.
    """
    added = call_as_operator(add_agent, sent)
    _print_key(added.name, added.key, as_json)
    _warn(added.warnings)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show every agent and its rights."""
    _print_agents(call_as_operator(list_agents, {}), as_json)


@command.command()
@click.argument("name")
@_read_option
@_write_option
@_scopes_option("--drop", "Grants to take away first, spelled as they were given.")
@click.option("--erase/--no-erase", default=None, help="Whether it may erase where it may write.")
@click.option("--admin/--no-admin", default=None, help="Whether it may do anything, anywhere.")
@json_option
def grant(as_json: bool, **sent: Any) -> None:
    """Add to an agent's rights, or take some away. It applies from its next call."""
    granted = call_as_operator(grant_agent, sent)
    _print_agents(granted, as_json)
    _warn(granted.warnings)


@command.command()
@click.argument("name")
@json_option
@asynchronous
async def rotate(name: str, as_json: bool) -> None:
    """Print a new key for an agent. All its other keys stop at once."""
    async with ready_service() as service:
        _print_key(name, await agents.rotate_key(service.database, name), as_json)


@command.command()
@click.argument("name")
@json_option
def revoke(name: str, as_json: bool) -> None:
    """Shut an agent out for good, at once. What it saved stays."""
    reply = call_as_operator(revoke_agent, {"name": name})
    report(as_json, reply, f"Revoked {name}.")


def _warn(warnings: list[str] | None) -> None:
    for warning in warnings or ():
        say(warning, err=True, fg="yellow")


def _print_key(name: str, key: str, as_json: bool) -> None:
    try:
        report(as_json, {"name": name, "key": key}, key)
    except OSError:
        say(f"The key of {name} was made, but not shown. `pgrecall agent rotate {name}` prints another.", err=True)
        raise


def _print_agents(listed: AgentsReply, as_json: bool) -> None:
    if as_json:
        print_json(listed.as_dict())
        return
    width = max(len(agent.name) for agent in listed.agents)
    for agent in listed.agents:
        rights = [f"{right} {','.join(getattr(agent, right))}" for right in ("read", "write") if getattr(agent, right)]
        rights += [flag for flag in ("erase", "admin") if getattr(agent, flag)]
        say(f"{agent.name:{width}}  {'revoked' if agent.revoked else '; '.join(rights) or 'no rights'}")
