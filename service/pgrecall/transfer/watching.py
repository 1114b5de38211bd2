"""Imports a folder's files again as they change."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path

from watchfiles import awatch

from pgrecall.errors import DatabaseUnavailable, InvalidArgument
from pgrecall.transfer.files import File, find_files

# How long a failed import waits for its next try, unless something changes first.
_RETRY_MILLISECONDS = 2000


async def watch(
    folder: Path,
    imported: list[File],
    load: Callable[[list[File], list[File]], Awaitable[object]],
    on_outage: Callable[[str], object],
) -> None:
    """Calls `load` with all the files, and those that are new or changed. Runs until it is cancelled."""
    # A moved folder is one event for many files, so an event only prompts a comparison. So does the first timeout,
    # for what changed before the watching began.
    stamps, is_current, outage = _stamps(imported), False, None
    events = awatch(
        folder,
        watch_filter=lambda _, path: not _is_hidden(Path(path), folder),
        rust_timeout=_RETRY_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    async with aclosing(events):
        async for changes in events:
            if not folder.is_dir():
                raise InvalidArgument(f"{folder} is gone, so it is no longer watched. What was imported is kept.")
            if is_current and not changes:
                continue
            files = await asyncio.to_thread(find_files, folder)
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
                stamps, is_current, outage = found, True, None


def _stamps(files: list[File]) -> dict[str, tuple[int, ...]]:
    return {file.path: file.stamp for file in files}


def _is_hidden(path: Path, folder: Path) -> bool:
    """Only below the folder, which may itself lie in a hidden one, as ~/.codex/sessions does."""
    return path.is_relative_to(folder) and any(part.startswith(".") for part in path.relative_to(folder).parts)
