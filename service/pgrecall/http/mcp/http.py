"""MCP's streamable HTTP at `/mcp`. Each request stands alone, so any process can answer it."""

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
from pgrecall.http.mcp import tools
from pgrecall.http.mcp.connection import Connection
from pgrecall.http.mcp.server import Context, Work, create_server
from pgrecall.operations.contract.operation import Right
from pgrecall.service import Caller

_BOOLEAN = TypeAdapter(bool)


@asynccontextmanager
async def lifespan(app: Litestar) -> AsyncIterator[None]:
    app.state.mcp = StreamableHTTPSessionManager(
        create_server(_for_caller_of, _rights_of, _connection_of),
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
        request.state.caller, request.state.connection = caller, _chosen_by(request)
        # Read here and replayed to the SDK, so that one too large is refused in our error shape.
        unread = [{"type": "http.request", "body": await request.body()}]
        messages: list[Message] = []

        async def replay() -> object:
            return unread.pop() if unread else await request.receive()

        async def hold(message: Message) -> None:
            messages.append(message)

        await request.app.state.mcp.handle_request(request.scope, replay, hold)
        return messages

    held = await admitted(request, respond)

    async def answer(_: Scope, __: Receive, send: Send) -> None:
        for message in held:
            await send(message)

    return answer


def _chosen_by(request: Request[Any, Any, Any]) -> Connection:
    """A blank scope is refused: it is likely an unset variable, and writes would go to global unnoticed."""
    scopes = request.query_params.getall("scope", [])
    try:
        lean = _BOOLEAN.validate_python(request.query_params.get("lean", False))
    except ValidationError:
        raise InvalidArgument("lean: in the address, give ?lean=true or ?lean=false.", field="lean") from None
    return Connection(scope_name(",".join(scopes)) if scopes else None, lean)


def _connection_of(context: Context) -> Connection:
    assert context.request
    connection: Connection = context.request.state.connection
    return connection


def _caller_of(context: Context) -> Caller:
    assert context.request
    caller: Caller = context.request.state.caller
    return caller


async def _for_caller_of(context: Context, work: Work) -> dict[str, Any]:
    return await work(_caller_of(context))


async def _rights_of(context: Context) -> set[Right]:
    return tools.rights_of(_caller_of(context))
