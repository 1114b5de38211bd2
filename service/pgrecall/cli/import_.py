import asyncio
import codecs
import io
import signal
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import click
from rich.progress import Progress

from pgrecall.access.scopes import scope_name
from pgrecall.cli import repository
from pgrecall.cli.common import agent_option, asynchronous, json_option, ready_service
from pgrecall.cli.embedding import finish_indexing, indexing_on_every_core
from pgrecall.cli.options import refuse_key_without
from pgrecall.cli.terminal import print_json, progress_bars, say
from pgrecall.database.engine import database_url
from pgrecall.errors import InvalidArgument, PgrecallError
from pgrecall.operations.contract.times import zone_name
from pgrecall.operations.memory_status import memory_status
from pgrecall.operations.search.unreadable import advice_on
from pgrecall.remote.endpoint import Endpoint
from pgrecall.service import Caller, Service
from pgrecall.text.dates import Times
from pgrecall.transfer.files import NEEDS_EXTRA, File
from pgrecall.transfer.finding import find_files
from pgrecall.transfer.importer import Importer
from pgrecall.transfer.report import Report
from pgrecall.transfer.snapshots import is_snapshot, load_snapshot
from pgrecall.transfer.watching import watch, with_growing_marked

_MOST_NAMED = 20  # scopes
# Exit statuses. Click takes 2, for a mistake in the command.
_FAILED, _SOME_SKIPPED = 1, 3


def _encoding(_: click.Context, __: click.Parameter, name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)  # Unlike codecs.lookup, it refuses a codec that is not for text.
    except LookupError:
        raise click.BadParameter("must name a text encoding, such as cp1252 or utf-16.") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


@click.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--scope", help="Where to put it, if not in the repository's or global. Of an export, the one to load.")
@click.option("--per-user", is_flag=True, help="Put each record that names a user in that user's scope, user:<id>.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out what this .gitignore pattern matches.")
@click.option("--watch", "watching", is_flag=True, help="Then import the folder's files as they change, until Ctrl-C.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--prune", is_flag=True, help="Retire this folder's notes whose files are gone, empty or refused.")
@click.option(
    "--origin", type=click.Path(path_type=Path), help="Where the folder was first imported from, if it has moved."
)
@click.option("--restore-erased", is_flag=True, help="Also import what was erased here. It needs the right to erase.")
@click.option("--timezone", type=zone_name, default="UTC", metavar="ZONE", help="Where the days in it are counted.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read dates such as 01/02/2026.")
@click.option("--encoding", default="utf-8", show_default=True, callback=_encoding, help="The files' text encoding.")
@click.option("--url", envvar="PGRECALL_URL", show_envvar=True, metavar="URL", help="Send it to this service.")
@click.option("--key", envvar="PGRECALL_KEY", show_envvar=True, metavar="KEY", help="The key for --url.")
@agent_option
@json_option
@asynchronous
async def command(
    path: Path,
    scope: str | None,
    per_user: bool,
    exclude: tuple[str, ...],
    watching: bool,
    dry_run: bool,
    prune: bool,
    origin: Path | None,
    restore_erased: bool,
    timezone: str,
    date_order: str | None,
    encoding: str,
    url: str | None,
    key: str | None,
    agent: str,
    as_json: bool,
) -> None:
    """Load a file, a folder or a zip.

    It reads Markdown, text, HTML, reStructuredText, Cursor's rules, exports of ChatGPT, Claude and pgrecall, the logs
    of Claude Code, Codex and Gemini CLI, the MCP memory server's file, mem0's get_all, and JSON Lines or CSV of facts
    and turns. With mammoth and pypdfium2 installed, it reads PDF and Word. Importing again adds only what is new.
    What git ignores is left out. The exit status is 3 if some records were skipped.
    """
    chosen = scope_name(scope) if scope else None
    _check_options(path, url, key, prune=prune, watching=watching, dry_run=dry_run)
    if not url and (team := repository.service()):
        url, key = team.url, team.key
    usual = chosen or repository.scope() or "global"
    new_importer = partial(
        Importer,
        scope=usual,
        times=Times(ZoneInfo(timezone), date_order),
        dry_run=dry_run,
        per_user=per_user,
        is_scope_named=bool(chosen),
        restore_erased=restore_erased,
    )
    kept: set[str] = set()  # It lasts through the rounds of a watch, which read only the files that changed.

    async def load(service: Service | None, files: list[File], changed: list[File], report: Report) -> int:
        scopes, reading = [usual], [replace(file, encoding=encoding) for file in changed]
        kept.intersection_update({file.path for file in files} - {file.path for file in changed})
        with progress_bars() as progress:
            connecting = (
                _direct(service, agent, scopes, progress, dry_run)
                if service
                else nullcontext(Endpoint.at(str(url), key))
            )
            async with connecting as destination:
                importer = new_importer(destination, origin=_origin(path, origin), report=report, kept=kept)
                if len(files) == len(reading) == 1 and is_snapshot(reading[0]):
                    scopes[:] = await load_snapshot(importer, next(_with_progress(reading, progress)), chosen)
                else:
                    await importer.recognise([replace(file, encoding=encoding) for file in files])
                    await importer.load(_with_progress(reading, progress))
                    scopes[:] = sorted(importer.scopes) or scopes
                if prune:
                    await importer.prune(files)
                advice = None if dry_run else await _advice(importer, scopes)
        return _tell(report, scopes, advice, dry_run=dry_run, as_json=as_json)

    first = Report()
    found = find_files(path, first.left_out, exclude)
    found = with_growing_marked(found) if watching else found
    if not (found or prune or watching):
        raise InvalidArgument(f"{path} holds no notes, documents, JSON or CSV files. {_left_out(first)}".strip())
    if all(file.needs_extra for file in found) and not (prune or watching):
        raise InvalidArgument(f"{path} has nothing else to import, and {NEEDS_EXTRA}")
    async with nullcontext() if url else ready_service() as service:
        status = await load(service, found, found, first)
        if watching:
            await _watch_until_stopped(
                path, exclude, found, lambda files, changed: load(service, files, changed, Report())
            )
    if status and not watching:
        raise click.exceptions.Exit(status)


async def _watch_until_stopped(
    folder: Path,
    excluded: Sequence[str],
    imported: list[File],
    load: Callable[[list[File], list[File]], Awaitable[object]],
) -> None:
    def warn(outage: str) -> None:
        say(f"Waiting to try again: {outage}", err=True, fg="yellow")

    watcher = asyncio.create_task(watch(folder.absolute(), excluded, imported, load, warn))
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, watcher.cancel)
    say(f"Watching {folder}. Ctrl-C stops it.", err=True)
    with suppress(asyncio.CancelledError):
        await watcher


def _tell(report: Report, scopes: list[str], advice: str | None, *, dry_run: bool, as_json: bool) -> int:
    """Returns the exit status."""
    succeeded = report.succeeded or not report.skips
    if as_json:
        print_json({"ok": succeeded, "scope": ",".join(scopes), "dryRun": dry_run, **report.as_dict()})
    else:
        named = f"{len(scopes):,} scopes" if scopes[_MOST_NAMED:] else ", ".join(scopes) or "An empty export"
        _show(report, named, dry_run)
    if advice:
        say(advice, err=as_json, fg="yellow")
    return _FAILED if not succeeded else _SOME_SKIPPED if report.skips else 0


def _covering(scopes: list[str]) -> str:
    return "*" if scopes[_MOST_NAMED:] else ",".join(scopes) or "global"


async def _advice(importer: Importer, scopes: list[str]) -> str | None:
    try:
        status = await importer.call(memory_status, {"scope": _covering(scopes)})
    except PgrecallError:  # The import has succeeded, and advice is no reason to fail it.
        return None
    return advice_on(status["unreadable"]) if "unreadable" in status else None


def _check_options(path: Path, url: str | None, key: str | None, *, prune: bool, watching: bool, dry_run: bool) -> None:
    if (prune or watching) and not path.is_dir():
        raise click.UsageError(f"{'--prune' if prune else '--watch'} takes a folder.")
    if watching and dry_run:
        raise click.UsageError("--dry-run is for one import. Leave out --watch.")
    if url and not (key and key.strip()):
        raise click.UsageError("--url needs a key, in --key or PGRECALL_KEY.")
    refuse_key_without(url)


def _origin(path: Path, moved_from: Path | None) -> str:
    """A file's is its folder. It is written as a URI, because a path need not be text."""
    whole = path if path.is_dir() or path.suffix.lower() == ".zip" else path.parent
    return (moved_from or whole).resolve().as_uri()


@asynccontextmanager
async def _direct(
    service: Service, agent: str, scopes: list[str], progress: Progress, dry_run: bool
) -> AsyncIterator[Caller]:
    """Embeds while the import saves, and then until `scopes` are done. The import fills in that list as it ends."""
    if dry_run:
        yield await service.caller_named(agent)
        return
    # While a folder is watched, the local database may be stopped, and any may be upgraded.
    await asyncio.to_thread(database_url, service.settings)
    await service.require_ready()
    await service.load_embedders()
    caller = await service.caller_named(agent)
    async with indexing_on_every_core(service):
        yield caller
        await finish_indexing(caller, progress, _covering(scopes))


def _with_progress(files: list[File], progress: Progress) -> Iterator[File]:
    def show(position: int) -> None:
        progress.update(bar, completed=-(-(done + position) // 1024))

    done, bar = 0, progress.add_task("Reading (KiB)", total=-(-sum(file.size for file in files) // 1024))
    for file in files:
        yield replace(file, on_read=show)
        done += file.size
        show(0)


def _left_out(report: Report) -> str:
    types = ", ".join(f"{count} {name}" for name, count in report.left_out.most_common())
    return types and f"Left out: {types}."


def _show(report: Report, scope: str, dry_run: bool) -> None:
    for skip in report.skips:
        place = ", ".join(skip[key] for key in ("file", "where") if key in skip)
        say(f"Skipped {place}: {skip['reason'].replace(skip['file'] + ' ', 'It ', 1)}", fg="yellow")
    if unlisted := report.outcomes["skipped"] - len(report.skips):
        say(f"Skipped {unlisted} more.", fg="yellow")
    for warning in report.warnings:
        say(f"Warning for {warning['file']}: {warning['reason']}", fg="yellow")
    if unlisted := report.warned - len(report.warnings):
        say(f"{unlisted} more warnings.", fg="yellow")
    if report.left_out:
        say(_left_out(report))
    for path in report.pruned:
        say(f"{'Would retire' if dry_run else 'Retired'} {path}")
    counts = [f"{report.outcomes[name]} {name}" for name in ("added", "updated", "unchanged", "skipped")]
    counts += [f"{erased} erased earlier"] if (erased := report.outcomes["erased"]) else []
    counts += [f"{len(report.pruned)} retired"] if report.pruned else []
    turns = f" New turns: {report.turns}." if report.turns else ""
    turns += f" Turns erased earlier: {report.erased_turns}." if report.erased_turns else ""
    say(f"{scope}: {', '.join(counts)}.{turns}{' This was a dry run: nothing changed.' if dry_run else ''}")
