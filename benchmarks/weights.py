"""Changes ranking weights for a while, by replacing the view that holds them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import psycopg
from psycopg import sql


@contextmanager
def changed_weights(database_url: str, changes: Mapping[str, float]) -> Iterator[None]:
    with psycopg.connect(database_url, autocommit=True) as connection:
        cursor = connection.execute("SELECT * FROM memory_private.weights")
        types = {column.name: sql.SQL(column.type_display) for column in cursor.description or ()}
        usual = dict(zip(types, cursor.fetchall()[0], strict=True))

        def install(weights: Mapping[str, float]) -> None:
            columns = sql.SQL(", ").join(
                sql.SQL("({})::{} AS {}").format(value, types[name], sql.Identifier(name))
                for name, value in weights.items()
            )
            connection.execute(sql.SQL("CREATE OR REPLACE VIEW memory_private.weights AS SELECT ") + columns)

        # If this process is killed, the next migration restores the view.
        install(usual | dict(changes))
        try:
            yield
        finally:
            install(usual)
