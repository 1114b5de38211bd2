"""How the service calls what sql/ defines."""

from psycopg.types.json import Jsonb
from pydantic_core import to_json
from sqlalchemy import TextClause, text


def private_call(statement: str) -> TextClause:
    """A migration locks `agents` while it drops and remakes the private functions. Naming that table first makes
    the statement wait before Postgres looks them up."""
    return text(f"WITH no_migration AS (SELECT FROM memory_private.agents) {statement}")


def as_jsonb(value: object) -> Jsonb:
    """Unlike the json module, it takes dates and instants."""
    return Jsonb(to_json(value), dumps=bytes)
