"""One call, apart from its I/O: what is sent, what the reply means, and whether to try again."""

import json
import random
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar
from uuid import uuid4

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from pgrecall_client import errors
from pgrecall_client._types import Model

R = TypeVar("R", bound=Model)

_ERRORS: dict[str, type[errors.PgrecallError]] = {
    "invalid-argument": errors.InvalidArgument,
    "unauthenticated": errors.Unauthenticated,
    "forbidden": errors.Forbidden,
    "not-found": errors.NotFound,
    "conflict": errors.Conflict,
    "too-large": errors.TooLarge,
    "rate-limited": errors.RateLimited,
    "database-unavailable": errors.DatabaseUnavailable,
    "semantic-unavailable": errors.SemanticUnavailable,
    "semantic-rebuilding": errors.SemanticUnavailable,
}
# What a proxy answers for itself.
_PROXY_ERRORS: dict[int, type[errors.PgrecallError]] = {
    413: errors.TooLarge,
    429: errors.RateLimited,
    502: errors.Unreachable,
    503: errors.Unreachable,
    504: errors.Unreachable,
}
_TRANSIENT = (errors.Unreachable, errors.DatabaseUnavailable, errors.RateLimited)
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_RETRY_AFTER = 0.25, 8.0, 60.0


class Call:
    def __init__(self, operation: str, arguments: Mapping[str, Any], *, reads: bool, retries: int) -> None:
        sent = {name: value for name, value in arguments.items() if value is not None}
        if "request_id" in arguments and not str(sent.get("request_id", "")).strip():
            sent["request_id"] = uuid4().hex
        self.path = f"v1/{operation}"
        self._request_id: str | None = sent.get("request_id")
        self._retries = retries if reads or self._request_id else 0
        self._tries = 0
        try:
            if "turns" in sent:
                sent["turns"] = json.loads(json.dumps(sent["turns"], default=_message_part))
            self.body = json.dumps(sent, default=_jsonable, allow_nan=False).encode()
        except (TypeError, ValueError) as error:
            raise errors.InvalidArgument(f"An argument of {operation} is not JSON: {error}.") from None

    def reply(self, response: httpx.Response, model: type[R]) -> R:
        try:
            body = response.json()
        except ValueError:
            body = None
        if not isinstance(body, dict) or body.get("ok") is not True:
            raise _refusal(response, body if isinstance(body, dict) else {})
        try:
            return model.model_validate(body)
        except ValidationError as error:  # Its own message would quote memory.
            places = ", ".join(".".join(map(str, problem["loc"])) for problem in error.errors()[:5])
            raise errors.PgrecallError(f"The reply is not a {model.__name__}: see {places}.") from None

    def pause_after(self, error: httpx.RequestError | errors.PgrecallError) -> float:
        """Seconds to wait before the next try. Raises if there is to be none."""
        if isinstance(error, httpx.RequestError):
            cause = error
            error = errors.Unreachable(f"No reply from {cause.request.url.netloc.decode()}: {cause!r}")
            error.__cause__ = cause
        error.request_id = self._request_id
        asked = error.retry_after or 0 if isinstance(error, errors.RateLimited) else 0
        if not isinstance(error, _TRANSIENT) or self._tries >= self._retries or asked > _LONGEST_RETRY_AFTER:
            raise error
        pause = min(_FIRST_PAUSE * 2.0**self._tries, _LONGEST_PAUSE)
        self._tries += 1
        return asked + pause * random.uniform(0.5, 1)


def _jsonable(value: object) -> Any:
    return dict(value) if isinstance(value, Mapping) else to_jsonable_python(value)


def _message_part(value: object) -> Any:
    """An SDK's message may hold what is not JSON, such as an image's bytes, which would not be saved anyway."""
    if isinstance(value, BaseModel | Mapping):
        return dict(value)
    if isinstance(value, Iterator):
        return list(value)
    try:
        return to_jsonable_python(value)
    except ValueError:
        return type(value).__name__


def _refusal(response: httpx.Response, body: dict[str, Any]) -> errors.PgrecallError:
    status = response.status_code
    if body.get("ok") is False and isinstance(code := body.get("error"), str):
        error = _ERRORS.get(code, errors.PgrecallError)(body.get("message", code))
        error.code = code
        error.field, error.item, error.hint = body.get("field"), body.get("item"), body.get("hint")
    else:
        message = f"{response.url.netloc.decode()} answered HTTP {status}, and not as pgrecall does."
        error = _PROXY_ERRORS.get(status, errors.PgrecallError)(message)
    error.status = status
    if isinstance(error, errors.Conflict):
        error.current_id = body.get("currentId")
    if isinstance(error, errors.RateLimited) and (seconds := response.headers.get("Retry-After", "")).isdecimal():
        error.retry_after = float(seconds)
    return error
