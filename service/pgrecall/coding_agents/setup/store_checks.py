"""Checks where memory is kept: a database that this machine reaches, or a team's service."""

import shlex
import shutil
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pgrecall.access.identity import OPERATOR
from pgrecall.coding_agents.setup import access
from pgrecall.coding_agents.setup.environment import Variables, applied
from pgrecall.coding_agents.setup.findings import Findings, State
from pgrecall.errors import Unauthenticated

# For each warning of memory_status: what it is about, how grave it is, and its remedy.
_WARNINGS: dict[str, tuple[str, State, str]] = {
    "old-pgvector": ("Database", "warning", "pgrecall db psql -c 'ALTER EXTENSION vector UPDATE'"),
    "model-mismatch": ("Model", "failed", "pgrecall reindex"),
    "unreadable": ("Index", "warning", "pgrecall reindex --model multilingual"),
}
_OTHER_WARNING: tuple[str, State, str] = ("Index", "warning", "pgrecall reindex --model NAME")
# Postgres stops when it cannot add a 16 MB segment to its log.
_LEAST_FREE_BYTES = 64_000_000


def check_disk(folder: Path) -> Findings:
    found = Findings()
    folder = next(place for place in (folder, *folder.parents) if place.exists())
    if (free := shutil.disk_usage(folder).free) < _LEAST_FREE_BYTES:
        detail = f"The disk of {folder} is full, with {free // 1_000_000} MB left. Free some space."
        found.problem("Disk", detail, f"df -h {shlex.quote(str(folder))}")
    return found


def is_unmade(variables: Variables) -> bool:
    """Whether they mean a local database that does not exist. To check it would download Postgres."""
    if variables.keys() & {"PGRECALL_URL", "PGRECALL_DATABASE_URL"}:
        return False
    return not (Path(variables["PGRECALL_DATA_DIR"]) / "postgres" / "cluster").exists()


async def check_database(variables: Variables, reconnect: str) -> Findings:
    from pgrecall.coding_agents.setup import database

    found = Findings()
    is_local = "PGRECALL_DATABASE_URL" not in variables
    remedy = "pgrecall db stop" if is_local else f"PGRECALL_DATABASE_URL=URL {reconnect}"
    with applied(variables):
        async with AsyncExitStack() as resources:
            async with found.checking("Database", remedy):
                service = await resources.enter_async_context(database.opened())
                found.ok("Database", await database.versions(service))
            if not found.failed:
                async with found.checking("Model", "pgrecall status"):
                    await service.warm_up()
                    call = await database.as_agent(service, OPERATOR)
                    _read_status(await call("memory_status", {}), found)
    return found


async def check_service(variables: Variables, keys: Sequence[str]) -> Findings:
    """A key that it refuses is a failure of that key's own check."""
    found, status = Findings(), None
    with applied(variables):
        async with found.checking("Service", "pgrecall serve"):
            for key in keys:
                with suppress(Unauthenticated):
                    status = await access.with_key(variables["PGRECALL_URL"], key)("memory_status", {})
                    break
            found.ok("Service", "reachable, with its database" if status else "reachable")
    if status:
        _read_status(status, found)
    found.leave_to_the_operator()
    return found


def _read_status(status: dict[str, Any], found: Findings) -> None:
    wants_model = not status.get("embeddingOff")
    if status["semantic"]:
        found.ok("Model", f"{status['model']}, which made the index, loads")
    elif wants_model:
        found.problem("Model", status["message"], status.get("hint", "pgrecall reindex --model NAME"))
    else:
        found.ok("Model", "none is configured, so search goes by words")
    if rebuild := status.get("rebuild"):
        built = f"{rebuild['model']} has embedded {rebuild['done']:,} of {rebuild['total']:,} passages."
        found.problem("Index", built, "pgrecall reindex", "warning")
    elif status.get("textRebuild"):
        found.problem("Index", "Its text is being rebuilt.", "pgrecall reindex --text", "warning")
    elif wants_model and (pending := status["index"]["pending"]):
        waiting = f"{pending:,} passages wait for a running service to embed them."
        found.problem("Index", waiting, "pgrecall serve", "warning")
    else:
        found.ok("Index", f"{status['counts']['passages']:,} passages, none waiting")
    for warning, code in zip_longest(status.get("warnings", ()), status.get("warningCodes", ())):
        check, state, remedy = _WARNINGS.get(code, _OTHER_WARNING)
        found.problem(check, warning, remedy, state)
    for part in ("reranker", "judge", "distiller"):
        if message := status.get(part, {}).get("message"):
            found.problem(part.title(), message, "pgrecall status", "warning")
