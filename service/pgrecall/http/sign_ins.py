"""Sign-ins to the console. Each is a random token that stands for a key, and only its hash is stored."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from pgrecall.access.agents import new_key
from pgrecall.access.identity import agent_name, hash_key
from pgrecall.database.calls import private_call
from pgrecall.errors import Unauthenticated
from pgrecall.service import Caller, Service

LINK_MINUTES = 10
_LINK_LIFETIME = timedelta(minutes=LINK_MINUTES)
_LIFETIME = timedelta(hours=12)

_OPEN = private_call("SELECT memory_private.open_sign_in(:key_hash, :token_hash, :as_link, :lifetime)")
_FOLLOW = private_call("SELECT memory_private.follow_link(:link_hash, :token_hash, :lifetime)")
_FIND = private_call("SELECT * FROM memory_private.signed_in(:token_hash)")
_CLOSE = private_call("SELECT memory_private.close_sign_in(:token_hash)")
_ISSUE_KEY = private_call("SELECT memory_private.issue_console_key(:agent, :key_hash, :lifetime)")


@dataclass(frozen=True)
class SignIn:
    caller: Caller
    may_administer: bool
    writes_in: list[str]
    erases_in: list[str]


def new_token() -> str:
    return secrets.token_urlsafe(32)


async def with_key(service: Service, key: str, *, as_link: bool = False) -> str:
    """Returns a token: for a browser's cookie, or for a link that is exchanged for one."""
    token, lifetime = new_token(), _LINK_LIFETIME if as_link else _LIFETIME
    hashes = {"key_hash": hash_key(key), "token_hash": hash_key(token)}
    if not await service.limited.value(_OPEN, **hashes, as_link=as_link, lifetime=lifetime):
        raise Unauthenticated("That key is unknown, expired or revoked.", field="key")
    return token


async def with_link(service: Service, link: str) -> str | None:
    token = new_token()
    hashes = {"link_hash": hash_key(link), "token_hash": hash_key(token)}
    return token if await service.limited.value(_FOLLOW, **hashes, lifetime=_LIFETIME) else None


async def link_for_agent(service: Service, agent: str) -> str:
    """For the command line. The link stands for a key of its own, which is shown to nobody."""
    key = new_key()
    lifetime = _LINK_LIFETIME + _LIFETIME
    await service.database.rows(_ISSUE_KEY, agent=agent_name(agent), key_hash=hash_key(key), lifetime=lifetime)
    return await with_key(service, key, as_link=True)


def link_to(address: str, link: str) -> str:
    return f"{address.rstrip('/')}/console/sign-in?link={link}"


async def find(service: Service, token: str) -> SignIn | None:
    service.activity.note()
    # Never the replica, so that a revoked key stops at once.
    rows = await service.limited.rows_after_restart(_FIND, token_hash=hash_key(token))
    for *rights, may_administer, writes_in, erases_in, key_hash in rows:
        service.key_uses.note(key_hash)
        return SignIn(Caller(service, service.database, *rights), may_administer, writes_in, erases_in)
    return None


async def close(service: Service, token: str) -> None:
    await service.limited.rows(_CLOSE, token_hash=hash_key(token))
