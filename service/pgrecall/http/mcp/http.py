"""MCP's streamable HTTP at `/mcp`. Each request stands alone, so any process can answer it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from litestar import Litestar, Request, post
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import TypeAdapter, ValidationError

from pgrecall.access.scopes import scope_name
from pgrecall.errors import InvalidArgument
from pgrecall.http.guards import admitted
from pgrecall.http.limits import LARGEST_REQUEST
from pgrecall.http.mcp.server import create_server
from pgrecall.http.mcp.tools import Connection
from pgrecall.operations.contract.times import zone_name
from pgrecall.service import Caller, Service

_BOOLEAN = TypeAdapter(bool)
# A tool waits this long for the model to load, and then does what it can without.
_SECONDS_FOR_THE_MODEL = 20


@asynccontextmanager
async def lifespan(app: Litestar) -> AsyncIterator[None]:
    app.state.mcp = StreamableHTTPSessionManager(
        create_server(),
        stateless=True,
        json_response=True,
        max_request_body_size=LARGEST_REQUEST,
    )
    async with app.state.mcp.run():
        yield


@post("/mcp")
async def route(request: Request[Any, Any, Any]) -> ASGIApp:
    async def respond(caller: Caller) -> list[Message]:
        """The SDK's answer is held back until the key is known to be good, since a bad one gets HTTP's own 401."""
        request.state.caller, request.state.connection = caller, _chosen_by(request, caller)
        # Read here and replayed to the SDK, so that one too large is refused in our error shape.
        unread = [{"type": "http.request", "body": await request.body()}]
        messages: list[Message] = []

        async def replay() -> object:
            return unread.pop() if unread else await request.receive()

        async def hold(message: Message) -> None:
            messages.append(message)

        await request.app.state.mcp.handle_request(request.scope, replay, hold)
        return messages

    service: Service = request.app.state.service
    is_tool_call = request.headers.get("mcp-method") == "tools/call"
    if is_tool_call and service.warming_up:
        await asyncio.wait([service.warming_up], timeout=_SECONDS_FOR_THE_MODEL)
    held = await admitted(request, respond, counts=is_tool_call or not service.is_local)

    async def answer(_: Scope, __: Receive, send: Send) -> None:
        for message in held:
            await send(message)

    return answer


def _chosen_by(request: Request[Any, Any, Any], caller: Caller) -> Connection:
    """A blank scope is refused: it is likely an unset variable, and writes would go to global unnoticed."""
    scopes = request.query_params.getall("scope", [])
    try:
        lean = _BOOLEAN.validate_python(request.query_params.get("lean", False))
    except ValidationError:
        raise InvalidArgument("lean: in the address, give ?lean=true or ?lean=false.", field="lean") from None
    try:
        zone = zone_name(request.query_params["timezone"]) if "timezone" in request.query_params else None
    except ValueError as error:
        raise InvalidArgument(f"timezone: in the address, it {error}.", field="timezone") from None
    return Connection(scope_name(",".join(scopes)) if scopes else caller.default_scope, lean, zone)
