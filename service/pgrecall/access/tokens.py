"""How OAuth's tokens are spelled. Each begins as a key does, so that it is masked like one."""

from pgrecall.access.agents import KEY_PREFIX, new_key
from pgrecall.access.identity import hash_key

_ACCESS_SUFFIX = ".mcp"


def new_access_token() -> str:
    return new_key() + _ACCESS_SUFFIX


def is_access_token(presented: str) -> bool:
    return presented.startswith(KEY_PREFIX) and presented.endswith(_ACCESS_SUFFIX)


def hash_access_token(token: str, resource: str) -> bytes:
    """It matches for one audience only. Being twice as long as a key's hash, it never passes for one."""
    return hash_key(resource) + hash_key(token)


def new_refresh_token(spent: str | None) -> str:
    return f"{new_key()}.{family_of(spent) if spent else new_key()}"


def family_of(refresh_token: str) -> str:
    """The part that all of a consent's refresh tokens share."""
    return refresh_token.partition(".")[2]
