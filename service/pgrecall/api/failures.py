"""Gives every failure the one error shape."""

import json
import logging
from typing import Any

from litestar import MediaType, Request, Response
from litestar.exceptions import HTTPException

from pgrecall.errors import InvalidArgument, NotFound, PgrecallError, TooLarge
from pgrecall.logs import log_unexpected

logger = logging.getLogger(__name__)


def failure_response(_: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    failure = as_failure(error)
    status, headers = failure.status, {}
    if isinstance(error, HTTPException) and error.status_code == 405:
        status, headers = 405, error.headers or {}
    elif status == 401:
        headers = {"WWW-Authenticate": "Bearer"}
    return Response(
        json.dumps(failure.reply()).encode(), status_code=status, headers=headers, media_type=MediaType.JSON
    )


def as_failure(error: Exception) -> PgrecallError:
    match error:
        case PgrecallError():
            return error
        case HTTPException(status_code=404):
            return NotFound("There is no such route. Operations are POST /v1/<name>, and /docs lists them.")
        case HTTPException(status_code=405):
            return InvalidArgument("This route does not take that method. Operations take POST.")
        case HTTPException(status_code=413):
            return TooLarge("The request is larger than the limit of 8 MiB. Send it in parts.")
        case HTTPException(status_code=400):
            return InvalidArgument(error.detail)
    log_unexpected(logger, error)
    return PgrecallError("pgrecall met a fault of its own. Its log says where.")
