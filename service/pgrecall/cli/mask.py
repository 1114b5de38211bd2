from typing import Any

import click

from pgrecall.cli.common import acting_as, agent_option, asynchronous, json_option, report
from pgrecall.cli.terminal import say
from pgrecall.operations.mask_memories import mask_memories


@click.command("mask")
@click.option("--scope", default="*", help="A scope, or a comma list.  [default: all]")
@click.option("--dry-run", is_flag=True, help="Only list them.")
@agent_option
@json_option
@asynchronous
async def command(scope: str, dry_run: bool, agent: str, as_json: bool) -> None:
    """Find secrets that are already stored, and mask them.

    It covers history and retired memories, and keeps ids, dates, pins and links. It cannot be undone, so try
    --dry-run first. It needs an admin, and may run beside the service.
    """
    memories: list[dict[str, Any]] = []
    read, left_alone, cursor = 0, 0, None
    async with acting_as(agent) as caller:
        while True:
            page = await mask_memories(caller, {"scope": scope, "dry_run": dry_run, "cursor": cursor})
            for memory in () if as_json else page.memories:
                say(f"{memory.id}  {memory.kind} in {memory.scope}: {', '.join(memory.secrets)}")
            memories += page.as_dict()["memories"]
            read, left_alone = read + page.read, left_alone + page.left_alone
            if not (cursor := page.next_cursor):
                break
    lines = [f"{'Would mask' if dry_run else 'Masked'} {len(memories):,} of {read:,} memories."]
    if left_alone:
        lines.append(f"Left {left_alone:,} alone, in scopes whose `mask` setting is false.")
    if memories and not dry_run:
        lines.append("Change those secrets: agents may have read them, and backups and exports still have them.")
    report(as_json, {"dryRun": dry_run, "read": read, "memories": memories, "leftAlone": left_alone}, *lines)
