"""The repository that a command runs in, and its scope."""

import hashlib
import os
import re
import unicodedata
from pathlib import Path

_LONGEST_SLUG = 64


def project_root() -> Path:
    """A repository at the home folder holds dotfiles, and is not the project of every folder under it."""
    here, home = Path.cwd(), Path.home().resolve()
    return next((folder for folder in (here, *here.parents) if folder != home and (folder / ".git").exists()), here)


def default_scope(root: Path) -> str:
    name = unicodedata.normalize("NFKD", _repository_name(root)).casefold()
    plain = "".join(letter for letter in name if not unicodedata.combining(letter))
    slug = re.sub(r"[^a-z0-9._-]+", "-", plain).strip("-")
    if slug in ("", "global") or len(slug) > _LONGEST_SLUG or not plain.isascii():
        # What the slug leaves out must still tell two projects apart.
        digest = hashlib.sha256(os.fsencode(name)).hexdigest()[:8]
        slug = f"{slug[: _LONGEST_SLUG - len(digest) - 1]}-{digest}".lstrip("-")
    return f"project:{slug}"


def _repository_name(root: Path) -> str:
    """A linked worktree has the name of the repository that it belongs to."""
    try:
        own = root / os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir:").strip()
        common = (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
    except OSError:
        return root.name
    return common.parent.name if common.name in (".git", ".bare") else common.name.removesuffix(".git")
