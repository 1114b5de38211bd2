"""Captured turns wait here, masked and a file each, until the service has them."""

import fcntl
import json
import os
import re
import time
from collections.abc import Generator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pgrecall.coding_agents import journal

_MOST_TURNS = 5000
_MOST_BYTES = 50 * 1024 * 1024
_PASSWORD = r"(?<=://)([^:/@]*):[^/@]*(?=@)|\bpassword=[^&\s]*"


class Outbox:
    """Of one client, for one scope of one service. The key is no part of that: a turn may be waiting for a new one."""

    def __init__(self, client: str, scope: str, settings: Mapping[str, str]) -> None:
        self.folder = journal.folder() / "outbox" / journal.name_for(client, scope, *_service(settings))

    def __len__(self) -> int:
        return len(self._files())

    def add(self, record: dict[str, Any]) -> bool:
        """False if it is full, or cannot be written."""
        with suppress(OSError):
            if len(files := self._files()) < _MOST_TURNS and sum(map(_size, files)) < _MOST_BYTES:
                # After the last one, even if the clock has been set back.
                place = max(time.time_ns(), int(files[-1].name[:20]) + 1 if files else 0)
                journal.write_privately(self.folder / f"{place:020}-{os.getpid()}.turn", record)
                return True
        return False

    def take(self) -> Generator[dict[str, Any]]:
        """Oldest first, to one process at a time. A turn is removed only when the caller comes for the next."""
        if not self._files():
            return
        lock = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for file in self._files():
                with suppress(ValueError):  # A power cut can leave a file empty.
                    yield json.loads(file.read_bytes())
                file.unlink()
        finally:
            os.close(lock)

    def clear(self) -> int:
        """Returns how many turns it held."""
        return sum(1 for _ in self.take())

    def _files(self) -> list[Path]:
        try:
            return [self.folder / name for name in sorted(os.listdir(self.folder)) if name.endswith(".turn")]  # noqa: PTH208
        except OSError:
            return []


def _size(file: Path) -> int:
    with suppress(FileNotFoundError):  # Another hook has just sent it.
        return file.stat().st_size
    return 0


def _service(settings: Mapping[str, str]) -> list[str]:
    if url := settings.get("PGRECALL_URL", "").strip():
        return [url.rstrip("/")]
    if database := settings.get("PGRECALL_DATABASE_URL"):
        completed_by = ("PGHOST", "PGHOSTADDR", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE")
        return [re.sub(_PASSWORD, r"\1", database), *(settings.get(name, "") for name in completed_by)]
    return [(folder := settings.get("PGRECALL_DATA_DIR", "")) and os.path.realpath(Path(folder).expanduser())]
