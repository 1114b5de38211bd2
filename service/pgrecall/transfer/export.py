"""Streams a snapshot out of the database."""

import json
import random
import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import UTC, datetime
from typing import IO, Any

from sqlalchemy import TextClause

from pgrecall.database.calls import private_call
from pgrecall.database.engine import blocking_engine, explained_errors

_LINES = private_call("SELECT line FROM memory_private.export_lines(:agent, :scope) AS line")
_CURRENT = private_call("SELECT * FROM memory_private.export_current(:agent, :scope)")
_LOG = private_call("SELECT memory_private.log_export(:agent, :scope, :at, :nonce)")
_SECONDS_BETWEEN_TRIES = 0.2
# A row can be a document of 2 MiB.
_ROWS_PER_FETCH = 50
_CONTROL = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def write_lines(url: str, agent: str, scope: str, output: IO[bytes]) -> int:
    """Returns how many memories it wrote."""
    memories = 0
    for line in snapshot_lines(url, agent, scope):
        output.write(encoded(line))
        memories += "id" in line and "erased_at" not in line
    return memories


def snapshot_lines(url: str, agent: str, scope: str) -> Generator[dict[str, Any], None, None]:
    """The last line counts the others, which exposes a file cut short. Closing it ends its connection."""
    count = 0
    with closing(_rows(url, _LINES, agent, scope)) as lines:
        for line in lines:
            if "metadata" in line:
                line["metadata"] = json.loads(line["metadata"])
            yield line
            count += "kind" in line
    yield {"kind": "end", "lines": count}


def current_things(url: str, agent: str, scope: str) -> Iterator[dict[str, Any]]:
    return _rows(url, _CURRENT, agent, scope)


def _rows(url: str, statement: TextClause, agent: str, scope: str) -> Generator[dict[str, Any], None, None]:
    with explained_errors(), blocking_engine(url).connect() as connection:
        read = {"agent": agent, "scope": scope, "at": datetime.now(UTC), "nonce": random.getrandbits(31)}
        while not connection.scalar(_LOG, read):
            connection.rollback()
            time.sleep(_SECONDS_BETWEEN_TRIES)
        connection.commit()
        streaming = connection.execution_options(yield_per=_ROWS_PER_FETCH)
        yield from streaming.scalars(statement, {"agent": agent, "scope": scope})


def encoded(line: dict[str, Any]) -> bytes:
    # Some readers end a line at U+2028, and a terminal obeys the other controls.
    written = _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(line, ensure_ascii=False))
    return f"{written}\n".encode()
