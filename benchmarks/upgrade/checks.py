"""What must be the same after an upgrade or an import."""

import json
from pathlib import Path
from typing import Any

import httpx

from benchmarks.deployment import Client
from benchmarks.upgrade.corpus import ANALYST, LARGE, SMALL
from benchmarks.upgrade.releases import Release

_TICKETS = 40
# What each key gets when it reads the small scope, and the large one.
_STATUSES = {
    "admin": [200, 200],
    "narrowed": [200, 403],
    "expiring": [200, 200],
    "expired": [401, 401],
    "revoked": [401, 401],
}
_OWN_VIEWS = "SELECT relname FROM pg_class WHERE relnamespace = 'own'::regnamespace"
_DEFINITIONS = """
    SELECT ROW((TABLE alembic_version), definitions_digest(),
               md5(string_agg(concat(attrelid, attname), '' ORDER BY attrelid, attnum)))::text
    FROM pg_attribute JOIN pg_class ON oid = attrelid WHERE relnamespace::regnamespace::text LIKE 'memory%'
"""


def definitions(release: Release) -> object:
    return release.value(_DEFINITIONS)


def own_views(release: Release) -> dict[str, tuple[int, int]]:
    """A count and a checksum of each view's rows, as the analyst reads them."""
    views = [view for (view,) in release.sql.execute(_OWN_VIEWS)]
    with release.sql.transaction():
        release.sql.execute(f"SET LOCAL ROLE {ANALYST}")
        summary = "SELECT count(*), sum(hashtextextended(v::text, 0)) FROM own.{} AS v"
        return {view: release.sql.execute(summary.format(view)).fetchall()[0] for view in views}


def keys_keep_their_rights(client: Client, keys: dict[str, str]) -> bool:
    def status(key: str, scope: str) -> int:
        url, headers = f"http://127.0.0.1:{client.port}/v1/list_memories", {"Authorization": f"Bearer {key}"}
        return httpx.post(url, json={"scope": scope}, headers=headers, timeout=60, trust_env=False).status_code

    return all([status(key, SMALL), status(key, LARGE)] == _STATUSES[name] for name, key in keys.items())


def found_by_words(client: Client, size: int) -> list[set[str]]:
    """The hits for ticket numbers, which are spread over all kinds of memory and all of the rebuild's batches."""
    tickets = (100 * (n * size // 100 // _TICKETS) + 41 + n for n in range(_TICKETS))
    replies = {n: client.call("search_text", scope="*", query=f"T{n}", include_history=True) for n in tickets}
    # Since 0.3.0 a corrected hit brings its correction, which lacks the number.
    return [{hit["id"] for hit in reply["hits"] if f"T{n}." in hit["text"]} for n, reply in replies.items()]


def memories(export: Path) -> dict[str, dict[str, Any]]:
    with export.open(encoding="utf-8") as file:
        header = json.loads(file.readline())
        lines = {line["id"]: line for line in map(json.loads, file) if "id" in line}
    # Before version 3, a turn's metadata was only on its conversation's line.
    for line in lines.values() if header["version"] < 3 else ():
        if line["kind"] == "turn" and "metadata" in (conversation := lines[line["series"]]):
            line["metadata"] = conversation["metadata"]
    return lines


def differing(then: dict[str, dict[str, Any]], now: dict[str, dict[str, Any]]) -> list[str]:
    """The ids of what is missing or changed. Keys that were added since are left out."""
    keys = {key for line in then.values() for key in line}
    return [id for id, line in then.items() if line != {k: v for k, v in now.get(id, {}).items() if k in keys}]
