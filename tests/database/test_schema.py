import subprocess
import sys

from pgrecall.database import schema
from tests.support.deployment import new_database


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
