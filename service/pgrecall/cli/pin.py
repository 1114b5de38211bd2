import click

from pgrecall.cli.common import agent_option, call, json_option, report
from pgrecall.operations.pin_memory import pin_memory


@click.command("pin")
@click.argument("memory_id", metavar="ID")
@click.option("--remove", is_flag=True, help="Unpin it.")
@agent_option
@json_option
def command(memory_id: str, remove: bool, agent: str, as_json: bool) -> None:
    """Make a fact, an entry or a document lead every briefing."""
    reply = call(pin_memory, agent, {"id": memory_id, "pinned": not remove})
    unchanged = f"That {reply.kind} is {'already' if reply.pinned else 'not'} pinned; nothing changed."
    changed = f"{'Pinned' if reply.pinned else 'Unpinned'} {reply.kind} {reply.id}."
    report(as_json, reply, unchanged if reply.action == "nochange" else changed)
