from dataclasses import asdict
from pathlib import Path

import click
from rich.progress import Progress

from pgrecall.cli.common import acting_as, agent_option, asynchronous, json_option
from pgrecall.cli.embedding import follow_backlog, indexing_on_every_core
from pgrecall.cli.terminal import print_json, progress_bars, say
from pgrecall.errors import ModelUnavailable
from pgrecall.scopes import scope_name
from pgrecall.service import Caller
from pgrecall.transfer.markdown_files import find_notes
from pgrecall.transfer.note_import import import_notes


@click.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--scope", default="global", show_default=True, help="Where to put it.")
@agent_option
@json_option
@asynchronous
async def command(path: Path, scope: str, agent: str, as_json: bool) -> None:
    """Load a Markdown file, or a folder of them.

    Importing again changes nothing, and an edited file becomes a new version.
    """
    scope, notes = scope_name(scope), find_notes(path)
    async with acting_as(agent) as caller:
        with progress_bars() as progress:
            saving = progress.add_task("Saving notes", total=len(notes))
            async with indexing_on_every_core(caller.service):
                report = await import_notes(caller, progress.track(notes, task_id=saving), scope)
                await _finish_embedding(caller, progress, scope)
    if as_json:
        print_json({"ok": report.succeeded, "scope": scope, **asdict(report), "skipped": len(report.skips)})
    else:
        for skip in report.skips:
            say(f"Skipped {skip.file}: {skip.reason}", fg="yellow")
        counts = f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged"
        say(f"{scope}: {counts}, {len(report.skips)} skipped.")
    if not report.succeeded:
        raise click.exceptions.Exit(1)


async def _finish_embedding(caller: Caller, progress: Progress, scope: str) -> None:
    service = caller.service
    if service.models.configured is None:
        return
    try:
        await service.indexer.prepare()
        async for left in follow_backlog(caller, progress, scope, (await service.models.in_use())[0].id):
            if not left:
                break
        await service.indexer.prepare()
    except ModelUnavailable as error:
        say(f"Saved, and findable by words. Embedding is left for later: {error.message}", err=True, fg="yellow")
