from typing import Any

import click

from pgrecall.cli.common import agent_option, call, json_option
from pgrecall.cli.terminal import print_json, say, say_how_to_go_on
from pgrecall.operations.inspect_memory import inspect_memory


@click.command("show")
@click.argument("id")
@click.option("--limit", default=200, show_default=True, help="The most turns of a conversation to show.")
@click.option("--cursor", help="Go on from where the last page ended.")
@agent_option
@json_option
def command(agent: str, as_json: bool, **sent: Any) -> None:
    """Show one memory whole, with its versions and corrections."""
    memory = call(inspect_memory, agent, sent)
    if as_json:
        return print_json(memory.as_dict())
    say(memory.model_copy(update={"next_cursor": None}).as_text())
    return say_how_to_go_on(memory.next_cursor)
