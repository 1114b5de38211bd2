from typing import Any

import click

from pgrecall.cli.common import agent_option, call, json_option
from pgrecall.cli.options import filter_options
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import print_json, say, say_how_to_go_on
from pgrecall.operations.contract.lines import name
from pgrecall.operations.list_memories import list_memories


@click.command("list")
@scope_option("*", "A scope, a comma list, or * for all.")
@filter_options
@click.option("--retired", is_flag=True, help="List what was retired, instead of what is current.")
@click.option("--include-history", "--history", is_flag=True, help="Also show superseded memory.")
@click.option("--limit", default=20, show_default=True, help="The most memories to show.")
@click.option("--cursor", help="Go on from where the last page ended.")
@agent_option
@json_option
def command(agent: str, as_json: bool, **sent: Any) -> None:
    """List memories, most recently saved first."""
    page = call(list_memories, agent, sent | {"max_tokens": 10**9})  # Only --limit ends a page.
    if as_json:
        return print_json(page.as_dict())
    for memory in page.items:
        cut = {"preview": f"{memory.preview}…"} if memory.preview else {}
        say(f"{name(memory.scope)} {memory.model_copy(update=cut).as_lines()}\n")
    if not (page.items or page.next_cursor):
        say(f"Nothing to list in {'any scope' if sent['scope'] == '*' else sent['scope']}.")
    return say_how_to_go_on(page.next_cursor)
