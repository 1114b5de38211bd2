"""Failures that a caller can act on. A message is for people: programs read the code and the fields."""

from typing import ClassVar


class PgrecallError(Exception):
    code: ClassVar[str] = "internal"
    status: ClassVar[int] = 500

    def __init__(
        self,
        message: str,
        *,
        field: str | None = None,
        item: int | None = None,
        hint: str | None = None,
        current_id: str | None = None,
        reason: str | None = None,
    ) -> None:
        """ErrorReply describes all but `reason`, which is the cause alone, for a caller that words the rest itself."""
        super().__init__(message)
        self.message = message
        self.field = field
        self.item = item
        self.hint = hint
        self.current_id = current_id
        self.reason = reason or message

    def reply(self) -> dict[str, object]:
        known = {"field": self.field, "item": self.item, "hint": self.hint, "currentId": self.current_id}
        given = {key: value for key, value in known.items() if value is not None}
        return {"ok": False, "error": self.code, "message": self.message, **given}


class InvalidArgument(PgrecallError):
    """An argument is missing, unknown or not valid."""

    code, status = "invalid-argument", 400


class Unauthenticated(PgrecallError):
    """The key is missing, unknown, expired or revoked."""

    code, status = "unauthenticated", 401


class Forbidden(PgrecallError):
    """The agent lacks the right, or the request's host or origin is not accepted."""

    code, status = "forbidden", 403


class NotFound(PgrecallError):
    """There is no such thing, or it is in a scope that the agent may not read."""

    code, status = "not-found", 404


class Conflict(PgrecallError):
    """The request clashes with what is stored, as when another version is current."""

    code, status = "conflict", 409


class TooLarge(PgrecallError):
    """The request is past a size limit. Text is never cut to fit."""

    code, status = "too-large", 413


class RateLimited(PgrecallError):
    """The agent is past PGRECALL_RATE_LIMIT. `Retry-After` says for how long."""

    code, status = "rate-limited", 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class DatabaseUnavailable(PgrecallError):
    """The database is down, ran out of time or needs `pgrecall migrate`. A write may have landed."""

    code, status = "database-unavailable", 503


class TimedOut(DatabaseUnavailable):
    """One statement ran out of time, by itself or waiting for a lock. The next may not."""


class ModelUnavailable(PgrecallError):
    """A model could not be loaded or reached."""

    code, status = "semantic-unavailable", 503


class Rebuilding(ModelUnavailable):
    """An index is being built, and no complete one can serve."""

    code = "semantic-rebuilding"


def presentable(error: Exception) -> PgrecallError:
    """What a caller may be told. A fault of our own is logged instead."""
    if isinstance(error, PgrecallError):
        return error
    # Not at the top, since a hook would spend a tenth of its time on them.
    import logging

    from pgrecall.logs import log_unexpected

    log_unexpected(logging.getLogger(__name__), error)
    return PgrecallError("pgrecall met a fault of its own. Its log says where.")
