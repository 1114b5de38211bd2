"""Brings a database up to date: Alembic's revisions for tables, then sql/ for views and functions."""

from io import StringIO
from typing import TYPE_CHECKING, Any

import psycopg
from sqlalchemy import exc, text

from pgrecall.database import scripts
from pgrecall.database.engine import Database, explained_errors
from pgrecall.errors import DatabaseUnavailable, InvalidArgument

# Alembic is slow to import, and most commands never need it.
if TYPE_CHECKING:
    from alembic.config import Config
    from alembic.runtime.migration import MigrationContext

# It reads only the catalogue, so any role can ask.
_REACH = text("""
    SELECT current_user, has_schema_privilege(relnamespace, 'USAGE') FROM pg_class
    WHERE relnamespace = to_regnamespace('memory_private') AND relname = 'installed_sql'
""")
_INSTALLED = text("""
    SELECT (SELECT coalesce(max(version_num), '') FROM memory_private.alembic_version), max(checksum), max(release)
    FROM memory_private.installed_sql
""")

_MIGRATE = "pgrecall migrate"
_ADVICE: dict[type, str] = {
    psycopg.errors.LockNotAvailable: "An open transaction or a dump is using pgrecall. Try again when it has ended.",
    psycopg.errors.DeadlockDetected: "Try again.",
    psycopg.errors.DependentObjectsStillExist: "Drop that object, or build it on the schema memory instead.",
}
_IF_DUE = """\
DO $if_due$ BEGIN IF {condition} THEN EXECUTE $revision$

{statements}$revision$; END IF; END $if_due$;
"""


def role_name(name: str) -> str:
    # Postgres would cut a longer name short, and might then find another role.
    if not (name.isprintable() and 1 <= len(name.encode()) <= 63):
        raise InvalidArgument("A database role's name is 1-63 bytes of printable text.")
    return name


def migrate(url: str, service_role: str | None = None) -> None:
    from alembic import command, util

    try:
        with explained_errors():
            try:
                command.upgrade(_config(url=url, service_role=service_role), "head")
            except exc.DBAPIError as error:
                if isinstance(cause := error.orig, psycopg.Error) and cause.diag.message_primary:
                    raise DatabaseUnavailable(_why_it_failed(cause)) from error
                raise
    except util.CommandError as error:
        raise DatabaseUnavailable(f"The database is not at a revision that this pgrecall knows. ({error})") from error


def migration_script(service_role: str | None = None) -> str:
    """What `migrate` does, for a database at any revision or none. Making it needs no connection."""
    from alembic import command
    from alembic.script import ScriptDirectory

    steps = []
    for revision in reversed(list(ScriptDirectory.from_config(_config()).walk_revisions())):
        config, previous = _config(revisions_only=True), revision.down_revision
        config.output_buffer = statements = StringIO()
        command.upgrade(config, f"{previous or 'base'}:{revision.revision}", sql=True)
        condition = (
            f"(SELECT version_num FROM memory_private.alembic_version) = '{previous}'"
            if previous
            else "to_regclass('memory_private.alembic_version') IS NULL"
        )
        steps.append(_IF_DUE.format(condition=condition, statements=statements.getvalue()))
    body = [scripts.before(), scripts.teardown(), *steps, scripts.views_and_functions(), scripts.after(service_role)]
    return "\n".join(["SET client_encoding = 'UTF8';\nBEGIN;", *body, "COMMIT;\n"])


async def why_outdated(database: Database) -> DatabaseUnavailable | None:
    """What is wrong with the database's schema, if it is not this release's."""
    if not (found := await database.rows_after_restart(_REACH)):
        return DatabaseUnavailable("The database has no pgrecall schema yet. Run `pgrecall migrate`.", hint=_MIGRATE)
    ((role, may_use),) = found
    if not may_use:
        command = f"{_MIGRATE} --service-role {role}"
        message = f"The database role {role} has no rights to pgrecall's tables. As their owner, run `{command}`."
        return DatabaseUnavailable(message, hint=command)
    ((revision, checksum, release),) = await database.rows(_INSTALLED)
    if revision > scripts.head_revision() or _numbers(release or "0") > _numbers(scripts.release()):
        return DatabaseUnavailable(
            f"The database's schema is newer than this pgrecall's ({scripts.release()}). Upgrade pgrecall."
        )
    if (revision, checksum) != (scripts.head_revision(), scripts.checksum()):
        return DatabaseUnavailable(
            "The database's schema is behind this pgrecall's. Run `pgrecall migrate`.", hint=_MIGRATE
        )
    return None


def run_script(migration: "MigrationContext", script: str) -> None:
    """Runs SQL untouched: `%` and `:` are not placeholders."""
    if migration.as_sql or migration.connection is None:
        migration.impl.static_output(script)
    else:
        migration.connection.exec_driver_sql(script, execution_options={"no_parameters": True})


def _why_it_failed(cause: psycopg.Error) -> str:
    # A refusal's detail is JSON for the API. Postgres's own names the objects that stand in the way.
    detail = None if (cause.sqlstate or "").startswith("PR") else cause.diag.message_detail
    parts = (cause.diag.message_primary, detail, _ADVICE.get(type(cause), cause.diag.message_hint))
    return "The migration changed nothing: " + " ".join(f"{part.rstrip('.')}." for part in parts if part)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in release.split(".")]


def _config(**attributes: Any) -> "Config":
    from alembic.config import Config

    config = Config(attributes=attributes)
    config.set_main_option("script_location", str(scripts.MIGRATIONS).replace("%", "%%"))
    return config
