"""What an earlier release imported is known to this one, after an upgrade and after loading that release's export."""

import json
from pathlib import Path

import pytest
from psycopg.types.json import Jsonb

from pgrecall.database import schema
from pgrecall.transfer.items import Refs
from tests.releases.test_upgrades import restore
from tests.support.deployment import new_database
from tests.support.reports import counts
from tests.transfer.conftest import pgrecall, write  # noqa: F401

# ruff: noqa: F811

SCOPE = "project:vault"
# 0.1.0 calls the session date `day`.
DAY = {"session_date": "2026-01-01", "day": "2026-01-01", "passages": []}
TURNS = [("User", "Which kayak?"), ("Assistant", "Red.")]
FILES = {
    "edited.md": "Second.",
    "taken.md": "Ours.",
    "pruned.md": "Back again.",
    "chat.md": "".join(f"**{speaker}:** {text}\n\n" for speaker, text in TURNS),
    "facts.csv": "subject,predicate,object,at\nIda,city,Riga,\nIda,city,Oslo,\nIda,boat,kayak,2026-01-01\n",
    "mem0.jsonl": [{"id": "m1", "memory": "Likes coffee"}],
}


def note(path, markdown):
    return {"path": path, "markdown": markdown, "title": path, "passages": []}


def fact(predicate, value, **more):
    return {"subject": "Ida", "predicate": predicate, "object": value, **DAY, **more}


class Release:
    """Calls an old database's own functions, with what its service would have sent."""

    def __init__(self, database, folder):
        self.database, self.origin = database, folder.resolve().as_uri()

    def call(self, function, *arguments):
        sent = [Jsonb(each) if isinstance(each, dict) else each for each in arguments]
        return self.database.sql(f"SELECT memory_private.{function}({', '.join(['%s'] * len(sent))})", sent)[0][0]

    def imports(self, *records, origin=None):
        for record in records:
            self.call("import_record", "operator", SCOPE, origin or self.origin, record, False)

    def export(self):
        lines = [line for (line,) in self.database.sql("SELECT memory_private.export_lines('operator', %s)", [SCOPE])]
        return [*lines, {"kind": "end", "lines": len(lines) - 1}]


def import_and_change(old, name):
    refs = Refs()
    turns = [{"speaker": who, "text": text, "ref": refs.of(who, text), **DAY} for who, text in TURNS]
    old.imports(note("edited.md", "First."), note("edited.md", "Second."), note("taken.md", "Ours."))
    old.imports(note("pruned.md", "Back again."), {"path": "chat.md", "title": "chat", "turns": turns})
    values = (fact("city", "Riga"), fact("city", "Oslo"), fact("boat", "kayak", at="2026-01-01T00:00Z"))
    old.imports(*values, origin=f"{old.origin}/facts.csv")
    old.imports({"statement": "Likes tea", **DAY}, {"statement": "Likes coffee", **DAY}, origin="mem0:m1")
    old.call("prune_path", "operator", SCOPE, old.origin, "pruned.md")
    old.imports(note("found.md", "Another's."), origin="elsewhere")
    old.imports(note("found.md", "Another's."))

    later = (note("taken.md", "Theirs."), fact("city", "Porto"), fact("boat", "canoe", at="2026-01-01T00:00Z"))
    old.imports(*later, origin="elsewhere")
    if name != "0.1.0":  # Which kept no record of what it found already there.
        old.imports(note("found.md", "Another's, edited."), origin="elsewhere")


@pytest.mark.parametrize("way", ["upgrade", "export"])
@pytest.mark.parametrize("name", ["0.1.0", "0.2.0"])
def test_a_folder_is_unchanged_and_is_still_pruned(cluster_url, deployment, pgrecall, write, tmp_path, name, way):
    folder = tmp_path / "vault"
    files = [write(f"vault/{path}", text) for path, text in (FILES | {"found.md": "Another's."}).items()]
    with new_database(cluster_url) as database:
        restore(Path(__file__).parent / name, database)
        old = Release(database, folder)
        import_and_change(old, name)
        if way == "upgrade":
            schema.migrate(database.url)
        else:
            pgrecall("import", write("old.jsonl", old.export()), database_url=deployment.url)
        url = (database if way == "upgrade" else deployment).url

        def load(*flags):
            return pgrecall("import", folder, "--scope", SCOPE, *flags, database_url=url)

        # 0.1.0 did not record that this folder gave found.md too, so it is now saved beside the other folder's.
        beside = ["found.md~2"] if name == "0.1.0" else []
        assert counts(load("--prune")) == {"added": 1 + len(beside), "unchanged": 8 - len(beside)}
        write("vault/mem0.jsonl", json.dumps({"id": "m1", "memory": "Likes tea"}))
        for file in files:
            if file.suffix == ".md":
                file.unlink()
        report = load("--prune")
        assert (report["pruned"], report["updated"]) == (["chat.md", "edited.md", *beside, "pruned.md"], 1)


def test_an_upgrade_remembers_that_a_file_last_said_something_now_erased(cluster_url, pgrecall, write, tmp_path):
    with new_database(cluster_url) as database:
        restore(Path(__file__).parent / "0.2.0", database)
        old = Release(database, tmp_path)
        old.imports(note("a.md", "The pier."), note("a.md", "A password."))
        secret = old.export()[-2]["id"]
        old.call("save_note", "operator", SCOPE, note("a.md", "Redacted."))
        old.call("erase_memory", "operator", secret, False, None)
        schema.migrate(database.url)
        report = pgrecall("import", write("a.md", "The pier."), "--scope", SCOPE, database_url=database.url)
        assert counts(report) == {"updated": 1}
