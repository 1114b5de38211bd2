"""What must be the same after an upgrade or an import."""

import json
from pathlib import Path
from typing import Any

from benchmarks.deployment import Client
from benchmarks.upgrade.corpus import ANALYST, OWN_VIEWS
from benchmarks.upgrade.releases import Release

_TICKETS = 40
_DEFINITIONS = """
    SELECT ROW((TABLE alembic_version), definitions_digest(),
               md5(string_agg(concat(attrelid, attname), '' ORDER BY attrelid, attnum)))::text
    FROM pg_attribute JOIN pg_class ON oid = attrelid WHERE relnamespace::regnamespace::text LIKE 'memory%'
"""


def definitions(release: Release) -> object:
    return release.value(_DEFINITIONS)


def own_views(release: Release) -> dict[str, tuple[int, int]]:
    """A count and a checksum of each view's rows, as the analyst reads them."""
    with release.sql.transaction():
        release.sql.execute(f"SET LOCAL ROLE {ANALYST}")
        summary = "SELECT count(*), sum(hashtextextended(v::text, 0)) FROM own.{} AS v"
        return {view: release.sql.execute(summary.format(view)).fetchall()[0] for view in OWN_VIEWS}


def found_by_words(client: Client, size: int) -> list[set[str]]:
    """The hits for ticket numbers, which are spread over all kinds of memory and all of the rebuild's batches."""
    tickets = (100 * (n * size // 100 // _TICKETS) + 41 + n for n in range(_TICKETS))
    replies = (client.call("search_text", scope="*", query=f"T{n}", include_history=True) for n in tickets)
    return [{hit["id"] for hit in reply["hits"]} for reply in replies]


def memories(export: Path) -> dict[str, dict[str, Any]]:
    with export.open(encoding="utf-8") as lines:
        return {line["id"]: line for line in map(json.loads, lines) if "id" in line}


def differing(then: dict[str, dict[str, Any]], now: dict[str, dict[str, Any]]) -> list[str]:
    """The ids of what is missing or changed. Keys that were added since are left out."""
    keys = {key for line in then.values() for key in line}
    return [id for id, line in then.items() if line != {k: v for k, v in now.get(id, {}).items() if k in keys}]
