from typing import Any

import click

from pgrecall.cli.common import agent_option, call, json_option
from pgrecall.cli.terminal import print_json, say, say_how_to_go_on
from pgrecall.operations.contract.lines import heading, minute, name
from pgrecall.operations.list_reads import list_reads


@click.command("log")
@click.option("--id", metavar="ID", help="Only reads that showed this memory.")
@click.option("--reader", metavar="AGENT", help="Only what this agent was shown.")
@click.option("--scope", help="Only reads of this scope.")
@click.option("--limit", default=20, show_default=True, help="The most reads to show.")
@click.option("--cursor", help="Go on from where the last page ended.")
@agent_option
@json_option
def command(reader: str | None, agent: str, as_json: bool, **sent: Any) -> None:
    """Show who was shown which memories, newest first. For an admin."""
    page = call(list_reads, agent, sent | {"agent": reader})
    if as_json:
        return print_json(page.as_dict())
    for read in page.items:
        say(heading(minute(read.at), name(read.agent), read.operation, *read.ids))
    if not (page.items or page.next_cursor):
        say("No such read is in the log.")
    return say_how_to_go_on(page.next_cursor)
