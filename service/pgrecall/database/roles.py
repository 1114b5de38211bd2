"""Database roles, and those that read as an agent."""

from typing import Any

from pgrecall.access.identity import agent_name
from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import InvalidArgument

_ADD = private_call("SELECT memory_private.add_analyst(:role, :agent)")
_REMOVE = private_call("SELECT memory_private.remove_analyst(:role)")
_LIST = private_call("SELECT role_name AS role, agent, revoked FROM memory_private.mapped_roles ORDER BY role_name")


def role_name(name: str) -> str:
    # Postgres would cut a longer name short, and might then find another role.
    if not (name.isprintable() and 1 <= len(name.encode()) <= 63):
        raise InvalidArgument("A database role's name is 1-63 bytes of printable text.")
    return name


async def add_analyst(database: Database, role: str, agent: str) -> None:
    await database.rows(_ADD, role=role_name(role), agent=agent_name(agent))


async def remove_analyst(database: Database, role: str) -> None:
    await database.rows(_REMOVE, role=role_name(role))


async def list_analysts(database: Database) -> list[dict[str, Any]]:
    return [row._asdict() for row in await database.rows(_LIST)]
