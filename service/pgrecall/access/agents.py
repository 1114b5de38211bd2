"""Adds agents and replaces their keys. `by` is the caller, which SQL requires to be an admin."""

import secrets
from collections.abc import Sequence

from pgrecall.access.identity import OPERATOR, agent_name, hash_key
from pgrecall.access.scopes import scope_pattern
from pgrecall.database.calls import private_call
from pgrecall.database.engine import Statements

KEY_PREFIX = "pgr_"

_ADD = private_call("SELECT memory_private.add_agent(:name, :key_hash, :reads, :writes, :erase, :admin, :by)")
_REPLACE_KEY = private_call("SELECT memory_private.replace_key(:name, :key_hash, :by)")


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
    await database.rows(
        _ADD,
        name=agent_name(name),
        key_hash=hash_key(key),
        reads=_patterns(reads),
        writes=_patterns(writes),
        erase=erase,
        admin=admin,
        by=by,
    )
    return key


async def rotate_key(database: Statements, name: str) -> str:
    """The key returned is then the agent's only one."""
    key = new_key()
    await database.rows(_REPLACE_KEY, name=agent_name(name), key_hash=hash_key(key), by=OPERATOR)
    return key


async def revoke_agent(database: Statements, name: str, *, by: str = OPERATOR) -> None:
    await database.rows(_REPLACE_KEY, name=agent_name(name), key_hash=None, by=by)


def _patterns(written: Sequence[str]) -> list[str]:
    return [scope_pattern(pattern) for pattern in written]


def new_key() -> str:
    return f"{KEY_PREFIX}{secrets.token_urlsafe(32)}"
