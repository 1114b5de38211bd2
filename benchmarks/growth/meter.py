"""What one action costs. Memory is read from /proc, so this needs Linux."""

import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from benchmarks.deployment import Deployment

_DISK = """
    SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
    WHERE relnamespace = 'memory_private'::regnamespace AND relkind = 'r' AND relname <> 'pending_embeddings'
"""
_QUEUED = "SELECT count(*) FROM pending_embeddings"
_SECONDS_BETWEEN_SAMPLES = 0.01


class Meter:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._log = Path(deployment.environment["PGRECALL_DATA_DIR"]) / "postgres.log"
        self._postmaster = _status(deployment.value("SELECT pg_backend_pid()"), "PPid")
        # Postgres's counters of temporary files lag by seconds. Its log does not.
        deployment.sql.execute("ALTER SYSTEM SET log_temp_files = 0")
        deployment.sql.execute("SELECT pg_reload_conf()")

    def measure(self, action: Callable[[], object], pids: list[int]) -> dict[str, float]:
        """The action may add to `pids` the processes that it starts."""
        self._deployment.sql.execute("DELETE FROM pending_embeddings")
        disk, logged, done = self._deployment.value(_DISK), self._log.stat().st_size, Event()
        before = self._memory(pids)

        def sample() -> list[tuple[int, int]]:
            samples = [before]
            while not done.wait(_SECONDS_BETWEEN_SAMPLES):
                samples.append(self._memory(pids))
            return samples

        with ThreadPoolExecutor(1) as sampler:
            samples, began = sampler.submit(sample), time.perf_counter()
            try:
                action()
                seconds = time.perf_counter() - began
            finally:
                done.set()
        ours, postgres = (max(column) - column[0] for column in zip(*samples.result(), strict=True))
        temporary = re.findall(rb"temporary file: .*, size (\d+)", self._log.read_bytes()[logged:])
        return {
            "ms": 1000 * seconds,
            "pgrecall MB": ours / 1000,
            "Postgres MB": postgres / 1000,
            "temp MB": sum(map(int, temporary)) / 10**6,
            "disk KB": (self._deployment.value(_DISK) - disk) // 1000,
            "to embed": self._deployment.value(_QUEUED),
        }

    def _memory(self, pids: list[int]) -> tuple[int, int]:
        backends = Path(f"/proc/{self._postmaster}/task/{self._postmaster}/children").read_text().split()
        return _private_kilobytes(pids), _private_kilobytes(map(int, backends))


def _private_kilobytes(pids: Iterable[int]) -> int:
    return sum(_status(pid, "RssAnon") for pid in pids)


def _status(pid: int, field: str) -> int:
    try:
        found = re.search(rf"^{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    except OSError:  # It has ended.
        return 0
    return int(found[1]) if found else 0
