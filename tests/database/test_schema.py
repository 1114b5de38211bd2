import subprocess
import sys

from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from pgrecall.database import schema, tables
from pgrecall.database.engine import blocking_engine
from tests.support.deployment import new_database


def test_the_metadata_describes_the_migrated_tables(deployment):
    options = {
        "include_schemas": True,
        "version_table_schema": tables.SCHEMA,
        "include_name": lambda name, kind, _: kind != "schema" or name == tables.SCHEMA,
    }
    with blocking_engine(deployment.url).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata) == []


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
