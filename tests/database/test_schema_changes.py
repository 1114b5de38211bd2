"""The edits that common changes take, made in a copy and migrated under a user's own objects."""

import json

from tests.support.client import ids
from tests.support.next_release import NextRelease

OWN_VIEW = "CREATE VIEW public.own AS SELECT hit.* FROM memory.notes, memory.search_text(notes.text) AS hit"


def test_a_column_with_a_filter_a_weight_and_a_field_take_a_few_edits(deployment, migrated_database, tmp_path):
    release = NextRelease(
        tmp_path, "ALTER TABLE memory_private.memories ADD priority integer, ALTER erased_at TYPE timestamptz(6)"
    )
    argument = "    priority: int | None = None\n"
    # The column: saved by every write, read, exported and imported.
    release.edit("operations/contract/writes.py", "    request_id:", f"{argument}    request_id:")
    release.edit("operations/contract/stored.py", "    via:", f"{argument}    via:")
    release.edit("operations/import_snapshot.py", "    via:", f"{argument}    via:")
    release.edit("sql/timeline/details.sql", "m.saved_at,", "m.saved_at, m.priority,")
    release.edit("sql/read/export.sql", "'at', m.at,", "'at', m.at, 'priority', m.priority,")
    # The filter.
    release.edit("operations/contract/filters.py", "    kind:", f"{argument}    kind:")
    release.edit("operations/contract/filters.py", '"kinds":', '"priority": self.priority, "kinds":')
    release.edit("sql/search/filters.sql", "since date,", "priority integer, since date,")
    release.edit(
        "sql/search/filters.sql",
        "AND passes_filters(passage, filters)",
        "AND passes_filters(passage, filters)"
        " AND (filters.priority IS NULL OR (memory_at_once(passage)).priority = filters.priority)",
    )
    release.edit(
        "sql/search/filters.sql",
        "CREATE FUNCTION is_historical",
        "CREATE FUNCTION memory_at_once(p passages) RETURNS memories STABLE"
        " RETURN (SELECT m FROM memory_at(p.scope_id, p.memory_id) AS m);\nCREATE FUNCTION is_historical",
    )
    # A weight in the middle of the list, and a field of a published type.
    release.edit("sql/search/weights.sql", "50 AS pool_size,", "1 AS another, 50 AS pool_size,")
    release.edit("sql/published/search.sql", "relevant boolean\n", "relevant boolean, is_best_note boolean\n")

    deployment.run("remember", "An old kayak.", embedding="none")
    deployment.sql(OWN_VIEW)
    upgraded = release.on(deployment, embedding="none")
    upgraded.run("migrate")
    assert deployment.sql("SELECT text FROM public.own") == [("An old kayak.",)]
    assert deployment.sql("SELECT is_best_note FROM memory.search_memory('kayak')") == [(True,)]

    with upgraded.serve() as service:
        ada = service.agent()
        urgent = [ada.entry("A kayak leaks.", priority=1), ada.note("kayak.md", "Mend the kayak.", priority=1)]
        assert set(ids(ada.word_hits("kayak", priority=1))) == set(ids(urgent))
        assert ada.call("read_memory", id=urgent[1]["id"])["priority"] == 1
    assert len(deployment.sql("""SELECT id FROM memory.search('kayak', options => '{"priority": 1}')""")) == 2

    upgraded.run("export", tmp_path / "all.jsonl")
    with migrated_database() as empty:
        copy = release.on(empty, embedding="none")
        copy.run("migrate")
        copy.run("import", tmp_path / "all.jsonl")
        assert [json.loads(line).get("priority") for line in copy.run("export").stdout.splitlines()].count(1) == 2


def test_a_published_types_field_cannot_be_changed_silently(deployment, tmp_path):
    release = NextRelease(tmp_path, "SELECT 1")
    release.edit("sql/published/search.sql", "hit integer,", "hit bigint,")
    assert "hit integer cannot change" in release.on(deployment).run("migrate", succeeds=False).stderr
