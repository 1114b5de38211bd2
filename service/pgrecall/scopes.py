"""How scopes are spelled."""

import re

from pgrecall.errors import InvalidArgument

_PROJECT = re.compile(r"(?:scope|project):([a-z0-9._-]{1,64})", re.ASCII | re.IGNORECASE)
_PREFIX = re.compile(r"(?:scope|project):([a-z0-9._-]{0,64}\*)", re.ASCII | re.IGNORECASE)


def scope_name(written: str) -> str:
    """One scope, as replies spell it."""
    written = written.strip()
    if written.lower() == "global":
        return "global"
    if not (match := _PROJECT.fullmatch(written)):
        raise InvalidArgument(
            f"{written[:80]!r} is not one scope. Use global or project:<slug>, where a slug is 1-64 of a-z 0-9 . _ -"
        )
    if match[1].lower() == "global":
        raise InvalidArgument("project:global is refused, because it would be mistaken for global. Use global.")
    return f"project:{match[1].lower()}"


def scope_list(written: str) -> str:
    """What a read may name: one scope, a comma list, or `*`."""
    if written.strip() == "*":
        return "*"
    return ",".join(dict.fromkeys(scope_name(part) for part in written.split(",")))


def scope_pattern(written: str) -> str:
    """What a grant may name: one scope, those that begin alike (`project:acme-*`), or `*`."""
    if match := _PREFIX.fullmatch(written.strip()):
        return f"project:{match[1].lower()}"
    return "*" if written.strip() == "*" else scope_name(written)
