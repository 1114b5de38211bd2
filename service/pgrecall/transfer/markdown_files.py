"""Find and read the notes in a folder of Markdown."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pgrecall.errors import InvalidArgument, TooLarge

_SUFFIXES = (".md", ".markdown")
_MAX_BYTES = 2 * 1024 * 1024


@dataclass(frozen=True)
class NoteFile:
    path: str
    file: Path
    refusal: str | None = None  # What the search found wrong. It waits for read(), so other notes go on.

    def read(self) -> str:
        if self.refusal:
            raise InvalidArgument(f"{self.path} {self.refusal}.")
        try:
            status = self.file.stat()
            if not stat.S_ISREG(status.st_mode):
                raise InvalidArgument(f"{self.path} is not a regular file.")
            if status.st_size > _MAX_BYTES:
                raise TooLarge(f"{self.path} is over the document limit of 2 MiB. Split it into smaller notes.")
            return self.file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InvalidArgument(f"{self.path} is not UTF-8 ({error.reason}). Save it as UTF-8.") from error
        except OSError as error:
            raise InvalidArgument(f"{self.path} cannot be read: {error.strerror}.") from error


def find_notes(root: Path) -> list[NoteFile]:
    """The one file, or the folder's notes in order of path. Dot files and dot folders are not notes."""
    if not root.is_dir():
        return [_note(root.name, root)]
    return sorted(_walk(root), key=lambda note: note.path)


def _walk(root: Path) -> Iterator[NoteFile]:
    real_root = root.resolve()
    folders = [root]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(".")]
        except OSError as error:
            yield _note(folder.relative_to(root).as_posix(), folder, f"cannot be read: {error.strerror}")
            continue
        for entry in entries:
            file = Path(entry.path)
            path, is_note = file.relative_to(root).as_posix(), file.suffix.lower() in _SUFFIXES
            links_to_folder = entry.is_symlink() and os.path.isdir(file)  # noqa: PTH112 (Path's can raise)
            if entry.is_dir(follow_symlinks=False):
                folders.append(file)
            elif not (is_note or links_to_folder):
                continue
            elif not Path(os.path.realpath(file)).is_relative_to(real_root):
                yield _note(path, file, "is a symlink that leads out of the folder. Import its target instead")
            elif not links_to_folder:  # A linked folder's notes are found under their real paths.
                yield _note(path, file)


def _note(path: str, file: Path, refusal: str | None = None) -> NoteFile:
    printable = path.encode(errors="replace").decode()
    return NoteFile(printable, file, refusal if printable == path else "has a name that is not UTF-8. Rename it")
