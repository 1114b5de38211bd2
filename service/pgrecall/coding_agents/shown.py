"""What each conversation has been shown, as a private file with no memory's text. Without it, things are repeated."""

import json
import mmap
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pgrecall.coding_agents import journal
from pgrecall.coding_agents.events import Event
from pgrecall.errors import PgrecallError

_KEPT_SECONDS = 30 * 24 * 3600
_MOST_PASSAGES = 2000
# Gemini CLI puts this in its model's mouth after a summary. Its PreCompress hook cannot tell us: that runs at every
# turn, before it is decided whether to compress.
_GEMINI_COMPRESSED = b'"Got it. Thanks for the additional context!"'


class Shown:
    def __init__(self, event: Event, scope: str) -> None:
        # A subagent has its parent's session id, but a context of its own.
        self._file = journal.folder() / "shown" / journal.name_for(scope, event.path, event.subagent)
        self._saved: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            self._saved = dict(json.loads(self._file.read_bytes()))
        self.passages: list[str] = self._saved.get("passages", [])
        self.lacks_briefing: bool = self._saved.get("lacks_briefing", False)
        self.compacted_at: str | None = self._saved.get("compacted_at")
        """The model no longer has the turns from before then."""
        self._told: dict[str, str] = self._saved.get("told", {})
        self._transcript_read: int | None = self._saved.get("transcript_read")

        is_start, is_gemini = event.kind == "start", event.client.name == "gemini"
        was_compressed = is_gemini and self._read_transcript(event)
        # When Gemini CLI resumes a session, it leaves the briefing out of the history.
        if was_compressed or (is_start and (is_gemini or event.sent.get("source") != "resume")):
            self.passages = []
        if was_compressed or (is_start and event.sent.get("source") in ("compact", "clear")):
            self.compacted_at = datetime.now(UTC).isoformat()
        self.lacks_briefing |= is_start or was_compressed
        if is_start:
            self._remove_old_files()

    def new_failure(self, failures: Mapping[journal.Step, PgrecallError | None]) -> PgrecallError | None:
        """One that the user has not been told of. A kind of failure is told again only after its steps have worked."""
        new = next((error for error in failures.values() if error and error.code not in self._told.values()), None)
        self._told = {step: code for step, code in self._told.items() if step not in failures}
        self._told |= {step: error.code for step, error in failures.items() if error}
        return new

    def save(self, passages: Sequence[str], *, briefed: bool) -> None:
        now = {
            "passages": [*self.passages, *passages][-_MOST_PASSAGES:],
            "lacks_briefing": self.lacks_briefing and not briefed,
            "compacted_at": self.compacted_at,
            "told": self._told,
            "transcript_read": self._transcript_read,
        }
        if now != self._saved:
            with suppress(OSError):
                journal.write_privately(self._file, now)

    def _read_transcript(self, event: Event) -> bool:
        """Whether the history was compressed since the last event."""
        path = Path(str(event.sent.get("transcript_path")))
        with (
            suppress(OSError, ValueError),
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as transcript,
        ):
            start, self._transcript_read = self._transcript_read or 0, len(transcript)
            return transcript.find(_GEMINI_COMPRESSED, start if start <= len(transcript) else 0) >= 0
        return False

    def _remove_old_files(self) -> None:
        with suppress(OSError):
            for file in self._file.parent.iterdir():
                if file != self._file and file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()
