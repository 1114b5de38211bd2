"""`pgrecall migrate` on a database that an operator runs."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from pgrecall.database import schema
from pgrecall.database.calls import private_call
from pgrecall.errors import DatabaseUnavailable
from tests.support.deployment import PGRECALL, Deployment, eventually, new_database
from tests.support.next_release import NextRelease
from tests.support.roles import as_role, managed_database, new_role, psql, role_of

INSTALLED = "SELECT * FROM memory_private.installed_sql, memory_private.alembic_version"


@pytest.fixture(scope="module")
def next_release(tmp_path_factory):
    """Has one more revision, view and column."""
    release = NextRelease(tmp_path_factory.mktemp("next"), "CREATE TABLE memory_private.labels (id serial)")
    (release.package / "sql/published/labels.sql").write_text("CREATE OR REPLACE VIEW memory.labels AS TABLE labels;")
    release.edit("sql/manifest.txt", "published/notes.sql", "published/labels.sql\npublished/notes.sql")
    release.edit("sql/published/facts.sql", "\nFROM memory.facts", ", 1 AS added\nFROM memory.facts")
    return lambda deployment: release.on(deployment, embedding="none")


@pytest.fixture
def managed(cluster_url):
    with managed_database(cluster_url) as managed:
        yield managed


def why_unready(service):
    response = service.http.get("/readyz")
    return response.json()["message"] if response.status_code == 503 else None


def test_serve_waits_for_an_operator_to_migrate_and_readyz_says_why(cluster_url):
    with new_role(Deployment(cluster_url)) as role, new_database(cluster_url) as database:
        with as_role(database, role).serve(embedding="none") as service:
            assert "no pgrecall schema yet" in why_unready(service)
            assert database.sql("SELECT to_regnamespace('memory_private')") == [(None,)]
            schema.migrate(database.url)
            assert f"migrate --service-role {role}" in why_unready(service)
            schema.migrate(database.url, service_role=role)
            assert why_unready(service) is None

            # As a release that changed only sql/ would leave it.
            database.sql("UPDATE memory_private.installed_sql SET checksum = 'other', release = '0.0.9'")
            assert "behind" in why_unready(service)
            database.sql("UPDATE memory_private.installed_sql SET release = '10.0.0'")
            assert "newer" in why_unready(service)
        with pytest.raises(DatabaseUnavailable, match="newer than this pgrecall"):
            schema.migrate(database.url)


def test_an_upgrade_keeps_a_users_views_and_grants_and_extends_ours(managed, next_release):
    with managed.analyst("operator") as analyst, next_release(managed.service).serve() as service:
        managed.admin.sql(f"""
            CREATE VIEW public.boats AS SELECT object FROM memory.current_facts;
            CREATE VIEW public.kayaks AS SELECT * FROM memory.search_text('kayak');
            GRANT SELECT ON public.boats, public.kayaks TO {role_of(analyst)};
            REVOKE SELECT ON memory.turns FROM {role_of(analyst)}
        """)
        service.agent().fact("Mira", "boat", "kayak")
        assert "behind" in why_unready(service)
        next_release(managed.admin).run("migrate")
        assert why_unready(service) is None

        assert analyst.sql("SELECT boats.object, kayaks.subject FROM boats, kayaks") == [("kayak", "Mira")]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            analyst.sql("TABLE memory.turns")
        managed.service.sql("INSERT INTO memory_private.labels DEFAULT VALUES")
        assert analyst.sql("SELECT labels.id, added FROM memory.labels, memory.current_facts") == [(1, 1)]

    # A superuser ran it, yet the owner can run the next.
    owners = "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'memory_private'"
    assert managed.admin.sql(owners) == [(role_of(managed.owner),)]
    with pytest.raises(DatabaseUnavailable, match="newer than this pgrecall"):
        schema.migrate(managed.owner.url)


def test_the_printed_script_installs_upgrades_and_repeats_as_migrate_does(deployment, cluster_url, next_release):
    nowhere = Deployment("postgresql:///nothing?host=/nonexistent")
    with new_role(deployment) as role, new_database(cluster_url) as database:
        script = nowhere.run("migrate", "--sql", "--service-role", role).stdout
        for _ in range(2):
            finished = psql(database, script)
            assert (finished.returncode, finished.stdout, finished.stderr) == (0, "", "")
            assert as_role(database, role).sql(INSTALLED) == deployment.sql(INSTALLED)

        assert psql(database, next_release(nowhere).run("migrate", "--sql").stdout).returncode == 0
        assert database.sql("SELECT version_num, (TABLE memory.labels) FROM memory_private.alembic_version") == [
            ("9000", None)
        ]
        assert "newer than this pgrecall" in psql(database, script).stderr


def test_migrators_that_start_together_all_succeed(empty_database):
    ((name,),) = empty_database.sql("SELECT current_database()")
    empty_database.sql(f"ALTER DATABASE {name} SET default_transaction_isolation = 'serializable'")
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"
    with psycopg.connect(empty_database.url) as gate, ExitStack() as processes:
        gate.execute("SELECT pg_advisory_xact_lock(hashtext('pgrecall migrate'))")
        migrators = [
            processes.enter_context(subprocess.Popen([*PGRECALL, "migrate"], env=empty_database.environment()))
            for _ in range(2)
        ]
        try:
            eventually(lambda: empty_database.sql(waiting) == [(2,)])
        finally:
            gate.rollback()
    assert [migrator.returncode for migrator in migrators] == [0, 0]
    assert len(empty_database.sql(INSTALLED)) == 1


def test_a_repeat_waits_for_no_reader_but_repairs_a_dropped_view(deployment):
    with psycopg.connect(deployment.url) as reader:
        reader.execute("TABLE memory.facts")
        schema.migrate(deployment.url)
    deployment.sql("DROP VIEW memory.sessions")
    schema.migrate(deployment.url)
    assert deployment.sql("TABLE memory.sessions") == []


def test_calls_pause_for_a_migration_and_then_go_on(managed):
    done = threading.Event()

    def read(deployment, query):
        with psycopg.connect(deployment.url, autocommit=True) as connection:
            while not done.wait(0.005):
                connection.execute(query)

    service_call = private_call("SELECT memory_private.list_memories(NULL, '*', '{}', false, NULL, 5)").text
    published = ("search_memory('kayak')", "matches('kayak')", "retrieve_memory('Mira')", "sessions")
    with managed.analyst("operator") as analyst, ThreadPoolExecutor(5) as pool:
        readers = [pool.submit(read, analyst, f"SELECT * FROM memory.{source}") for source in published]
        readers.append(pool.submit(read, managed.service, service_call))
        try:
            for _ in range(2):
                managed.owner.sql("UPDATE memory_private.installed_sql SET checksum = 'older'")
                schema.migrate(managed.owner.url)
        finally:
            done.set()
    assert [reader.exception() for reader in readers] == [None] * 5


def test_an_object_built_on_a_private_one_stops_a_migration_and_is_named(deployment):
    deployment.sql("CREATE VIEW public.peek AS SELECT holds FROM memory_private.timeline")
    deployment.sql("UPDATE memory_private.installed_sql SET checksum = 'older'")
    with pytest.raises(DatabaseUnavailable, match=r"changed nothing.*view peek depends on"):
        schema.migrate(deployment.url)
    assert deployment.sql("SELECT * FROM public.peek, memory.facts") == []


def test_a_migration_gives_way_to_an_open_transaction(deployment):
    deployment.sql("UPDATE memory_private.installed_sql SET checksum = 'older'")
    with psycopg.connect(deployment.url) as reader:
        reader.execute("TABLE memory.facts")
        with pytest.raises(DatabaseUnavailable, match=r"changed nothing.*An open transaction"):
            schema.migrate(deployment.url)


def test_a_migration_that_cannot_be_done_says_why_and_changes_nothing(cluster_url):
    def fails(deployment, cause, **options):
        with pytest.raises(DatabaseUnavailable, match=cause):
            schema.migrate(deployment.url, **options)

    with new_role(Deployment(cluster_url)) as role, new_database(cluster_url) as database:
        plain = as_role(database, role)
        fails(plain, "permission denied for database")
        database.sql(f"GRANT CREATE ON DATABASE {database.sql('SELECT current_database()')[0][0]} TO {role}")
        fails(plain, 'create extension "vector".*superuser')
        database.sql("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        fails(plain, f"GRANT USAGE ON SCHEMA extensions TO {role}")
        fails(database, "no database role nobody", service_role="nobody")
        assert database.sql("SELECT to_regnamespace('memory_private')") == [(None,)]
        schema.migrate(database.url)
        fails(plain, "does not own pgrecall's tables")
    with new_database(cluster_url, "TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C' ENCODING 'LATIN1'") as database:
        fails(database, "encoding is LATIN1")
