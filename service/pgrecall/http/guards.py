"""What an HTTP request must pass, on REST and MCP alike."""

import re
from collections.abc import Awaitable, Callable
from fnmatch import fnmatchcase
from ipaddress import ip_address
from typing import Any, TypeVar

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from pydantic import AnyHttpUrl

from pgrecall.access.identity import hash_key
from pgrecall.access.tokens import hash_access_token, is_access_token
from pgrecall.errors import Forbidden, Unauthenticated
from pgrecall.http.requests import note_caller
from pgrecall.service import Caller, Service
from pgrecall.settings import Settings

T = TypeVar("T")
Connection = ASGIConnection[Any, Any, Any, Any]

_LOOPBACK_NAMES = ("localhost", "*.localhost")
_PLAIN_HOST = re.compile(r"([a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:]+\])(:[0-9]{1,5})?")


async def admitted(connection: Connection, work: Callable[[Caller], Awaitable[T]], *, counts: bool = True) -> T:
    """Does the work for the key's holder, as `Service.acting_for` describes, and counts the call against the key."""
    if not (key := bearer_key(connection)):
        raise Unauthenticated(
            "Send an agent's key as `Authorization: Bearer KEY`. `pgrecall agent add NAME` makes one.",
            hint="pgrecall agent add NAME",
        )
    service: Service = connection.app.state.service

    def counted(caller: Caller) -> Awaitable[T]:
        if counts:
            count_call(connection, caller)
        return work(caller)

    if is_access_token(key):
        if not is_for_mcp(connection) or not (origin := public_origin(connection)):
            raise Unauthenticated("An OAuth access token works only at the /mcp that it was issued for. Send a key.")
        token_hash = hash_access_token(key, f"{origin}/mcp")
        return await service.acting_for(token_hash, lambda: service.caller_with_token(token_hash), counted)
    return await service.acting_for(hash_key(key), lambda: service.caller_with_key(key), counted)


def count_call(connection: Connection, caller: Caller) -> None:
    note_caller(caller.agent)
    connection.app.state.rate_limit.count(caller.name)


def bearer_key(connection: Connection) -> str:
    scheme, _, key = connection.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


async def require_known_site(connection: Connection, _: BaseRouteHandler) -> None:
    """Keeps out web pages: by Host, one that points its own name at us, and by Origin, one that calls across sites."""
    settings: Settings = connection.app.state.service.settings
    host = connection.headers.get("host", "").lower()
    if host and not _is_our_name(_name_in(host), settings):
        raise Forbidden(
            f"The host {host[:100]} is not allowed. If it is this service, add it to PGRECALL_ALLOWED_HOSTS."
        )
    origin = connection.headers.get("origin", "").lower()
    welcome = (f"http://{host}", f"https://{host}", *allowed_origins(settings))
    if origin and origin not in welcome and "*" not in welcome:
        raise Forbidden(f"The origin {origin[:100]} is not allowed. To trust it, add it to PGRECALL_ALLOWED_ORIGINS.")


def is_for_mcp(connection: Connection) -> bool:
    return connection.scope["path"].strip("/") == "mcp"


def public_origin(connection: Connection) -> str | None:
    """Where OAuth's clients reach us. Unlike `require_known_site`, it trusts no address but loopback, and no `*`."""
    settings: Settings = connection.app.state.service.settings
    host = connection.headers.get("host", "").lower()
    if not _PLAIN_HOST.fullmatch(host):
        return None
    try:
        AnyHttpUrl(f"http://{host}")
    except ValueError:
        return None
    name = _name_in(host)
    if is_loopback(name):
        is_plain = "https" not in (connection.scope["scheme"], connection.headers.get("x-forwarded-proto"))
    elif any(fnmatchcase(name, _name_in(pattern)) for pattern in settings.allowed_hosts if pattern != "*"):
        is_plain = False
    else:
        return None
    return f"http://{host.removesuffix(':80')}" if is_plain else f"https://{host.removesuffix(':443')}"


def is_loopback(name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in (*_LOOPBACK_NAMES, "127.0.0.1", "::1"))


def allowed_origins(settings: Settings) -> list[str]:
    return [origin.rstrip("/") for origin in settings.allowed_origins]


def _name_in(host: str) -> str:
    return re.sub(r"(?<!:):\d+$", "", host).strip("[]").rstrip(".")


def _is_our_name(name: str, settings: Settings) -> bool:
    if name == settings.host:
        return True
    try:
        ip_address(name)
    except ValueError:
        patterns = (*_LOOPBACK_NAMES, settings.host.lower(), *settings.allowed_hosts)
        return any(fnmatchcase(name, _name_in(pattern)) for pattern in patterns)
    return True  # DNS rebinding needs a name.
