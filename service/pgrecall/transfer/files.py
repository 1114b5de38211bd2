"""A file to import, which may lie on disk or in a zip, and how it is opened as text."""

import csv
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import PurePath, PurePosixPath
from typing import IO

from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.operations.contract.arguments import MIB

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

NOTE_SUFFIXES = (".md", ".markdown", ".mdc")
# By suffix: the module in `documents` that converts it, and the library that the extra brings for it.
CONVERTERS = {".html": "html", ".htm": "html", ".xhtml": "html", ".rst": "rst", ".pdf": "pdf", ".docx": "word"}
_LIBRARIES = {".pdf": "pypdfium2", ".docx": "mammoth"}
# It names the extra's libraries, because on PyPI the name pgrecall is not ours.
NEEDS_EXTRA = "PDF and Word files are left out. To read them, run: pip install mammoth pypdfium2"
# Codex packs a log once it is a week old.
_PACKED_LOG = ".jsonl.zst"
_LARGEST_NOTE = 2 * MIB
_LARGEST_ENTRY = 4096 * MIB
# Against zip bombs. Real exports compress about ten to one, and only small entries do much better.
MAX_COMPRESSION_RATIO, _SMALL_ENTRY = 200, 16 * MIB
# zipfile raises RuntimeError for an entry that is encrypted, or packed in a way that it does not know.
DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, zstd.ZstdError, EOFError, RuntimeError, csv.Error)


class Unreadable(InvalidArgument):
    """The system would not give the file's bytes, so nothing is known of what it says."""


@dataclass(frozen=True)
class File:
    path: str
    size: int = 0
    open_bytes: Callable[[], IO[bytes]] = io.BytesIO
    refusal: str | None = None  # Why it cannot be imported. Raised by open(), so that other files still are.
    refused_as: type[InvalidArgument] = InvalidArgument
    is_unreadable_folder: bool = False
    encoding: str = "utf-8-sig"
    on_read: Callable[[int], object] = lambda position: None
    stamp: tuple[int, ...] = ()  # Differs once a file on disk has changed.
    modified_at: float = 0
    may_grow: bool = False  # A last line with no line break may be only half written.

    @property
    def suffix(self) -> str:
        return suffix_of(PurePosixPath(self.path))

    @property
    def is_note(self) -> bool:
        return self.suffix in NOTE_SUFFIXES

    @property
    def is_document(self) -> bool:
        """Whether it is saved at its own path."""
        return self.is_note or self.suffix == ".txt" or self.suffix in CONVERTERS

    @property
    def needs_extra(self) -> bool:
        return self.suffix in _LIBRARIES and not find_spec(_LIBRARIES[self.suffix])

    def without_progress(self) -> "File":
        """For a look ahead, which should not move the progress bar."""
        return replace(self, on_read=lambda position: None)

    @contextmanager
    def open(self, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
        if self.refusal:
            raise self.refused_as(f"{self.path} {self.refusal}.")
        try:
            with self.open_bytes() as raw:
                reader = io.BufferedReader(_ProgressReader(raw, self.on_read))
                if self.path.endswith(_PACKED_LOG):
                    reader = io.BufferedReader(_ProgressReader(zstd.ZstdFile(reader), self._limit_unpacked))
                yield io.TextIOWrapper(reader, self.encoding, errors)
        except UnicodeError as error:
            raise InvalidArgument(f"{self.path} {self.undecodable}") from error
        except (OSError, *DAMAGED) as error:
            raise Unreadable(f"{self.path} cannot be read: {getattr(error, 'strerror', 0) or error}.") from error

    def _limit_unpacked(self, position: int) -> None:
        if position > most_unpacked(self.size):
            raise TooLarge(f"{self.path} unpacks to over {most_unpacked(self.size) // MIB} MiB. Unpack it first.")

    @property
    def undecodable(self) -> str:
        name = self.encoding.removesuffix("-sig").upper()
        return f"is not {name}. Save it as UTF-8, or name its encoding with --encoding."

    def read(self) -> str:
        """A note, whole."""
        if self.size > _LARGEST_NOTE and not self.refusal:
            raise TooLarge(f"{self.path} is over the document limit of 2 MiB. Split it into smaller notes.")
        with self.open() as text:
            return text.read()


def suffix_of(path: PurePath) -> str:
    return ".jsonl" if path.name.endswith(_PACKED_LOG) else path.suffix.lower()


def most_unpacked(packed_size: int) -> int:
    return min(_LARGEST_ENTRY, max(_SMALL_ENTRY, MAX_COMPRESSION_RATIO * packed_size))


class _ProgressReader(io.RawIOBase):
    """Tells a progress bar how far reading has come."""

    def __init__(self, raw: IO[bytes] | io.BufferedIOBase, on_read: Callable[[int], object]) -> None:
        self._raw, self._on_read = raw, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        chunk = self._raw.read(len(buffer))
        buffer[: len(chunk)] = chunk
        self._on_read(self._raw.tell())
        return len(chunk)
