import click

from pgrecall.cli.common import agent_option, call, json_option, report
from pgrecall.cli.options import all_versions_option, ids_argument, target
from pgrecall.operations.retire_memory import restore_memory


@click.command("restore")
@ids_argument
@all_versions_option
@agent_option
@json_option
def command(ids: tuple[str, ...], all_versions: bool, agent: str, as_json: bool) -> None:
    """Bring back retired memories. `list --retired` gives their ids."""
    reply = call(restore_memory, agent, target(ids, all_versions))
    report(as_json, reply, reply.as_text())
