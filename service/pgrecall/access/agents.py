"""Adds agents and replaces their keys. `by` is the caller, which SQL requires to be an admin."""

import secrets
from collections.abc import Sequence

from pgrecall.access.identity import OPERATOR, agent_name, hash_key
from pgrecall.access.scopes import scope_pattern
from pgrecall.database.engine import Statements

KEY_PREFIX = "pgr_"


async def add_agent(
    database: Statements,
    name: str,
    *,
    reads: Sequence[str] = (),
    writes: Sequence[str] = (),
    erase: bool = False,
    admin: bool = False,
    by: str = OPERATOR,
) -> str:
    """Returns the agent's key. Only its hash is stored."""
    if not (reads or writes or admin):
        writes = ["global"]
    key = new_key()
    await database.call(
        "add_agent", agent_name(name), hash_key(key), _patterns(reads), _patterns(writes), erase, admin, by
    )
    return key


async def rotate_key(database: Statements, name: str) -> str:
    """The key returned is then the agent's only one."""
    key = new_key()
    await database.call("replace_key", agent_name(name), hash_key(key), OPERATOR)
    return key


def _patterns(written: Sequence[str]) -> list[str]:
    return [scope_pattern(pattern) for pattern in written]


def new_key() -> str:
    return f"{KEY_PREFIX}{secrets.token_urlsafe(32)}"
