"""How scopes are spelled."""

import re
from uuid import UUID

from pgrecall.errors import InvalidArgument

_PROJECT = re.compile(r"(?:scope|project):([a-z0-9._-]{1,64})", re.ASCII | re.IGNORECASE)
_PREFIX = re.compile(r"(?:scope|project):([a-z0-9._-]{0,64}\*)", re.ASCII | re.IGNORECASE)
_USER = re.compile(r"\s*user:(.*)", re.ASCII | re.IGNORECASE | re.DOTALL)
_ESCAPED_ID = re.compile(r"(?:[^,*%]|%2[5ACac]){1,200}")


def user_scope(user_id: str | int | UUID) -> str:
    """The scope of the user whom an application knows by this id."""
    if isinstance(user_id, bool) or not isinstance(user_id, str | int | UUID):
        raise TypeError(f"A user's id is a string, an integer or a UUID, not {type(user_id).__name__}.")
    written = user_id if isinstance(user_id, str) else str(user_id)
    return scope_name("user:" + re.sub(r"[,*%]", lambda found: f"%{ord(found[0]):X}", written))


def scope_name(written: str) -> str:
    """One scope, as replies spell it."""
    if match := _USER.fullmatch(written):
        return f"user:{_user_id(match[1])}"
    written = written.strip()
    if written.lower() == "global":
        return "global"
    if not (match := _PROJECT.fullmatch(written)):
        raise InvalidArgument(
            f"{written[:80]!r} is not one scope. Use global, user:<id> or project:<slug>, "
            "where a slug is 1-64 of a-z 0-9 . _ -"
        )
    if match[1].lower() == "global":
        raise InvalidArgument("project:global is refused, because it would be mistaken for global. Use global.")
    return f"project:{match[1].lower()}"


def scope_list(written: str) -> str:
    """What a read may name: a pattern, or a comma list of them."""
    return ",".join(dict.fromkeys(scope_pattern(part) for part in written.split(",")))


def scope_pattern(written: str) -> str:
    """One scope, those that begin alike (`project:acme-*`, `user:*`), or `*`."""
    if (match := _USER.fullmatch(written.rstrip())) and match[1].endswith("*"):
        return f"user:{match[1][:-1] and _user_id(match[1][:-1])}*"
    if match := _PREFIX.fullmatch(written.strip()):
        return f"project:{match[1].lower()}"
    return "*" if written.strip() == "*" else scope_name(written)


def _user_id(written: str) -> str:
    """It is never trimmed or folded, which could give two users one scope."""
    if not (_ESCAPED_ID.fullmatch(written) and written.isprintable() and written == written.strip()):
        raise InvalidArgument(
            "In user:<id>, an id is 1-200 printable characters with no space at either end. "
            "Write a comma in it as %2C, * as %2A and % as %25, and encode nothing else."
        )
    return written.replace("%2c", "%2C").replace("%2a", "%2A")
