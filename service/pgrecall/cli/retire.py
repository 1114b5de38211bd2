import click

from pgrecall.cli.common import acting_as, agent_option, asynchronous, json_option
from pgrecall.cli.options import all_versions_option, ids_argument, target
from pgrecall.cli.terminal import print_json, say
from pgrecall.operations.retire_memory import retire_memory


@click.command("retire")
@ids_argument
@all_versions_option
@agent_option
@json_option
@asynchronous
async def command(ids: tuple[str, ...], all_versions: bool, agent: str, as_json: bool) -> None:
    """Hide memories that should not have been saved. `restore` undoes it."""
    async with acting_as(agent, needs_model=False) as caller:
        reply = await retire_memory(caller, target(ids, all_versions))
    return print_json(reply.as_dict()) if as_json else say(reply.as_text())
