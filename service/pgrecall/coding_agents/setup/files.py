"""Edits files that belong to the user: all of them or none, and each in one step."""

import copy
import difflib
import json
import os
import shutil
import tomllib
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pgrecall.coding_agents.setup import json_text, toml_text
from pgrecall.errors import InvalidArgument

Document = dict[str, Any]
_BOM = "\ufeff"


class Change(NamedTuple):
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int = 0o666
    """Of a new file, before the umask."""

    def diff(self) -> str:
        """It has no lines of context, which could hold the keys of the user's other servers."""
        before, after = ((content or b"").decode("utf-8-sig").splitlines() for content in (self.before, self.after))
        return "\n".join(difflib.unified_diff(before, after, str(self.path), str(self.path), n=0, lineterm=""))


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def edited(path: Path, edit: Callable[[Document], None]) -> Change | None:
    """What the edit would make of a JSON or TOML file, if it changes any setting. It may raise ValueError."""
    try:
        before = content_of(path)
        saved = (before or b"").decode()
        rewrite = _edited_toml if path.suffix == ".toml" else _edited_json
        text = rewrite(saved.removeprefix(_BOM).replace("\r\n", "\n"), edit)
    except OSError as error:
        raise InvalidArgument(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidArgument(f"{path} is left alone, because it is not saved as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"{path} is left alone: {error}") from None
    if text is None:
        return None
    if text.strip() in ("", "{}") and not path.is_symlink():
        return Change(path, before, None)
    text = text.replace("\n", "\r\n") if "\r\n" in saved else text
    return Change(path, before, ((_BOM if saved.startswith(_BOM) else "") + text).encode())


def _edited_json(text: str, edit: Callable[[Document], None]) -> str | None:
    bare = json_text.without_comments(text)
    old = json.loads(bare) if bare.strip() else {}
    if not isinstance(old, dict):
        raise ValueError("it should hold an object, in { }.")
    edit(new := copy.deepcopy(old))
    if new == old:
        return None
    if bare != text:
        edit(ours := dict[str, Any]())
        task = f"Add this to it:\n{json.dumps(ours, ensure_ascii=False, indent=2)}\n" if ours else ""
        raise ValueError(
            f"it has comments, which JSON does not allow. {task or 'Take the entries of pgrecall out of it. '}"
            "Then run this command again."
        )
    return json_text.rewritten(text, new)


def _edited_toml(text: str, edit: Callable[[Document], None]) -> str | None:
    old = tomllib.loads(text)
    edit(new := copy.deepcopy(old))
    return None if new == old else toml_text.rewritten(text, new)


def require_writable(changes: Sequence[Change]) -> None:
    for change in changes:
        target = change.path.resolve()
        folder = next(parent for parent in target.parents if parent.exists())
        for path in (folder, target):
            if path.exists() and not os.access(path, os.W_OK):
                raise InvalidArgument(f"{path} is read-only, so nothing was changed.")


def apply(changes: Sequence[Change]) -> None:
    with ExitStack() as undo:
        for change in changes:
            _write(change.path, change.after, change.mode)
            undo.callback(_write, change.path, change.before, change.mode)
        undo.pop_all()


def _write(path: Path, content: bytes | None, mode: int) -> None:
    target = path.resolve()
    if content is None:
        target.unlink()
        if not path.name.startswith("."):  # The folder of .mcp.json or .pgrecall.toml is the project.
            with suppress(OSError):
                path.parent.rmdir()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{target.name}.{os.getpid()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
