import click

from pgrecall.cli.common import agent_option, call, json_option, report
from pgrecall.cli.options import all_versions_option, ids_argument, target
from pgrecall.operations.retire_memory import retire_memory


@click.command("retire")
@ids_argument
@all_versions_option
@agent_option
@json_option
def command(ids: tuple[str, ...], all_versions: bool, agent: str, as_json: bool) -> None:
    """Hide memories that should not have been saved. `restore` undoes it."""
    reply = call(retire_memory, agent, target(ids, all_versions))
    report(as_json, reply, reply.as_text())
