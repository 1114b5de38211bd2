import click

from pgrecall.access.identity import agent_name
from pgrecall.cli.common import asynchronous, json_option, ready_service, report
from pgrecall.cli.terminal import print_json, say
from pgrecall.database.calls import private_call
from pgrecall.database.schema import role_name

_ADD = private_call("SELECT memory_private.add_analyst(:role, :agent)")
_REMOVE = private_call("SELECT memory_private.remove_analyst(:role)")
_LIST = private_call("SELECT role_name AS role, agent, revoked FROM memory_private.mapped_roles ORDER BY role_name")


@click.group("analyst")
def command() -> None:
    """Let database roles read memory with SQL.

    Run these as the role that owns pgrecall's tables.
    """


@command.command()
@click.argument("role")
@click.option("--agent", required=True, metavar="NAME", help="The agent whose scopes it may read.")
@json_option
@asynchronous
async def add(role: str, agent: str, as_json: bool) -> None:
    """Give a database role read-only access as an agent, in place of any that it had."""
    async with ready_service() as service:
        await service.database.rows(_ADD, role=role_name(role), agent=agent_name(agent))
    report(as_json, {"role": role, "agent": agent}, f"The role {role} now reads the schema memory as {agent}.")


@command.command("list")
@json_option
@asynchronous
async def list_(as_json: bool) -> None:
    """Show each role and the agent that it reads as."""
    async with ready_service() as service:
        analysts = [row._asdict() for row in await service.database.rows(_LIST)]
    if as_json:
        print_json({"ok": True, "analysts": analysts})
    elif not analysts:
        say("No role reads as an agent. `pgrecall analyst add ROLE --agent NAME` lets one.")
    else:
        width = max(len(analyst["role"]) for analyst in analysts)
        for analyst in analysts:
            say(f"{analyst['role']:{width}}  {analyst['agent']}{' (revoked)' if analyst['revoked'] else ''}")


@command.command()
@click.argument("role")
@json_option
@asynchronous
async def remove(role: str, as_json: bool) -> None:
    """Take a role's access away, from its next statement. The role itself stays."""
    async with ready_service() as service:
        await service.database.rows(_REMOVE, role=role_name(role))
    report(as_json, {"role": role, "removed": True}, f"The role {role} no longer reads as an agent.")
