"""Runs the revisions and then applies sql/, in one transaction, one migrator at a time."""

from alembic import context
from alembic.runtime.migration import MigrationContext
from sqlalchemy import Connection, text

from pgrecall.database import schema, scripts
from pgrecall.database.engine import blocking_engine, database_url
from pgrecall.settings import load_settings

_HAS_TABLES = text("SELECT to_regclass('memory_private.installed_sql') IS NOT NULL")
_IS_CURRENT = text("""
    SELECT EXISTS (SELECT FROM memory_private.installed_sql, memory_private.alembic_version
                   WHERE (version_num, checksum) = (:revision, :checksum)
                     AND definitions = memory_private.definitions_digest())
""")


def configure(connection: Connection | None) -> MigrationContext:
    context.configure(
        connection=connection,
        dialect_name="postgresql",
        dialect_opts={"paramstyle": "named"},
        literal_binds=connection is None,
        version_table_schema="memory_private",
        transactional_ddl=not context.config.attributes.get("revisions_only"),
    )
    return context.get_context()


def is_current(connection: Connection | None) -> bool:
    installed = {"revision": scripts.head_revision(), "checksum": scripts.checksum()}
    return bool(connection and connection.scalar(_HAS_TABLES) and connection.scalar(_IS_CURRENT, installed))


def upgrade(connection: Connection | None) -> None:
    migration = configure(connection)
    # `alembic current` and `alembic revision` come through here too, with no destination.
    destination = migration.opts.get("destination_rev")
    to_head = destination in ("head", "heads", scripts.head_revision())
    with context.begin_transaction():
        if destination:
            schema.run_script(migration, scripts.before())
        # Replacing a view locks its readers out, so a migration with nothing to do replaces none.
        if replacing := to_head and not is_current(connection):
            schema.run_script(migration, scripts.teardown())
        context.run_migrations()
        if replacing:
            schema.run_script(migration, scripts.views_and_functions())
        if to_head:
            schema.run_script(migration, scripts.after(context.config.attributes.get("service_role")))


if context.config.attributes.get("revisions_only"):
    configure(None)
    context.run_migrations()
elif context.is_offline_mode():
    upgrade(None)
else:
    url = context.config.attributes.get("url") or database_url(load_settings())
    with blocking_engine(url).connect() as connection:
        upgrade(connection)
