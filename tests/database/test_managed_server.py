"""A database with no superuser, pgvector in the schema `extensions`, and a service whose role owns nothing."""

import re
import subprocess
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pgrecall.database import schema
from tests.support.client import Client, ids
from tests.support.deployment import Deployment, eventually, new_database, unique
from tests.support.fake_embeddings import FakeEmbeddings
from tests.support.roles import as_role, managed_database, new_role, postgres_program, psql, role_of
from tests.support.story import questions, story_agents, tell_story

DOCS = Path(__file__).parents[2] / "docs"
GRAPHS = "SELECT indexname FROM pg_indexes WHERE indexdef LIKE '%USING hnsw%'"
# Just enough passages for a graph. Embedding them would take a while, so each gets one of the story's vectors,
# and none is read for what is lasting.
FILL = """
    SET LOCAL search_path = memory_private;
    SELECT save_conversation('operator', 'project:large', jsonb_build_object('path', 'chat', 'turns', jsonb_agg(
        jsonb_build_object('speaker', 'Sam', 'text', 'parcel', 'session_date', date '2025-01-01' + n / 20,
        'passages', '[{"text": "parcel"}]'::jsonb))))
    FROM generate_series(0, 5000) AS n;
    UPDATE jobs SET due_at = now() + '1 day'
    WHERE kind = 'lasting' AND scope_id = (SELECT id FROM scopes WHERE name = 'project:large');
    WITH jobs AS (DELETE FROM pending_embeddings RETURNING *),
         known AS (SELECT array_agg(embedding) AS vectors FROM embeddings)
    INSERT INTO embeddings (scope_id, model_id, group_id, position, partition, embedding)
    SELECT scope_id, model_id, group_id, position, 'notes', vectors[1 + id % 10] FROM jobs, known
"""


@pytest.fixture(scope="module")
def managed(cluster_url):
    with managed_database(cluster_url) as managed:
        yield managed


@pytest.fixture(scope="module")
def api(managed):
    with managed.service.serve() as service:
        yield service
        assert "Unexpected" not in service.output() and "denied" not in service.output(), service.output()


@pytest.fixture(scope="module")
def writers(api):
    return story_agents(api, "project:acme")


@pytest.fixture(scope="module")
def story(writers):
    return tell_story(*writers)


@pytest.fixture(scope="module")
def graph(managed, api, story):
    """A scope that was large enough for an HNSW graph, and was then emptied and given one entry."""
    managed.service.sql(FILL)
    eventually(lambda: managed.service.sql("SELECT 1 FROM memory.index_health WHERE in_graph > 0"))
    large = api.agent("project:large", admin=True)
    assert large.hits("dog destroyed furniture", top_k=1)[0]["reason"] == "semantic"
    assert large.call("erase_scope")["counts"]["turns"] == 5001
    large.entry("The zeppelin leaves at noon.")
    eventually(lambda: managed.service.sql("SELECT 1 FROM memory.index_health WHERE in_graph = 1"))
    return large


def test_it_writes_searches_and_erases(managed, writers, story):
    assert ids(writers[0].hits("pup gnawed couch", top_k=1)) == [story["puppy"]]
    assert managed.service.sql("SELECT 1 FROM memory_private.entries WHERE statement LIKE '%swordfish%'") == []


def test_the_services_role_can_change_no_definition(managed):
    owned = "SELECT * FROM pg_shdepend WHERE deptype = 'o' AND refobjid = current_user::regrole"
    assert managed.service.sql(owned) == []
    for statement in (
        "DROP VIEW memory.sessions",
        "TRUNCATE memory_private.changes",
        "CREATE TABLE memory_private.mine ()",
        "DELETE FROM memory_private.installed_sql",
        "DELETE FROM memory_private.analysts",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            managed.service.sql(statement)


def test_the_roles_recipe_works_for_an_administrator_who_is_no_superuser(cluster_url):
    cluster, name = Deployment(cluster_url), unique("recipe")
    page = (DOCS / "operating.md").read_text("utf-8").replace("pgrecall_", f"{name}_")
    recipe, removal = (block.replace(" pgrecall", f" {name}") for block in re.findall(r"```sql\n(.*?)```", page, re.S))
    # A provider lets its administrator install pgvector. Plain Postgres lets only a superuser.
    recipe, extension = recipe.split(f"\\connect {name}")
    superuser = Deployment(make_conninfo(cluster_url, dbname=name))
    with new_role(cluster, "CREATEROLE CREATEDB") as admin:
        password = conninfo_to_dict(as_role(cluster, admin).url)["password"]
        try:
            assert psql(cluster, recipe.replace("…", password), admin).stderr == ""
            superuser.sql(extension)
            schema.migrate(as_role(superuser, f"{name}_owner").url, service_role=f"{name}_service")
            service, agents = as_role(superuser, f"{name}_service"), "SELECT FROM memory_private.agents"
            assert service.sql(f"SELECT EXISTS ({agents})") == [(True,)]
            assert psql(superuser, removal, admin).returncode == 0
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                service.sql(agents)
        finally:
            cluster.sql(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
            cluster.sql(f"DROP ROLE IF EXISTS {name}_owner, {name}_service")


def test_an_application_dumps_its_own_part_of_a_shared_database_by_the_documented_flags(managed):
    (flags,) = re.findall(r"pg_dump (.*) --file app.dump", (DOCS / "operating.md").read_text("utf-8"))
    with new_role(managed.admin) as role:
        managed.admin.sql(f"CREATE SCHEMA shop AUTHORIZATION {role}")
        application = as_role(managed.admin, role)
        application.sql("CREATE TABLE shop.orders AS SELECT 'one kayak' AS item")
        command = [postgres_program(managed.admin, "pg_dump"), application.url]
        assert "permission denied" in subprocess.run(command, capture_output=True, text=True).stderr
        dump = subprocess.run([*command, *flags.split()], capture_output=True, text=True, check=True).stdout
    assert "one kayak" in dump and "memory" not in dump


def test_a_large_scope_gets_its_graph(managed, graph):
    assert len(managed.service.sql(GRAPHS)) == 1
    assert "zeppelin" in graph.hits("airship departure time")[0]["text"]


def test_a_restored_dump_gives_the_same_answers_and_access(cluster_url, managed, writers, story, graph, tmp_path):
    ada, dump = writers[0], tmp_path / "memory.dump"
    cursor = ada.call("whats_new", limit=5)["nextCursor"]
    asked = [*questions(story), ("whats_new", {"cursor": cursor})]
    with managed.analyst("ada") as analyst, new_database(cluster_url) as copy:
        pg_dump, pg_restore = (postgres_program(copy, name) for name in ("pg_dump", "pg_restore"))
        subprocess.run([pg_dump, "--format=custom", "--file", dump, managed.admin.url], check=True)
        subprocess.run([pg_restore, "--single-transaction", "--dbname", copy.url, dump], check=True)

        with as_role(copy, role_of(managed.service)).serve() as restored:
            assert restored.http.get("/readyz").status_code == 200
            again = Client(restored.http, ada.name, ada.key, ada.scope)
            for operation, arguments in asked:
                assert again.call(operation, **arguments) == ada.call(operation, **arguments), operation
            end = ada.call("whats_new", cursor="now")["nextCursor"]
            later = again.entry("Saved after the restore.")
            assert (ids(again.call("whats_new", cursor=end)["changes"]), later["indexed"]) == ([later["id"]], True)

        assert copy.sql(GRAPHS) == managed.admin.sql(GRAPHS)
        facts = "SELECT * FROM memory.facts ORDER BY id"
        assert as_role(copy, role_of(analyst)).sql(facts) == analyst.sql(facts) != []
        schema.migrate(as_role(copy, role_of(managed.owner)).url)


def test_reindex_switches_the_model_and_drops_the_old_graph(managed, writers, story, graph):
    with FakeEmbeddings() as provider:
        managed.service.run("reindex", "--model", "blue-512", "--base-url", f"{provider.origin}/v1")
        assert writers[0].call("memory_status")["model"] == "blue-512"
        assert ids(writers[0].hits("pup gnawed couch", top_k=1)) == [story["puppy"]]
    managed.admin.sql("UPDATE memory_private.models SET state_since = state_since - interval '1 hour'")
    eventually(lambda: managed.service.sql("SELECT count(*) FROM memory_private.models") == [(1,)])
    assert managed.service.sql(GRAPHS) == []
