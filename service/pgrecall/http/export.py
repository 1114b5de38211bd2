"""An export as a download: `POST /v1/export`, which the console shares."""

import asyncio
import re
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from litestar import Request, post
from litestar.background_tasks import BackgroundTask
from litestar.response import Stream

from pgrecall.database.engine import database_url
from pgrecall.errors import DatabaseUnavailable, NotFound, TimedOut
from pgrecall.http.guards import admitted
from pgrecall.http.rest import decoded
from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.filters import HistoryArguments
from pgrecall.operations.search.warnings import empty_scopes_message
from pgrecall.service import Caller
from pgrecall.transfer.export import encoded, snapshot_lines

MEDIA_TYPE = "application/jsonl"
DESCRIPTION = (
    "Everything in these scopes, history included, as JSON Lines that `pgrecall import` loads. "
    "A whole export ends with a line whose `kind` is `end`. If one of several scopes is empty, it is refused by name."
)

# Each download holds a snapshot, on a connection outside the pool, so they are few and none may stand still for long.
_DOWNLOADS = threading.BoundedSemaphore(3)
_LONGEST_STALL = 60
_CHUNK_BYTES = 256 * 1024


class TooManyDownloads(DatabaseUnavailable):
    pass


class ExportArguments(Arguments):
    scope: Scopes


@post("/v1/export", name="export", status_code=200)
async def route(request: Request[Any, Any, Any]) -> Stream:
    async def answer(caller: Caller) -> Stream:
        await caller.confirm()
        scope = ExportArguments.parse(decoded(await request.body())).scope
        if "," in scope:  # An export of one empty scope shows that by itself, and is the right answer for a new user.
            await require_memory_in(caller, scope)
        return await download(caller, scope)

    return await admitted(request, answer)


async def require_memory_in(caller: Caller, scope: str) -> None:
    """A download has no place for a warning, and a misspelt scope would leave a gap that nobody sees."""
    if empty := await empty_scopes_message(caller, HistoryArguments(scope=scope).scope, ()):
        raise NotFound(f"scope: nothing was exported. {empty}", field="scope")


async def download(caller: Caller, scope: str) -> Stream:
    """A refusal comes from here, before the reply has begun."""
    chunks = _in_a_thread(_chunks(caller, scope))
    first = await anext(chunks)

    async def whole() -> AsyncIterator[bytes]:
        yield first
        async for chunk in chunks:
            yield chunk

    async def release() -> None:
        await chunks.aclose()

    return Stream(
        whole(),
        media_type=MEDIA_TYPE,
        headers={"Content-Disposition": f'attachment; filename="{_file_name(scope)}"'},
        background=BackgroundTask(release),  # It also runs when the client has hung up.
    )


def _file_name(scope: str) -> str:
    words = "-".join(re.findall(r"[A-Za-z0-9_]+", scope))[:80] or "all"
    return f"pgrecall-{words}-{datetime.now(UTC):%Y-%m-%d}.jsonl"


def _chunks(caller: Caller, scope: str) -> Generator[bytes, None, None]:
    if not _DOWNLOADS.acquire(blocking=False):
        raise TooManyDownloads("Several exports are being downloaded already. Try again when one has ended.")
    try:
        with closing(snapshot_lines(database_url(caller.service.settings), caller.name, scope)) as lines:
            chunk = bytearray()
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
