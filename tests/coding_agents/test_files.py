"""Memory that is tied to a project's files."""

import json
import subprocess

import pytest

from tests.support.deployment import unique
from tests.support.hooks import Hook

RULE = "Never rename a migration that has shipped."


def tied_to(agent, *files, **arguments):
    return agent.call("recall_for_files", files=files, **arguments)["ids"]


def git(root, *arguments):
    identity = ("-c", "user.name=Someone", "-c", "user.email=someone@example.com")
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "harbour"
    for name in ("db/migrate/001.sql", "web/package.json", "web/src/app.ts"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / ".gitignore").write_text("dist/\n")
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "--message", "Begin")
    return root


@pytest.fixture
def hook_for(service, ada, scope, tmp_path):
    return lambda client="claude": Hook(tmp_path, "--scope", scope, client=client, url=service.address, key=ada.key)


@pytest.mark.parametrize(
    ("glob", "matched", "others"),
    [
        ("db/migrate/**", ["db/migrate/1.sql", "db/migrate/old/1.sql"], ["db/migrates/1.sql", "x/db/migrate/1.sql"]),
        ("./db/migrate", ["db/migrate/old/1.sql"], ["db/migrate.sql"]),
        ("docs/*.md", ["docs/a.md"], ["docs/old/a.md", "docs/a.mdx", "docs/amd"]),
        ("*.sql", ["1.sql", "db/1.sql"], ["1.sqlite"]),
        ("**/tests/**/*.{ts,tsx}", ["tests/a.ts", "web/tests/b/a.tsx"], ["tests/a.js", "mytests/a.ts"]),
        ("{src/a,lib}/v?/[0-9]*.c", ["src/a/v1/2x.c", "lib/v2/3.c"], ["lib/v12/3.c", "lib/v1/x.c"]),
        ("app/(shop)/[id]/page.tsx", ["app/(shop)/[id]/page.tsx"], ["app/shop/[id]/page.tsx"]),
        ("[z-a]+(c++{$|^", ["[z-a]+(c++{$|^"], ["z"]),
        ("migrations/", ["server/migrations/1.sql"], ["migrations"]),
        ("**", ["a", "a/b"], []),
    ],
)
def test_a_glob_matches_as_in_gitignore(ada, glob, matched, others):
    saved = ada.entry(RULE, paths=glob)["id"]
    assert [file for file in matched + others if tied_to(ada, file) == [saved]] == matched


def test_a_path_must_be_within_the_project(ada):
    for paths in (["/etc/passwd"], ["../x"], ["a/../../x"], ["~/x"], ["C:\\x"], [" "], ["a\nb"], ["!a"], [1], "a,/b"):
        assert ada.refused(400, "remember", statement=RULE, paths=paths)["field"] == "paths"
    for paths in (["x" * 201], [str(number) for number in range(51)]):
        ada.refused(413, "remember", statement=RULE, paths=paths)
    ada.refused(400, "recall_for_files", files=["../x"])


@pytest.mark.parametrize(
    ("words", "file", "certain"),
    [
        ("Keep `src/app.py` thin.", "src/app.py", ["src/app.py"]),
        ("It fails (see ./src/app.py:12).", "src/app.py", ["src/app.py"]),
        ("Read [the guide](docs/guide.md) and **Makefile**.", "Makefile", ["Makefile", "docs/guide.md"]),
        ("Files in migrations/ are final.", "db/migrations/1.sql", ["migrations/"]),
        ("Pin versions in package.json.", "web/package.json", ["package.json"]),
        ("Wrap docs/*.md at 100.", "docs/a.md", []),
        ("Format **/*.{ts,tsx} first.", "web/a.tsx", []),
        ("Ingrid reviews internal/crypto, always.", "internal/crypto/key.go", []),
        ("CI is .github/workflows/ci.yml; ask Sam.", ".github/workflows/ci.yml", [".github/workflows/ci.yml"]),
        ("We removed lib/old.py in May.", "lib/old.py", []),
        ("We had lib/old.py. It was deleted.", "lib/old.py", []),
        ("Do not use lib/old.py, which was removed.", "lib/old.py", []),
        ("Retries were added in go.mod and server.js.", "go.mod", ["go.mod", "server.js"]),
        ("We moved lib/old.py to lib/new.py.", "lib/new.py", ["lib/new.py"]),
        ("Old rows are deleted by bin/purge.sh.", "bin/purge.sh", ["bin/purge.sh"]),
    ],
)
def test_a_path_in_a_statement_counts(ada, words, file, certain):
    saved = ada.entry(words)["id"]
    reply = ada.call("recall_for_files", files=[file])
    assert (reply["ids"], sorted(named["path"] for named in reply["files"])) == ([saved], certain)


def test_what_only_resembles_a_path_does_not(ada):
    words = ["https://example.com/docs/a.md", "example.com/a.md", "/api/users", "and/or", "1.2.3", "v1.2/v1.3", "24/7"]
    words += ["Node.js", "@types/node", "res.json", "console.log", "e.g.", "~/.config/a.toml", "I/O"]
    ada.entry(f"We use {', '.join(words)} here.")
    assert tied_to(ada, "docs/a.md", "api/users", "a.toml", *(word.strip("/~") for word in words[1:])) == []


def test_paths_pass_to_what_replaces_a_memory_unless_given_again(ada):
    first = ada.entry(RULE, paths=["db/**", "*.sql"])["id"]
    assert ada.entry(RULE)["action"] == ada.entry(RULE, paths="db/**, *.sql")["action"] == "nochange"
    second = ada.entry("A shipped migration keeps its name.", replaces=first)["id"]
    assert ada.call("read_memory", id=second)["paths"] == ["db/**", "*.sql"]
    assert tied_to(ada, "db/a") == [second]
    fact = ada.fact("migrations", "naming", "final", replaces=second)["id"]
    assert tied_to(ada, "db/a") == [fact]
    later = ada.fact("migrations", "naming", "dated")["id"]
    assert tied_to(ada, "db/a") == [later]
    moved = ada.fact("migrations", "naming", "dated", paths=["sql/**"])["id"]
    assert (tied_to(ada, "db/a"), tied_to(ada, "sql/a")) == ([], [moved])
    ada.fact("migrations", "naming", "dated", paths=[])
    assert tied_to(ada, "sql/a") == []


def test_a_ruling_passes_on_paths_and_lasting_to_a_memory_that_has_none(ada):
    old = ada.entry("SQL keywords go in capitals.", paths="*.sql", lasting=True)["id"]
    plain = ada.fact("SQL keywords", "case", "lower")["id"]
    own = ada.entry("Queries in code use lower case.", paths="*.py", lasting=False)["id"]
    for successor in (plain, own):
        ada.call("relate_memories", id=successor, other=old, relation="replaces")
    assert (tied_to(ada, "a.sql"), tied_to(ada, "a.py")) == ([plain], [own])
    assert [rule["id"] for rule in ada.call("list_rules")["rules"]] == [plain]


def test_paths_come_from_all_that_a_ruling_replaces_and_go_when_it_is_undone(ada):
    queries, code = ada.entry("Use capitals.", paths="*.sql")["id"], ada.entry("Use tabs.", paths="*.py")["id"]
    new = ada.entry("Let the formatter decide.")["id"]
    ada.call("relate_memories", id=new, others=[queries, code], relation="replaces")
    assert (tied_to(ada, "a.sql"), tied_to(ada, "a.py")) == ([new], [new])
    ada.call("undo_review", id=new, other=queries)
    assert (tied_to(ada, "a.sql"), tied_to(ada, "a.py")) == ([queries], [new])
    reworded = ada.entry("The formatter decides.", replaces=new)["id"]
    assert tied_to(ada, "a.py") == [reworded]


def test_only_what_holds_and_may_be_read_comes(service, ada, scope):
    ada.entry("It has expired.", paths="a", at="2020-01-01", expires_at="2021-01-01")
    ada.entry("It is yet to come.", paths="a", at="2999-01-01")
    saved = ada.call("remember_many", items=[{"statement": RULE, "paths": ["a"]}])["results"][0]["id"]
    ada.call("retire_memory", id=saved)
    assert tied_to(ada, "a") == []
    ada.call("restore_memory", id=saved)
    assert tied_to(ada, "a") == [saved]
    service.agent(unique("project:other-")).refused(403, "recall_for_files", scope=scope, files=["a"])


def test_rules_come_first_and_then_the_most_specific(ada):
    lasting = ada.entry("Amounts are whole cents.", paths="**", lasting=True)["id"]
    pinned = ada.entry("Nobody deploys on Fridays.", paths="src/**", pinned=True)["id"]
    globs = ("src/pay/fees.py", "src/pay/**", "src/**", "*.py")
    words = ("Fees round up.", "Stripe is the provider.", "Mira wrote most of this.", "The linter is ruff.")
    rest = [ada.entry(said, paths=glob, lasting=False)["id"] for said, glob in zip(words, globs, strict=True)]
    reply = ada.call("recall_for_files", files=["src/pay/fees.py"])
    assert reply["ids"] == [pinned, lasting, *rest[:3]]
    assert tied_to(ada, "src/pay/fees.py", shown=reply["passages"]) == rest[3:]


def test_paths_are_imported_and_exported(service, ada, scope, tmp_path):
    (tmp_path / "rules.jsonl").write_text(json.dumps({"statement": RULE, "paths": ["db/**", "*.{c,h}"]}))
    (tmp_path / "facts.csv").write_text('subject,predicate,object,paths\nweb,bundler,vite,"web/**, *.ts"\n')
    for name in ("rules.jsonl", "facts.csv"):
        service.deployment.run("import", str(tmp_path / name), "--scope", scope)
    exported = service.deployment.run("export", "--scope", scope).stdout
    lines = [json.loads(line) for line in exported.splitlines()]
    assert [line["paths"] for line in lines if "id" in line] == [["db/**", "*.{c,h}"], ["web/**", "*.ts"]]

    for line in lines:
        if "id" in line:
            exported = exported.replace(line["id"], line["id"][::-1])
    (tmp_path / "export.jsonl").write_text(exported.replace(scope, f"{scope}-copy"))
    service.deployment.run("import", str(tmp_path / "export.jsonl"))
    assert len(tied_to(service.agent(f"{scope}-copy"), "a.h", "a.ts")) == 2


@pytest.mark.parametrize(
    ("client", "tool", "given"),
    [
        ("claude", "NotebookEdit", {"notebook_path": "migrate/002.sql"}),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Update File: a\n*** Move to: migrate/2.sql\n"}),
        ("gemini", "replace", {"file_path": "../db/migrate/001.sql"}),
        ("cursor", "Write", {"file_path": "migrate/002.sql"}),
    ],
)
def test_a_rule_comes_once_at_an_edit_and_decides_nothing(ada, hook_for, checkout, client, tool, given):
    ada.entry(RULE, paths="db/migrate/**")
    hook = hook_for(client)
    event = hook.event(hook.client.edit_event, tool_name=tool, tool_input=given, cwd=str(checkout / "db"))
    answer = hook.send(event)
    if client != "cursor":
        assert list(answer) == ["hookSpecificOutput"]
        answer = answer["hookSpecificOutput"]
        assert answer.pop("hookEventName") == hook.client.edit_event
    (context,) = answer.values()
    assert RULE in context
    assert hook.send(event) is None


def test_a_file_is_found_through_worktrees_and_links_but_not_outside(ada, hook_for, checkout, tmp_path):
    ada.entry(RULE, paths="db/migrate/**")
    git(checkout, "worktree", "add", ".claude/worktrees/fix")
    (tmp_path / "link").symlink_to(checkout)
    (checkout / "current").symlink_to("db/migrate")

    def recalls(file, tool="Edit"):
        hook = hook_for()
        event = hook.event("PreToolUse", tool_name=tool, tool_input={"file_path": str(file)}, cwd=str(checkout))
        return RULE in str(hook.send(event))

    assert recalls(checkout / ".claude/worktrees/fix/db/migrate/001.sql")
    assert recalls(tmp_path / "link/db/migrate/001.sql")
    assert recalls(checkout / "current/001.sql")
    assert not recalls(tmp_path / "db/migrate/001.sql")
    assert not recalls(checkout / "db/migrate/001.sql", tool="Read")


def test_a_memory_that_names_a_file_which_is_gone_says_so(ada, hook_for, checkout, tmp_path):
    git(checkout, "worktree", "add", ".claude/worktrees/fix")
    (checkout / "db/migrate/001.sql").unlink()
    gone = ada.entry("The tables are made in db/migrate/001.sql.", pinned=True)["id"]
    ada.entry("Scripts are in package.json, routes in src/app.ts and the bundle in dist/main.js.", pinned=True)
    ada.entry("We deleted lib/old.py.", paths="docs/*.md", pinned=True)

    def notes(event, folder=checkout, **fields):
        hook = hook_for()
        context = hook.send(hook.event(event, cwd=str(folder), **fields))["hookSpecificOutput"]["additionalContext"]
        return [line for line in context.splitlines() if "gone" in line]

    assert notes("SessionStart") == [f"{gone[:8]} names db/migrate/001.sql, which is gone from this checkout."]
    assert notes("SessionStart", checkout / ".claude/worktrees/fix") == notes("SessionStart", tmp_path) == []
    assert notes("PreToolUse", tool_name="Write", tool_input={"file_path": "db/migrate/001.sql"}) == []
    ada.entry("Keep this in step with lib/routes.py.", paths="*.ts")
    (note,) = notes("PreToolUse", tool_name="Edit", tool_input={"file_path": "web/src/app.ts"})
    assert "lib/routes.py" in note
