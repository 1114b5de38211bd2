import subprocess
import sys

from pgrecall.database import schema
from tests.support.deployment import new_database

# Columns, constraints, indexes and enums, whatever their order and the names that Postgres chose for them.
TABLES = """
    WITH ours AS (
        SELECT oid, relname::text FROM pg_class
        WHERE relnamespace = 'memory_private'::regnamespace AND relkind = 'r' AND relname <> 'alembic_version')
    SELECT relname, concat_ws(' ', attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull,
                              attidentity, attstorage, pg_get_expr(adbin, adrelid))
    FROM ours JOIN pg_attribute ON attrelid = ours.oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT relname, pg_get_constraintdef(c.oid) FROM ours JOIN pg_constraint AS c ON conrelid = ours.oid
    UNION ALL
    SELECT relname, pg_get_indexdef(indexrelid) FROM ours JOIN pg_index ON indrelid = ours.oid
    UNION ALL
    SELECT enumtypid::regtype::text, enumlabel FROM pg_enum
"""


def test_schema_sql_shows_the_tables_that_the_revisions_make(deployment, empty_database, request):
    shown = (request.config.rootpath / "sql/schema.sql").read_text("utf-8")
    empty_database.sql(
        f"CREATE EXTENSION vector; CREATE SCHEMA memory_private; SET search_path = memory_private, public; {shown}"
    )
    assert set(empty_database.sql(TABLES)) ^ set(deployment.sql(TABLES)) == set()


def test_the_manifest_lists_every_other_sql_file_once(request):
    folder = request.config.rootpath / "sql"
    listed = [line for line in (folder / "manifest.txt").read_text().splitlines() if line and line[0] != "#"]
    assert sorted([*listed, "schema.sql"]) == sorted(str(file.relative_to(folder)) for file in folder.rglob("*.sql"))


def test_plain_alembic_installs_everything(empty_database, request):
    command = [sys.executable, "-m", "alembic", "upgrade", "head"]
    subprocess.run(command, cwd=request.config.rootpath, env=empty_database.environment(), check=True)
    assert empty_database.sql("SELECT * FROM memory.search_text('kayak')") == []


def test_migrating_again_keeps_what_is_stored(deployment):
    deployment.run("remember", "The kayak is red.", embedding="none")
    deployment.run("migrate")
    assert deployment.sql("SELECT text FROM memory.search_text('kayak')") == [("The kayak is red.",)]


def test_an_outside_database_is_not_migrated_unasked(empty_database):
    assert "pgrecall migrate" in empty_database.run("status", succeeds=False).stderr


def test_words_are_found_whatever_the_databases_locale(cluster_url):
    with new_database(cluster_url, "TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C' ENCODING 'UTF8'") as database:
        schema.migrate(database.url)
        database.run("remember", "Она сказала “Привет”.", embedding="none")
        assert len(database.sql("SELECT * FROM memory.search_text('ПРИВЕТ')")) == 1
