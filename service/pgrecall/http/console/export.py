"""An export as a download."""

import asyncio
import re
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from litestar import Response
from litestar.background_tasks import BackgroundTask
from litestar.response import Stream

from pgrecall.access.scopes import scope_list
from pgrecall.database.engine import database_url
from pgrecall.errors import DatabaseUnavailable, NotFound, PgrecallError, TimedOut
from pgrecall.http.console.visit import Visit, action, page
from pgrecall.service import Caller
from pgrecall.transfer.export import encoded, snapshot_lines

# Each download holds a snapshot, on a connection outside the pool, so they are few and none may stand still for long.
_DOWNLOADS = threading.BoundedSemaphore(3)
_LONGEST_STALL = 60
_CHUNK_BYTES = 256 * 1024


@page("/admin/export")
async def form(visit: Visit) -> Response[Any]:
    return visit.render("admin_export.html")


@action("/admin/export")
async def download(visit: Visit) -> Response[Any]:
    try:
        scope = scope_list(visit.form.get("scope", ""))
        chunks = _in_a_thread(_chunks(visit.caller, scope))
        first = await anext(chunks)  # A refusal comes now, while it can still be a page.
    except PgrecallError as error:
        return visit.render("admin_export.html", error=error)

    async def whole() -> AsyncIterator[bytes]:
        yield first
        async for chunk in chunks:
            yield chunk

    async def release() -> None:
        await chunks.aclose()

    return Stream(
        whole(),
        media_type="application/jsonl",
        headers={"Content-Disposition": f'attachment; filename="{_file_name(scope)}"'},
        background=BackgroundTask(release),  # It also runs when the browser has hung up.
    )


def _file_name(scope: str) -> str:
    words = "-".join(re.findall(r"[A-Za-z0-9_]+", scope))[:80] or "all"
    return f"pgrecall-{words}-{datetime.now(UTC):%Y-%m-%d}.jsonl"


def _chunks(caller: Caller, scope: str) -> Generator[bytes, None, None]:
    if not _DOWNLOADS.acquire(blocking=False):
        raise DatabaseUnavailable("Several exports are being downloaded already. Try again when one has ended.")
    try:
        with closing(snapshot_lines(database_url(caller.service.settings), caller.name, scope)) as lines:
            if not (header := next(lines))["scopes"]:
                raise NotFound("scope: nothing has been saved there, so there is nothing to export.", field="scope")
            chunk = bytearray(encoded(header))
            for line in lines:
                if len(chunk) >= _CHUNK_BYTES:
                    yield bytes(chunk)
                    chunk.clear()
                chunk += encoded(line)
            yield bytes(chunk)
    finally:
        _DOWNLOADS.release()


async def _in_a_thread(chunks: Generator[bytes, None, None]) -> AsyncGenerator[bytes, None]:
    """The one thread also closes `chunks`, so that waits for any read in progress."""
    loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "export")
    try:
        while chunk := await loop.run_in_executor(thread, next, chunks, b""):
            giving_up = loop.call_later(_LONGEST_STALL, thread.submit, chunks.close)
            try:
                yield chunk
            finally:
                giving_up.cancel()
            if giving_up.when() <= loop.time():
                raise TimedOut(f"The download stood still for {_LONGEST_STALL} s.")
    finally:
        thread.submit(chunks.close)
        thread.shutdown(wait=False)


ROUTES = (form, download)
