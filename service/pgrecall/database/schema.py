"""Brings a database up to date: Alembic's revisions for tables, then sql/ for views and functions."""

import hashlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import exc, text

from pgrecall.database.engine import Database, blocking_engine, explained_errors
from pgrecall.errors import DatabaseUnavailable

if TYPE_CHECKING:
    from alembic.config import Config
    from alembic.runtime.migration import MigrationContext

_PACKAGE = Path(__file__).parents[1]
# A wheel carries both folders inside the package; a checkout has them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parents[1]
# Each builds on those before it. Within a folder, files apply in the order of their names.
_SQL_FOLDERS = ("base", "access", "history", "indexing", "write", "search", "read")

PREPARE = """
SELECT pg_advisory_xact_lock(hashtext('pgrecall migrate'));
CREATE SCHEMA IF NOT EXISTS memory_private;
"""
_BEFORE_SQL = """
SELECT set_config('search_path', 'memory_private, ' || extnamespace::regnamespace, true)
FROM pg_extension WHERE extname = 'vector';
"""
_AFTER_SQL = """
REVOKE ALL ON ALL ROUTINES IN SCHEMA memory, memory_private FROM PUBLIC;
DELETE FROM memory_private.installed_sql;
INSERT INTO memory_private.installed_sql VALUES ('{checksum}');
"""
_INSTALLED = text(
    "SELECT version_num, (SELECT checksum FROM memory_private.installed_sql) FROM memory_private.alembic_version"
)
_EXISTS = text("SELECT to_regnamespace('memory_private') IS NOT NULL")


def migrate(url: str) -> None:
    # Alembic is slow to import, and most commands never need it.
    from alembic import command, util

    try:
        with explained_errors():
            _require_utf8(url)
            command.upgrade(_config(url), "head")
    except util.CommandError as error:
        raise DatabaseUnavailable(f"The database is newer than this pgrecall. Upgrade pgrecall. ({error})") from error
    except exc.DBAPIError as error:
        raise DatabaseUnavailable(f"The migration failed, and changed nothing: {error.orig}") from error


async def why_outdated(database: Database) -> str | None:
    """What is wrong with the database's schema, if it is not this release's."""
    if not (await database.rows_after_restart(_EXISTS))[0][0]:
        return "The database has no pgrecall schema yet. Run `pgrecall migrate`."
    ((revision, checksum),) = await database.rows(_INSTALLED)
    if revision > head_revision():
        return f"The database's schema ({revision}) is newer than this pgrecall's. Upgrade pgrecall."
    if (revision, checksum) != (head_revision(), _checksum()):
        return "The database's schema is behind this pgrecall's. Run `pgrecall migrate`."
    return None


@cache
def head_revision() -> str:
    """Revisions are numbered, and each file's name begins with its number."""
    return max(file.name[:4] for file in (_ROOT / "migrations" / "versions").glob("[0-9]*.py"))


def apply_sql(migration: "MigrationContext") -> None:
    for script in (_BEFORE_SQL, *_scripts(), _AFTER_SQL.format(checksum=_checksum())):
        run_script(migration, script)


def run_script(migration: "MigrationContext", script: str) -> None:
    """Runs SQL untouched: `%` and `:` are not placeholders."""
    if migration.as_sql or migration.connection is None:
        migration.impl.static_output(script)
    else:
        migration.connection.exec_driver_sql(script, execution_options={"no_parameters": True})


def _require_utf8(url: str) -> None:
    with blocking_engine(url).connect() as connection:
        if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
            raise DatabaseUnavailable(f"The database's encoding is {encoding}. Create one with ENCODING 'UTF8'.")


def _config(url: str) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"url": url})
    config.set_main_option("script_location", str(_ROOT / "migrations").replace("%", "%%"))
    return config


def _scripts() -> list[str]:
    files = (file for folder in _SQL_FOLDERS for file in sorted((_ROOT / "sql" / folder).glob("*.sql")))
    return [file.read_text("utf-8") for file in files]


@cache
def _checksum() -> str:
    return hashlib.sha256("".join(_scripts()).encode()).hexdigest()
