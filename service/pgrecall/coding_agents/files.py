"""What only the hook knows: which of the project's files a tool changes, and which named files are gone."""

import os
import re
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pgrecall.coding_agents import project
from pgrecall.coding_agents.events import Event

_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$"
_MOST_FILES, _LONGEST_PATH = 100, 1000
_NOT_SEARCHED = (".git", "node_modules", ".venv", "venv", "__pycache__")
# In a larger checkout a search would hold up the agent, so nothing is said to be gone.
_MOST_SEARCHED = 100_000
_NOTE_BYTES = 350


def checkout_of(event: Event) -> Path | None:
    """The one that the agent works in now. It may have moved to a worktree since it started."""
    now = _working_folder(event)
    started = event.project_folder or now
    return _worktree_at(now or started, project.root_of(started)) if started else None


def changed_files(event: Event) -> list[str]:
    """From the top of their checkout. A link counts under both its names, and a file outside the project not at all."""
    given = event.sent.get("tool_input")
    if event.kind != "edit" or not isinstance(given, dict):
        return []
    written = [given.get(key) for key in ("file_path", "notebook_path", "path")]
    written += re.findall(_PATCHED, str(given.get("command")))
    checkout, found = checkout_of(event) or project.root_of(Path()), []
    for name in written:
        if isinstance(name, str) and name and name.isprintable():
            file = Path(os.path.normpath((_working_folder(event) or checkout) / name))
            for spelling in (file, Path(os.path.realpath(file))):
                root = _worktree_at(spelling.parent, checkout)
                # The checkout itself may be reached through a link.
                if top := next((folder for folder in spelling.parents if os.path.realpath(folder) == str(root)), None):
                    found.append(spelling.relative_to(top).as_posix())
    return [path for path in dict.fromkeys(found) if len(path) <= _LONGEST_PATH][:_MOST_FILES]


def with_gone_files(text: str, named: Sequence[Mapping[str, str]], event: Event, scope: str) -> str:
    """Adds a line for each that is gone. Another scope's memory may speak of another project."""
    named = [file for file in named if file["scope"] == scope]
    root = checkout_of(event) if named else None
    if not root or not any((root / mark).exists() for mark in (".git", project.FILE)):
        return text
    gone = _gone(root, {file["path"] for file in named} - set(changed_files(event)))
    notes = ""
    for file in named:
        note = f"\n{file['id'][:8]} names {file['path']}, which is gone from this checkout."
        if file["path"] in gone and len((notes + note).encode()) <= _NOTE_BYTES:
            notes += note
    return text + notes


def _working_folder(event: Event) -> Path | None:
    roots = event.sent.get("workspace_roots")
    folder = event.sent.get("cwd") or (roots[0] if isinstance(roots, list) and roots else None)
    return Path(folder) if isinstance(folder, str) and folder.isprintable() else None


def _worktree_at(folder: Path, root: Path) -> Path:
    """The checkout that the folder is in, if it is of the same repository as `root`. Otherwise `root`."""
    with suppress(OSError, RuntimeError):
        if project.main_checkout(own := project.root_of(folder)) == project.main_checkout(root):
            return own
    return root


def _gone(root: Path, paths: Collection[str]) -> set[str]:
    """A path may have been written from a subfolder, and `_test.go` or `.d.ts` may be how names end."""
    endings = {
        path: ("" if re.fullmatch(r"[._][^/]*\.\w+", path) else "/") + path.rstrip("/").lower()
        for path in paths
        if not os.path.lexists(root / path)
    }
    folders, searched, has_project = deque([""]), 0, False
    while endings and folders:
        folder, wanted = folders.popleft(), tuple(endings.values())
        if folder and (root / folder[1:] / ".git").is_file() and _worktree_at(root / folder[1:], root) != root:
            continue  # Another worktree, whose branch may still have the file.
        with suppress(OSError), os.scandir(f"{root}{folder}") as entries:
            for entry in entries:
                searched, has_project = searched + 1, has_project or not (folder or entry.name.startswith("."))
                if (own := f"{folder}/{entry.name}").lower().endswith(wanted):
                    endings = {path: ending for path, ending in endings.items() if not own.lower().endswith(ending)}
                if entry.name not in _NOT_SEARCHED and entry.is_dir(follow_symlinks=False):
                    folders.append(own)
        if searched > _MOST_SEARCHED:
            return set()
    return endings.keys() - _ignored(root, endings) if endings and has_project else set()


def _ignored(root: Path, paths: Collection[str]) -> set[str]:
    """What git ignores, such as .env or dist/, is missing from every new clone."""
    import subprocess

    with suppress(OSError, subprocess.SubprocessError):
        command, asked = ["git", "check-ignore", "-z", "--stdin"], "\0".join(paths).encode()
        answer = subprocess.run(command, cwd=root, input=asked, capture_output=True, timeout=2, check=False)
        return set(answer.stdout.decode(errors="replace").split("\0"))
    return set()
