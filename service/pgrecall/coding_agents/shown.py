"""What each conversation has been shown, as a private file of ids. Without the file, memory may only be repeated."""

import hashlib
import re
import time
from contextlib import suppress

from pgrecall.coding_agents import journal
from pgrecall.coding_agents.events import Event

_KEPT_SECONDS = 30 * 24 * 3600
_MOST = 2000


class Shown:
    def __init__(self, event: Event, scope: str) -> None:
        self._file = journal.folder() / "shown" / hashlib.sha256(f"{scope} {event.path}".encode()).hexdigest()[:32]

    def start(self, *, afresh: bool) -> None:
        """Also removes the files of old conversations."""
        with suppress(OSError):
            if afresh:
                self._file.unlink(missing_ok=True)
            for file in self._file.parent.iterdir():
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()

    def read(self) -> list[str]:
        try:
            return re.findall(r"\b\w{1,40}:\d{1,9}\b", self._file.read_text("ascii", "replace"))[-_MOST:]
        except OSError:
            return []

    def add(self, passages: list[str]) -> None:
        with suppress(OSError):
            journal.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            with self._file.open("a") as file:
                file.write("".join(f"{passage}\n" for passage in passages))
