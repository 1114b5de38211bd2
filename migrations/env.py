"""Runs the revisions and then applies sql/, in one transaction, one migrator at a time."""

from alembic import context
from sqlalchemy import Connection

from pgrecall.database import schema, tables
from pgrecall.database.engine import blocking_engine, database_url
from pgrecall.settings import load_settings


def upgrade(connection: Connection | None) -> None:
    context.configure(
        connection=connection,
        dialect_name="postgresql",
        dialect_opts={"paramstyle": "named"},
        target_metadata=tables.metadata,
        # HNSW graphs come and go with the data.
        include_name=lambda name, kind, _: not (kind == "index" and str(name).startswith("graph_")),
        version_table_schema=tables.SCHEMA,
    )
    migration = context.get_context()
    with context.begin_transaction():
        schema.run_script(migration, schema.PREPARE)
        context.run_migrations()
        # `alembic current` and `alembic revision` come through here too, with no destination.
        if migration.opts.get("destination_rev") in ("head", "heads", schema.head_revision()):
            schema.apply_sql(migration)


if context.is_offline_mode():
    upgrade(None)
else:
    url = context.config.attributes.get("url") or database_url(load_settings())
    with blocking_engine(url).connect() as connection:
        upgrade(connection)
