"""The console's two cookies, and the proofs that are derived from the first."""

import hmac
import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import astuple, dataclass
from typing import Any

from litestar import Request
from litestar.datastructures import Cookie

TOKEN, NOTICE = "pgrecall_console", "pgrecall_notice"
# Browsers drop a cookie of more than 4,096 bytes.
_LONGEST_COOKIE = 3900


@dataclass(frozen=True)
class Notice:
    """What the next page says of a form that succeeded, with the path and fields of a form that takes it back."""

    text: str
    undo_path: str | None = None
    undo_fields: dict[str, Any] | None = None
    is_warning: bool = False


def read(request: Request[Any, Any, Any], name: str) -> str:
    return request.cookies.get(_at_port(request, name), "")


def written(request: Request[Any, Any, Any], name: str, value: str) -> Cookie:
    """An empty value removes it."""
    # A proxy that ends TLS says so, and a browser's own word for it is the Origin of a form.
    schemes = (request.url.scheme, request.headers.get("x-forwarded-proto", ""), request.headers.get("origin", ""))
    return Cookie(
        key=_at_port(request, name),
        value=value,
        path="/console",
        httponly=True,
        samesite="lax",
        secure=any(scheme.startswith("https") for scheme in schemes),
        max_age=None if value else 0,
    )


def proof(token: str, claim: str) -> str:
    """Only a holder of the token can make it, and it does not give the token away."""
    return hmac.new(token.encode(), claim.encode(), "sha256").hexdigest()


def proves(sent: str, token: str, claim: str) -> bool:
    return bool(token) and hmac.compare_digest(sent.encode(), proof(token, claim).encode())


def sealed(notice: Notice, token: str) -> str:
    body = urlsafe_b64encode(json.dumps(astuple(notice), separators=(",", ":")).encode()).decode().rstrip("=")
    value = f"{body}.{proof(token, f'notice {body}')}"
    return (
        value
        if len(value) <= _LONGEST_COOKIE
        else sealed(Notice(notice.text[:200], is_warning=notice.is_warning), token)
    )


def unsealed(value: str, token: str) -> Notice | None:
    body, _, sent = value.partition(".")
    return Notice(*json.loads(urlsafe_b64decode(body + "=="))) if proves(sent, token, f"notice {body}") else None


def _at_port(request: Request[Any, Any, Any], name: str) -> str:
    """Browsers share cookies between a host's ports, where two services would sign each other out."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"{name}_{port}" if port.isascii() and port.isdigit() else name
