"""How the service calls what sql/ defines."""

from functools import cache
from typing import Any

from psycopg.types.json import Jsonb
from pydantic_core import to_json
from sqlalchemy import TextClause, text


def private_call(statement: str) -> TextClause:
    """A migration locks `agents` while it drops and remakes the private functions. Naming that table first makes
    the statement wait before Postgres looks them up."""
    return text(f"WITH no_migration AS (SELECT FROM memory_private.agents) {statement}")


@cache
def call_of(function: str, count: int, select: str = "SELECT", first: str = ":p0") -> TextClause:
    """Calls a private function with this many `numbered` parameters. `first` is the SQL for the first argument."""
    arguments = [first, *(f":p{number}" for number in range(1, count))][:count]
    return private_call(f"{select} memory_private.{function}({', '.join(arguments)})")


def numbered(*arguments: object) -> dict[str, Any]:
    """A dict is passed as jsonb, and a list as an array."""
    return {f"p{number}": as_jsonb(each) if isinstance(each, dict) else each for number, each in enumerate(arguments)}


def as_jsonb(value: object) -> Jsonb:
    """Unlike the json module, it takes dates and instants."""
    return Jsonb(to_json(value), dumps=bytes)
