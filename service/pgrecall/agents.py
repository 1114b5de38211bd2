"""Agents, their keys and their rights."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from typing import Any

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import InvalidArgument
from pgrecall.scopes import scope_pattern

OPERATOR = "operator"

_ADD = private_call("SELECT memory_private.add_agent(:name, :key_hash, :reads, :writes, :erase, :admin)")
_GRANT = private_call("SELECT memory_private.grant_rights(:name, :reads, :writes, :drops, :erase, :admin)")
_REPLACE_KEY = private_call("SELECT memory_private.replace_key(:name, :key_hash)")
_LIST = private_call("SELECT * FROM memory_private.agent_rights ORDER BY name")


def hash_key(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


def agent_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}", name):
        raise InvalidArgument("An agent's name is 1-64 letters, digits and . _ @ -, starting with a letter or digit.")
    return name


async def add_agent(
    database: Database,
    name: str,
    *,
    reads: Sequence[str] = (),
    writes: Sequence[str] = (),
    erase: bool = False,
    admin: bool = False,
) -> str:
    """Returns the agent's key. Only its hash is stored."""
    if not (reads or writes or admin):
        writes = ["global"]
    key = _new_key()
    await database.rows(
        _ADD,
        name=agent_name(name),
        key_hash=hash_key(key),
        reads=_patterns(reads),
        writes=_patterns(writes),
        erase=erase,
        admin=admin,
    )
    return key


async def rotate_key(database: Database, name: str) -> str:
    key = _new_key()
    await database.rows(_REPLACE_KEY, name=agent_name(name), key_hash=hash_key(key))
    return key


async def revoke_agent(database: Database, name: str) -> None:
    await database.rows(_REPLACE_KEY, name=agent_name(name), key_hash=None)


async def grant_rights(
    database: Database,
    name: str,
    *,
    reads: Sequence[str] = (),
    writes: Sequence[str] = (),
    drops: Sequence[str] = (),
    erase: bool | None = None,
    admin: bool | None = None,
) -> None:
    scopes = {"reads": _patterns(reads), "writes": _patterns(writes), "drops": _patterns(drops)}
    await database.rows(_GRANT, name=agent_name(name), erase=erase, admin=admin, **scopes)


async def list_agents(database: Database) -> list[dict[str, Any]]:
    return [row._asdict() for row in await database.rows(_LIST)]


def _patterns(written: Sequence[str]) -> list[str]:
    return [scope_pattern(pattern) for pattern in written]


def _new_key() -> str:
    return f"pgr_{secrets.token_urlsafe(32)}"
