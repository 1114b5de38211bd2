"""What `.gitignore` and `--exclude` leave out of a folder or a zip. Git need not be installed."""

import codecs
import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from dulwich.config import ConfigFile, StackedConfig
from dulwich.ignore import IgnoreFilter, Pattern, default_user_ignore_filter_path, read_ignore_patterns

from pgrecall.coding_agents.project import main_checkout
from pgrecall.errors import InvalidArgument

FILE = ".gitignore"
IGNORED, EXCLUDED = "ignored by git", "excluded"

# The folder that a pattern is relative to, and the pattern.
_Rule = tuple[PurePath, Pattern]


@dataclass
class Ignored:
    """Paths are relative to the imported folder."""

    # The bytes of a folder's .gitignore, or none.
    patterns_in: Callable[[PurePath], bytes]
    excluded: Sequence[str] = ()
    # Where the folder is in its repository, and the rules that hold there. Later rules win.
    place: PurePath = field(default_factory=PurePath)
    inherited: list[_Rule] = field(default_factory=list)
    ignores_case: bool = False

    def __post_init__(self) -> None:
        self._asked = _rules(self.place, os.fsencode("\n".join(self.excluded)), self.ignores_case)
        self._by_folder: dict[PurePath, list[_Rule]] = {}

    @classmethod
    def on_disk(cls, folder: Path, excluded: Sequence[str]) -> "Ignored":
        def patterns_in(inner: PurePath) -> bytes:
            return _read(folder / inner / FILE)

        folder = folder.resolve()
        # A repository at the home folder holds dotfiles, and usually ignores everything else.
        top = next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)  # noqa: PTH110
        if top is None or top == Path.home().resolve():
            return cls(patterns_in, excluded)
        place, git = folder.relative_to(top), _git_folder(top)
        users_file, ignores_case = _settings(git)
        files = [(PurePath(), top / users_file), (PurePath(), git / "info/exclude")]
        files += [(above, top / above / FILE) for above in reversed(place.parents)]
        inherited = [rule for base, file in files for rule in _rules(base, _read(file), ignores_case)]
        return cls(patterns_in, excluded, place, inherited, ignores_case)

    def why(self, path: PurePath, *, is_folder: bool) -> str | None:
        """Why a file or folder is left out, if the folders above it are not."""
        for reason, rules in ((EXCLUDED, self._asked), (IGNORED, self._rules_in(path.parent))):
            for base, pattern in reversed(rules):
                if pattern.matches(os.fsencode((self.place / path).relative_to(base)), is_folder):
                    return reason if pattern.is_exclude else None
        return None

    def why_within(self, file: PurePath) -> str | None:
        """Why a file of a zip, or a folder above it, is left out."""
        steps = (step for step in (*reversed(file.parents), file) if step.name and not file.is_absolute())
        return next(filter(None, (self.why(step, is_folder=step != file) for step in steps)), None)

    def _rules_in(self, folder: PurePath) -> list[_Rule]:
        if folder not in self._by_folder:
            above = self._rules_in(folder.parent) if folder.name else self.inherited
            self._by_folder[folder] = above + _rules(self.place / folder, self.patterns_in(folder), self.ignores_case)
        return self._by_folder[folder]


def _rules(base: PurePath, written: bytes, ignores_case: bool) -> list[_Rule]:
    lines = read_ignore_patterns(io.BytesIO(b"\n".join(written.removeprefix(codecs.BOM_UTF8).splitlines())))
    return [(base, pattern) for pattern in IgnoreFilter(lines, ignores_case).patterns]


def _read(file: Path) -> bytes:
    """One that cannot be read stops the import, because it may name secrets."""
    try:
        return file.read_bytes() if os.path.isfile(file) else b""  # noqa: PTH113 (Path's can raise)
    except OSError as error:
        raise InvalidArgument(f"{file} cannot be read, so what to leave out is unknown: {error.strerror}.") from error


def _git_folder(top: Path) -> Path:
    """In a worktree or a submodule, .git is a file that names the folder."""
    if (main := main_checkout(top)) != top:
        return next((main / name for name in (".bare", ".git") if (main / name).is_dir()), main)
    return top / (os.fsdecode(_read(top / ".git")).removeprefix("gitdir:").strip() or ".git")


def _settings(git: Path) -> tuple[str, bool]:
    """The user's own file of patterns, and whether letter case is ignored."""
    try:
        config = StackedConfig(
            [ConfigFile.from_file(io.BytesIO(_read(git / "config"))), *StackedConfig.default_backends()]
        )
        users_file = os.path.expanduser(default_user_ignore_filter_path(config))  # noqa: PTH111 (Path's can raise)
        return users_file, bool(config.get_boolean(b"core", b"ignorecase", False))
    except (OSError, ValueError) as error:
        raise InvalidArgument(f"Git's settings cannot be read, so what to leave out is unknown: {error}.") from error
