"""This release opens each recorded release's database, and answers as that one did."""

import json
import lzma
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from pgrecall.database import schema, scripts
from tests.releases.record import RETRY
from tests.support.client import Client, ids
from tests.support.deployment import Deployment, eventually, new_database
from tests.support.observing import blocked_by
from tests.support.postings import mismatched_terms
from tests.support.recount import miscounted
from tests.support.roles import as_role, new_role

RELEASES = sorted(answers.parent for answers in Path(__file__).parent.glob("*/answers.json"))
# Ranking may be tuned, but what was the best hit must still be found.
RANKED = ("search_memory", "search_text")
# An index is compared by its definition, as its own columns keep their old names after a rename.
SHAPE = """
    SELECT attrelid::regclass::text, attname::text, format_type(atttypid, atttypmod)
    FROM pg_attribute JOIN pg_class AS c ON c.oid = attrelid
    WHERE relnamespace::regnamespace::text LIKE 'memory%' AND relkind <> 'i' AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT indexname::text, NULL, indexdef FROM pg_indexes WHERE schemaname LIKE 'memory%'
    UNION ALL
    SELECT oid::regprocedure::text, NULL, NULL FROM pg_proc WHERE pronamespace::regnamespace::text LIKE 'memory%'
"""


# What users build on the published schema, of each sort that Postgres binds or resolves differently.
OWN_OBJECTS = """
    CREATE SCHEMA own;
    CREATE VIEW own.notes AS SELECT * FROM memory.notes;
    CREATE VIEW own.ferries AS SELECT * FROM memory.search_text('ferry', '*');
    CREATE VIEW own.kayaks AS SELECT * FROM memory.search_memory('kayak', scope => '*', top_k => 3);
    CREATE MATERIALIZED VIEW own.sessions AS SELECT * FROM memory.sessions;
    CREATE TABLE own.kept_hits (line memory.hit_line);
    CREATE FUNCTION own.bound(words text) RETURNS SETOF memory.hit_line
        BEGIN ATOMIC SELECT * FROM memory.search_text(words, '*'); END;
    CREATE FUNCTION own.late(who text) RETURNS SETOF memory.fact_value LANGUAGE plpgsql
        AS $$ BEGIN RETURN QUERY SELECT * FROM memory.retrieve_memory(who, NULL, '*'); END $$;
    INSERT INTO own.kept_hits SELECT line FROM own.bound('ferry') AS line;
    GRANT USAGE ON SCHEMA own TO PUBLIC;
    GRANT SELECT ON ALL TABLES IN SCHEMA own TO PUBLIC
"""
OWN_SOURCES = ("notes", "ferries", "kayaks", "bound('kayak')", "late('Mira')")
GRANTS = """
    SELECT schema::regnamespace || '.' || name, grantee::regrole::text, privilege_type, is_grantable
    FROM (SELECT relnamespace, relname, relacl FROM pg_class
          UNION ALL SELECT pronamespace, proname, proacl FROM pg_proc) AS objects (schema, name, acl), aclexplode(acl)
    WHERE schema::regnamespace::text LIKE 'memory%' AND grantee <> current_user::regrole
"""
NAMES = """
    SELECT relnamespace::regnamespace || '.' || relname FROM pg_class
    UNION SELECT pronamespace::regnamespace || '.' || proname FROM pg_proc
"""


def restore(release, database):
    database.sql(lzma.decompress((release / "database.sql.xz").read_bytes()).decode())


def as_before(now, then):
    """A reply without the keys that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_before(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_before, now, then))
    return now


def statements(briefing):
    hits = [hit for hit in briefing["facts"] + briefing["memories"] if hit["kind"] != "conversation"]
    return {hit["id"]: hit | {"reason": None, "notePath": None} for hit in hits}


def best(reply):
    return max(reply["hits"], key=lambda hit: hit["score"])


def test_this_release_is_recorded():
    assert scripts.release() in [release.name for release in RELEASES], "Run python -m tests.releases.record"


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_releases_database_opens_and_answers_as_it_did(cluster_url, deployment, release):
    recorded = json.loads((release / "answers.json").read_text("utf-8"))
    with new_database(cluster_url) as old:
        restore(release, old)
        schema.migrate(old.url)
        assert set(old.sql(SHAPE)) == set(deployment.sql(SHAPE))
        assert old.sql("TABLE public.storage") == [("heron garage",)]
        assert miscounted(old) == mismatched_terms(old) == []

        with old.serve() as service:
            ada = Client(service.http, "ada", recorded["key"], recorded["scope"])
            for operation, sent, then in recorded["calls"]:
                now = ada.call(operation, **sent)
                if operation == "whats_new":  # A cursor is opaque. That the recorded one is taken is checked below.
                    del then["nextCursor"]
                if operation in RANKED:
                    assert best(then)["id"] in ids(now["hits"]), (operation, sent)
                elif operation == "get_context":  # It has since gained conversations, and what is lasting leads.
                    assert as_before(statements(now), statements(then)) == statements(then)
                else:
                    assert as_before(now, then) == then, (operation, sent)

            assert ada.call("remember", **RETRY)["id"] == recorded["ids"]["retry"]
            moved = ada.fact("MIRA", "kayak_storage", "attic")
            assert (moved["closed"], moved["indexed"]) == ("heron garage", True)
            assert ids(ada.call("whats_new", cursor=recorded["cursor"])["changes"]) == [moved["id"]]
            ada.call("erase_scope")
        assert miscounted(old) == []
        assert old.sql("SELECT count(*) FROM memory_private.posting_blocks") == [(0,)]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_users_objects_grants_and_revocations_survive_an_upgrade(cluster_url, release):
    cluster = Deployment(cluster_url)
    with new_role(cluster) as dana, new_role(cluster) as service, new_database(cluster_url) as old:
        restore(release, old)
        old.sql(f"""
            REVOKE ALL ON ALL ROUTINES IN SCHEMA memory, memory_private FROM PUBLIC;
            CALL memory_private.admit_service('{service}');
            SELECT memory_private.add_analyst('{dana}', 'ada');
            REVOKE EXECUTE ON FUNCTION memory_private.erase_scope FROM {service};
            REVOKE SELECT ON memory.changes FROM {dana};
            GRANT SELECT ON memory.facts, memory_private.agent_rights TO {dana} WITH GRANT OPTION;
            {OWN_OBJECTS}
        """)

        def answers():
            return [as_role(old, dana).sql(f"SELECT id FROM own.{source} ORDER BY id") for source in OWN_SOURCES]

        before, grants, names = answers(), set(old.sql(GRANTS)), set(old.sql(NAMES))
        schema.migrate(old.url)
        assert answers() == before and all(before)
        assert as_role(old, dana).sql("TABLE memory.open_pairs") == old.sql("TABLE memory.open_pairs")
        old.sql("REFRESH MATERIALIZED VIEW own.sessions")
        assert old.sql("SELECT (line).id FROM own.kept_hits") == old.sql("SELECT id FROM own.bound('ferry')")
        names &= set(old.sql(NAMES))
        assert {grant for grant in grants ^ set(old.sql(GRANTS)) if grant[:1] in names} == set()

        with as_role(old, service).serve() as running:
            assert running.agent("project:acme").hits("kayak")


def test_an_upgrade_does_not_deadlock_with_an_indexers_batch(cluster_url):
    with new_database(cluster_url) as old, ThreadPoolExecutor(1) as pool:
        restore(Path(__file__).parent / "0.1.0", old)
        with psycopg.connect(old.url) as indexer:
            indexer.execute("UPDATE memory_private.pending_embeddings SET due_at = now()")
            migration = pool.submit(schema.migrate, old.url)
            eventually(lambda: migration.done() or blocked_by(indexer))
            indexer.execute("SELECT FROM memory_private.passages, memory_private.embeddings LIMIT 1")
        migration.result()
        assert old.sql("TABLE memory_private.alembic_version") == [(scripts.head_revision(),)]


def test_every_job_of_0_2_0_keeps_its_progress(cluster_url):
    queue = """
        SET search_path = memory_private;
        TRUNCATE pending_comparisons, similar_pairs, distillations, text_rebuilds;
        INSERT INTO pending_comparisons VALUES ({scope}, {older}, false), ({scope}, {newer}, true);
        INSERT INTO similar_pairs VALUES ({scope}, {newer}, {older}, 1, '2999-01-01', 2, 1),
                                         ({scope}, {older}, {newer}, 1, NULL, 1, 0);
        INSERT INTO distillations VALUES ({scope}, {chat}, {first_turn}, '2999-01-01', 3, 2, 1);
        INSERT INTO text_rebuilds VALUES ({scope}, {older}, {newer})
    """
    with new_database(cluster_url) as old:
        restore(Path(__file__).parent / "0.2.0", old)
        ((scope, chat, first_turn, last_turn),) = old.sql(
            "SELECT scope_id, series_id, min(id), max(id) FROM memory_private.memories"
            " WHERE kind = 'turn' GROUP BY 1, 2 ORDER BY count(*) DESC LIMIT 1"
        )
        ((older, newer),) = old.sql("SELECT min(id), max(id) FROM memory_private.entries WHERE scope_id = %s", [scope])
        old.sql(queue.format(scope=scope, older=older, newer=newer, chat=chat, first_turn=first_turn))
        schema.migrate(old.url)
        jobs = old.sql(
            "SELECT kind, memory_id, other_id, due_at > now(), done_through, last_id, attempts, bad_answers, given_up"
            " FROM memory_private.jobs WHERE kind <> 'rebuild_text'"
            " AND (kind NOT IN ('compare', 'lasting') OR memory_id IN (%s, %s)) ORDER BY 1, 2",
            [older, newer],
        )
        assert jobs == [
            ("classify", older, newer, False, 0, 0, 0, 0, 0),
            ("classify", newer, older, False, 0, 0, 0, 0, 0),
            ("compare", older, 0, False, 0, 0, 0, 0, 0),
            ("compare", newer, 0, None, 0, 0, 0, 0, 0),
            ("distil", chat, 0, True, first_turn, last_turn, 3, 2, 1),
            ("lasting", older, 0, False, 0, 0, 0, 0, 0),
            ("lasting", newer, 0, False, 0, 0, 0, 0, 0),
        ]
        assert old.sql("SELECT memory_private.text_rebuild_backlog() > 0") == [(True,)]


def test_the_text_rebuild_gives_the_turns_of_0_1_0_their_voice(cluster_url):
    turns = "SELECT text, voice::text, has_name FROM memory_private.passages WHERE kind = 'turn'"
    with new_database(cluster_url) as old:
        restore(Path(__file__).parent / "0.1.0", old)
        schema.migrate(old.url)
        assert {row[1:] for row in old.sql(turns)} == {(None, None)}
        with old.serve(embedding="none"):
            eventually(lambda: not old.sql("SELECT 1 FROM memory.scopes WHERE rebuilding"))
        assert set(old.sql(turns)) >= {
            ("I bought the heron kayak yesterday.", "reports", False),
            ("Is the heron one red?", "asks", False),
            ("The heron paddle cracked.", None, False),
        }


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_an_upgrade_can_use_the_indexes_that_it_makes(cluster_url, release):
    with new_database(cluster_url) as old:
        restore(release, old)
        old.run("migrate")
        assert old.sql("SELECT indexrelid::regclass::text FROM pg_index WHERE indcheckxmin") == []


def test_paths_in_what_was_already_stored_count(cluster_url):
    with new_database(cluster_url) as old:
        restore(RELEASES[-1], old)
        old.sql("UPDATE memory_private.entries SET statement = 'Keep src/app.py thin.'")
        schema.migrate(old.url)
        found = "SELECT DISTINCT text FROM memory_private.recall_for_files('operator', '*', '{src/app.py}', '{}', 1)"
        assert ("Keep src/app.py thin.",) in old.sql(found)
