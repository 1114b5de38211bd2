"""Gives every failure the one error shape."""

import json
from typing import Any

from litestar import MediaType, Request, Response
from litestar.exceptions import HTTPException

from pgrecall.errors import InvalidArgument, NotFound, PgrecallError, RateLimited, presentable
from pgrecall.http.guards import is_for_mcp, public_origin
from pgrecall.http.limits import RequestTooLarge
from pgrecall.http.requests import DISCONNECTED_STATUS, caller_hung_up, note_reply


def failure_response(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    if isinstance(error, HTTPException) and caller_hung_up():
        return Response(b"", status_code=DISCONNECTED_STATUS)
    failure = as_failure(error)
    note_reply(failure.reply())
    status, headers = failure.status, {}
    if isinstance(error, HTTPException) and error.status_code == 405:
        status, headers = 405, error.headers or {}
    elif status == 401:
        headers = {"WWW-Authenticate": _challenge(request)}
    elif isinstance(failure, RateLimited):
        headers = {"Retry-After": str(failure.retry_after)}
    return Response(
        json.dumps(failure.reply()).encode(), status_code=status, headers=headers, media_type=MediaType.JSON
    )


def _challenge(request: Request[Any, Any, Any]) -> str:
    if is_for_mcp(request) and (origin := public_origin(request)):
        return f'Bearer resource_metadata="{origin}/.well-known/oauth-protected-resource"'
    return "Bearer"


def as_failure(error: Exception) -> PgrecallError:
    match error:
        case HTTPException(status_code=404):
            return NotFound("There is no such route. Operations are POST /v1/<name>, and /docs lists them.")
        case HTTPException(status_code=405):
            return InvalidArgument("This route does not take that method. Operations take POST.")
        case HTTPException(status_code=413):
            return RequestTooLarge()
        case HTTPException(status_code=400):
            return InvalidArgument(error.detail)
    return presentable(error)
