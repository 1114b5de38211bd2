"""Upgrades a copy of an old database while it is called, with three kills on the way, and imports its export."""

import os
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.deployment import Client
from benchmarks.tables import print_table
from benchmarks.upgrade import checks
from benchmarks.upgrade.callers import NO_SERVICE, Callers, statement
from benchmarks.upgrade.corpus import TEMPLATE
from benchmarks.upgrade.releases import Release, new_database, old_release, this_release

# The next revision drops this index once it has changed most tables and rewritten several.
_DROPPED_HALFWAY = {"0.1.0": "facts_by_key", "0.2.0": "passages_by_start"}
_HALFWAY = """
    SELECT pid FROM pg_locks WHERE (relation, mode) = (%s::regclass, 'AccessExclusiveLock')
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_QUEUED = """
    SELECT EXISTS (SELECT FROM jobs WHERE kind = 'compare') OR EXISTS (SELECT FROM pending_embeddings)
        OR EXISTS (SELECT FROM embeddings JOIN graphs USING (model_id, scope_id, partition) WHERE NOT linked)
"""
_GUESSES_QUEUED = "SELECT kind, count(*) FROM jobs WHERE kind IN ('classify', 'lasting') GROUP BY kind"
_MIGRATING = "`migrate` and a restart"
_UNEMBEDDED = "SELECT sum(passages - embedded) FROM memory.index_health"


class Drill:
    def __init__(self, version: str, server_url: str, keys: dict[str, str], size: int, folder: Path) -> None:
        self._version, self._server_url, self._size, self._folder = version, server_url, size, folder
        self._keys, self._key = keys, keys["admin"]
        self._exported = checks.memories(folder / "export.jsonl")
        self.results: dict[str, bool] = {}

    def upgrade(self, seconds_of_guessing: int) -> None:
        url = new_database(self._server_url, "upgraded", TEMPLATE)
        with (
            old_release(self._version, url, self._key) as old,
            this_release(url, self._key) as new,
            ExitStack() as serving,
        ):
            client = serving.enter_context(old.serve())
            views, found = checks.own_views(old), checks.found_by_words(client, self._size)
            callers = Callers(client.port, self._key)

            def restart() -> Client:
                serving.close()
                return serving.enter_context(new.serve("--port", str(client.port)))

            with callers.phase(f"{self._version} alone"):
                time.sleep(5)
            self._kill_migrations(new, callers)
            with callers.phase(_MIGRATING):
                began = time.monotonic()
                new.run("migrate")
                print(f"`pgrecall migrate` took {time.monotonic() - began:.1f} s.", flush=True)
                client = restart()
            with callers.phase("half of the text rebuild"):
                _until(lambda: _rebuild_backlog(new) < len(self._exported) / 2)
            with callers.phase("the service killed and restarted"):
                os.kill(client.pid, signal.SIGKILL)
                self.results["the service was killed during the rebuild"] = _rebuild_backlog(new) > 0
                client = restart()
            with callers.phase("the rest of the text rebuild"):
                _until(lambda: not _rebuild_backlog(new))
            with callers.phase("the other queues"):
                _until(lambda: not new.value(_QUEUED))
            with callers.phase("the classifier's jobs"):
                _watch_guessing(new, seconds_of_guessing)
            callers.writer.finish()
            callers.reader.finish()
            print_table("Waits, with retries", callers.phases)
            print_table("Tries that failed", callers.refusals)

            now = self._export(new)
            written = Counter(line["text"] for id, line in now.items() if id not in self._exported)
            # From the migration's commit to its restart, the old service does not recognise every change of the schema.
            refusals = [str(row["answer"]) for row in callers.refusals if row[""] != _MIGRATING]
            self.results |= {
                "every memory is as it was exported": not checks.differing(self._exported, now),
                "each answered write is stored once": written
                == Counter(map(statement, range(len(callers.writer.waits)))),
                "refusals were 503s, but for the old service's on the new schema": all(
                    why == NO_SERVICE or why.startswith("503") for why in refusals
                ),
                "the analyst's views give the same rows": checks.own_views(new) == views
                and all(rows for rows, _ in views.values()),
                "the old key finds the same by words": checks.found_by_words(client, self._size) == found
                and any(found),
                "every key has the rights that it had": checks.keys_keep_their_rights(client, self._keys),
                "every passage has a vector": new.value(_UNEMBEDDED) == 0,
            }

    def import_export(self) -> None:
        """Through a service with no model, so that nothing waits for vectors."""
        print("the import…", flush=True)
        url = new_database(self._server_url, "imported")
        with this_release(url) as new:
            new.run("migrate")
            key = new.run("agent", "add", "importer", "--admin")
            with new.serve(embedding="none") as client:
                began = time.monotonic()
                new.run("import", str(self._folder / "export.jsonl"), url=f"http://127.0.0.1:{client.port}", key=key)
                print(f"Importing {len(self._exported):,} memories took {time.monotonic() - began:.0f} s.")
            now = self._export(new)
        whole = len(now) == len(self._exported) and not checks.differing(self._exported, now)
        self.results["the old export imports whole"] = whole

    def _kill_migrations(self, new: Release, callers: Callers) -> None:
        before = checks.definitions(new)
        for victim in ("`migrate`", "Postgres"):
            with callers.phase(f"{victim} killed halfway"), new.start("migrate") as migration:
                backend = _halfway(new, migration, _DROPPED_HALFWAY[self._version])
                # When one of its processes is killed, Postgres ends all the others and recovers from the WAL.
                os.kill(backend if victim == "Postgres" else migration.pid, signal.SIGKILL)
            _until(lambda: _reconnected(new))
            self.results[f"{victim} killed halfway changed nothing"] = checks.definitions(new) == before

    def _export(self, release: Release) -> dict[str, dict[str, Any]]:
        release.run("export", str(file := self._folder / "latest.jsonl"))
        return checks.memories(file)


def _halfway(release: Release, migration: subprocess.Popen[str], index: str) -> int:
    """Waits until then, and returns the migration's process in Postgres."""
    while not (backend := release.value(_HALFWAY, index)):
        if migration.poll() is not None:
            raise RuntimeError("The migration ended before it could be killed.")
        time.sleep(0.02)
    return int(backend)


def _reconnected(release: Release) -> bool:
    release.sql.close()
    with suppress(psycopg.OperationalError):
        release.connect()
    return not release.sql.closed


def _rebuild_backlog(release: Release) -> int:
    return int(release.value("SELECT text_rebuild_backlog()"))


def _watch_guessing(release: Release, seconds: int) -> None:
    """The models read every old memory, which takes long. It prints how far they got."""

    def queued() -> dict[str, int]:
        return dict(release.sql.execute(_GUESSES_QUEUED).fetchall())

    before, began = queued(), time.monotonic()
    _until(lambda: not queued() or time.monotonic() > began + seconds)
    print(f"Jobs left: {before}, and {time.monotonic() - began:.0f} s later {queued()}.", flush=True)


def _until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 3600
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The drill has waited for an hour.")
        time.sleep(1)
