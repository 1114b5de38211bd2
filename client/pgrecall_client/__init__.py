"""A typed client for pgrecall."""

from pgrecall_client._methods import AsyncClient, Client
from pgrecall_client._scopes import user_scope
from pgrecall_client.errors import (
    Conflict,
    DatabaseUnavailable,
    Forbidden,
    InvalidArgument,
    NotFound,
    PgrecallError,
    RateLimited,
    SemanticUnavailable,
    TooLarge,
    Unauthenticated,
    Unreachable,
)

__all__ = [
    "AsyncClient",
    "Client",
    "Conflict",
    "DatabaseUnavailable",
    "Forbidden",
    "InvalidArgument",
    "NotFound",
    "PgrecallError",
    "RateLimited",
    "SemanticUnavailable",
    "TooLarge",
    "Unauthenticated",
    "Unreachable",
    "user_scope",
]
