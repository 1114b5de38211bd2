import asyncio
import sys

import click

from pgrecall.cli.common import acting_as, agent_option, call, json_option
from pgrecall.cli.options import all_versions_option, ids_argument, target
from pgrecall.cli.terminal import print_json, say
from pgrecall.errors import InvalidArgument
from pgrecall.operations.erase_memory import ErasedMemory, counts_in_words, erase_memory
from pgrecall.operations.inspect_memory import inspect_memory


@click.command("erase")
@ids_argument
@all_versions_option
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@agent_option
@json_option
def command(ids: tuple[str, ...], all_versions: bool, yes: bool, agent: str, as_json: bool) -> None:
    """Delete memories for good. It says what would go, and asks first."""
    sent = target(ids, all_versions)
    if not yes:
        sent["if_newest"] = asyncio.run(_describe(agent, ids, sent)).newest
        if not (sys.stdin and sys.stdin.isatty()):
            raise InvalidArgument("Nothing was erased, since there is no terminal to ask at. To erase it, add --yes.")
        click.confirm("It cannot be undone. Erase?", abort=True, err=True)  # Outside the event loop, so Ctrl-C works.
    reply = call(erase_memory, agent, sent)
    if as_json:
        return print_json(reply.as_dict())
    say(f"Erased {counts_in_words(reply)}.")
    if reply.remaining:
        more = " and more" if reply.truncated else ""
        say(f"These stay, and may say the same: {' '.join(reply.remaining)}{more}", fg="yellow")
    return None


async def _describe(agent: str, ids: tuple[str, ...], sent: dict[str, object]) -> ErasedMemory:
    async with acting_as(agent) as caller:
        counted = await erase_memory(caller, sent | {"dry_run": True})
        for memory_id in dict.fromkeys(ids):
            memory = await inspect_memory(caller, {"id": memory_id, "limit": 1})
            say(memory.abridged().as_lines(), err=True)
    say(f"This would erase {counts_in_words(counted)}.", err=True, bold=True)
    return counted
