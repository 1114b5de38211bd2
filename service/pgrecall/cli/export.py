import asyncio
import sys
from pathlib import Path

import click

from pgrecall.access.scopes import scope_list
from pgrecall.cli import repository
from pgrecall.cli.common import agent_option, json_option, on_database
from pgrecall.cli.drafts import all_or_nothing
from pgrecall.cli.terminal import print_json, say
from pgrecall.database.engine import database_url
from pgrecall.errors import InvalidArgument
from pgrecall.operations.contract.filters import HistoryArguments
from pgrecall.operations.search.warnings import empty_scopes_message
from pgrecall.transfer.export import current_things, write_lines
from pgrecall.transfer.markdown_export import write_folder


@click.command("export")
@click.argument("path", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option("--scope", default="*", show_default=True, help="A scope, a prefix, a comma list, or * for all.")
@click.option("--format", "form", type=click.Choice(["jsonl", "markdown"]), default="jsonl", show_default=True)
@agent_option
@json_option
def command(path: Path | None, scope: str, form: str, agent: str, as_json: bool) -> None:
    """Write a snapshot of memory to PATH, or to standard output.

    JSON Lines holds all history, and `pgrecall import` loads it. Markdown is a new folder of what is current.
    """
    scope, path = scope_list(scope), None if str(path) == "-" else path
    if not path and (form == "markdown" or as_json or sys.stdout is None):
        raise click.UsageError("Give a PATH to write to.")
    url, empty = asyncio.run(_prepare(agent, scope))
    if not path:
        count = write_lines(url, agent, scope, sys.stdout.buffer)
        sys.stdout.buffer.flush()  # A full disk must show before success is reported.
    elif form == "markdown":
        with all_or_nothing(path, is_folder=True) as draft:
            count = write_folder(current_things(url, agent, scope), draft)
    else:
        with all_or_nothing(path, is_folder=False) as draft, draft.open("wb") as output:
            count = write_lines(url, agent, scope, output)
    if empty:
        say(empty, err=True, fg="yellow")
    if as_json:
        warned = {"warnings": [empty]} if empty else {}
        print_json({"ok": True, "scope": scope, "path": str(path), "memories": count, **warned})
    else:
        amount = "1 memory" if count == 1 else f"{count} memories"
        say(f"Exported {amount}{f' to {path}' if path else ''}.", err=True, fg=None if count else "yellow")


async def _prepare(agent: str, scope: str) -> tuple[str, str | None]:
    """The database's URL, and a sentence that names any scope that is empty, and so may be misspelt."""
    if team := repository.service():
        advice = "To export it, set PGRECALL_DATABASE_URL, or call POST /v1/export."
        raise InvalidArgument(f"This repository's memory is at {team.url}. {advice}")
    async with on_database(agent) as caller:
        named = HistoryArguments(scope=scope).scope
        return database_url(caller.service.settings), await empty_scopes_message(caller, named, ())
