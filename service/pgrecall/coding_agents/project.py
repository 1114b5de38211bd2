"""The checkout that a folder is in, and its committed file. It reads git's files, since running git is slow."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from pgrecall.access.scopes import scope_name
from pgrecall.errors import InvalidArgument

FILE = ".pgrecall.toml"


class Memory(NamedTuple):
    """Where a project's memory is. With no URL, it is in each user's own database."""

    scope: str
    url: str | None

    def as_toml(self) -> str:
        lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in self._asdict().items() if value]
        return "\n".join(
            ["# This project's memory. To use it, install pgrecall and run `pgrecall connect`.", *lines, ""]
        )


def root_of(start: Path) -> Path:
    """A repository at the home folder holds dotfiles, and is not the project of every folder under it."""
    start, home = start.resolve(), Path.home().resolve()
    for folder in (start, *start.parents):
        if folder != home and ((folder / ".git").exists() or (folder / FILE).exists()):
            return folder
    return start


def main_checkout(root: Path) -> Path:
    """The checkout that a linked worktree was added to, or its bare repository. Any other is its own."""
    try:
        own = root / os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir:").strip()
        common = (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
    except OSError:
        return root
    return common.parent if common.name in (".git", ".bare") else common


def committed(root: Path) -> Memory | None:
    import tomllib

    from pgrecall.remote.endpoint import checked_url

    try:
        if (text := _text(root)) is None:
            return None
        found = tomllib.loads(text)
        if unknown := sorted(found.keys() - Memory._fields):  # With `url` misspelt, each user would be on their own.
            raise ValueError(f"it has {unknown[0]!r}, and only scope and url are known.")
        scope, url = found.get("scope"), found.get("url", "")
        if not (isinstance(scope, str) and isinstance(url, str) and url.isprintable()):
            raise ValueError('it should have scope = "project:NAME" and, for a service, url = "https://HOST".')
        return Memory(scope_name(scope), checked_url(url) if url else None)
    except (ValueError, InvalidArgument) as error:
        raise InvalidArgument(f"{root / FILE} must be corrected: {str(error).rstrip('.')}.") from None


def allows(root: Path, memory: Memory) -> bool:
    """A branch may have no such file. One that is as `connect` wrote it needs no parser, which is slow to load."""
    return _text(root) in (None, memory.as_toml()) or committed(root) == memory


def _text(root: Path) -> str | None:
    try:
        return (root / FILE).read_text("utf-8", "replace").removeprefix("\ufeff")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InvalidArgument(f"{root / FILE} cannot be read: {error.strerror}.") from None
