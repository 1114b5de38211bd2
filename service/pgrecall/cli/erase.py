from typing import Any

import click

from pgrecall.cli.common import call, report
from pgrecall.cli.selection import change, is_by_ids, selection_options, target
from pgrecall.cli.terminal import say
from pgrecall.operations.erase_memory import counts_in_words, erase_memory


@click.command("erase")
@click.option("--retired", is_flag=True, help="Only what is retired.")
@selection_options
def command(ids: tuple[str, ...], all_versions: bool, yes: bool, agent: str, as_json: bool, **filters: Any) -> None:
    """Delete memories for good. It lists all that would go, and asks first.

    Filters match historical and retired memory too.

    \b
    pgrecall erase --words "ticket scanner" --writer codex --scope project:demo
    """
    by_ids = is_by_ids(ids, filters)
    if not (by_ids and yes):
        sent = ({"ids": list(ids)} if by_ids else filters) | {"all_versions": all_versions}
        return change("erase", sent, agent=agent, yes=yes, as_json=as_json)
    reply = call(erase_memory, agent, target(ids, all_versions))
    report(as_json, reply, f"Erased {counts_in_words(reply.counts)}.")
    if reply.remaining and not as_json:
        more = " and more" if reply.truncated else ""
        say(f"These stay, and may say the same: {' '.join(reply.remaining)}{more}", fg="yellow")
    return None
