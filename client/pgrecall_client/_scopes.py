"""How scopes are spelled."""

from uuid import UUID

_ENCODED = str.maketrans({"%": "%25", ",": "%2C", "*": "%2A"})


def user_scope(user_id: str | int | UUID) -> str:
    """The scope of one end user. A comma in the id is encoded, so no id can name a second scope."""
    if isinstance(user_id, bool) or not isinstance(user_id, str | int | UUID):
        raise TypeError(f"A user's id is a string, an integer or a UUID, not {type(user_id).__name__}.")
    written = user_id if isinstance(user_id, str) else str(user_id)
    return f"user:{written.translate(_ENCODED)}"
