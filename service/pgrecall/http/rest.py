"""Serves each operation as `POST /v1/<name>`."""

import json
from typing import Any

from litestar import MediaType, Request, Response, post
from litestar.handlers import HTTPRouteHandler

from pgrecall.errors import InvalidArgument
from pgrecall.http.guards import admitted
from pgrecall.http.requests import note_reply
from pgrecall.operations.contract.operation import Operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller


def route(operation: Operation[Any, Any]) -> HTTPRouteHandler:
    @post(f"/v1/{operation.name}", name=operation.name, status_code=200)
    async def handle(request: Request[Any, Any, Any]) -> Response[bytes]:
        async def answer(caller: Caller) -> Reply:
            return await operation.answer(caller, operation.arguments.parse(decoded(await request.body())))

        reply = await admitted(request, answer)
        if not reply.ok:
            note_reply(reply.as_dict())
        return Response(reply.as_json().encode(), media_type=MediaType.JSON)

    return handle


def decoded(body: bytes) -> object:
    # The standard parser lets a lone surrogate through, so that validation can name its field.
    try:
        return json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"The request is not valid JSON: {error}.") from None
