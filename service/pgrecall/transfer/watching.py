"""Imports a folder's files again as they change."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

from watchfiles import awatch
from watchfiles._rust_notify import WatchfilesRustInternalError

from pgrecall.errors import DatabaseUnavailable, InvalidArgument
from pgrecall.transfer import ignoring
from pgrecall.transfer.files import File
from pgrecall.transfer.finding import find_files, is_hidden

# How long a failed import waits for its next try, unless something changes first, and a missing folder is waited for.
_RETRY_SECONDS = 2
# How long a table must rest before a last line with no line break is taken for whole.
_GROWING_SECONDS = 60


async def watch(
    folder: Path,
    excluded: Sequence[str],
    imported: list[File],
    load: Callable[[list[File], list[File]], Awaitable[object]],
    on_outage: Callable[[str], object],
) -> None:
    """Calls `load` with all the files, and those that are new or changed. Runs until it is cancelled."""
    # A moved folder is one event for many files, so an event only prompts a comparison.
    stamps, is_current, outage = _stamps(imported), False, None
    async with aclosing(_events(folder)) as events:
        async for may_have_changed in events:
            if is_current and not may_have_changed:
                continue
            files = with_growing_marked(await asyncio.to_thread(find_files, folder, None, excluded))
            found = _stamps(files)
            changed = [file for file in files if stamps.get(file.path) != file.stamp]
            try:
                if outage or found != stamps:
                    await load(files, changed)
            except DatabaseUnavailable as error:
                if error.message != outage:
                    on_outage(error.reason)
                stamps = dict(stamps.items() & found.items())
                is_current, outage = False, error.message
            else:
                stamps, is_current, outage = found, not any(file.may_grow for file in files), None


def with_growing_marked(files: list[File]) -> list[File]:
    """Half a line of CSV can pass for a whole one. The stamp changes again once the file has rested."""
    return [
        replace(file, may_grow=True, stamp=(*file.stamp, 1))
        if file.suffix in (".csv", ".tsv") and abs(time.time() - file.modified_at) < _GROWING_SECONDS
        else file
        for file in files
    ]


async def _events(folder: Path) -> AsyncGenerator[bool]:
    """True when something may have changed, and False every few seconds when nothing has."""
    while True:
        if not (watched := _identity(folder)):
            await asyncio.sleep(_RETRY_SECONDS)  # A copy may be about to take its place.
            if not (watched := _identity(folder)):
                raise InvalidArgument(f"{folder} is gone, so it is no longer watched. What was imported is kept.")
        real, is_first = folder.resolve(), True
        events = awatch(
            real,
            watch_filter=None,
            rust_timeout=_RETRY_SECONDS * 1000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        try:
            async with aclosing(events):
                async for changes in events:
                    paths = {Path(path) for _, path in changes}
                    # A new folder can get the inode of a deleted one, so an event on the folder itself counts too.
                    if _identity(folder) != watched or real in paths:
                        break
                    yield is_first or any(_matters(path, real) for path in paths)
                    is_first = False
        except* (WatchfilesRustInternalError, FileNotFoundError):
            # The first is raised for a name that is not UTF-8. The next comparison reports the file.
            await asyncio.sleep(_RETRY_SECONDS)
        if _identity(folder):
            yield True


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _stamps(files: list[File]) -> dict[str, tuple[int, ...]]:
    return {file.path: file.stamp for file in files}


def _matters(path: Path, folder: Path) -> bool:
    """Hidden files do not. The folder may itself lie in a hidden one, as ~/.codex/sessions does."""
    within = path.relative_to(folder) if path.is_relative_to(folder) else Path()
    return not is_hidden(within.parent if within.name == ignoring.FILE else within, is_folder=True)
