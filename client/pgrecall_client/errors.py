"""One exception for each of the service's error codes."""


class PgrecallError(Exception):
    """The base of the others. Raised itself for a code that this client does not know."""

    code: str | None = None
    """The reply's `error`."""
    status: int | None = None
    """The HTTP status, if there was a reply."""
    field: str | None = None
    """The argument at fault. With `item`, one of that item's, or else the list."""
    item: int | None = None
    """The place, from 0, of the list's item that was refused."""
    hint: str | None = None
    """A command that mends it, or shows how to."""
    request_id: str | None = None
    """What a write was sent with. Send it again with this id, and it is applied at most once."""

    @property
    def message(self) -> str:
        return str(self)


class InvalidArgument(PgrecallError):
    """An argument is missing or malformed. `field` names it."""


class Unauthenticated(PgrecallError):
    """The key is unknown, expired or revoked."""


class Forbidden(PgrecallError):
    """The key lacks the right."""


class NotFound(PgrecallError):
    """There is no such thing where the key may read."""


class Conflict(PgrecallError):
    """Another write came first."""

    current_id: str | None = None
    """The version that is current, if another won."""


class TooLarge(PgrecallError):
    """The request is past a limit. The message names it."""


class RateLimited(PgrecallError):
    """The agent has made too many calls."""

    retry_after: float | None = None
    """Seconds to wait."""


class DatabaseUnavailable(PgrecallError):
    """The service could not use its database. A write may have landed."""


class SemanticUnavailable(PgrecallError):
    """No embedding model can serve. `search_text` and `get_context` still answer."""


class Unreachable(PgrecallError):
    """No reply came from the service. A write may have landed."""
