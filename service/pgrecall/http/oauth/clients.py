"""A client's id holds its registration (RFC 7591, A.5.2), so registering stores nothing and a flood displaces nobody.
It needs no signature: an id that someone makes up is one that they could have registered."""

import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated, Literal

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import DEFAULT_GRANT_TYPES, OAuthClientInformationFull
from pydantic import AfterValidator, AnyUrl, Field, TypeAdapter

from pgrecall.access.identity import hash_key
from pgrecall.http.guards import is_loopback

_LONGEST_ID = 2000
_LONGEST_NAME = 80


def _plain_name(written: str) -> str:
    """One short line, with nothing hidden in it."""
    shown = "".join(character if character.isprintable() else " " for character in written)
    return " ".join(shown.split())[:_LONGEST_NAME].strip() or "Unnamed client"


def _safe(uris: list[AnyUrl]) -> list[AnyUrl]:
    """Some clients list a scheme of their own beside a loopback address, and work without it."""
    return [
        uri
        for uri in uris
        if (uri.scheme == "https" or (uri.scheme == "http" and is_loopback((uri.host or "").strip("[]"))))
        and not (uri.username or uri.password or uri.fragment is not None)
    ]


# Its name, redirect URIs, way to authenticate, and the hash of its secret or else of something random.
_REGISTRATION = TypeAdapter(
    tuple[
        Annotated[str, AfterValidator(_plain_name)],
        Annotated[list[AnyUrl], AfterValidator(_safe), Field(min_length=1)],
        Literal["none", "client_secret_post", "client_secret_basic"],
        str,
    ],
    config={"url_preserve_empty_path": True},
)


def register(client: OAuthClientInformationFull) -> None:
    """Gives it its id, and changes its metadata to what was accepted."""
    client.client_name, client.redirect_uris = _plain_name(client.client_name or ""), _safe(client.redirect_uris or [])
    client.grant_types = list(DEFAULT_GRANT_TYPES)
    if not client.redirect_uris:
        raise RegistrationError(
            "invalid_redirect_uri", "A redirect URI is https, or http on loopback, with no password and no fragment."
        )
    mark = _mark(client.client_secret or secrets.token_hex())
    fields = (client.client_name, client.redirect_uris, client.token_endpoint_auth_method, mark)
    client.client_id = _encoded(_REGISTRATION.dump_json(_REGISTRATION.validate_python(fields)))
    if len(client.client_id) > _LONGEST_ID:
        raise RegistrationError("invalid_redirect_uri", "The redirect URIs may have about 1,000 characters in all.")


def find(client_id: str, *presented_secrets: str) -> OAuthClientInformationFull | None:
    """The SDK compares secrets as they are, so it gets the presented one if its hash is right, or a random one."""
    if len(client_id) > _LONGEST_ID:
        return None
    try:
        name, uris, method, mark = _REGISTRATION.validate_json(urlsafe_b64decode(client_id + "=="))
    except ValueError:
        return None
    secret = next((secret for secret in presented_secrets if _mark(secret) == mark), secrets.token_hex())
    return OAuthClientInformationFull(
        client_id=client_id,
        client_name=name,
        redirect_uris=uris,
        token_endpoint_auth_method=method,
        client_secret=None if method == "none" else secret,
    )


def _mark(secret: str) -> str:
    return _encoded(hash_key(secret)[:18])


def _encoded(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")
