"""Writes current memory as a folder for people to read."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any

from pgrecall.operations.search.hits import fact_text
from pgrecall.text.hidden import revealed

Memory = dict[str, Any]

_FOLDERS = {"document": "documents", "conversation": "conversations"}
# What some file system refuses or reads as a path, and a leading dot, which hides a file or climbs out.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"\\|?*]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.I)
_LONGEST_NAME = 200  # bytes
_MOST_FOLDERS = 12


def write_folder(memories: Iterable[Memory], folder: Path) -> int:
    """Returns how many memories it wrote."""
    taken: dict[str, bool] = {}
    homes: dict[str, Path] = {}
    written = 0
    for (scope, path), together in groupby(memories, lambda memory: (memory["scope"], memory["note_path"])):
        if scope not in homes:
            # Taken as a file's name is, so that two scopes never share it.
            homes[scope] = _unused([_cut(re.sub("[:/]", "-", scope))], taken, Path())
        first = next(together)
        inside = [_FOLDERS[first["kind"]]] if first["kind"] in _FOLDERS else []
        file = folder / _unused([*inside, *_names(path or "facts")], taken, homes[scope])
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8", newline="") as output:
            if first["kind"] != "document":
                output.write(f"# {_one_line(first['title'] or path or 'Facts')}\n\n")
            for memory in chain([first], together):
                output.writelines(_paragraphs(memory))
                written += 1
    return written


def _paragraphs(memory: Memory) -> Iterator[str]:
    attribution = f"*({memory['source']}, {memory['session_date']})*"
    match memory["kind"]:
        case "document":
            yield memory["text"]
        case "turn":
            yield f"**{_one_line(memory['speaker'])}** ({memory['at'][:19]}Z): {revealed(memory['text'])}\n\n"
        case "entry":
            yield f"- {_one_line(memory['text'])} {attribution}\n"
        case "fact":
            yield f"- {_one_line(_said(memory))} {attribution}\n"
            yield from (f"  - {_one_line(memory[key])}\n" for key in ("text", "writer_conflict") if memory[key])
    for correction in memory["corrections"]:
        yield "\n\n" if memory["kind"] == "document" else ""
        source, day = correction["source"], correction["session_date"] or correction["at"][:10]
        said = f"see {correction['note_path']}" if correction["kind"] == "document" else _said(correction)
        yield f"> Corrected by {source} on {day}: {_one_line(said)}\n\n"


def _said(memory: Memory) -> str:
    if memory["kind"] == "fact":
        return fact_text(memory["subject"], memory["predicate"], memory["object"])
    return str(memory["text"])


def _one_line(words: str) -> str:
    return revealed(" ".join(words.split()))


def _names(path: str) -> list[str]:
    """A path is any text that an agent chose. These names stay inside the folder."""
    parts = [part for part in path.split("/") if part] or ["_"]
    parts[_MOST_FOLDERS:] = ["_".join(parts[_MOST_FOLDERS:])] if len(parts) > _MOST_FOLDERS else []
    names = [_cut(part) for part in parts]
    return [*names[:-1], names[-1] if re.search(r"(?i)\.(md|markdown)$", names[-1]) else f"{names[-1]}.md"]


def _cut(name: str) -> str:
    return name.encode()[:_LONGEST_NAME].decode(errors="ignore")


def _unused(names: list[str], taken: dict[str, bool], path: Path) -> Path:
    """Numbers a name that is in use, even in another letter case. `taken` says whether each is a folder."""
    for depth, name in enumerate(names, 1):
        safe, is_folder = Path(_UNSAFE.sub("_", name)), depth < len(names)
        for number in count(1):
            tried = path / (safe if number == 1 else f"{safe.stem} ({number}){safe.suffix}")
            key = unicodedata.normalize("NFC", str(tried)).casefold()
            if key not in taken or (is_folder and taken[key]):
                break
        path, taken[key] = tried, is_folder
    return path
