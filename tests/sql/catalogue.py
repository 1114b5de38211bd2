"""Reads the published schema from a database's catalogue. Run it to write docs/sql-reference.md afresh."""

import tempfile
from pathlib import Path

import psycopg

from pgrecall.database import schema
from pgrecall.database.local import LocalServer

REFERENCE = Path(__file__).parents[2] / "docs" / "sql-reference.md"

_INTRODUCTION = """\
# SQL reference

The schema `memory`, written from its catalogue by `python -m tests.sql.catalogue`. A test fails if the two differ.
Columns and arguments are only ever appended. [SQL for analysts](sql.md) explains access and has examples.
"""
_RELATIONS = """
    SELECT relname, coalesce(obj_description(c.oid, 'pg_class'), obj_description(reltype, 'pg_type')), (
        SELECT json_agg(ARRAY[attname::text, format_type(atttypid, atttypmod), col_description(attrelid, attnum)]
                        ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0)
    FROM pg_class AS c WHERE relnamespace = 'memory'::regnamespace AND relkind = %s ORDER BY relname
"""
_FUNCTIONS = """
    SELECT proname, obj_description(oid, 'pg_proc'), pg_get_function_result(oid), (
        SELECT json_agg(ARRAY[proargnames[n], format_type(proargtypes[n - 1], NULL),
                              pg_get_function_arg_default(oid, n)] ORDER BY n)
        FROM generate_series(1, pronargs) AS n)
    FROM pg_proc WHERE pronamespace = 'memory'::regnamespace ORDER BY proname
"""


def _rows(url, statement, *parameters):
    with psycopg.connect(url, options="-c search_path=public,extensions") as connection:
        return connection.execute(statement, parameters or None).fetchall()


def views(url):
    """Each is its name, its comment, and the name, type and comment of each column."""
    return _rows(url, _RELATIONS, "v")


def types(url):
    return _rows(url, _RELATIONS, "c")


def functions(url):
    return _rows(url, _FUNCTIONS)


def reference(url):
    lines = [_INTRODUCTION, "## Views\n", *map(_relation, views(url))]
    lines += ["## Functions\n", *map(_function, functions(url)), "## Types\n", *map(_relation, types(url))]
    return "\n".join(lines).replace("timestamp with time zone", "timestamptz")


def _relation(relation):
    name, comment, columns = relation
    rows = "".join(f"| `{column}` | {type_} | {meaning} |\n" for column, type_, meaning in columns)
    return f"### memory.{name}\n\n{comment}\n\n| Column | Type | |\n|---|---|---|\n{rows}"


def _function(function):
    name, comment, result, arguments = function
    rows = "".join(
        f"| `{argument}` | {type_} | {'`' + default.partition('::')[0] + '`' if default else 'required'} |\n"
        for argument, type_, default in arguments
    )
    return (
        f"### memory.{name}\n\n{comment}\n\n| Argument | Type | Default |\n|---|---|---|\n{rows}\nReturns `{result}`.\n"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        server = LocalServer(Path(folder))
        try:
            schema.migrate(url := server.start())
            REFERENCE.write_text(reference(url), "utf-8")
        finally:
            server.stop()
