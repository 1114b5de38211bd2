"""How scopes are spelled."""

_ENCODED = str.maketrans({"%": "%25", ",": "%2C", "*": "%2A"})


def user_scope(user_id: str) -> str:
    """The scope of one end user. A comma in the id is encoded, so no id can name a second scope."""
    return f"user:{user_id.translate(_ENCODED)}"
