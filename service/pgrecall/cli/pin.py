import click

from pgrecall.cli.common import acting_as, agent_option, asynchronous, json_option
from pgrecall.cli.terminal import print_json, say
from pgrecall.operations.pin_memory import pin_memory


@click.command("pin")
@click.argument("memory_id", metavar="ID")
@click.option("--remove", is_flag=True, help="Unpin it.")
@agent_option
@json_option
@asynchronous
async def command(memory_id: str, remove: bool, agent: str, as_json: bool) -> None:
    """Make a fact, an entry or a document lead every briefing."""
    async with acting_as(agent, needs_model=False) as caller:
        reply = await pin_memory(caller, {"id": memory_id, "pinned": not remove})
    if as_json:
        print_json(reply.as_dict())
    elif reply.action == "nochange":
        say(f"That {reply.kind} is {'already' if reply.pinned else 'not'} pinned; nothing changed.")
    else:
        say(f"{'Pinned' if reply.pinned else 'Unpinned'} {reply.kind} {reply.id}.")
