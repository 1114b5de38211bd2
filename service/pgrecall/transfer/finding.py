"""Finds the files to import in a folder or a zip, and counts those that it leaves out."""

import os
import re
import stat
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from pgrecall.errors import InvalidArgument
from pgrecall.operations.contract.arguments import MIB
from pgrecall.transfer import ignoring
from pgrecall.transfer.files import (
    CONVERTERS,
    DAMAGED,
    MAX_COMPRESSION_RATIO,
    NOTE_SUFFIXES,
    File,
    Unreadable,
    most_unpacked,
    suffix_of,
)

_OLD_WORD = "is in Word's old format. Save it as .docx"
_SUFFIXES = (*NOTE_SUFFIXES, *CONVERTERS, ".doc", ".txt", ".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_NOT_TEXT = {
    **dict.fromkeys((".gz", ".tgz", ".bz2", ".xz", ".zst", ".tar", ".7z"), "is packed. Unpack it first"),
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "is a spreadsheet. Save it as CSV"),
}
_HIDDEN, _WORKING = "hidden", "of a coding agent's working files"
_GEMINI_PROJECT = re.compile(r"[0-9a-f]{64}")
_CHATS = re.compile(r"conversations(-\d+)?\.json")
_BESIDE_CHATS = {"chat.html", "user.json", "users.json", "projects.json"}


def find_files(root: Path, left_out: Counter[str] | None = None, excluded: Sequence[str] = ()) -> list[File]:
    """The one file, or a folder's or a zip's in order of path. Others are counted in `left_out`, by type."""
    left_out = Counter() if left_out is None else left_out
    if root.is_dir():
        files = _walk(root, left_out, excluded)
    elif root.suffix.lower() == ".zip" or (root.is_file() and not root.suffix and zipfile.is_zipfile(root)):
        files = _unzip(root, left_out, excluded)
    elif refusal := _NOT_TEXT.get(suffix_of(root)):
        return [_refused(root.name, refusal)]
    else:
        files = iter([_on_disk(root.name, root)])
    wanted = _without_attachments(sorted(files, key=lambda file: file.path), left_out)
    return [replace(file, refusal=_OLD_WORD) if file.suffix == ".doc" else file for file in _without_twins(wanted)]


def is_hidden(path: PurePath, *, is_folder: bool = False) -> bool:
    """Dot files and folders are, but for Cursor's rules. So is the lock that Word keeps beside an open file."""
    parts = path.parts
    if ".cursor" in parts and (is_folder or path.suffix.lower() == ".mdc"):
        place = parts.index(".cursor")
        if parts[place + 1 : place + 2] in ((), ("rules",)):
            parts = parts[:place] + parts[place + 1 :]
    is_lock = path.name.startswith("~$") and path.suffix.lower() in (".doc", ".docx")
    return is_lock or any(part.startswith(".") and part != ".." for part in parts)


def _without_attachments(files: list[File], left_out: Counter[str]) -> Iterator[File]:
    """An export of ChatGPT or Claude has all its chats again as a web page, and what was uploaded to them."""
    paths = [PurePosixPath(file.path) for file in files]
    exports = {path.parent for path in paths if _CHATS.fullmatch(path.name)}
    exports &= {path.parent for path in paths if path.name in _BESIDE_CHATS}
    for file, path in zip(files, paths, strict=True):
        if file.suffix in (*CONVERTERS, ".doc") and not exports.isdisjoint(path.parents):
            left_out[file.suffix] += 1
        else:
            yield file


def _without_twins(files: Iterator[File]) -> Iterator[File]:
    """Two files at one note's path would replace each other at every import."""
    taken = set()
    for file in files:
        path = unicodedata.normalize("NFC", file.path.strip())
        if path in taken and file.is_document:
            file = _refused(file.path, "has another file's name, but for spaces or how accents are encoded. Rename it")
        yield file
        taken.add(path)


def _type_name(suffix: str) -> str:
    return suffix.encode(errors="replace").decode() or "no extension"


def _walk(root: Path, left_out: Counter[str], excluded: Sequence[str]) -> Iterator[File]:
    real_root, ignored = root.resolve(), ignoring.Ignored.on_disk(root, excluded)
    folders = [root]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError as error:
            refused = _refused(folder.relative_to(root).as_posix(), f"cannot be read: {error.strerror}")
            yield replace(refused, is_unreadable_folder=True)
            continue
        working_files = _beside_logs(folder, {entry.name for entry in entries}, os.path.exists)
        for entry in entries:
            file = Path(entry.path)
            path, suffix = file.relative_to(root).as_posix(), suffix_of(file)
            is_folder = entry.is_dir(follow_symlinks=False)
            links_to_folder = entry.is_symlink() and os.path.isdir(file)  # noqa: PTH112 (Path's can raise)
            if is_hidden(PurePath(path), is_folder=is_folder):
                left_out[_HIDDEN] += 1
            elif reason := ignored.why(PurePath(path), is_folder=is_folder):
                left_out[reason] += 1
            elif entry.name in working_files:
                left_out[_WORKING] += 1
            elif is_folder:
                folders.append(file)
            elif suffix == ".zip":
                yield _refused(path, "is a zip. Import it by itself")
            elif not (suffix in _SUFFIXES or links_to_folder):
                left_out[_type_name(suffix)] += 1
            elif not Path(os.path.realpath(file)).is_relative_to(real_root):
                yield _refused(path, "is a symlink that leads out of the folder. Import its target instead")
            elif not links_to_folder:  # A linked folder's files are found under their real paths.
                yield _on_disk(path, file)


def _beside_logs(folder: PurePath, names: set[str], exists: Callable[[str], bool]) -> set[str]:
    """Coding agents keep tools' output and plans beside their logs. As notes, these would go in with their secrets."""
    if (".project_root" in names or _GEMINI_PROJECT.fullmatch(folder.name)) and names & {"chats", "logs.json"}:
        return names - {"chats"}
    if {"projects", "history.jsonl"} <= names:  # Claude Code's own folder, which also has all that was ever pasted.
        return names - {"projects", "CLAUDE.md"}
    return {"tool-results"} if "tool-results" in names and exists(f"{folder}.jsonl") else set()


def _working_files_among(paths: set[PurePosixPath]) -> set[PurePosixPath]:
    """The files and folders of a zip that a walk would leave out."""
    listings, written = defaultdict[PurePosixPath, set[str]](set), set(map(str, paths))
    for path in paths:
        while path.name and path.name not in listings[path.parent]:
            listings[path.parent].add(path.name)
            path = path.parent
    return {
        folder / name
        for folder, names in listings.items()
        for name in _beside_logs(folder, names, written.__contains__)
    }


def _on_disk(path: str, file: Path) -> File:
    try:
        status = file.stat()
        path.encode()
    except OSError as error:
        return replace(_refused(path, f"cannot be read: {error.strerror}"), refused_as=Unreadable)
    except UnicodeEncodeError:
        return _refused(path, "has a name that is not UTF-8. Rename it")
    if not stat.S_ISREG(status.st_mode):
        return _refused(path, "is not a regular file")
    stamp = (status.st_size, status.st_ctime_ns)
    return File(path, status.st_size, lambda: file.open("rb"), stamp=stamp, modified_at=status.st_mtime)


def _unzip(root: Path, left_out: Counter[str], excluded: Sequence[str]) -> Iterator[File]:
    """Entries are read in place, and zipfile never reads more of one than its stated size."""
    try:
        archive = zipfile.ZipFile(root)
    except (OSError, ValueError, *DAMAGED) as error:
        raise InvalidArgument(f"{root.name} cannot be opened as a zip ({error}). It may be cut short.") from error
    paths = {entry: PurePosixPath(entry.filename.replace("\\", "/")) for entry in archive.infolist()}
    working_files = _working_files_among(set(paths.values()))
    ignore_files = {path.parent: entry for entry, path in paths.items() if path.name == ignoring.FILE}

    def patterns_in(folder: PurePath) -> bytes:
        if not (entry := ignore_files.get(PurePosixPath(folder))):
            return b""
        # Patterns are bytes in no set encoding. Latin-1 gives each back as it was.
        file = File(entry.filename, entry.file_size, partial(archive.open, entry), encoding="latin-1")
        return file.read().encode("latin-1")

    ignored = ignoring.Ignored(patterns_in, excluded)
    for entry, path in paths.items():
        file = File(str(path), entry.file_size, partial(archive.open, entry))
        hidden = "__MACOSX" in path.parts or is_hidden(path)
        if entry.is_dir():
            continue
        if hidden or file.suffix not in (*_SUFFIXES, ".zip"):
            left_out[_HIDDEN if hidden else _type_name(file.suffix)] += 1
        elif reason := ignored.why_within(path):
            left_out[reason] += 1
        elif not working_files.isdisjoint((path, *path.parents)):
            left_out[_WORKING] += 1
        elif file.suffix == ".zip":
            yield _refused(file.path, "is a zip within a zip. Unpack it, and import it by itself")
        elif path.is_absolute() or ".." in path.parts or stat.S_ISLNK(entry.external_attr >> 16):
            yield _refused(file.path, "is a symlink, or has a name that leads out of the zip")
        elif entry.file_size > most_unpacked(entry.compress_size):
            limit = f"4 GiB, and {MAX_COMPRESSION_RATIO} times its packed size"
            refusal = f"is too large: it would unpack to {entry.file_size // MIB} MiB, and the limits are {limit}"
            yield replace(file, size=0, refusal=refusal)
        else:
            yield file


def _refused(path: str, refusal: str) -> File:
    return File(path.encode(errors="replace").decode(), refusal=refusal)
