"""Serves each operation as `POST /v1/<name>`."""

import json
from typing import Any

from litestar import MediaType, Request, Response, post
from litestar.connection import ASGIConnection
from litestar.handlers import HTTPRouteHandler

from pgrecall.errors import InvalidArgument, Unauthenticated
from pgrecall.operations.arguments import MIB
from pgrecall.operations.operation import Operation
from pgrecall.service import Caller, Service

LARGEST_REQUEST = 8 * MIB


def route(operation: Operation[Any, Any]) -> HTTPRouteHandler:
    @post(f"/v1/{operation.name}", name=operation.name, status_code=200)
    async def handle(request: Request[Any, Any, Any]) -> Response[bytes]:
        caller = await authenticate(request)
        reply = await operation(caller, _decode(await request.body()))
        return Response(reply.as_json().encode(), media_type=MediaType.JSON)

    return handle


async def authenticate(connection: ASGIConnection[Any, Any, Any, Any]) -> Caller:
    scheme, _, key = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not key.strip():
        raise Unauthenticated(
            "Send an agent's key as `Authorization: Bearer KEY`. `pgrecall agent add NAME` makes one."
        )
    service: Service = connection.app.state.service
    return await service.caller_with_key(key.strip())


def _decode(body: bytes) -> object:
    # The standard parser lets a lone surrogate through, so that validation can name its field.
    try:
        return json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"The request is not valid JSON: {error}.") from None
