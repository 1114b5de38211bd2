from typing import Any

import click

from pgrecall.cli.common import call, report
from pgrecall.cli.selection import change, is_by_ids, selection_options, target
from pgrecall.operations.retire_memory import restore_memory


@click.command("restore")
@selection_options
def command(ids: tuple[str, ...], all_versions: bool, yes: bool, agent: str, as_json: bool, **filters: Any) -> None:
    """Bring back retired memories. `list --retired` shows them.

    With filters in place of ids, it lists what matches, and asks first.
    """
    if not is_by_ids(ids, filters):
        return change("restore", filters | {"all_versions": all_versions}, agent=agent, yes=yes, as_json=as_json)
    reply = call(restore_memory, agent, target(ids, all_versions))
    return report(as_json, reply, reply.as_text())
