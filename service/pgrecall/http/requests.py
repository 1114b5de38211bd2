"""Gives each HTTP request an id, and counts and logs it once it is answered."""

import asyncio
import json
import logging
import re
import secrets
import time
from collections.abc import Mapping

from litestar.enums import ScopeType
from litestar.types import ASGIApp, HTTPScope, Message, Receive, ReceiveMessage, Scope, Send

from pgrecall.errors import DatabaseUnavailable
from pgrecall.logs import Request, current_request
from pgrecall.operations.catalogue import OVER_HTTP
from pgrecall.process import metrics

logger = logging.getLogger(__name__)

# A path is the caller's text, so only these names stand for it.
_NAMES = {f"/v1/{operation.name}": operation.name for operation in OVER_HTTP} | {"/mcp": "mcp"}
_PROBES = ("/healthz", "/readyz", "/metrics")
# As nginx logs a caller that left before its answer.
DISCONNECTED_STATUS = 499
_DISCONNECTED = "disconnected"
_PLAIN_ID = re.compile(rb"[\w.:-]{1,64}")


def observed(app: ASGIApp) -> ASGIApp:
    """Wraps the whole application: Litestar's middleware would miss requests that match no route."""

    async def observe(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP or scope["path"] in _PROBES:
            return await app(scope, receive, send)
        began, status, path = time.perf_counter(), 0, scope["path"].rstrip("/")
        request = Request(_id_of(scope), _NAMES.get(path, "other"))

        async def receive_noting_hang_up() -> ReceiveMessage:
            message = await receive()
            if message["type"] == "http.disconnect" and not status:
                request.outcome = _DISCONNECTED
            return message

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request.id.encode())]
            await send(message)

        token = current_request.set(request)
        try:
            await app(scope, receive_noting_hang_up, send_with_id)
        except asyncio.CancelledError:
            if status:
                raise
            await _say_stopping(send_with_id)  # uvicorn would answer 500.
        finally:
            _report(request, "mcp" if path == "/mcp" else "rest", status, time.perf_counter() - began)
            current_request.reset(token)

    return observe


def caller_hung_up() -> bool:
    request = current_request.get()
    return request is not None and request.outcome == _DISCONNECTED


def note_caller(agent: str) -> None:
    if request := current_request.get():
        # An earlier attempt, on a caller that proved to have changed, may have noted a refusal.
        request.agent, request.outcome = agent, "ok"


def note_tool(name: str) -> None:
    if request := current_request.get():
        request.operation = _NAMES.get(f"/v1/{name}", request.operation)


def note_reply(reply: Mapping[str, object]) -> None:
    if (request := current_request.get()) and "error" in reply:
        request.outcome = str(reply["error"])
        # Other messages may quote what was sent.
        request.reason = str(reply["message"]) if request.outcome == DatabaseUnavailable.code else None


def _id_of(scope: HTTPScope) -> str:
    """A proxy's id is kept, so that its log and ours can be joined."""
    sent = next((value for name, value in scope["headers"] if name == b"x-request-id"), b"")
    return sent.decode() if _PLAIN_ID.fullmatch(sent) else secrets.token_hex(8)


async def _say_stopping(send: Send) -> None:
    reply = DatabaseUnavailable("The service stopped before the database answered. Try again.").reply()
    note_reply(reply)
    await send({"type": "http.response.start", "status": 503, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": json.dumps(reply).encode(), "more_body": False})


def _report(request: Request, transport: str, status: int, seconds: float) -> None:
    outcome = request.outcome
    if outcome == "ok" and not 0 < status < 400:  # The MCP SDK refuses in a shape of its own.
        outcome = "invalid-argument" if 400 <= status < 500 else "internal"
    metrics.REQUESTS.labels(request.operation, transport, outcome).inc()
    metrics.REQUEST_SECONDS.labels(request.operation).observe(seconds)
    fields = {
        "operation": request.operation,
        "transport": transport,
        "agent": request.agent,
        "status": status,
        "outcome": outcome,
        "duration_ms": round(seconds * 1000, 1),
    }
    level = logging.WARNING if outcome in (DatabaseUnavailable.code, "internal") else logging.INFO
    by, why = f" by {request.agent}" if request.agent else "", f". {request.reason}" if request.reason else ""
    logger.log(
        level, "%s%s: %s in %.1f ms%s", request.operation, by, outcome, seconds * 1000, why, extra={"fields": fields}
    )
