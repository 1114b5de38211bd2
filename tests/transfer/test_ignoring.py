"""An import takes the files that git would."""

import os
import random
import shutil
import subprocess
from collections import Counter

import pytest

from pgrecall.transfer.finding import find_files
from tests.support.reports import current

PATTERNS = "a a/ /a b.md /b.md *.md a/* a/** **/c */ * a/c/ c/b.md a/**/b.md [bd].md ?.md **".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
    return folder


def paths(folder, *excluded):
    return [file.path for file in find_files(folder, None, excluded)]


@pytest.mark.skipif(not shutil.which("git"), reason="It compares with git.")
def test_random_patterns_leave_out_what_git_does(write, tmp_path):
    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    git("init")
    chance, folders = random.Random(1), ["", "a/", "a/a/", "a/c/", "c/"]
    for folder in folders:
        write(f"{folder}b.md", "Words.")
        write(f"{folder}d.md", "Words.")
    for _ in range(int(os.environ.get("IGNORE_ROUNDS", "40"))):
        for file in (".git/info/exclude", *(f"{folder}.gitignore" for folder in folders)):
            lines = [chance.choice(["", "!"]) + chance.choice(PATTERNS) for _ in range(chance.randint(0, 2))]
            write(file, chance.choice(["\n", "\r\n"]).join(lines))
        listed = git("ls-files", "--others", "--exclude-standard").split()
        assert paths(tmp_path) == sorted(path for path in listed if path.endswith(".md"))


def test_a_subfolder_of_a_worktree_obeys_the_rules_above_it(write, home, tmp_path):
    write(".gitignore", "*")  # Outside the repository.
    write("main/.git/info/exclude", "mine.md")
    write("main/.git/worktrees/w/commondir", "../..")
    write("w/.git", f"gitdir: {tmp_path}/main/.git/worktrees/w")
    write("w/.gitignore", "\ufeff/docs/draft.md\n*.txt\n[")
    write("w/docs/.gitignore", "!kept.txt")
    (home / "git").mkdir()
    (home / "git/ignore").write_text("scratch.md")
    for name in ("a.md", "draft.md", "mine.md", "scratch.md", "secret.txt", "kept.txt"):
        write(f"w/docs/{name}", "Words.")
    assert paths(tmp_path / "w/docs") == ["a.md", "kept.txt"]
    assert paths(tmp_path / "w/docs", "/a.md", "!draft.md") == ["draft.md", "kept.txt"]


@pytest.mark.parametrize("zipped", [False, True])
def test_what_is_left_out_is_counted(load, ada, write, tmp_path, zipped):
    write("app/.gitignore", "node_modules/\nsecrets.txt\n")
    for name in ("README.md", "secrets.txt", "node_modules/left/README.md", "drafts/a.md"):
        write(f"app/{name}", name)
    source = shutil.make_archive(tmp_path / "app", "zip", tmp_path, "app") if zipped else tmp_path / "app"
    assert load(source, "--exclude", "drafts/")["leftOut"] == Counter({"ignored by git": 2, "excluded": 1, "hidden": 1})
    assert current(ada, "document") == ["README.md"]
